/** What fixed geometries have in common. Turf overlays the polygons; it has no overlay for lines and points. */
import { area } from "@turf/area";
import { buffer } from "@turf/buffer";
import { difference } from "@turf/difference";
import { intersect } from "@turf/intersect";
import { union } from "@turf/union";
import type {
  Feature,
  FeatureCollection,
  Geometry,
  MultiLineString,
  MultiPoint,
  MultiPolygon,
  Polygon,
  Position,
} from "geojson";
import { TOUCH_M } from "./crossings.ts";
import { along, gapBetween, metresBetween } from "./gap.ts";
import { lengthM } from "./measures.ts";
import { geometryOf, partsOf } from "./parts.ts";
import { reached, Shape, type Edge } from "./shape.ts";

type Areas = Position[][][];

/** What two lines share is a crossing if it is shorter than this, as it is unless they meet at under two degrees. */
const CROSSING_M = 0.06;

function featuresOf(...all: Areas[]): FeatureCollection<MultiPolygon> {
  const features = all.map((coordinates): Feature<MultiPolygon> => {
    return { type: "Feature", properties: null, geometry: { type: "MultiPolygon", coordinates } };
  });
  return { type: "FeatureCollection", features };
}

function areasOf(feature: Feature<Polygon | MultiPolygon> | null | undefined, near: number): Areas {
  return feature && feature.geometry.coordinates.length > 0 ? partsOf(feature.geometry, near).polygons : [];
}

function meets(shape: Shape, edge: Edge, reachM?: number): boolean {
  const { near, inside } = shape.cutEdge(edge, reachM);
  return near.length + inside.length > 0;
}

export function isWithinM(one: Geometry, other: Geometry, metres: number): boolean {
  return gapBetween(Shape.of(one), Shape.of(other)).metres <= Math.max(metres, TOUCH_M);
}

export function intersects(one: Geometry, other: Geometry): boolean {
  const [a, b] = [Shape.of(one), Shape.of(other)];
  const [small, large] = a.edges.length <= b.edges.length ? [a, b] : [b, a];
  if (small.edges.some((edge) => meets(large, edge))) return true;
  return small.parts.polygons.length > 0 && large.edges.some(([[lon, lat]]) => small.encloses(lon, lat));
}

/** No part of `inner` is outside `outer`, and it does not lie wholly on the outline of a polygon. */
export function contains(outer: Geometry, inner: Geometry): boolean {
  const [container, content] = [Shape.of(outer), Shape.of(inner)];
  const { polygons } = container.parts;
  let isInside = polygons.length === 0;
  for (const edge of content.edges) {
    const cut = container.cutEdge(edge);
    const [first] = reached(cut);
    if (first?.[0] !== 0 || first[1] !== 1) return false;
    isInside ||= cut.inside.length > 0;
  }
  if (content.parts.polygons.length === 0) return isInside;
  if (polygons.length === 0) return false;
  // Its outline is covered, but it may lie round a hole.
  const left = difference(featuresOf(partsOf(inner, container.middleLon).polygons, polygons));
  return (
    !left || area(left) <= TOUCH_M * lengthM({ type: "MultiLineString", coordinates: content.parts.polygons.flat() })
  );
}

/** The runs of a line that are on a shape. */
function runsOn(shape: Shape, line: Position[]): Position[][] {
  const runs: Position[][] = [];
  let open = false;
  for (let i = 1; i < line.length; i++) {
    const edge: Edge = [line[i - 1], line[i]];
    const spans = reached(shape.cutEdge(edge));
    for (const [from, to] of spans) {
      if (open && from === 0) runs[runs.length - 1].push(along(edge, to));
      else runs.push([along(edge, from), along(edge, to)]);
    }
    open = spans.at(-1)?.[1] === 1;
  }
  return runs;
}

/** Null if they have nothing in common. */
export function intersectionOf(one: Geometry, other: Geometry): Geometry | null {
  const [a, b] = [Shape.of(one), Shape.of(other)];
  const ours = partsOf(one, b.middleLon);
  const theirs = b.parts;
  const overlap = ours.polygons.length > 0 && theirs.polygons.length > 0;
  const polygons = overlap ? areasOf(intersect(featuresOf(ours.polygons, theirs.polygons)), b.middleLon) : [];
  const runs = ours.lines.flatMap((line) => runsOn(b, line));
  const points = ours.points.filter((point) => meets(b, [point, point]));
  if (ours.polygons.length > 0) {
    const areas = ours.lines.length + ours.points.length > 0 ? Shape.of(geometryOf({ polygons: ours.polygons })!) : a;
    // Polygons that share no area may still share some of their outlines.
    const strokes = polygons.length > 0 ? theirs.lines : [...theirs.lines, ...theirs.polygons.flat()];
    runs.push(...strokes.flatMap((line) => runsOn(areas, line)));
    points.push(...theirs.points.filter((point) => meets(areas, [point, point])));
  }
  const lines: Position[][] = [];
  for (const run of runs) {
    const middle = along([run[0], run[run.length - 1]], 0.5);
    if (lengthM({ type: "LineString", coordinates: run }) >= CROSSING_M) lines.push(run);
    else if (points.every((point) => metresBetween(point, middle) >= CROSSING_M)) points.push(middle);
  }
  return geometryOf({ points, lines, polygons });
}

/** A negative distance shrinks a polygon. Null if nothing is left. */
export function bufferOf(geometry: Geometry, metres: number): Geometry | null {
  const { parts, middleLon } = Shape.of(geometry);
  const kinds: (MultiPoint | MultiLineString | MultiPolygon)[] = [];
  if (parts.points.length > 0) kinds.push({ type: "MultiPoint", coordinates: parts.points });
  if (parts.lines.length > 0) kinds.push({ type: "MultiLineString", coordinates: parts.lines });
  if (parts.polygons.length > 0) kinds.push({ type: "MultiPolygon", coordinates: parts.polygons });
  const grown = kinds.map((kind) => areasOf(buffer(kind, metres, { units: "meters" }), middleLon));
  const all = grown.filter((areas) => areas.length > 0);
  return geometryOf({ polygons: all.length > 1 ? areasOf(union(featuresOf(...all)), middleLon) : all[0] });
}
