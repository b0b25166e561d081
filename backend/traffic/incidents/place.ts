/** From the ways in which a request can say where an incident is, to segments of the present map. */
import { distanceM, headingOf, wrapDegrees, type Box, type Position } from "../../../routing/graph/geo.ts";
import { Polygon } from "../../../routing/graph/polygon.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { MAX_SNAP_M, offMap, snapAll } from "../../../routing/search/snap.ts";
import type { Geometry, IncidentEdit } from "../../protocol/incidents.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Atlas } from "../atlas.ts";
import { onPresentMap } from "./alongside.ts";
import { LEAST_HOP_M, LINE_REACH_M, trace } from "./trace.ts";

/** Much less than for a trip's ends, since closing the wrong road is worse than walking to the right one. */
const POINT_REACH_M = 100;
/** A line shorter than this has no direction to speak of. */
const LEAST_DIRECTED_M = 2;
/** The work of following a line grows with its length, and other requests wait for it. */
const MOST_LINE_KM = 500;
/** Each is stored with its shape, and is in every answer about the incident. */
const MOST_SEGMENTS = 20_000;

export type Where = Pick<IncidentEdit, "segments" | "road" | "geometry" | "heading" | "bothDirections"> & {
  /** Names that the road may have. They settle a doubt, and need not be on the map. */
  likelyRoads?: readonly string[];
  /** Which way it may run, for a geometry too small to show that. */
  likelyHeading?: number;
};

interface Search extends Pick<Where, "heading" | "bothDirections"> {
  roads: RoadGraph;
  /** The segments to prefer, and those to keep to. */
  named?: ReadonlySet<SegmentIndex>;
  only?: ReadonlySet<SegmentIndex>;
}

const withOpposites = (segments: SegmentIndex[], roads: RoadGraph) =>
  segments.concat(segments.flatMap((segment) => roads.oppositeOf(segment) ?? []));

function atPoint(position: Position, { roads, only, heading, bothDirections }: Search): SegmentIndex[] {
  const nearest = snapAll(roads, position, heading, (segment) => only?.has(segment) ?? true).at(0);
  if (!nearest || nearest.distanceM > POINT_REACH_M) return [];
  return (bothDirections ?? heading === undefined) ? withOpposites([nearest.segment], roads) : [nearest.segment];
}

function alongLine(line: Position[], search: Search): SegmentIndex[] {
  const [first, last] = [line[0], line[line.length - 1]];
  if (line.every((position) => distanceM(first, position) < LEAST_HOP_M)) {
    const heading = distanceM(first, last) < LEAST_DIRECTED_M ? search.heading : headingOf(first, last);
    return atPoint(line[line.length >> 1], { ...search, heading });
  }
  const { forward, backward } = trace(line, search);
  return search.bothDirections ? withOpposites([...forward, ...backward], search.roads) : forward;
}

function alongLines(lines: Position[][], search: Search): SegmentIndex[] {
  const pieces = lines.flatMap((line) => line.slice(1).map((position, index) => distanceM(line[index], position)));
  const km = Math.ceil(pieces.reduce((sum, metres) => sum + metres, 0) / 1000);
  if (km > MOST_LINE_KM) throw new Problem("too-large", `geometry: is ${km} km long; the limit is ${MOST_LINE_KM} km`);
  return lines.flatMap((line) => alongLine(line, search));
}

function inPolygon(rings: Position[][], { roads }: Search): SegmentIndex[] {
  const [origin] = rings[0][0];
  const [lons, lats] = [rings[0].map(([lon]) => origin + wrapDegrees(lon - origin)), rings[0].map(([, lat]) => lat)];
  const box: Box = [Math.min(...lons), Math.min(...lats), Math.max(...lons), Math.max(...lats)];
  const polygon = new Polygon(rings);
  return roads
    .segmentsIn(box)
    .filter((segment) => polygon.meets(roads.lineOf(segment)))
    .sort((a, b) => a - b);
}

