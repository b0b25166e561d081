import { REACHED_FROM_CORE, REACHES_CORE } from "../graph/connectivity.ts";
import { distanceM, type Position } from "../graph/geo.ts";
import { positionOf } from "../graph/measure.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { Place, SegmentIndex } from "../graph/roads.ts";
import type { GraphTables, StateIndex } from "../graph/tables.ts";
import type { Costs } from "./costs.ts";
import type { Waypoint } from "./routes.ts";
import { offMap, SAME_PLACE_M, snapAll } from "./snap.ts";

/** A waypoint on the roads: the places, all at one point, of which a route must pass one. */
export interface Stop {
  places: Place[];
  position: Position;
  /** Whether the caller chose the direction, by a heading or by naming a segment. */
  directed: boolean;
  /** Whether the caller named the segment. */
  exact: boolean;
  /** The search's state on a named segment, where the way that led there is known. */
  state?: StateIndex;
}

function stateAfter({ turns }: GraphTables, segments: SegmentIndex[]): StateIndex {
  return segments.reduce((state, segment) => {
    for (let turn = turns.first[state]; turn < turns.first[state + 1]; turn++) {
      if (turns.segment[turns.to[turn]] === segment) return turns.to[turn];
    }
    return segment;
  });
}

/** What a waypoint needs of the road network, by its place in the list. */
export function reachNeeded(index: number, count: number): number {
  return (index > 0 ? REACHED_FROM_CORE : 0) | (index < count - 1 ? REACHES_CORE : 0);
}

/** A need beside those of `reachNeeded`, above their bits: that the map never closes the road. */
export const ALWAYS_OPEN = 1 << 8;

/** Whether a segment meets all the needs in `reach`. */
export function isDependable(costs: Costs, segment: SegmentIndex, reach: number): boolean {
  const has = costs.profile.reach[segment] | (costs.closesSometimes(segment) ? 0 : ALWAYS_OPEN);
  return (has & reach) === reach;
}

/** Puts a waypoint on the nearest road; or, given a `reach`, on the nearest dependable one if there is any near by. */
export function stopOf(graph: RoadGraph, costs: Costs, waypoint: Waypoint, index: number, reach: number): Stop {
  if ("segment" in waypoint) {
    const { segment } = waypoint;
    const lengthM = graph.lengthOf(segment);
    if (!(lengthM > 0) || Number.isNaN(waypoint.offsetM))
      throw new RangeError(`Waypoint ${index} is no place on this map`);
    const offsetM = Math.max(0, Math.min(lengthM, waypoint.offsetM));
    const position = positionOf({ segment, offsetM }, graph);
    const state = waypoint.cameBy && stateAfter(graph.tables, [...waypoint.cameBy, segment]);
    return { places: [{ segment, offsetM }], position, directed: true, exact: true, state };
  }
  const { position, heading } = waypoint;
  const snap = (bits: number) =>
    snapAll(
      graph,
      position,
      heading,
      (segment) => costs.canUse(segment) && (bits === 0 || isDependable(costs, segment, bits)),
    );
  let points = snap(reach);
  if (points.length === 0 && reach !== 0) points = snap(0);
  if (points.length === 0) throw offMap(graph, position, index);
  const places = points.map(({ segment, offsetM }) => ({ segment, offsetM }));
  return { places, position: points[0].position, directed: heading !== undefined, exact: false };
}

/** All that any of a stop's places has. */
export function reachOf(costs: Costs, { places }: Stop): number {
  return places.reduce((bits, { segment }) => bits | costs.profile.reach[segment], 0);
}

/** The zones that stops lie in. One at the mouth of a private road is on the public road, and opens none. */
export function zonesOf(costs: Costs, stops: Stop[]): number[] {
  return stops.flatMap(({ places }) => {
    const zones = places.map(({ segment }) => costs.profile.zone[segment]);
    const atJunction = places.some(({ offsetM }) => offsetM === 0);
    return atJunction && zones.includes(0) ? [] : zones.filter((zone) => zone !== 0);
  });
}

/** Whether there is nothing to drive between two stops. A named segment must be reached as it is named. */
export function coincide(from: Stop, to: Stop): boolean {
  return !to.exact && distanceM(from.position, to.position) <= SAME_PLACE_M;
}
