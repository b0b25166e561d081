/** Which segment a detector counts. It is worked out anew on each map, so a detector outlives its segment's id. */
import { wrapDegrees } from "../../../routing/graph/geo.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { MAX_SNAP_M, offMap, pointsWithin, type RoadPoint } from "../../../routing/search/snap.ts";
import type { DetectorRequest } from "../../protocol/detectors.ts";
import { Problem } from "../../protocol/problem.ts";

/** A position may be that of the cabinet beside the road. */
const REACH_M = 50;
/** "Northbound" is said of a road that runs as much as this off north. */
const WIDEST_DEGREES = 60;
/** What running that far off the bearing counts for, beside distance. */
const WIDEST_M = 20;
/** Detectors are seldom on a service road, but one often runs nearer to the cabinet than the street does. */
const SERVICE_ROAD_M = 15;

export interface Placing {
  segment: SegmentIndex;
  /** For one that counts a turn. */
  exit?: SegmentIndex;
  distanceM: number;
}

const degreesOff = (heading: number, bearing: number) => Math.abs(wrapDegrees(heading - bearing));
const degrees = (headings: number[]) => [...new Set(headings.map((one) => `${Math.round(one) % 360}°`))].join(" or ");

function exitOf(graph: RoadGraph, segment: SegmentIndex, bearing: number): SegmentIndex {
  const off = (exit: SegmentIndex) => degreesOff(graph.startHeadingOf(exit), bearing);
  const exits = graph.leavingEndOf(segment).sort((a, b) => off(a) - off(b));
  if (exits.length > 0 && off(exits[0]) <= WIDEST_DEGREES) return exits[0];
  const ways = exits.length > 0 ? `, only at ${degrees(exits.map((exit) => graph.startHeadingOf(exit)))}` : "";
  throw new Problem("off-map", `exitBearing: no road leaves the next junction at ${bearing}°${ways}`);
}

export function place(graph: RoadGraph, { position, bearing, exitBearing }: DetectorRequest): Placing {
  if (Math.abs(position[1]) > 90 || graph.spatialIndex.roughDistanceM(position) > MAX_SNAP_M)
    throw new Problem("off-map", `position: ${offMap(graph, position, 0).message}`);
  // One whose direction a correction has taken away stays there, and does not move to the next street.
  const near = pointsWithin(graph, position, REACH_M, (segment) => graph.allows(segment) || graph.isBarred(segment));
  if (near.length === 0) throw new Problem("off-map", `position: has no road for cars within ${REACH_M} m`);
  const cost = ({ segment, distanceM, heading, offsetM }: RoadPoint) =>
    distanceM +
    WIDEST_M * (degreesOff(heading, bearing) / WIDEST_DEGREES) ** 2 +
    (graph.rankOf(segment) < 2 ? SERVICE_ROAD_M : 0) +
    // At a junction it is on the approach, as a stop line's loop is.
    (offsetM === 0 ? 0.5 : 0);
  const best = near
    .filter(({ heading }) => degreesOff(heading, bearing) <= WIDEST_DEGREES)
    .sort((a, b) => cost(a) - cost(b))
    .at(0);
  if (!best) {
    const ways = degrees(near.filter(({ distanceM }) => distanceM === near[0].distanceM).map(({ heading }) => heading));
    throw new Problem(
      "off-map",
      `bearing: no road within ${REACH_M} m runs at ${bearing}°; the nearest runs at ${ways}`,
    );
  }
  const { segment, distanceM } = best;
  return { segment, distanceM, exit: exitBearing === undefined ? undefined : exitOf(graph, segment, exitBearing) };
}
