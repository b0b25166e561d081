import { METRES_PER_DEGREE, wrapDegrees, type Box } from "../../routing/graph/geo.ts";
import { centreOf } from "../../routing/graph/spatial-index.ts";
import type { Stay } from "../stream/operator.ts";
import { eastReach, eastScaleAt } from "./crossings.ts";
import type { PlannedMotion } from "./motion.ts";
import { boxOf, type Shape } from "./shape.ts";

/** Covers what counts as touching, and the few centimetres by which a point may be moved onto a junction. */
const SLACK_M = 0.1;
/** Two motions that share a coarse key are in one cell in one such period. */
const PERIOD_MS = 300_000;

/** Numbers the cells along one axis, from the map's centre. Beyond the map, each is twice as wide as the one before. */
class Axis {
  readonly cellsPerDegree: number;
  readonly #even: number;

  constructor(mapDegrees: number, cellDegrees: number, mostCells: number) {
    this.cellsPerDegree = 1 / Math.max(cellDegrees, mapDegrees / mostCells);
    this.#even = Math.max(16, (mapDegrees / 2) * this.cellsPerDegree);
  }

  cellOf(degrees: number): number {
    const cells = degrees * this.cellsPerDegree;
    const beyond = Math.abs(cells) - this.#even;
    return Math.floor(beyond <= 0 ? cells : Math.sign(cells) * (this.#even + Math.log2(1 + beyond)));
  }
}

/** Gives a thing the cells within a margin of it. Two share one if they are no farther apart than both margins. */
export class Grid {
  readonly #lon: number;
  readonly #lat: number;
  readonly #columns: Axis;
  readonly #rows: Axis;
  readonly #marginM: number;

  private constructor(bounds: Box, cellM: number, mostCells: number, marginM: number) {
    [this.#lon, this.#lat] = centreOf(bounds);
    const [west, south, east, north] = bounds;
    this.#columns = new Axis((east - west + 360) % 360, cellM / eastScaleAt(this.#lat), mostCells);
    this.#rows = new Axis(north - south, cellM / METRES_PER_DEGREE, mostCells);
    this.#marginM = 1.002 * marginM + SLACK_M;
  }

  /** For keys that a row keeps for life. A long trip has a few dozen, and a zone over the whole map some thousands. */
  static coarse(bounds: Box, metres: number): Grid {
    return new Grid(bounds, Math.max(1000, 2 * metres), 128, metres / 2);
  }

  /** For keys that are compared and thrown away. */
  static sieving(bounds: Box): Grid {
    return new Grid(bounds, 150, 512, 0);
  }

  /** For stays. One side takes the whole margin, so that the other is in one cell at a time. */
  static fine(bounds: Box, metres: number, widely: boolean): Grid {
    return new Grid(bounds, Math.max(500, 2 * metres), 30_000, widely ? metres : 0);
  }

  keysOfShape({ parts: { points, lines, polygons } }: Shape): number[] {
    const boxes = [
      ...points.map((point) => boxOf([point])),
      ...lines.flatMap((line) => line.slice(1).map((to, i) => boxOf([line[i], to]))),
      ...polygons.map(([outline]) => boxOf(outline)),
    ];
    return [...new Set(boxes.flatMap((box) => this.#cellsOf(...box)))];
  }

  /** With `byTime`, a key is a cell in one period. Those can be compared only with the same keys of another motion. */
  keysOfMotion(motion: PlannedMotion, byTime: boolean): number[] {
    const keys = new Set<number>();
    for (const { key, start, end } of this.staysOf(motion, -Infinity, Infinity)) {
      const [first, last] = byTime ? [Math.floor(start / PERIOD_MS), Math.floor(end / PERIOD_MS)] : [0, 0];
      // A key stays a small integer, at the price of a rare false candidate.
      for (let period = first; period <= last; period++) keys.add(key ^ (Math.imul(period, 0x9e3779b1) >>> 2));
    }
    return [...keys];
  }

  /** The cells that a vehicle passes in `[from, to)`, and when, in whole milliseconds. */
  staysOf(motion: PlannedMotion, from: number, to: number): (Stay & { key: number })[] {
    const stays: (Stay & { key: number })[] = [];
    const [columns, rows] = [this.#columns, this.#rows];
    const latMargin = this.#marginM / METRES_PER_DEGREE;
    let open: typeof stays = [];
    let [left, right, bottom, top, until] = [NaN, NaN, NaN, NaN, NaN];
    let [lonMargin, marginLat] = [0, Infinity];
    const close = () => open.forEach((stay) => (stay.end = Math.ceil(until)));
    for (const piece = motion.pieces(from); piece.next() && piece.start < to;) {
      // A long piece is taken in steps of a quarter of a cell, so that the times are close.
      const pace = Math.abs(piece.lonPerMs) * columns.cellsPerDegree + Math.abs(piece.latPerMs) * rows.cellsPerDegree;
      const stepMs = Math.max(1, 0.25 / pace);
      for (let start = piece.start, end; start < piece.end; until = start = end) {
        end = Math.min(piece.end, start + stepMs);
        const south = Math.min(piece.latAt(start), piece.latAt(end));
        const north = Math.max(piece.latAt(start), piece.latAt(end));
        const west = Math.min(piece.lonAt(start), piece.lonAt(end));
        const east = Math.max(piece.lonAt(start), piece.lonAt(end));
        // One cosine serves for a whole degree of latitude.
        const lat = Math.ceil(Math.max(-south, north));
        if (lat !== marginLat) [lonMargin, marginLat] = [eastReach(this.#marginM, -lat, lat), lat];
        const x = wrapDegrees(west - lonMargin - this.#lon);
        const nextLeft = columns.cellOf(x);
        const nextRight = columns.cellOf(x + east - west + 2 * lonMargin);
        const nextBottom = rows.cellOf(south - latMargin - this.#lat);
        const nextTop = rows.cellOf(north + latMargin - this.#lat);
        const goesOn = start === until;
        if (goesOn && nextLeft === left && nextRight === right && nextBottom === bottom && nextTop === top) continue;
        left = nextLeft;
        right = nextRight;
        bottom = nextBottom;
        top = nextTop;
        close();
        const before = goesOn ? open : [];
        open = [];
        for (const key of this.#cellsOf(west, south, east, north, lonMargin)) {
          let stay = before.find((one) => one.key === key);
          if (!stay) stays.push((stay = { key, start: Math.floor(start), end: 0.5 }));
          open.push(stay);
        }
      }
    }
    close();
    return stays;
  }

  #cellsOf(
    west: number,
    south: number,
    east: number,
    north: number,
    lonMargin = eastReach(this.#marginM, south, north),
  ) {
    const cells: number[] = [];
    const latMargin = this.#marginM / METRES_PER_DEGREE;
    const bottom = this.#rows.cellOf(south - latMargin - this.#lat);
    const top = this.#rows.cellOf(north + latMargin - this.#lat);
    let left = wrapDegrees(west - lonMargin - this.#lon);
    // A box that passes the far side of the world goes on from the other end of the axis.
    for (let right = left + east - west + 2 * lonMargin; right >= -180; right -= 360, left = -180) {
      const last = this.#columns.cellOf(Math.min(180, right));
      for (let column = this.#columns.cellOf(left); column <= last; column++) {
        for (let row = bottom; row <= top; row++) cells.push(((column & 32767) << 15) | (row & 32767));
      }
    }
    return cells;
  }
}
