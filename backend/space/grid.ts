import { METRES_PER_DEGREE, wrapDegrees, type Box } from "../../routing/graph/geo.ts";
import { centreOf } from "../../routing/graph/spatial-index.ts";
import { eastReach, eastScaleAt, TOUCH_M } from "./crossings.ts";
import type { PlannedMotion } from "./motion.ts";
import { boxOf, type Shape } from "./shape.ts";

const SMALLEST_CELL_M = 400;
/** A map is at most this many cells across, so that even a zone that covers it all has a bounded number of keys. */
const MOST_CELLS = 128;
const PERIOD_MS = 60_000;

/** Numbers the cells along one axis, from the map's centre. Beyond the map, each is twice as wide as the one before. */
class Axis {
  readonly #cellsPerDegree: number;
  readonly #even: number;

  constructor(mapDegrees: number, cellDegrees: number) {
    this.#cellsPerDegree = 1 / Math.max(cellDegrees, mapDegrees / MOST_CELLS);
    this.#even = Math.max(16, (mapDegrees / 2) * this.#cellsPerDegree);
  }

  cellOf(degrees: number): number {
    const cells = degrees * this.#cellsPerDegree;
    const beyond = Math.abs(cells) - this.#even;
    return Math.floor(beyond <= 0 ? cells : Math.sign(cells) * (this.#even + Math.log2(1 + beyond)));
  }
}

/**
 * Keys such that two things within a distance of each other share one. Each thing takes the cells within half that
 * distance of it, so both take the cell that is midway between them.
 */
export class Grid {
  readonly #lon: number;
  readonly #lat: number;
  readonly #columns: Axis;
  readonly #rows: Axis;
  readonly #marginM: number;

  constructor(bounds: Box, metres: number) {
    [this.#lon, this.#lat] = centreOf(bounds);
    const [west, south, east, north] = bounds;
    const cellM = Math.max(SMALLEST_CELL_M, 2 * metres);
    this.#columns = new Axis((east - west + 360) % 360, cellM / eastScaleAt(this.#lat));
    this.#rows = new Axis(north - south, cellM / METRES_PER_DEGREE);
    this.#marginM = 0.501 * metres + 2 * TOUCH_M;
  }

  keysOfShape({ parts: { points, lines, polygons } }: Shape): number[] {
    const keys = new Set<number>();
    const cover = (box: Box) => this.#cover(keys, ...box, eastReach(this.#marginM, box[1], box[3]), 0);
    for (const point of points) cover(boxOf([point]));
    for (const line of lines) for (let i = 1; i < line.length; i++) cover(boxOf([line[i - 1], line[i]]));
    for (const [outline] of polygons) cover(boxOf(outline));
    return [...keys];
  }

  /** With `byTime`, a key is a cell in one period. Those can be compared only with the same keys of another motion. */
  keysOfMotion(motion: PlannedMotion, byTime: boolean): number[] {
    const keys = new Set<number>();
    let reach = 0;
    let reachLat = Infinity;
    for (const piece = motion.pieces(); piece.next();) {
      for (let start = piece.start, end; start < piece.end; start = end) {
        const period = byTime ? Math.floor(start / PERIOD_MS) : 0;
        end = byTime ? Math.min(piece.end, (period + 1) * PERIOD_MS) : piece.end;
        const fromLon = piece.lonAt(start);
        const toLon = piece.lonAt(end);
        const south = Math.min(piece.latAt(start), piece.latAt(end));
        const north = Math.max(piece.latAt(start), piece.latAt(end));
        // One cosine serves for a tenth of a degree either way.
        if (Math.abs(south - reachLat) > 0.1 || Math.abs(north - reachLat) > 0.1) {
          reach = eastReach(this.#marginM, south - 0.1, north + 0.1);
          reachLat = (south + north) / 2;
        }
        this.#cover(keys, Math.min(fromLon, toLon), south, Math.max(fromLon, toLon), north, reach, period);
      }
    }
    return [...keys];
  }

  #cover(keys: Set<number>, west: number, south: number, east: number, north: number, reach: number, period: number) {
    const margin = this.#marginM / METRES_PER_DEGREE;
    const bottom = this.#rows.cellOf(south - margin - this.#lat);
    const top = this.#rows.cellOf(north + margin - this.#lat);
    let left = wrapDegrees(west - reach - this.#lon);
    // A box that passes the far side of the world goes on from the other end of the axis.
    for (let right = left + east - west + 2 * reach; right >= -180; right -= 360, left = -180) {
      const last = this.#columns.cellOf(Math.min(180, right));
      for (let column = this.#columns.cellOf(left); column <= last; column++) {
        // Periods come round again after 68 hours, which keeps a key a small integer.
        for (let row = bottom; row <= top; row++)
          keys.add(((period & 4095) << 16) | ((column & 255) << 8) | (row & 255));
      }
    }
  }
}
