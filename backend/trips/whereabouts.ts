import { distanceM, wrapDegrees, type Position } from "../../routing/graph/geo.ts";
import { projectOnLine, sliceLine } from "../../routing/graph/polyline.ts";
import type { Place, Span } from "../../routing/graph/roads.ts";
import { RouteError, type Snap } from "../../routing/search/routes.ts";
import { snapFix, type Fix } from "./itinerary.ts";
import type { Network, Situation } from "./situation.ts";
import { endOf, lengthOf, splitAtOffset, standing, unbrokenFrom, type Stretch } from "./stretches.ts";
import { timed } from "./timing.ts";
import type { Controls } from "./trip.ts";

/** A fix further than this from its route is off it. */
export const OFF_ROUTE_M = 50;
/** A fix is given to its route, and not to a road that is nearer by less than this: the error of an ordinary GPS. */
const GPS_ERROR_M = 15;
/** Wide enough for a vehicle that is part way round a corner. */
const HEADING_TOLERANCE = 100;
/** How many of the route's junctions are tried as the one at which a vehicle left it. */
const FORKS_TRIED = 4;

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

export function positionOf({ segment, offsetM }: Place, network: Network): Position {
  return sliceLine(network.lineOf(segment), offsetM, offsetM)[0];
}

/** The point of the drive that a sighting is most likely at. Where the route passes twice, its times decide. */
function nearestOnDrive(drive: Stretch[], sighting: Sighting, network: Network, segment?: number) {
  let best: { index: number; offsetM: number; distanceM: number; doubt: number } | undefined;
  for (let index = unbrokenFrom(drive); index < drive.length; index++) {
    const stretch = drive[index];
    if (segment !== undefined && stretch.segment !== segment) continue;
    const projection = projectOnLine(network.lineOf(stretch.segment), sighting.position);
    if (projection.distanceM > OFF_ROUTE_M) continue;
    if (Math.abs(wrapDegrees((sighting.heading ?? projection.heading) - projection.heading)) > HEADING_TOLERANCE)
      continue;
    const offsetM = Math.min(stretch.toM, Math.max(stretch.fromM, projection.offsetM));
    const awayM = Math.hypot(projection.distanceM, offsetM - projection.offsetM);
    const offScheduleMs = Math.max(0, stretch.enterAt - sighting.at, sighting.at - stretch.exitAt);
    // Being off schedule weighs at most as much as a poor fix, and half of that at two minutes.
    const doubt = awayM + (GPS_ERROR_M * offScheduleMs) / (offScheduleMs + 120_000);
    if (awayM <= OFF_ROUTE_M && (!best || doubt < best.doubt)) best = { index, offsetM, distanceM: awayM, doubt };
  }
  return best;
}

/** The shortest way from the end of a stretch to a place. A driver may well have taken a turn that is not allowed. */
function wayFrom(stretch: Stretch, { segment, offsetM }: Place, { network, router }: Situation): Span[] | undefined {
  if (network.isRetired(stretch.segment)) return undefined;
  if (stretch.toM === network.lengthOf(stretch.segment) && network.adjoins(stretch.segment, segment)) {
    return [{ segment, fromM: 0, toM: offsetM }];
  }
  try {
    const waypoints = [endOf([stretch]), { segment, offsetM }];
    return router.route({ waypoints, policy: "shortest", departAt: stretch.exitAt }).legs[0];
  } catch (error) {
    if (error instanceof RouteError) return undefined;
    throw error;
  }
}

/** Where the vehicle most likely left its route: near to where it is, and at a junction that it had time to reach. */
function likeliestFork(drive: Stretch[], snap: Snap, at: number, situation: Situation) {
  const forks = drive
    .map((stretch, index) => {
      // In metres: each second too early counts as ten, and a fork in the final past as a block or two.
      const doubt = Math.max(0, stretch.exitAt - at) / 100 + (stretch.exitAt < situation.cti ? 200 : 0);
      return { index, doubt, leastM: distanceM(positionOf(endOf([stretch]), situation.network), snap.position) };
    })
    .slice(unbrokenFrom(drive))
    .sort((a, b) => a.leastM + a.doubt - (b.leastM + b.doubt));
  let best: { index: number; way: Span[]; doubt: number } | undefined;
  for (const { index, doubt, leastM } of forks.slice(0, FORKS_TRIED)) {
    if (best && best.doubt <= leastM + doubt) break;
    const way = wayFrom(drive[index], snap, situation);
    if (way && (!best || lengthOf(way) + doubt < best.doubt)) best = { index, way, doubt: lengthOf(way) + doubt };
  }
  return best;
}

function unexplained(place: Place, at: number): Whereabouts {
  return { followed: [], ahead: [], detour: [standing(place, at, at)] };
}

function leaving(drive: Stretch[], snap: Snap, at: number, controls: Controls, situation: Situation): Whereabouts {
  const { network } = situation;
  const opposite = network.oppositeOf(snap.segment);
  const turnedAt = { position: snap.position, at, offRoute: true };
  const turn = opposite === undefined ? undefined : nearestOnDrive(drive, turnedAt, network, opposite);
  if (turn && turn.distanceM < 1) {
    const [followed, ahead] = splitAtOffset(drive, turn.index, turn.offsetM);
    return { followed, ahead, detour: [standing(snap, ahead[0].enterAt, ahead[0].enterAt)] };
  }
  const fork = likeliestFork(drive, snap, at, situation);
  if (!fork) return unexplained(snap, at);
  const detour = timed(fork.way, drive[fork.index].exitAt, controls, situation);
  return { followed: drive.slice(0, fork.index + 1), ahead: drive.slice(fork.index + 1), detour };
}

export function locate(drive: Stretch[], sighting: Sighting, controls: Controls, situation: Situation): Whereabouts {
  const snap = snapFix(sighting, controls, situation);
  const nearest = nearestOnDrive(drive, sighting, situation.network);
  const leewayM = sighting.offRoute ? 0.01 : GPS_ERROR_M;
  if (nearest && nearest.distanceM <= snap.distanceM + leewayM) {
    const [followed, ahead] = splitAtOffset(drive, nearest.index, nearest.offsetM);
    // A vehicle at a junction has not yet entered the segment beyond it.
    const atJunction = nearest.offsetM === 0 && nearest.index > unbrokenFrom(drive);
    return { followed: atJunction ? followed.slice(0, -1) : followed, ahead, detour: [] };
  }
  if (sighting.at <= drive[0].enterAt) return unexplained(snap, sighting.at); // It simply sets off from elsewhere.
  // A fix with no heading on a two-way road is taken the way that is quicker to explain.
  const opposite = sighting.heading === undefined ? situation.network.oppositeOf(snap.segment) : undefined;
  const facing = [snap];
  if (opposite !== undefined) {
    facing.push({
      ...snap,
      segment: opposite,
      offsetM: Math.max(0, situation.network.lengthOf(opposite) - snap.offsetM),
    });
  }
  const detourM = ({ followed, detour }: Whereabouts) => (followed.length > 0 ? lengthOf(detour) : Infinity);
  return facing
    .map((place) => leaving(drive, place, sighting.at, controls, situation))
    .reduce((best, other) => (detourM(other) < detourM(best) ? other : best));
}
