import { projectOnLine } from "../../routing/graph/polyline.ts";
import type { Trip } from "../protocol/trips.ts";
import type { Road, Roads } from "./roads.ts";
import { junctionsOf } from "./streets.ts";

/** A part of a route on one road. The times are the plan's: the phone reads them, and the vehicle does not. */
export interface Leg {
  road: Road;
  fromM: number;
  toM: number;
  enterAt: number;
  exitAt: number;
}

export interface Place {
  /** The index of a leg. */
  leg: number;
  /** From the start of its road. */
  offsetM: number;
}

/** A plan's route since its last jump. It has no legs if it uses a road that the map no longer has. */
export function legsOf({ segments, unbrokenFrom, geometry }: Trip, roads: Roads): Leg[] {
  const unbroken = segments.slice(unbrokenFrom);
  const legs: Leg[] = [];
  for (const { id, distanceM, enterAt, exitAt } of unbroken) {
    const road = roads.use(id);
    if (!road) return [];
    const before = legs.at(-1);
    let fromM = 0;
    if (unbroken.length === 1) {
      fromM = projectOnLine(road.line, geometry.coordinates[geometry.coordinates.length - 1]).offsetM - distanceM;
    } else if (!before) {
      fromM = road.lengthM - distanceM;
    } else if (before.toM < before.road.lengthM - 1 && junctionsOf(before.road.id).from === junctionsOf(id).to) {
      // It turns round in the road.
      fromM = road.lengthM - before.toM;
    }
    fromM = Math.max(0, fromM);
    const toM = Math.min(road.lengthM, fromM + distanceM);
    legs.push({ road, fromM, toM, enterAt: Date.parse(enterAt), exitAt: Date.parse(exitAt) });
  }
  return legs;
}

export function plannedPlace(legs: Leg[], time: number): Place {
  const found = legs.findIndex(({ exitAt }) => exitAt > time);
  const leg = found < 0 ? legs.length - 1 : found;
  const { fromM, toM, enterAt, exitAt } = legs[leg];
  const share = Math.min(1, Math.max(0, time - enterAt) / Math.max(1, exitAt - enterAt));
  return { leg, offsetM: fromM + share * (toM - fromM) };
}

/** The index of the leg on a road, or -1. Where the route passes twice, the pass that is nearer in time. */
export function legOn(legs: Leg[], road: Road, time: number): number {
  const awayMs = ({ enterAt, exitAt }: Leg) => Math.max(0, enterAt - time, time - exitAt);
  return legs.reduce(
    (best, leg, index) => (leg.road === road && (best < 0 || awayMs(leg) <= awayMs(legs[best])) ? index : best),
    -1,
  );
}
