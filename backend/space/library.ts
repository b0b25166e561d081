/** The spatial functions, under the names that PostGIS gives them. Positions are degrees, and measures are metres. */
import { geoJSONToWkt } from "betterknown";
import type { Geometry } from "geojson";
import type { Box, Position } from "../../routing/graph/geo.ts";
import { lengthOf } from "../../routing/graph/measure.ts";
import { sliceLine } from "../../routing/graph/polyline.ts";
import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import type { SegmentIndex, Span } from "../../routing/graph/roads.ts";
import { RouteError, type RouteFinder } from "../../routing/search/routes.ts";
import { snapAll } from "../../routing/search/snap.ts";
import type { Library, Motion, ScalarFunction, Type } from "../cql/catalog.ts";
import { gapBetween } from "./gap.ts";
import { envelopeOf, fromGeoJson, fromWkt, pointOf } from "./geometry-input.ts";
import { areaM2, centroidOf, lengthM } from "./measures.ts";
import { extend, planned } from "./motion.ts";
import { nearnessFunctions } from "./nearness.ts";
import { bufferOf, intersectionOf } from "./overlay.ts";
import { wrapped } from "./parts.ts";
import { Shape } from "./shape.ts";

export interface SpatialMap {
  graph: RoadGraph;
  router: RouteFinder;
}

/** A pure function cannot ask the clock, so roads that close at certain hours are taken as at one fixed time. */
const ROUTED_AT = Date.UTC(2025, 0, 1, 12);

function define(name: string, parameters: Type[], returns: Type, description: string, call: ScalarFunction["call"]) {
  return { name, parameters, returns, description, call };
}

function positionIn(geometry: Geometry, field: string): Position {
  if (geometry.type === "Point") return wrapped(geometry.coordinates);
  throw new TypeError(`${field}: must be a Point, not a ${geometry.type}; ST_Centroid gives one`);
}

function lineThrough(...ends: Geometry[]): Geometry {
  const coordinates = ends.flatMap((end, i) => {
    if (end.type === "Point") return [end.coordinates];
    if (end.type === "LineString" || end.type === "MultiPoint") return end.coordinates;
    throw new TypeError(`${i === 0 ? "from" : "to"}: must be a Point or a LineString, not a ${end.type}`);
  });
  return { type: "LineString", coordinates };
}

const gapOf = (one: Geometry, other: Geometry) => gapBetween(Shape.of(one), Shape.of(other));
const ONE: Type[] = ["geometry"];
const TWO: Type[] = ["geometry", "geometry"];

const GEOMETRY_FUNCTIONS: ScalarFunction[] = [
  define("ST_Point", ["number", "number"], "geometry", "The point at a longitude and a latitude.", pointOf),
  define("ST_MakePoint", ["number", "number"], "geometry", "The same as ST_Point.", pointOf),
  define(
    "ST_MakeEnvelope",
    ["number", "number", "number", "number"],
    "geometry",
    "The box with a west, a south, an east and a north.",
    envelopeOf,
  ),
  define("ST_MakeLine", TWO, "geometry", "The line through two points or lines.", lineThrough),
  define("ST_GeomFromText", ["text"], "geometry", "Reads well-known text, such as POINT(-8.61 41.15).", fromWkt),
  define("ST_GeomFromGeoJSON", ["text"], "geometry", "Reads a GeoJSON geometry or feature.", fromGeoJson),
  define("ST_AsText", ONE, "text", "A geometry as well-known text.", (one: Geometry) => geoJSONToWkt(one)),
  define("ST_AsGeoJSON", ONE, "text", "A geometry as GeoJSON.", (one: Geometry) => JSON.stringify(one)),
  define("ST_X", ONE, "number", "A point's longitude.", (point: Geometry) => positionIn(point, "point")[0]),
  define("ST_Y", ONE, "number", "A point's latitude.", (point: Geometry) => positionIn(point, "point")[1]),
  define("ST_Length", ONE, "number", "A line's length in metres.", lengthM),
  define("ST_Area", ONE, "number", "A polygon's area in square metres.", areaM2),
  define("ST_Centroid", ONE, "geometry", "A geometry's centre of mass.", centroidOf),
  define("ST_Buffer", ["geometry", "number"], "geometry", "All that is within so many metres of a geometry.", bufferOf),
  define("ST_Intersection", TWO, "geometry", "What two geometries share, or null.", intersectionOf),
  define(
    "ST_Distance",
    TWO,
    "number",
    "The least distance between two geometries, in metres.",
    (one: Geometry, other: Geometry) => gapOf(one, other).metres,
  ),
  define(
    "ST_ClosestPoint",
    TWO,
    "geometry",
    "The point of the first geometry that is nearest to the second.",
    (one: Geometry, other: Geometry) => pointOf(...wrapped(gapOf(one, other).from)),
  ),
  define(
    "ST_At",
    ["motion", "time"],
    "geometry",
    "Where a vehicle is at a time, or the nearer end of its trip. Null in a gap of its plan.",
    (motion: Motion, time: number) => (planned(motion).isMissingAt(time) ? null : pointOf(...motion.at(time))),
  ),
  define("ST_Path", ["motion"], "geometry", "The whole way that a vehicle drives.", (motion: Motion) =>
    planned(motion).path(),
  ),
];

function mapFunctions({ graph, router }: SpatialMap): ScalarFunction[] {
  const nearest = (point: Geometry, accept: (segment: SegmentIndex) => boolean, say: (segment: number) => string) => {
    const found = snapAll(graph, positionIn(point, "point"), undefined, accept).at(0);
    return found ? say(found.segment) : null;
  };
  const route = (from: Geometry, to: Geometry): Span[] | undefined => {
    const waypoints = [{ position: positionIn(from, "from") }, { position: positionIn(to, "to") }];
    try {
      return router.route({ waypoints, policy: "shortest", departAt: ROUTED_AT }).legs[0];
    } catch (error) {
      if (error instanceof RouteError) return undefined;
      throw error;
    }
  };
  const shortestRoute = (from: Geometry, to: Geometry): Geometry | null => {
    const parts = route(from, to)?.map(({ segment, fromM, toM }) => sliceLine(graph.lineOf(segment), fromM, toM));
    return parts ? { type: "LineString", coordinates: parts.reduce(extend, []) } : null;
  };
  const roadDistance = (from: Geometry, to: Geometry) => {
    const spans = route(from, to);
    return spans ? lengthOf(spans) : null;
  };
  const [idOf, nameOf] = [graph.idOf.bind(graph), graph.nameOf.bind(graph)];
  return [
    define("ST_NearestSegment", ONE, "text", "The id of the segment nearest to a point, within 1 km.", (point) =>
      nearest(point, () => true, idOf),
    ),
    define("ST_NearestRoad", ONE, "text", "The name of the named road nearest to a point, within 1 km.", (point) =>
      nearest(point, (segment) => nameOf(segment) !== "", nameOf),
    ),
    define("ST_ShortestRoute", TWO, "geometry", "A car's shortest route from one point to another.", shortestRoute),
    define("ST_RoadDistance", TWO, "number", "The length of that route in metres.", roadDistance),
  ];
}

export function spatialLibrary(map: SpatialMap): Library {
  return { functions: [...GEOMETRY_FUNCTIONS, ...nearnessFunctions(map.graph), ...mapFunctions(map)] };
}

/** The functions that need no map. They work anywhere, and joins are fastest within `bounds`. */
export function maplessLibrary(bounds: Box): Library {
  return { functions: [...GEOMETRY_FUNCTIONS, ...nearnessFunctions(bounds)] };
}
