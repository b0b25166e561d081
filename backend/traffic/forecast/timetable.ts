import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { MINUTE_MS } from "../../trips/trip.ts";

/** Whole minutes since 1970. What is said of one holds for the vehicles that enter within half a minute of it. */
export type Minute = number;
/** Where a segment's figures for a minute begin in `Timetable.values`. */
export type Cell = number;

/** The figures of a cell: the time lost in queues, the vehicles that enter, and how long each holds up the exit. */
export const QUEUE_MS = 0;
export const FLOW = 1;
export const SERVICE_MS = 2;
export const FIELDS = 3;

const PAGE_BITS = 3;
const PAGE_MINUTES = 1 << PAGE_BITS;
const PAGE_VALUES = PAGE_MINUTES * FIELDS;

export const minuteOf = (time: number): Minute => Math.round(time / MINUTE_MS);

/** The cell of any other minute lies just after that of the minute before. */
export const beginsPage = (minute: Minute) => (minute & (PAGE_MINUTES - 1)) === 0;

/** A timetable as it travels between threads. */
export interface TimetableData {
  /** An open-addressed hash table of page numbers. */
  index: Int32Array;
  /** Two numbers a page: its segment, and its first minute shifted by `PAGE_BITS`. */
  keys: Int32Array;
  values: Float32Array;
  pages: number;
}

/**
 * The forecast's figures by segment and minute, for any time at all. Most roads are empty most of the time, so it is a
 * hash table of pages of eight minutes. Page 0 is never written, and stands in for all that are missing.
 */
export class Timetable implements TimetableData {
  index: Int32Array;
  keys: Int32Array;
  /** Replaced when a page is added, so it is not to be kept across a call of `open`. */
  values: Float32Array;
  pages: number;
  /** The page last found, which is often the next one wanted. */
  #recent = 0;

  constructor({ index, keys, values, pages }: TimetableData) {
    this.index = index;
    this.keys = keys;
    this.values = values;
    this.pages = pages;
  }

  static empty(expectedPages = 0): Timetable {
    const room = Math.ceil(1.25 * expectedPages) + 64;
    const index = new Int32Array(2 ** Math.ceil(Math.log2(2 * room)));
    return new Timetable({
      index,
      keys: new Int32Array(2 * room),
      values: new Float32Array(room * PAGE_VALUES),
      pages: 1,
    });
  }

  /** The part of `values` that is in use. The rest is 0, and takes no memory until it is written. */
  get usedValues(): Float32Array {
    return this.values.subarray(0, this.pages * PAGE_VALUES);
  }

  copy(): Timetable {
    const values = new Float32Array(this.values.length);
    values.set(this.usedValues);
    return new Timetable({ index: this.index.slice(), keys: this.keys.slice(), values, pages: this.pages });
  }

  /** A cell to read. */
  find(segment: SegmentIndex, minute: Minute): Cell {
    return this.#pageOf(segment, minute >> PAGE_BITS) * PAGE_VALUES + (minute & (PAGE_MINUTES - 1)) * FIELDS;
  }

  /** A cell to write. */
  open(segment: SegmentIndex, minute: Minute): Cell {
    const page = this.#pageOf(segment, minute >> PAGE_BITS) || this.#addPage(segment, minute >> PAGE_BITS);
    return page * PAGE_VALUES + (minute & (PAGE_MINUTES - 1)) * FIELDS;
  }

  /** The time that a vehicle entering at an instant loses in queues: a straight line from each minute to the next. */
  queueMs(segment: SegmentIndex, enterAt: number): number {
    const minutes = enterAt / MINUTE_MS;
    const minute = Math.floor(minutes);
    const cell = this.find(segment, minute);
    const next = beginsPage(minute + 1) ? this.find(segment, minute + 1) : cell + FIELDS;
    const before = this.values[cell + QUEUE_MS];
    return before + (this.values[next + QUEUE_MS] - before) * (minutes - minute);
  }

  /**
   * Raises the minutes after one until no queue shrinks faster than time passes, which is what it takes for leaving
   * later never to mean arriving earlier.
   */
  keepOrderAfter(segment: SegmentIndex, minute: Minute): void {
    let leastMs = this.values[this.find(segment, minute) + QUEUE_MS];
    // A millisecond's margin covers the rounding of 32-bit values.
    while ((leastMs -= MINUTE_MS - 1) > 0) {
      const cell = this.open(segment, ++minute);
      if (this.values[cell + QUEUE_MS] >= leastMs) return;
      this.values[cell + QUEUE_MS] = leastMs;
    }
  }

  /** Visits each cell that holds anything, of the minutes in `[from, to)`. Cells added on the way may be missed. */
  forEach(visit: (segment: SegmentIndex, minute: Minute, cell: Cell) => void, from = 0, to = Infinity): void {
    for (let page = 1; page < this.pages; page++) {
      const first = this.keys[2 * page + 1] << PAGE_BITS;
      if (first >= to || first + PAGE_MINUTES <= from) continue;
      for (let minute = Math.max(first, from); minute < first + PAGE_MINUTES && minute < to; minute++) {
        const cell = page * PAGE_VALUES + (minute - first) * FIELDS;
        if (this.values[cell + FLOW] + this.values[cell + QUEUE_MS] > 0) visit(this.keys[2 * page], minute, cell);
      }
    }
  }

  #pageOf(segment: SegmentIndex, block: number): number {
    const { keys } = this;
    if (keys[2 * this.#recent] !== segment || keys[2 * this.#recent + 1] !== block) {
      this.#recent = this.index[this.#slotOf(segment, block)];
    }
    return this.#recent;
  }

  /** The slot that has this key, or else the free one where it belongs. */
  #slotOf(segment: SegmentIndex, block: number): number {
    const { index, keys } = this;
    const mask = index.length - 1;
    // Neighbouring segments land close together, which spares a route's next step a cache miss.
    const group = Math.imul((segment >> 2) + Math.imul(block, 0x632be5ab), 0x9e3779b1) >>> 6;
    for (let slot = ((group << 2) + (segment & 3)) & mask; ; slot = (slot + 1) & mask) {
      const page = index[slot];
      if (page === 0 || (keys[2 * page] === segment && keys[2 * page + 1] === block)) return slot;
    }
  }

  #addPage(segment: SegmentIndex, block: number): number {
    if (2 * this.pages === this.keys.length) this.#grow();
    const page = this.pages++;
    this.index[this.#slotOf(segment, block)] = page;
    this.keys[2 * page] = segment;
    this.keys[2 * page + 1] = block;
    return (this.#recent = page);
  }

  #grow(): void {
    const { index, keys, values } = Timetable.empty(1.5 * this.pages);
    keys.set(this.keys);
    values.set(this.values);
    [this.index, this.keys, this.values] = [index, keys, values];
    for (let page = 1; page < this.pages; page++) index[this.#slotOf(keys[2 * page], keys[2 * page + 1])] = page;
  }
}
