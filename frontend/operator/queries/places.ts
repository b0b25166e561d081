import type { Column, Zone } from "../../../backend/protocol/catalog.ts";
import type { Geometry } from "../../../backend/protocol/geometry.ts";
import type { ResultRow } from "../../../backend/protocol/queries.ts";
import type { Position } from "../../../backend/protocol/values.ts";
import type { Network, WorldBox } from "../../map/network.ts";
import { isShape, shapeAt } from "./cells.ts";

/** Where a row is: the shapes that it holds, or else the segment, road or zone that it names. */
export interface Place {
  shapes: Geometry[];
  segments: number[];
  road?: string;
}

export interface Gazetteer {
  network: Network;
  zones: Zone[];
}

export function placeNamed(texts: string[], { network, zones }: Gazetteer): Place | undefined {
  const segments = network.indexesOf(texts);
  if (segments.length > 0) return { shapes: [], segments };
  const road = texts.find((text) => network.roads.has(text));
  if (road !== undefined) return { shapes: [], segments: network.roads.get(road)!, road };
  const zone = zones.find(({ name }) => texts.includes(name));
  return zone && { shapes: [zone.geometry], segments: [] };
}

export function placeOf(row: ResultRow, columns: Column[], at: number, gazetteer: Gazetteer): Place | undefined {
  const filled = columns.filter(({ name }) => row[name] !== null && row[name] !== undefined);
  const shapes = filled.filter(isShape).map(({ name }) => shapeAt(row[name], at));
  if (shapes.length > 0) return { shapes, segments: [] };
  const texts = filled.filter(({ type }) => type === "text").map(({ name }) => row[name] as string);
  return placeNamed(texts, gazetteer);
}

/** A polygon's holes are among its lines, since the map fills whatever ring it is given. */
export function partsOf(shape: Geometry): { points: Position[]; lines: Position[][]; rings: Position[][] } {
  const none = { points: [], lines: [], rings: [] };
  switch (shape.type) {
    case "Point":
      return { ...none, points: [shape.coordinates as Position] };
    case "MultiPoint":
      return { ...none, points: shape.coordinates as Position[] };
    case "LineString":
      return { ...none, lines: [shape.coordinates as Position[]] };
    case "MultiLineString":
      return { ...none, lines: shape.coordinates as Position[][] };
    case "Polygon":
    case "MultiPolygon": {
      const polygons = (shape.type === "Polygon" ? [shape.coordinates] : shape.coordinates) as Position[][][];
      return {
        points: [],
        rings: polygons.map(([outer]) => outer),
        lines: polygons.flatMap((rings) => rings.slice(1)),
      };
    }
    default:
      return none;
  }
}

export function boxOfPlaces(places: Place[], network: Network): WorldBox {
  const parts = places.flatMap(({ shapes }) => shapes.map(partsOf));
  const drawn = network.boxAround(parts.flatMap(({ points, lines, rings }) => [points, ...lines, ...rings].flat()));
  const named = network.boxOf(places.flatMap(({ segments }) => segments));
  return drawn.map((side, index) => (index < 2 ? Math.min : Math.max)(side, named[index])) as WorldBox;
}
