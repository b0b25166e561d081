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
const FIELDS = 3;

const PAGE_BITS = 3;
const PAGE_MINUTES = 1 << PAGE_BITS;
const PAGE_VALUES = PAGE_MINUTES * FIELDS;
/** An entry of the index is a segment, its first minute shifted by `PAGE_BITS`, and its page. */
const ENTRY = 3;

export const minuteOf = (time: number): Minute => Math.round(time / MINUTE_MS);

/** A timetable as it travels between threads. */
export interface TimetableData {
  index: Int32Array;
  values: Float32Array;
  pages: number;
}

/**
 * The forecast's figures by segment and minute, for any time at all. Most roads are empty most of the time, so it is a
 * hash table of pages of eight minutes. Page 0 is never written, and stands in for all that are missing.
 */
export class Timetable implements TimetableData {
  index: Int32Array;
  /** Replaced when a page is added, so it is not to be kept across a call of `open`. */
  values: Float32Array;
  pages: number;

  constructor({ index, values, pages }: TimetableData) {
    this.index = index;
    this.values = values;
    this.pages = pages;
  }

  static empty(expectedPages = 0): Timetable {
    const room = 2 ** Math.ceil(Math.log2(expectedPages + 64));
    return new Timetable({
      index: new Int32Array(2 * room * ENTRY),
      values: new Float32Array(room * PAGE_VALUES),
      pages: 1,
    });
  }

  copy(): Timetable {
    return new Timetable({ index: this.index.slice(), values: this.values.slice(), pages: this.pages });
  }

  /** A cell to read. */
  find(segment: SegmentIndex, minute: Minute): Cell {
    return this.index[this.#entryOf(segment, minute >> PAGE_BITS) + 2] * PAGE_VALUES + (minute % PAGE_MINUTES) * FIELDS;
  }

  /** A cell to write. */
  open(segment: SegmentIndex, minute: Minute): Cell {
    const block = minute >> PAGE_BITS;
    let entry = this.#entryOf(segment, block);
    if (this.index[entry + 2] === 0) {
      if (this.pages * PAGE_VALUES === this.values.length) {
        this.#grow();
        entry = this.#entryOf(segment, block);
      }
      this.index[entry] = segment;
      this.index[entry + 1] = block;
      this.index[entry + 2] = this.pages++;
    }
    return this.index[entry + 2] * PAGE_VALUES + (minute % PAGE_MINUTES) * FIELDS;
  }

  /** The time that a vehicle entering at an instant loses in queues: a straight line from each minute to the next. */
  queueMs(segment: SegmentIndex, enterAt: number): number {
    const minutes = enterAt / MINUTE_MS;
    const minute = Math.floor(minutes);
    const cell = this.find(segment, minute);
    const next = (minute + 1) % PAGE_MINUTES === 0 ? this.find(segment, minute + 1) : cell + FIELDS;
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

  /** Visits each cell that holds anything, in no useful order. Cells added on the way may be missed. */
  forEach(visit: (segment: SegmentIndex, minute: Minute, cell: Cell) => void): void {
    const { index } = this;
    for (let entry = 0; entry < index.length; entry += ENTRY) {
      if (index[entry + 2] === 0) continue;
      for (let step = 0, cell = index[entry + 2] * PAGE_VALUES; step < PAGE_MINUTES; step++, cell += FIELDS) {
        if (this.values[cell + FLOW] + this.values[cell + QUEUE_MS] === 0) continue;
        visit(index[entry], (index[entry + 1] << PAGE_BITS) + step, cell);
      }
    }
  }

  /** The entry that has this key, or else the free one where it belongs. */
  #entryOf(segment: SegmentIndex, block: number): number {
    const { index } = this;
    const mask = index.length / ENTRY - 1;
    // Neighbouring segments land close together, which spares a route's next step a cache miss.
    let slot = ((Math.imul((segment >> 2) + Math.imul(block, 0x632be5ab), 0x9e3779b1) >>> 6) << 2) + (segment & 3);
    for (; ; slot++) {
      const entry = (slot & mask) * ENTRY;
      if (index[entry + 2] === 0 || (index[entry] === segment && index[entry + 1] === block)) return entry;
    }
  }

  #grow(): void {
    const { index, values } = this;
    this.values = new Float32Array(2 * values.length);
    this.values.set(values);
    this.index = new Int32Array(2 * index.length);
    for (let entry = 0; entry < index.length; entry += ENTRY) {
      if (index[entry + 2] !== 0)
        this.index.set(index.subarray(entry, entry + ENTRY), this.#entryOf(index[entry], index[entry + 1]));
    }
  }
}
