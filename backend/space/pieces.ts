import { OFF_ROAD, type Plan } from "../trips/plan.ts";
import type { SegmentLines } from "./segment-lines.ts";

/** The first entry of a plan that ends after a time, or else the plan's size. */
export function entryAfter(plan: Plan, time: number): number {
  let low = 0;
  for (let high = plan.size; low < high;) {
    const middle = (low + high) >>> 1;
    if (plan.exitAt(middle) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The first entry from this one on that is on a road and lasts. There is none if it is the plan's size or more. */
export function drivenEntryFrom(plan: Plan, entry: number): number {
  while (entry < plan.size && (plan.segmentOf(entry) === OFF_ROAD || plan.enterAt(entry) === plan.exitAt(entry))) {
    entry++;
  }
  return entry;
}

/**
 * Steps through the pieces of a plan: the times in which the vehicle goes straight at one speed, or stands. Each lasts
 * for some time, and a gap in the plan has none. The fields describe the piece that `next` has come to.
 */
export class Pieces {
  // Fractions to begin with, so that the engine lays these fields out for fractions once and for all.
  start = 0.5;
  end = 0.5;
  segment = OFF_ROAD;
  /** These three are as at `start`. */
  offsetM = 0.5;
  lon = 0.5;
  lat = 0.5;
  metresPerMs = 0.5;
  lonPerMs = 0.5;
  latPerMs = 0.5;

  #plan!: Plan;
  #lines!: SegmentLines;
  #from = 0.5;
  #entry = 0;
  #cut = 0;
  #corners: readonly number[] = [];
  /** The cell of the corner that the vehicle is making for. */
  #corner = 0;
  #enterAt = 0.5;
  #exitAt = 0.5;
  #fromM = 0.5;
  #toM = 0.5;

  /** Goes to just before the first piece of a plan that ends after `from`. */
  open(plan: Plan, lines: SegmentLines, from: number): this {
    this.#plan = plan;
    this.#lines = lines;
    this.#from = from;
    this.#entry = entryAfter(plan, from) - 1;
    this.#cut = 0;
    this.#exitAt = -Infinity;
    return this;
  }

  next(): boolean {
    do {
      if (this.end < this.#exitAt) this.#corner += 3;
      else if (!this.#enter()) return false;
      this.#measure();
    } while (this.end <= this.start || this.end <= this.#from);
    return true;
  }

  lonAt(time: number): number {
    return this.lon + this.lonPerMs * (time - this.start);
  }

  latAt(time: number): number {
    return this.lat + this.latPerMs * (time - this.start);
  }

  offsetAt(time: number): number {
    return this.offsetM + this.metresPerMs * (time - this.start);
  }

  #enter(): boolean {
    const plan = this.#plan;
    const entry = drivenEntryFrom(plan, this.#entry + 1);
    if (entry >= plan.size) return false;
    this.#entry = entry;
    this.segment = plan.segmentOf(entry);
    const corners = (this.#corners = this.#lines.cornersOf(this.segment));
    const { cuts } = plan;
    while (this.#cut < cuts.length && cuts[this.#cut] < entry) this.#cut += 4;
    const isCut = this.#cut < cuts.length && cuts[this.#cut] === entry;
    this.#fromM = isCut ? cuts[this.#cut + 1] : 0;
    this.#toM = isCut ? Math.max(this.#fromM, cuts[this.#cut + 2]) : corners[corners.length - 3];
    this.end = this.#enterAt = plan.enterAt(entry);
    this.#exitAt = plan.exitAt(entry);
    this.metresPerMs = (this.#toM - this.#fromM) / (this.#exitAt - this.#enterAt);
    this.#corner = 3;
    while (this.#corner + 3 < corners.length && corners[this.#corner] <= this.#fromM) this.#corner += 3;
    if (this.#from > this.#enterAt) this.#skip();
    return true;
  }

  /** Passes the corners that are well behind at `from`, and leaves `end` just as measuring each piece would. */
  #skip(): void {
    const [corners, first] = [this.#corners, this.#corner];
    const passedM = this.#fromM + (this.#from - this.#enterAt - 1) * this.metresPerMs;
    while (this.#corner + 3 < corners.length && corners[this.#corner] < passedM) this.#corner += 3;
    if (this.#corner > first) this.end = this.#enterAt + (corners[this.#corner - 3] - this.#fromM) / this.metresPerMs;
  }

  #measure(): void {
    const corners = this.#corners;
    const corner = this.#corner;
    const behindM = corners[corner - 3];
    const aheadM = corners[corner];
    const isLast = aheadM >= this.#toM || corner + 3 === corners.length;
    const lonPerM = (corners[corner + 1] - corners[corner - 2]) / (aheadM - behindM || 1);
    const latPerM = (corners[corner + 2] - corners[corner - 1]) / (aheadM - behindM || 1);
    this.start = this.end;
    this.end = isLast
      ? this.#exitAt
      : Math.min(this.#exitAt, this.#enterAt + (aheadM - this.#fromM) / this.metresPerMs);
    this.offsetM = Math.max(this.#fromM, behindM);
    this.lon = corners[corner - 2] + lonPerM * (this.offsetM - behindM);
    this.lat = corners[corner - 1] + latPerM * (this.offsetM - behindM);
    this.lonPerMs = lonPerM * this.metresPerMs;
    this.latPerMs = latPerM * this.metresPerMs;
  }
}

/**
 * Visits, in order, the times in which neither of two vehicles changes course or speed, until one begins at `to` or
 * later. They are never cut short, so that the same sums are done, and rounded alike, whatever part is asked about.
 */
export function together(one: Pieces, other: Pieces, to: number, visit: (start: number, end: number) => void): void {
  for (let more = one.next() && other.next(); more; more = one.end <= other.end ? one.next() : other.next()) {
    const start = Math.max(one.start, other.start);
    const end = Math.min(one.end, other.end);
    if (start >= to) return;
    if (start < end) visit(start, end);
  }
}