function pickedBy({ type, coordinates }: Geometry, search: Search): SegmentIndex[] {
  switch (type) {
    case "Point":
      return atPoint(coordinates, search);
    case "MultiPoint":
    case "LineString":
      return alongLines([coordinates], search);
    case "MultiLineString":
      return alongLines(coordinates, search);
    case "Polygon":
      return inPolygon(coordinates, search);
    case "MultiPolygon":
      return coordinates.flatMap((rings) => inPolygon(rings, search));
  }
}

function whyNone(geometry: Geometry, search: Search): string {
  const first = geometry.coordinates.flat(3).slice(0, 2) as Position;
  if (search.roads.spatialIndex.roughDistanceM(first) > MAX_SNAP_M) return offMap(search.roads, first, 0).message;
  const road = search.only ? "road of that name" : "road";
  if (geometry.type === "Point") return `has no ${road} within ${POINT_REACH_M} m`;
  if (geometry.type.endsWith("Polygon")) return `has no ${road} in it`;
  const eitherWay = pickedBy(geometry, { ...search, bothDirections: true });
  return eitherWay.some((segment) => search.only?.has(segment) ?? true)
    ? "runs against a one-way road; reverse it, or set bothDirections"
    : `runs along no ${road}; keep within ${LINE_REACH_M} m of it, and add a position at each turn`;
}

function byId(id: string, index: number, atlas: Atlas): readonly SegmentIndex[] {
  const { segments } = onPresentMap(knownAs({ segment: id }, atlas).slice(0, 1), atlas);
  if (segments.length > 0) return segments;
  throw new Problem("not-found", `segments[${index}]: the map has no segment "${id}"`);
}

function knownAs(topic: { segment: string } | { road: string }, atlas: Atlas): SegmentIndex[] {
  try {
    return [...(atlas.segmentsOf(topic) ?? [])];
  } catch (error) {
    if (error instanceof Problem) return [];
    throw error;
  }
}

function segmentsGiven(where: Where, atlas: Atlas): SegmentIndex[] {
  const { segments, road, geometry, heading, bothDirections, likelyRoads = [], likelyHeading } = where;
  const { roads } = atlas;
  if (heading !== undefined && geometry?.type !== "Point") {
    throw new Problem("invalid-request", "heading: goes only with a geometry that is a Point");
  }
  if (segments) {
    if (road ?? geometry) throw new Problem("invalid-request", "segments: give these, or road or geometry, not both");
    const found = segments.flatMap((id, index) => byId(id, index, atlas));
    return bothDirections ? withOpposites(found, roads) : found;
  }
  const onRoads = (names: readonly string[]) =>
    new Set(names.flatMap((name) => knownAs({ road: name }, atlas)).filter((segment) => !atlas.isRetired(segment)));
  const only = road === undefined ? undefined : onRoads([road]);
  if (only?.size === 0) throw new Problem("not-found", `road: the map has no road named "${road}"`);
  if (!geometry) {
    if (only) return [...only];
    throw new Problem("invalid-request", "segments: is required, unless road or geometry says where the incident is");
  }
  const named = only ?? onRoads(likelyRoads);
  const search = {
    roads,
    heading: heading ?? likelyHeading,
    bothDirections,
    only,
    named: named.size > 0 ? named : undefined,
  };
  const found = pickedBy(geometry, search).filter((segment) => only?.has(segment) ?? true);
  if (found.length === 0) throw new Problem("off-map", `geometry: ${whyNone(geometry, search)}`);
  return found;
}

export function segmentsAt(where: Where, atlas: Atlas): SegmentIndex[] {
  const segments = [...new Set(segmentsGiven(where, atlas))];
  if (segments.length <= MOST_SEGMENTS) return segments;
  const field = where.segments ? "segments" : where.geometry ? "geometry" : "road";
  throw new Problem("too-large", `${field}: covers ${segments.length} segments; the limit is ${MOST_SEGMENTS}`);
}
