import Flatbush from "flatbush";
import { UNITS_PER_DEGREE } from "../osm/elements.ts";
import { distanceM, headingOf, METRES_PER_DEGREE, partWay, wrapDegrees, type Box, type Position } from "./geo.ts";
import type { GraphTables, StretchTables } from "./tables.ts";

/** The point of a stretch that is nearest to a position. Offset and heading are in the way's own direction. */
export interface Foot {
  stretch: number;
  offsetM: number;
  position: Position;
  heading: number;
}

/** The narrowest box round the roads, which for a map of Fiji is the one across longitude 180. */
export function boundsOf({ lon, lat }: StretchTables): Box {
  const origin = lon[0] / UNITS_PER_DEGREE;
  let [west, south, east, north] = [0, 0, 0, 0];
  let [least, most] = [0, 0];
  for (let point = 0; point < lon.length; point++) {
    const offset = wrapDegrees(lon[point] / UNITS_PER_DEGREE - origin);
    if (offset < least) [least, west] = [offset, point];
    if (offset > most) [most, east] = [offset, point];
    if (lat[point] < lat[south]) south = point;
    if (lat[point] > lat[north]) north = point;
  }
  return [lon[west], lat[south], lon[east], lat[north]].map((units) => units / UNITS_PER_DEGREE) as Box;
}

export function centreOf([west, south, east, north]: Box): Position {
  return [wrapDegrees(west + ((east - west + 360) % 360) / 2), (south + north) / 2];
}

/** Longitudes in the index are counted from the map's centre, so that no box is cut by longitude 180. */
export function buildSpatialIndex({ firstPoint, lon, lat }: StretchTables, bounds: Box): Uint8Array {
  const [centre] = centreOf(bounds);
  const index = new Flatbush(firstPoint.length - 1);
  for (let stretch = 0; stretch + 1 < firstPoint.length; stretch++) {
    let west = Infinity;
    let south = Infinity;
    let east = -Infinity;
    let north = -Infinity;
    for (let point = firstPoint[stretch]; point < firstPoint[stretch + 1]; point++) {
      const x = wrapDegrees(lon[point] / UNITS_PER_DEGREE - centre);
      west = Math.min(west, x);
      east = Math.max(east, x);
      south = Math.min(south, lat[point] / UNITS_PER_DEGREE);
      north = Math.max(north, lat[point] / UNITS_PER_DEGREE);
    }
    index.add(west, south, east, north);
  }
  index.finish();
  return new Uint8Array(index.data);
}

/** Finds stretches by place. */
export class SpatialIndex {
  readonly #stretches: StretchTables;
  readonly #tree: Flatbush;
  readonly #centreLon: number;
  // Where `#project` leaves its answer, so that measuring a stretch allocates nothing.
  #point = 0;
  #share = 0;

  constructor({ stretches, spatialIndex, bounds }: GraphTables) {
    this.#stretches = stretches;
    this.#tree = Flatbush.from(spatialIndex.buffer, spatialIndex.byteOffset);
    this.#centreLon = centreOf(bounds)[0];
  }

  /** The stretches whose own box meets a box. */
  inBox([west, south, east, north]: Box): number[] {
    const width = east - west + (east < west ? 360 : 0);
    const x = wrapDegrees(west + width / 2 - this.#centreLon);
    return this.#tree.search(x - width / 2, south, x + width / 2, north);
  }

  /** The stretches within a distance, nearest first. */
  within(position: Position, radiusM: number): { stretch: number; distanceM: number }[] {
    const [lon, lat] = position;
    const dy = radiusM / METRES_PER_DEGREE;
    const dx = Math.min(180, dy / Math.cos((lat * Math.PI) / 180));
    const found = [];
    for (const stretch of this.inBox([lon - dx, lat - dy, lon + dx, lat + dy])) {
      const distanceM = this.#project(stretch, position);
      if (distanceM <= radiusM) found.push({ stretch, distanceM });
    }
    return found.sort((a, b) => a.distanceM - b.distanceM || a.stretch - b.stretch);
  }

  /** About how far the nearest road is, however far that may be. */
  roughDistanceM(position: Position): number {
    const nearest = this.#tree.neighbors(wrapDegrees(position[0] - this.#centreLon), position[1], 8);
    return Math.min(...nearest.map((stretch) => distanceM(position, this.footOn(stretch, position).position)));
  }

  footOn(stretch: number, position: Position): Foot {
    this.#project(stretch, position);
    const { firstPoint, lon, lat } = this.#stretches;
    const at = (point: number): Position => [lon[point] / UNITS_PER_DEGREE, lat[point] / UNITS_PER_DEGREE];
    let offsetM = 0;
    for (let point = firstPoint[stretch]; point < this.#point; point++) offsetM += distanceM(at(point), at(point + 1));
    const [a, b, share] = [at(this.#point), at(this.#point + 1), this.#share];
    return {
      stretch,
      offsetM: offsetM + share * distanceM(a, b),
      position: partWay(a, b, share),
      heading: headingOf(a, b),
    };
  }

  #project(stretch: number, position: Position): number {
    const { firstPoint, lon, lat } = this.#stretches;
    const eastScale = Math.cos((position[1] * Math.PI) / 180);
    let best = Infinity;
    let x = 0;
    let y = 0;
    for (let point = firstPoint[stretch]; point < firstPoint[stretch + 1]; point++) {
      const dx = wrapDegrees(lon[point] / UNITS_PER_DEGREE - position[0]) * eastScale - x;
      const dy = lat[point] / UNITS_PER_DEGREE - position[1] - y;
      if (point > firstPoint[stretch]) {
        const share = Math.max(0, Math.min(1, -(x * dx + y * dy) / (dx * dx + dy * dy || 1)));
        const squared = (x + share * dx) ** 2 + (y + share * dy) ** 2;
        if (squared < best) {
          best = squared;
          this.#point = point - 1;
          this.#share = share;
        }
      }
      x += dx;
      y += dy;
    }
    return Math.sqrt(best) * METRES_PER_DEGREE;
  }
}
