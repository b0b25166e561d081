import { METRES_PER_DEGREE, wrapDegrees, type Box } from "../../routing/graph/geo.ts";
import { centreOf } from "../../routing/graph/spatial-index.ts";
import { eastReach, eastScaleAt } from "./crossings.ts";
import type { PlannedMotion } from "./motion.ts";
import { SegmentCells, type CellStay } from "./segment-cells.ts";
import { boxOf, type Shape } from "./shape.ts";

/** Covers what counts as touching, and the few centimetres by which a point may be moved onto a junction. */
const SLACK_M = 0.1;
/** Two motions that share a coarse key are in one cell in one such period. */
const PERIOD_MS = 300_000;

/** A grid remembers the cells of the segments that it has met, so the latest are kept for each map. */
const KEPT_GRIDS = 64;
const gridsByBounds = new WeakMap<Box, Map<string, Grid>>();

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
  #segments?: SegmentCells;

  private constructor(bounds: Box, cellM: number, mostCells: number, marginM: number) {
    [this.#lon, this.#lat] = centreOf(bounds);
    const [west, south, east, north] = bounds;
    this.#columns = new Axis((east - west + 360) % 360, cellM / eastScaleAt(this.#lat), mostCells);
    this.#rows = new Axis(north - south, cellM / METRES_PER_DEGREE, mostCells);
    this.#marginM = 1.002 * marginM + SLACK_M;
  }

  static #of(bounds: Box, cellM: number, mostCells: number, marginM: number): Grid {
    let grids = gridsByBounds.get(bounds);
    if (!grids) gridsByBounds.set(bounds, (grids = new Map<string, Grid>()));
    const name = `${cellM} ${mostCells} ${marginM}`;
    let grid = grids.get(name);
    if (!grid) grids.set(name, (grid = new Grid(bounds, cellM, mostCells, marginM)));
    if (grids.size > KEPT_GRIDS) grids.delete(grids.keys().next().value!);
    return grid;
  }

  /** For keys that a row keeps for life. A long trip has a few dozen, and a zone over the whole map some thousands. */
  static coarse(bounds: Box, metres: number): Grid {
    return Grid.#of(bounds, Math.max(1000, 2 * metres), 128, metres / 2);
  }

  /** For keys that are compared and thrown away. */
  static sieving(bounds: Box): Grid {
    return Grid.#of(bounds, 40, 4096, 0);
  }

  /** For stays. One side takes the whole margin, so that the other is in one cell at a time. */
  static fine(bounds: Box, metres: number, widely: boolean): Grid {
    return Grid.#of(bounds, Math.max(500, 2 * metres), 30_000, widely ? metres : 0);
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
  staysOf(motion: PlannedMotion, from: number, to: number): CellStay[] {
    const { lines, plan } = motion;
    if (this.#segments?.lines !== lines) this.#segments = new SegmentCells(lines, this.#cellsOf.bind(this));
    return this.#segments.staysOf(plan, from, to);
  }

  #cellsOf(west: number, south: number, east: number, north: number): number[] {
    const lonMargin = eastReach(this.#marginM, south, north);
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
