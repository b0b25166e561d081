import polyline from "@mapbox/polyline";
import simplify from "simplify-js";
import { distanceM, wrapDegrees, type Position } from "../../../routing/graph/geo.ts";
import { sliceLine } from "../../../routing/graph/polyline.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { Span } from "../../../routing/graph/roads.ts";
import type { RouteOptions } from "../../protocol/osrm.ts";

/** An overview is right to a pixel when the whole route is this many pixels across. */
const OVERVIEW_PIXELS = 1000;
/** Less than this of a piece is the rounding of an offset, and not a part of the route. */
const SLIVER_M = 0.001;

/** OSRM gives metres and seconds to one decimal, and degrees to six. */
export { tenths } from "../../protocol/values.ts";
export const osrmPosition = ([lon, lat]: Position): Position => [
  Math.round(lon * 1e6) / 1e6,
  Math.round(lat * 1e6) / 1e6,
];
/** @deprecated Its first name, which is also that of the interface's own rounding, to seven. */
export const roundPosition = osrmPosition;

/** What a span drives of the straight line between two neighbouring OSM nodes. */
export interface Piece {
  ends: Position[];
  nodes: [from: number, to: number];
  distanceM: number;
}

/** At least one, even for a span of no length. */
export function piecesOf(graph: RoadGraph, { segment, fromM, toM }: Span): Piece[] {
  const [line, ids] = [graph.lineOf(segment), graph.nodeIdsOf(segment)];
  const pieces: Piece[] = [];
  for (let i = 1, startM = 0, endM; i < line.length; i++, startM = endM) {
    endM = i === line.length - 1 ? Infinity : startM + distanceM(line[i - 1], line[i]);
    if (endM < fromM + SLIVER_M && pieces.length === 0) continue;
    const [a, b] = [Math.max(fromM, startM), Math.min(toM, endM)];
    const ends = sliceLine([line[i - 1], line[i]], a - startM, b - startM);
    pieces.push({ ends, nodes: [ids[i - 1], ids[i]], distanceM: b - a });
    if (toM < endM + SLIVER_M) break;
  }
  return pieces;
}

/** One position more than there are pieces, which is what annotations are counted against. */
export function lineOf(pieces: Piece[]): Position[] {
  return [pieces[0].ends[0], ...pieces.map(({ ends }) => ends[1])];
}

export function simplified(line: Position[]): Position[] {
  const [lon, lat] = line[0];
  const eastScale = Math.cos((lat * Math.PI) / 180);
  const points = line.map((position) => ({ x: wrapDegrees(position[0] - lon) * eastScale, y: position[1], position }));
  const extent = (axis: "x" | "y") =>
    points.reduce((most, point) => Math.max(most, point[axis]), -Infinity) -
    points.reduce((least, point) => Math.min(least, point[axis]), Infinity);
  const kept = simplify(points, Math.max(extent("x"), extent("y")) / OVERVIEW_PIXELS, true) as typeof points;
  return kept.map(({ position }) => position);
}

export function encode(line: Position[], format: RouteOptions["geometries"]) {
  if (format === "geojson") return { type: "LineString", coordinates: line.map(osrmPosition) };
  return polyline.encode(
    line.map(([lon, lat]) => [lat, lon]),
    format === "polyline6" ? 6 : 5,
  );
}
