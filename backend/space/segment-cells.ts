import type { SegmentIndex } from "../../routing/graph/roads.ts";
import type { Stay } from "../stream/operator.ts";
import type { Plan } from "../trips/plan.ts";
import { drivenEntryFrom, entryAfter } from "./pieces.ts";
import type { SegmentLines } from "./segment-lines.ts";

export type CellStay = Stay & { key: number };
/** The cells of a box, from one corner's to the opposite one's. */
export type CellsOf = (west: number, south: number, east: number, north: number) => number[];

/** A segment is cut into equal steps of at most this length. */
const STEP_M = 25;

/**
 * The cells of one grid along each segment, worked out once for all the vehicles that drive it. Following a plan through
 * the grid then takes no geometry, and little more than a look at each segment.
 */
export class SegmentCells {
  readonly lines: SegmentLines;
  readonly #cellsOf: CellsOf;
  /**
   * For each segment its number of steps, and then its legs. A leg is some steps with the same cells: the step before
   * which it ends, its number of cells, and those.
   */
  readonly #legs: number[] = [0];
  /** Where each segment is in `#legs`, or 0. */
  #places = new Int32Array(0);

  constructor(lines: SegmentLines, cellsOf: CellsOf) {
    this.lines = lines;
    this.#cellsOf = cellsOf;
  }

  /** The cells that a plan passes in `[from, to)`, and when, in whole milliseconds. */
  staysOf(plan: Plan, from: number, to: number): CellStay[] {
    const stays: CellStay[] = [];
    const legs = this.#legs;
    const { cuts } = plan;
    let open: CellStay[] = [];
    let until = -Infinity;
    let cut = 0;
    let entry = drivenEntryFrom(plan, entryAfter(plan, from));
    for (; entry < plan.size && plan.enterAt(entry) < to; entry = drivenEntryFrom(plan, entry + 1)) {
      const enterAt = plan.enterAt(entry);
      const segment = plan.segmentOf(entry);
      const place = this.#placeOf(segment);
      const steps = legs[place];
      while (cut < cuts.length && cuts[cut] < entry) cut += 4;
      const isCut = cut < cuts.length && cuts[cut] === entry;
      const stepsAMetre = isCut ? steps / (this.lines.network.lengthOf(segment) || 1) : 0;
      const first = isCut ? cuts[cut + 1] * stepsAMetre : 0;
      const last = isCut ? Math.max(first, cuts[cut + 2] * stepsAMetre) : steps;
      if (enterAt !== until) open = handOver(open, legs, 0, 0, until, stays);

      let leg = place + 1;
      while (legs[leg] <= first && legs[leg] < steps) leg += 2 + legs[leg + 1];
      for (let start = enterAt; ; leg += 2 + legs[leg + 1]) {
        const count = legs[leg + 1];
        if (count !== open.length || legs[leg + 2] !== open[0].key || legs[leg + 1 + count] !== open[count - 1].key)
          open = handOver(open, legs, leg + 2, count, start, stays);
        if (legs[leg] >= last || legs[leg] === steps) break;
        start = enterAt + ((plan.exitAt(entry) - enterAt) * (legs[leg] - first)) / (last - first);
      }
      until = plan.exitAt(entry);
    }
    for (const stay of open) stay.end = until;
    return stays;
  }

  #placeOf(segment: SegmentIndex): number {
    if (segment >= this.#places.length) {
      const places = new Int32Array(2 * segment + 1);
      places.set(this.#places);
      this.#places = places;
    }
    return (this.#places[segment] ||= this.#measure(this.lines.cornersOf(segment)));
  }

  #measure(corners: readonly number[]): number {
    const legs = this.#legs;
    const lengthM = corners[corners.length - 3];
    const steps = Math.max(1, Math.ceil(lengthM / STEP_M)) | 0;
    const place = legs.push(steps) - 1;
    let [, lon, lat] = corners;
    for (let step = 1, corner = 3, leg = 0; step <= steps; step++) {
      const untilM = step < steps ? (lengthM * step) / steps : Infinity;
      let [west, south, east, north] = [lon, lat, lon, lat];
      for (; corner < corners.length; corner += 3) {
        const isBeyond = corners[corner] > untilM;
        const back = isBeyond ? (corners[corner] - untilM) / (corners[corner] - corners[corner - 3]) : 0;
        lon = corners[corner + 1] + back * (corners[corner - 2] - corners[corner + 1]);
        lat = corners[corner + 2] + back * (corners[corner - 1] - corners[corner + 2]);
        west = Math.min(west, lon);
        south = Math.min(south, lat);
        east = Math.max(east, lon);
        north = Math.max(north, lat);
        if (isBeyond) break;
      }
      const cells = this.#cellsOf(west, south, east, north);
      if (leg === 0 || legs[leg + 1] !== cells.length || legs[leg + 2] !== cells[0] || legs.at(-1) !== cells.at(-1)) {
        leg = legs.push(step, cells.length) - 2;
        for (const cell of cells) legs.push(cell);
      }
      legs[leg] = step;
    }
    return place;
  }
}

/** Ends the open stays, and gives those in `count` cells: the ones that go on, and new ones, which are added to `stays`. */
function handOver(open: CellStay[], cells: number[], first: number, count: number, time: number, stays: CellStay[]) {
  for (const stay of open) stay.end = Math.ceil(time);
  const next = new Array<CellStay>(count);
  for (let index = 0; index < count; index++) {
    const key = cells[first + index];
    let place = 0;
    while (place < open.length && open[place].key !== key) place++;
    // A fraction, so that the engine lays the field out for large numbers once and for all.
    if (place === open.length) stays.push((next[index] = { key, start: Math.floor(time), end: 0.5 }));
    else next[index] = open[place];
  }
  return next;
}
