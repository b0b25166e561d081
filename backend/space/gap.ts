/** Where two shapes are nearest to each other. */
import { distance } from "@turf/distance";
import type { Position } from "geojson";
import { METRES_PER_DEGREE } from "../../routing/graph/geo.ts";
import { eastReach, eastScaleAt, nearestShare } from "./crossings.ts";
import { boxOf, type Edge, type Shape } from "./shape.ts";

export interface Gap {
  metres: number;
  /** On the first shape, and on the second. */
  from: Position;
  to: Position;
}

export function metresBetween(from: Position, to: Position): number {
  return distance(from, to, { units: "meters" });
}

export function along([from, to]: Edge, share: number): Position {
  return share === 1 ? to : [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}

function footOn(edge: Edge, [lon, lat]: Position): Position {
  const [a, b] = edge;
  const scale = eastScaleAt(lat) / METRES_PER_DEGREE;
  return along(edge, nearestShare((a[0] - lon) * scale, a[1] - lat, (b[0] - a[0]) * scale, b[1] - a[1]));
}

function crossingOf([a, b]: Edge, [c, d]: Edge): Position | undefined {
  const turn = (b[0] - a[0]) * (d[1] - c[1]) - (b[1] - a[1]) * (d[0] - c[0]);
  const one = ((c[0] - a[0]) * (d[1] - c[1]) - (c[1] - a[1]) * (d[0] - c[0])) / turn;
  const other = ((c[0] - a[0]) * (b[1] - a[1]) - (c[1] - a[1]) * (b[0] - a[0])) / turn;
  return one >= 0 && one <= 1 && other >= 0 && other <= 1 ? along([a, b], one) : undefined;
}

/** Edges that do not cross are nearest at an end of one of them. */
function gapOfEdges(one: Edge, other: Edge): Gap {
  const gap = (from: Position, to: Position) => ({ metres: metresBetween(from, to), from, to });
  const crossing = crossingOf(one, other);
  // For edges in one line, rounding can make up a crossing, so it is measured like any other candidate.
  const gaps = crossing ? [gap(crossing, footOn(other, crossing))] : [];
  gaps.push(...one.map((end) => gap(end, footOn(other, end))), ...other.map((end) => gap(footOn(one, end), end)));
  return gaps.reduce((best, next) => (next.metres < best.metres ? next : best));
}

/** A position of each part of a shape that does not cross the other's outline tells whether that part is inside. */
function enclosedOf({ parts: { points, lines, polygons } }: Shape, other: Shape): Position | undefined {
  if (other.parts.polygons.length === 0) return undefined;
  const firsts = [...points, ...lines.map((line) => line[0]), ...polygons.map(([outline]) => outline[0])];
  return firsts.find(([lon, lat]) => other.encloses(lon, lat));
}

export function gapBetween(one: Shape, other: Shape): Gap {
  if (one.edges.length > other.edges.length) {
    const { metres, from, to } = gapBetween(other, one);
    return { metres, from: to, to: from };
  }
  const enclosed = enclosedOf(one, other) ?? enclosedOf(other, one);
  if (enclosed) return { metres: 0, from: enclosed, to: enclosed };

  const shift = 360 * Math.round((other.middleLon - one.middleLon) / 360);
  const moved = ([lon, lat]: Position) => [lon + shift, lat];
  const edges = one.edges.map(([from, to]): Edge => [moved(from), moved(to)]);
  let best = gapOfEdges(edges[0], other.edgeNear(edges[0][0]));
  for (const edge of edges) {
    const [west, south, east, north] = boxOf(edge);
    const [dx, dy] = [eastReach(best.metres, south, north), best.metres / METRES_PER_DEGREE];
    for (const candidate of other.edgesIn(west - dx, south - dy, east + dx, north + dy)) {
      const gap = gapOfEdges(edge, candidate);
      if (gap.metres < best.metres) best = gap;
    }
  }
  // What is left of a crossing is rounding.
  return best.metres < 1e-6 ? { ...best, metres: 0 } : best;
}
