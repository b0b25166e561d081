/** What a reported position says about the drive so far. */
import { distanceM, wrapDegrees } from "../../routing/graph/geo.ts";
import { lengthOf, positionOf } from "../../routing/graph/measure.ts";
import { projectOnLine } from "../../routing/graph/polyline.ts";
import type { Place } from "../../routing/graph/roads.ts";
import { likeliestFork } from "./forks.ts";
import { snapFix, type Fix } from "./itinerary.ts";
import { GPS_ERROR_M, OFF_ROUTE_M, oppositePlace } from "./places.ts";
import type { Network, Situation } from "./situation.ts";
import { isStanding, splitAtOffset, splitAtTime, standing, startOf, unbrokenFrom, type Stretch } from "./stretches.ts";
import { timed } from "./timing.ts";
import type { Trip } from "./trip.ts";

/** Wide enough for a vehicle that is part way round a corner. */
const HEADING_TOLERANCE = 100;
/** A vehicle that would have had to drive over this many times as fast as planned may have taken a short cut. */
const MOST_SPEED_UP = 2;

/** What a report says of a vehicle: that it was at a fix at a time. */
export interface Sighting extends Fix {
  at: number;
  /** The driver says that this is not the route, so it is not given the benefit of the doubt. */
  offRoute: boolean;
}

/** How a vehicle got to where it was sighted, still timed as if it had kept to its speed. */
export interface Whereabouts {
  /** The part of the plan that it drove. Empty if no drive leads from the plan to where it is. */
  followed: Stretch[];
  /** What it drove after leaving the plan. */
  detour: Stretch[];
  /** The rest of the plan, from where it is or from where it left. */
  ahead: Stretch[];
}

/** The point of the drive that a sighting is most likely at. Where the route passes twice, its times decide. */
function nearestOnDrive(drive: Stretch[], { position, heading, at }: Sighting, network: Network) {
  let best: { index: number; offsetM: number; awayM: number; doubt: number } | undefined;
  for (let index = unbrokenFrom(drive); index < drive.length; index++) {
    const stretch = drive[index];
    const projection = projectOnLine(network.lineOf(stretch.segment), position);
    if (heading !== undefined && Math.abs(wrapDegrees(heading - projection.heading)) > HEADING_TOLERANCE) continue;
    const offsetM = Math.min(stretch.toM, Math.max(stretch.fromM, projection.offsetM));
    const awayM = Math.hypot(projection.distanceM, offsetM - projection.offsetM);
    const offScheduleMs = Math.max(0, stretch.enterAt - at, at - stretch.exitAt);
    // Being off schedule weighs at most as much as a poor fix, and half of that at two minutes.
    const doubt = awayM + (GPS_ERROR_M * offScheduleMs) / (offScheduleMs + 120_000);
    if (awayM <= OFF_ROUTE_M && (!best || doubt < best.doubt)) best = { index, offsetM, awayM, doubt };
  }
  return best;
}

/** The vehicle kept to its route, if the sighting is within `withinM` of it. */
function following(drive: Stretch[], sighting: Sighting, withinM: number, network: Network): Whereabouts | undefined {
  const nearest = nearestOnDrive(drive, sighting, network);
  if (!nearest || nearest.awayM > withinM) return undefined;
  const [followed, ahead] = splitAtOffset(drive, nearest.index, nearest.offsetM);
  // A vehicle at a junction has not yet entered the segment beyond it.
  const atJunction = nearest.offsetM === 0 && nearest.index > unbrokenFrom(drive);
  return { followed: atJunction ? followed.slice(0, -1) : followed, ahead, detour: [] };
}

/** Ends a stretch wherever the drive passes a place, so that the vehicle can be found to have turned round there. */
function splitAtPlace(drive: Stretch[], { segment, offsetM }: Place): Stretch[] {
  return drive.flatMap((stretch) => {
    const passes = stretch.segment === segment && stretch.fromM < offsetM && offsetM < stretch.toM;
    return passes ? splitAtOffset([stretch], 0, offsetM).flat() : stretch;
  });
}

/** The vehicle left its route. A fix with no heading on a two-way road faces the way that is easier to explain. */
function leaving(trip: Trip, drive: Stretch[], place: Place, sighting: Sighting, situation: Situation) {
  const { controls, sightedAt = 0 } = trip;
  const turned = oppositePlace(place, situation.network);
  const sighted = splitAtTime(drive, sightedAt).flat();
  const parts = turned ? splitAtPlace(sighted, turned) : sighted;
  const [fork] = (turned && sighting.heading === undefined ? [place, turned] : [place])
    .flatMap((facing) => likeliestFork(parts, facing, sighting.at, sightedAt, situation) ?? [])
    .sort((a, b) => a.doubt - b.doubt);
  if (!fork) return undefined;
  const detour = timed(fork.way, parts[fork.index].exitAt, controls, situation);
  return { followed: parts.slice(0, fork.index + 1), detour, ahead: parts.slice(fork.index + 1) };
}

/** How long the part of a drive after a time takes at its planned speed, and how long it is. */
function drivingSince(time: number, { followed, detour }: Whereabouts) {
  const moving = splitAtTime([...followed, ...detour], time)[1].filter((stretch) => !isStanding(stretch));
  return { ms: moving.reduce((sum, { enterAt, exitAt }) => sum + exitAt - enterAt, 0), metres: lengthOf(moving) };
}

export function locate(trip: Trip, drive: Stretch[], sighting: Sighting, situation: Situation): Whereabouts {
  const snap = snapFix(sighting, trip.controls, situation);
  const onRoute = following(
    drive,
    sighting,
    snap.distanceM + (sighting.offRoute ? 0.01 : GPS_ERROR_M),
    situation.network,
  );
  const elsewhere = { followed: [], ahead: [], detour: [standing(snap, sighting.at, sighting.at)] };
  if (sighting.at <= trip.plan.departAt) {
    // It left early, unless this is only the end of a route that comes back to near its start.
    const awayM = distanceM(positionOf(startOf(drive), situation.network), snap.position);
    return onRoute && lengthOf(onRoute.followed) <= 2 * awayM + OFF_ROUTE_M ? onRoute : elsewhere;
  }
  if (!onRoute) return leaving(trip, drive, snap, sighting, situation) ?? elsewhere;

  // A road that the route takes much later may have been reached by a far shorter way.
  const since = Math.min(sighting.at, Math.max(trip.plan.departAt, trip.sightedAt ?? 0, situation.cti));
  const along = drivingSince(since, onRoute);
  if (along.ms <= MOST_SPEED_UP * (sighting.at - since)) return onRoute;
  const shortCut = leaving(trip, drive, snap, sighting, situation);
  const savedM = shortCut ? along.metres - drivingSince(since, shortCut).metres : 0;
  return shortCut && savedM > Math.max(OFF_ROUTE_M, along.metres / 2) ? shortCut : onRoute;
}
