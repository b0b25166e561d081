/** A trip as the public interface shows it. */
import { chooseLanguage } from "../../routing/directions/language.ts";
import { stepsOf } from "../../routing/directions/steps.ts";
import type { Position } from "../../routing/graph/geo.ts";
import { lengthOf } from "../../routing/graph/measure.ts";
import { sliceLine } from "../../routing/graph/polyline.ts";
import type * as Protocol from "../protocol/trips.ts";
import { writeTime } from "../protocol/values.ts";
import type { Atlas } from "../traffic/atlas.ts";
import { legsOf, type Leg } from "../trips/legs.ts";
import { fleetOfOwner } from "../trips/owner.ts";
import { OFF_ROAD } from "../trips/plan.ts";
import { stopOf } from "../trips/round.ts";
import { unbrokenFrom, type Stretch } from "../trips/stretches.ts";
import { statusAt, type Trip } from "../trips/trip.ts";

export interface Viewing {
  atlas: Atlas;
  /** The time for which the status is given. */
  now: number;
  acceptLanguage?: string;
}

export const roundMetres = (metres: number) => Math.round(metres * 100) / 100;

/** To OpenStreetMap's own precision, about a centimetre. */
export const roundPosition = ([lon, lat]: Position): Position => [
  Math.round(lon * 1e7) / 1e7,
  Math.round(lat * 1e7) / 1e7,
];

function shownStop<Stop extends { notBefore?: number; dueBy?: number }>({ notBefore, dueBy, ...stop }: Stop) {
  return {
    ...stop,
    ...(notBefore !== undefined && { notBefore: writeTime(notBefore) }),
    ...(dueBy !== undefined && { dueBy: writeTime(dueBy) }),
  };
}

const shownLeg = (leg: Leg) => ({
  ...shownStop(leg),
  arriveAt: writeTime(leg.arriveAt),
  departAt: writeTime(leg.departAt),
  plannedArriveAt: writeTime(leg.plannedArriveAt),
  distanceM: roundMetres(leg.distanceM),
});

export function summaryOf(trip: Trip, { atlas, now }: Viewing): Protocol.TripSummary {
  const { id, revision, reason, plan, stop } = trip;
  const { arriveBy, owner, lastStop, calls, ...controls } = trip.controls;
  const [status, fleet] = [statusAt(trip, now), fleetOfOwner(owner)];
  return {
    id,
    revision,
    reason,
    status,
    knownAt: writeTime(trip.knownAt),
    ...controls,
    via: controls.via.map((via) => (Array.isArray(via) ? via : shownStop(via))),
    ...(lastStop && { lastStop: shownStop(lastStop) }),
    ...(calls && { legs: legsOf(trip, atlas, now)?.map(shownLeg) }),
    ...(fleet !== undefined && { fleet }),
    departAt: writeTime(plan.departAt),
    arriveAt: writeTime(plan.arriveAt),
    arriveBy: arriveBy === undefined ? undefined : writeTime(arriveBy),
    stoppedUntil: stop && status === "stopped" ? writeTime(stop.until) : undefined,
    advice: trip.advice,
    blockedBy: trip.blockedBy,
    noRoute: trip.noRoute,
    distanceM: roundMetres(plan.distanceM),
    unbrokenFrom: plan.entries.includes(OFF_ROAD) ? unbrokenFrom(plan.visits(atlas)) : 0,
  };
}

export function lineOf(drive: Stretch[], atlas: Atlas): Position[] {
  const line = drive
    .flatMap(({ segment, fromM, toM }) => sliceLine(atlas.lineOf(segment), fromM, toM))
    .map(roundPosition)
    .filter(([lon, lat], index, all) => index === 0 || lon !== all[index - 1][0] || lat !== all[index - 1][1]);
  // GeoJSON wants two positions even of a line that goes nowhere.
  return line.length > 1 ? line : [line[0], line[0]];
}

function directionsOf({ plan, controls }: Trip, { atlas, acceptLanguage }: Viewing): Protocol.Trip["steps"] {
  const language = chooseLanguage(controls.language, acceptLanguage);
  const { destination, via } = controls;
  const nameOf = (number = via.length + 1) => stopOf(controls, number).name;
  const steps = stepsOf(atlas.roads, plan.drive(atlas), { language, destination, shapes: atlas, nameOf });
  return steps.map((step) => ({ ...step, position: roundPosition(step.position) }));
}

export function detailsOf(trip: Trip, viewing: Viewing): Protocol.Trip {
  const { atlas } = viewing;
  const visits = trip.plan.visits(atlas);
  return {
    ...summaryOf(trip, viewing),
    geometry: { type: "LineString", coordinates: lineOf(visits.length > 0 ? visits : trip.plan.drive(atlas), atlas) },
    segments: visits.map((visit) => ({
      id: atlas.idOf(visit.segment),
      name: atlas.nameOf(visit.segment),
      enterAt: writeTime(visit.enterAt),
      exitAt: writeTime(visit.exitAt),
      distanceM: roundMetres(lengthOf([visit])),
    })),
    steps: directionsOf(trip, viewing),
  };
}
