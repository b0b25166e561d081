import { boxContains, wrapDegrees, type Position } from "../graph/geo.ts";
import { segmentsOfStretch } from "../graph/network.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { SegmentIndex } from "../graph/roads.ts";
import { BACKWARD } from "../graph/tables.ts";
import { RouteError, type Snap } from "./routes.ts";

/** A position farther than this from any road is off the map. */
export const MAX_SNAP_M = 1000;
/** Points this close are one place. Coordinates are kept to about a centimetre. */
export const SAME_PLACE_M = 0.05;
/** A road that runs the heading's way wins over one that is up to this much nearer. */
const HEADING_REACH_M = 50;
/** What running at a right angle to the heading counts for, beside distance. */
const RIGHT_ANGLE_M = 30;
const FIRST_RADIUS_M = 16;

export interface RoadPoint extends Snap {
  /** Which way the segment runs there. */
  heading: number;
}

export type SegmentFilter = (segment: SegmentIndex) => boolean;

/** The nearest point of each accepted segment within a radius, nearest first, up to `slackM` beyond the nearest. */
export function pointsWithin(
  graph: RoadGraph,
  position: Position,
  radiusM: number,
  accept: SegmentFilter,
  slackM = Infinity,
): RoadPoint[] {
  const { segments } = graph.tables;
  const points: RoadPoint[] = [];
  for (const { stretch, distanceM } of graph.spatialIndex.within(position, radiusM)) {
    if (points.length > 0 && distanceM > points[0].distanceM + slackM) break;
    let foot;
    for (const segment of segmentsOfStretch(graph.tables, stretch)) {
      if (!accept(segment)) continue;
      foot ??= graph.spatialIndex.footOn(stretch, position);
      const lengthM = segments.lengthM[segment];
      const backward = segments.flags[segment] & BACKWARD;
      let offsetM = backward ? lengthM - foot.offsetM : foot.offsetM;
      if (offsetM < SAME_PLACE_M) offsetM = 0;
      else if (offsetM > lengthM - SAME_PLACE_M) offsetM = lengthM;
      const heading = backward ? (foot.heading + 180) % 360 : foot.heading;
      points.push({ segment, offsetM, position: foot.position, distanceM, heading });
    }
  }
  return points;
}

/**
 * The best point on an accepted road, as every segment that passes through it: both directions of a two-way road, and
 * all that meet at a junction. With a heading, only those that run most nearly its way. Empty if off the map.
 */
export function snapAll(
  graph: RoadGraph,
  position: Position,
  heading: number | undefined,
  accept: SegmentFilter,
): RoadPoint[] {
  const slackM = heading === undefined ? SAME_PLACE_M : HEADING_REACH_M;
  let points: RoadPoint[] = [];
  for (let radiusM = FIRST_RADIUS_M; ; radiusM = Math.min(4 * radiusM, MAX_SNAP_M)) {
    points = pointsWithin(graph, position, radiusM + slackM, accept, slackM);
    if (points.length > 0 && points[0].distanceM <= radiusM) break;
    if (radiusM === MAX_SNAP_M) return [];
  }
  if (heading === undefined) return points;
  const scores = points.map((point) => {
    const rightAngles = Math.abs(wrapDegrees(point.heading - heading)) / 90;
    return rightAngles < 1 ? point.distanceM + RIGHT_ANGLE_M * rightAngles ** 2 : Infinity;
  });
  const best = Math.min(...scores);
  if (best < Infinity) return points.filter((_, i) => scores[i] <= best + SAME_PLACE_M);
  return points.filter(({ distanceM }) => distanceM <= points[0].distanceM + SAME_PLACE_M);
}

/** Says why a position has no road. */
export function offMap(graph: RoadGraph, position: Position, waypoint: number): RouteError {
  if (!position.every(Number.isFinite)) return new RouteError("off-map", waypoint, "is not a pair of finite numbers");
  const distanceM = graph.spatialIndex.roughDistanceM(position);
  if (distanceM <= MAX_SNAP_M) {
    return new RouteError("no-route", waypoint, `has no road within ${MAX_SNAP_M / 1000} km that this trip may use`);
  }
  const km = distanceM < 10_000 ? (Math.ceil(distanceM / 100) / 10).toFixed(1) : Math.round(distanceM / 1000);
  const swapped: Position = [position[1], position[0]];
  const fits =
    !boxContains(graph.bounds, position) &&
    (boxContains(graph.bounds, swapped) || graph.spatialIndex.roughDistanceM(swapped) <= MAX_SNAP_M);
  const hint = fits ? "; swapping lon and lat would fit the map, as a position is [lon, lat]" : "";
  return new RouteError("off-map", waypoint, `is ${km} km from the nearest road${hint}`);
}
