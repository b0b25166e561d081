/** Geometries from numbers and from users' text. Whatever comes out of here is whole, and has a position. */
import { wktToGeoJSON } from "betterknown";
import type { Geometry, GeometryCollection, Point, Polygon, Position } from "geojson";
import { wrapped } from "./parts.ts";

const quoted = (text: string) => JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);

function positionOf(value: unknown, field: string): Position {
  if (!Array.isArray(value) || value.length < 2 || !value.slice(0, 2).every(Number.isFinite)) {
    throw new TypeError(`${field}: a position must be a longitude and a latitude, not ${JSON.stringify(value)}`);
  }
  const [lon, lat] = value as number[];
  // Maps that are drawn across longitude 180 count on past it.
  if (Math.abs(lon) > 360) throw new RangeError(`${field}: the longitude ${lon} is not in degrees`);
  if (Math.abs(lat) > 90)
    throw new RangeError(`${field}: the latitude ${lat} is not from -90 to 90; longitude comes first`);
  return wrapped([lon, lat]);
}

/** A copy of a GeoJSON geometry, or of a feature's, without heights. An error begins with `field`. */
export function checkedGeometry(value: unknown, field: string): Geometry {
  const list = <Item>(items: unknown, least: number, need: string, read: (item: unknown) => Item): Item[] => {
    if (!Array.isArray(items) || items.length < least) throw new TypeError(`${field}: ${need}`);
    return items.map(read);
  };
  const position = (item: unknown) => positionOf(item, field);
  const line = (items: unknown) => list(items, 2, "a line needs at least two positions", position);
  const ring = (items: unknown) => {
    const corners = list(items, 4, "a polygon's ring needs at least four positions", position);
    if (String(corners[0]) === String(corners.at(-1))) return corners;
    throw new TypeError(`${field}: a polygon's ring must end where it begins, at ${corners[0].join(" ")}`);
  };
  const polygon = (items: unknown) => list(items, 1, "a polygon needs a ring", ring);
  const { type, coordinates, geometries, geometry } = (value ?? {}) as Record<string, unknown>;
  const several = <Item>(items: unknown, read: (item: unknown) => Item) =>
    list(items, 1, `a ${String(type)} needs at least one part`, read);
  switch (type) {
    case "Point":
      return { type, coordinates: position(coordinates) };
    case "MultiPoint":
      return { type, coordinates: several(coordinates, position) };
    case "LineString":
      return { type, coordinates: line(coordinates) };
    case "MultiLineString":
      return { type, coordinates: several(coordinates, line) };
    case "Polygon":
      return { type, coordinates: polygon(coordinates) };
    case "MultiPolygon":
      return { type, coordinates: several(coordinates, polygon) };
    case "GeometryCollection":
      return { type, geometries: several(geometries, (part) => checkedGeometry(part, field)) };
    case "Feature":
      return checkedGeometry(geometry, field);
    default:
      throw new TypeError(`${field}: type must be a geometry's, such as "Polygon", not ${JSON.stringify(type)}`);
  }
}

export function pointOf(lon: number, lat: number): Point {
  return { type: "Point", coordinates: positionOf([lon, lat], "point") };
}

/** A box whose west is greater than its east crosses longitude 180. */
export function envelopeOf(west: number, south: number, east: number, north: number): Polygon {
  positionOf([west, south], "envelope");
  positionOf([east, north], "envelope");
  if (south > north) throw new RangeError(`envelope: its south, ${south}, is north of its north, ${north}`);
  const width = east - west + (east < west ? 360 : 0);
  // An edge goes the short way round, so a wide box needs corners on the way.
  const lons = width < 180 ? [west, east] : [west, west + width / 3, west + (2 * width) / 3, east];
  const ring = [[west, south], ...lons.map((lon) => [lon, north]), ...lons.toReversed().map((lon) => [lon, south])];
  return { type: "Polygon", coordinates: [ring.map(wrapped)] };
}

export function fromGeoJson(text: string): Geometry {
  let value: unknown;
  try {
    value = JSON.parse(text.trim());
  } catch {
    throw new SyntaxError(`text: ${quoted(text)} is not JSON`);
  }
  return checkedGeometry(value, "text");
}

/** Null for an empty geometry. */
export function fromWkt(text: string): Geometry | null {
  const refusal = () => new SyntaxError(`text: ${quoted(text)} is not well-known text, such as POINT(-8.61 41.15)`);
  // The parser knows no white space but blanks, takes "1,5" and "1x" for 1, and stops reading once it has a geometry.
  const spaced = text.replace(/\s+/g, " ").replace(/[(),]/g, " $& ");
  if (spaced.split(" ").some((word) => /^[-+.\d]/.test(word) && Number.isNaN(Number(word)))) throw refusal();
  let all: Geometry[];
  try {
    all = (wktToGeoJSON(`GEOMETRYCOLLECTION(${spaced}, POINT(0 0))`) as GeometryCollection).geometries;
  } catch {
    throw refusal();
  }
  if (all.length > 2 || text.split("(").length !== text.split(")").length) throw refusal();
  return all.length === 1 ? null : checkedGeometry(all[0], "text");
}
