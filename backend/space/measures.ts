import { area } from "@turf/area";
import type { Geometry, Position } from "geojson";
import { metresBetween } from "./gap.ts";
import { partsOf, wrapped } from "./parts.ts";

/** Of its lines. As in PostGIS, a polygon has none. */
export function lengthM(geometry: Geometry): number {
  let metres = 0;
  for (const line of partsOf(geometry).lines) {
    for (let i = 1; i < line.length; i++) metres += metresBetween(line[i - 1], line[i]);
  }
  return metres;
}

export function areaM2(geometry: Geometry): number {
  return area({ type: "MultiPolygon", coordinates: partsOf(geometry).polygons });
}

type Mass = [weight: number, lon: number, lat: number];

/** A fan of triangles from the first corner, which weigh `sign` times the ring's area whichever way it runs. */
function massesOfRing(ring: Position[], sign: number): Mass[] {
  const [x, y] = ring[0];
  const masses = ring.slice(1).map(([bx, by], i): Mass => {
    const [ax, ay] = ring[i];
    return [(ax - x) * (by - y) - (bx - x) * (ay - y), (x + ax + bx) / 3, (y + ay + by) / 3];
  });
  const turn = Math.sign(weightOf(masses));
  return masses.map(([weight, lon, lat]) => [weight * turn * sign, lon, lat]);
}

function massesOfLine(line: Position[]): Mass[] {
  return line.slice(1).map((b, i) => [metresBetween(line[i], b), (line[i][0] + b[0]) / 2, (line[i][1] + b[1]) / 2]);
}

const weightOf = (masses: Mass[]) => masses.reduce((sum, [weight]) => sum + weight, 0);

/** The centre of its area, or else of its length, or else of its points. Turf's are of corners, or ignore holes. */
export function centroidOf(geometry: Geometry): Geometry {
  const { points, lines, polygons } = partsOf(geometry);
  const strokes = [...lines, ...polygons.flat()];
  let masses = polygons.flatMap((rings) => rings.flatMap((ring, i) => massesOfRing(ring, i === 0 ? 1 : -1)));
  if (weightOf(masses) <= 0) masses = strokes.flatMap(massesOfLine);
  if (weightOf(masses) <= 0) masses = [...points, ...strokes.flat()].map(([lon, lat]) => [1, lon, lat]);
  const total = weightOf(masses);
  const mean = (axis: 1 | 2) => masses.reduce((sum, mass) => sum + (mass[0] / total) * mass[axis], 0);
  return { type: "Point", coordinates: wrapped([mean(1), mean(2)]) };
}
