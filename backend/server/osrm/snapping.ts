/** Puts coordinates on roads, within what `bearings`, `radiuses`, `approaches` and `snapping` allow. */
import { distanceM, headingOf, wrapDegrees, type Position } from "../../../routing/graph/geo.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import type { Place } from "../../../routing/graph/roads.ts";
import { MAX_SNAP_M, offMap, type RoadPoint } from "../../../routing/search/snap.ts";
import { OSRM_LIMITS, OsrmError } from "../../protocol/osrm.ts";
import { osrmPosition } from "./geometry.ts";
import type { Inquiry } from "./inquiry.ts";

/** Closer than this, a coordinate is on neither side of the road, and two points on roads are the same. */
export const ON_ROAD_M = 0.5;

export interface Anchor {
  /** The nearest point that the options allow. */
  nearest: RoadPoint;
  waypoint: { position: Position; heading?: number };
  /** How far from the coordinate the router may go, when the nearest road is an island. */
  reachM: number;
}

const radiusOf = ({ options }: Inquiry, index: number) =>
  Math.min(options.radiuses?.[index] ?? Infinity, OSRM_LIMITS.radiusM);

/** At least one, nearest first. */
export function nearestRoads(inquiry: Inquiry, index: number, count: number): RoadPoint[] {
  const { graph, router, coordinates, options, conditions } = inquiry;
  const [position, bearing, radiusM] = [coordinates[index], options.bearings?.[index], radiusOf(inquiry, index)];
  // A coordinate that was itself a snapped one has been rounded, and should still be on its road with a radius of 0.
  const limits = { heading: bearing?.heading, headingRange: bearing?.range, radiusM: Math.max(radiusM, ON_ROAD_M) };
  const points = router.nearest(position, count, { ...conditions, ...limits });
  if (points.length > 0) return points;
  const cause =
    graph.spatialIndex.roughDistanceM(position) > Math.max(radiusM, MAX_SNAP_M)
      ? offMap(graph, position, index).message
      : `has no road within ${radiusM} m that the options allow`;
  throw new OsrmError("NoSegment", `coordinate ${index} ${cause}`);
}

/** The way that a two-way road must be driven at a point, or undefined if either will do. */
function headingAt({ graph, coordinates, options }: Inquiry, index: number, point: RoadPoint): number | undefined {
  const [bearing, approach = "unrestricted"] = [options.bearings?.[index], options.approaches?.[index]];
  const back = (point.heading + 180) % 360;
  if (bearing && Math.abs(wrapDegrees(back - bearing.heading)) > bearing.range) return point.heading;
  if (approach === "unrestricted" || point.distanceM < ON_ROAD_M) return undefined;
  if (graph.oppositeOf(point.segment) === undefined) return undefined;
  const side = wrapDegrees(headingOf(point.position, coordinates[index]) - point.heading) < 0 ? "left" : "right";
  return (side === graph.drivingSide) === (approach === "curb") ? point.heading : back;
}

export function anchorOf(inquiry: Inquiry, index: number): Anchor {
  const [nearest] = nearestRoads(inquiry, index, 1);
  const heading = headingAt(inquiry, index, nearest);
  // Where it can, the router gets the coordinate itself, so that it snaps as it does for a trip.
  const free = !inquiry.options.bearings?.[index] && heading === undefined && nearest.distanceM < MAX_SNAP_M;
  const radiusM = inquiry.options.snapping === "any" ? nearest.distanceM : radiusOf(inquiry, index);
  return {
    nearest,
    waypoint: { position: free ? inquiry.coordinates[index] : nearest.position, heading },
    reachM: radiusM + ON_ROAD_M,
  };
}

/** OSRM's waypoint object, for a coordinate and the place that it was snapped to. */
export function waypointOf({ graph, coordinates, options }: Inquiry, index: number, { segment, offsetM }: Place) {
  const location = positionOf({ segment, offsetM }, graph);
  return {
    // Snapping is too quick to need hints. They are given because some clients expect one, and are never read.
    hint: options.generate_hints ? Buffer.from(graph.idOf(segment)).toString("base64url") : undefined,
    name: graph.streetNameOf(segment),
    location: osrmPosition(location),
    distance: Math.round(distanceM(coordinates[index], location) * 100) / 100,
  };
}
