/** Any geometry as its points, lines and polygons, with longitudes that run on past 180, and back again. */
import type { Geometry, Position } from "geojson";
import { wrapDegrees } from "../../routing/graph/geo.ts";

export interface Parts {
  points: Position[];
  lines: Position[][];
  polygons: Position[][][];
}

/** The same meridian, by the number that is nearest to another. */
export function beside(lon: number, other: number): number {
  return lon - 360 * Math.round((lon - other) / 360);
}

/** An edge goes the short way round, except in a ring that is all on longitude 180, which is a belt round the world. */
function unbroken(line: Position[], near: number): Position[] {
  const isBelt = line.length > 3 && line.every(([lon]) => Math.abs(lon) === 180);
  let last = near;
  return line.map(([lon, lat]) => [isBelt ? lon : (last = beside(lon, last)), lat]);
}

function middleOf(line: Position[]): number {
  const lons = line.map(([lon]) => lon);
  return (lons.reduce((a, b) => Math.min(a, b)) + lons.reduce((a, b) => Math.max(a, b))) / 2;
}

/** Each part is laid as near as can be to a longitude, by default that of the first. */
export function partsOf(geometry: Geometry, near?: number): Parts {
  const parts: Parts = { points: [], lines: [], polygons: [] };
  const lay = (line: Position[], about?: number) => {
    const laid = unbroken(line, line[0][0]);
    const middle = middleOf(laid);
    const shift = 360 * Math.round(((about ?? (near ??= middle)) - middle) / 360);
    return shift === 0 ? laid : laid.map(([lon, lat]) => [lon + shift, lat]);
  };
  const addPoint = (point: Position) => parts.points.push(lay([point])[0]);
  const addLine = (line: Position[]) => parts.lines.push(lay(line));
  const addPolygon = ([outline, ...holes]: Position[][]) => {
    const laid = lay(outline);
    parts.polygons.push([laid, ...holes.map((hole) => lay(hole, middleOf(laid)))]);
  };
  const add = (one: Geometry): unknown => {
    switch (one.type) {
      case "Point":
        return addPoint(one.coordinates);
      case "MultiPoint":
        return one.coordinates.forEach(addPoint);
      case "LineString":
        return addLine(one.coordinates);
      case "MultiLineString":
        return one.coordinates.forEach(addLine);
      case "Polygon":
        return addPolygon(one.coordinates);
      case "MultiPolygon":
        return one.coordinates.forEach(addPolygon);
      case "GeometryCollection":
        return one.geometries.forEach(add);
    }
  };
  add(geometry);
  return parts;
}

export function wrapped([lon, lat]: Position): [lon: number, lat: number] {
  return [Math.abs(lon) <= 180 ? lon : wrapDegrees(lon), lat];
}

/** The simplest geometry that has these parts. Null if there are none. */
export function geometryOf({ points = [], lines = [], polygons = [] }: Partial<Parts>): Geometry | null {
  const kinds: Geometry[] = [];
  const dots = points.map(wrapped);
  const strokes = lines.map((line) => line.map(wrapped));
  const areas = polygons.map((rings) => rings.map((ring) => ring.map(wrapped)));
  if (areas.length > 1) kinds.push({ type: "MultiPolygon", coordinates: areas });
  if (areas.length === 1) kinds.push({ type: "Polygon", coordinates: areas[0] });
  if (strokes.length > 1) kinds.push({ type: "MultiLineString", coordinates: strokes });
  if (strokes.length === 1) kinds.push({ type: "LineString", coordinates: strokes[0] });
  if (dots.length > 1) kinds.push({ type: "MultiPoint", coordinates: dots });
  if (dots.length === 1) kinds.push({ type: "Point", coordinates: dots[0] });
  return kinds.length > 1 ? { type: "GeometryCollection", geometries: kinds } : (kinds.at(0) ?? null);
}
