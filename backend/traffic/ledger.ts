import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { OFF_ROAD, type Plan } from "../trips/plan.ts";
import { MINUTE_MS } from "../trips/trip.ts";
import { SlotLists } from "./slot-lists.ts";

/** The handle of a booked plan. */
export type Slot = number;

/** Minutes share a list when they are this far apart, which is longer than any trip, so a plan is in each list once. */
const MINUTE_LISTS = 4096;
/** Numbers swept for each one released. The stale share of the lists stays near its inverse. */
const SWEEP_RATE = 4;
/** What visiting a list costs, counted in numbers swept. */
const VISIT_COST = 8;
/** How much of a minute's list a count takes at a time: few enough plans to stay in the processor's cache. */
const COUNT_BLOCK = 512;
const NO_ENTRIES = new Int32Array(0);

const minuteOf = (time: number) => Math.floor(time / MINUTE_MS);

/**
 * The exact record of who is booked on which segment, and when. The plans are the record, and two indexes lead to
 * them: by segment, and by minute, which also notes how far each plan has got by then.
 *
 * Releasing a plan only marks its slot. A sweep goes round the indexes a little at a time, and a slot is used again
 * only after a whole round has passed, so no index ever leads to the wrong plan and no call has a long pause.
 */
export class Ledger {
  readonly #plans: (Plan | undefined)[] = [];
  /** Copies of what a count needs from each plan, so that it need not fetch the plan itself from memory. */
  readonly #entries: Int32Array[] = [];
  readonly #departures: number[] = [];
  readonly #touched = new Float64Array(COUNT_BLOCK);
  #inUse = new Uint8Array(1024);
  readonly #bySegment = new SlotLists(1);
  readonly #byMinute = new SlotLists(2);

  #free: Slot[] = [];
  #beingSwept: Slot[] = [];
  #released: Slot[] = [];
  #sweptTo = 0;
  #sweepOwed = 0;

  book(plan: Plan): Slot {
    const slot = this.#free.pop() ?? this.#plans.length;
    if (slot === this.#inUse.length) {
      this.#inUse = new Uint8Array(2 * slot);
      this.#plans.forEach((booked, other) => (this.#inUse[other] = booked ? 1 : 0));
    }
    this.#inUse[slot] = 1;
    this.#plans[slot] = plan;
    this.#entries[slot] = plan.entries;
    this.#departures[slot] = plan.departAt;

    let minute = minuteOf(plan.departAt);
    for (let entry = 0; entry < plan.size; entry++) {
      if (plan.segmentOf(entry) !== OFF_ROAD) this.#bySegment.add(plan.segmentOf(entry), slot);
      for (; minute * MINUTE_MS < plan.exitAt(entry); minute++) this.#byMinute.add(minute % MINUTE_LISTS, slot, entry);
    }
    return slot;
  }

  release(slot: Slot): void {
    this.#sweepOwed += SWEEP_RATE * (this.#entries[slot].length / 2 + VISIT_COST);
    this.#inUse[slot] = 0;
    this.#plans[slot] = undefined;
    this.#entries[slot] = NO_ENTRIES;
    this.#released.push(slot);
    while (this.#sweepOwed > 0) this.#sweepOwed -= this.#sweepNextList() + VISIT_COST;
  }

  /** Adds each vehicle that is on the road at an instant to its segment's count. */
  countAt(time: number, counts: Int32Array): void {
    const items = this.#byMinute.get(minuteOf(time) % MINUTE_LISTS);
    for (let first = 0; first < items.length; first += COUNT_BLOCK) {
      const block = items.subarray(first, first + COUNT_BLOCK);
      this.#fetch(block);
      for (let item = 0; item < block.length; item += 2) {
        const entries = this.#entries[block[item]];
        const elapsedMs = time - this.#departures[block[item]];
        if (elapsedMs < 0) continue;
        let cell = 2 * block[item + 1];
        while (cell < entries.length && entries[cell + 1] <= elapsedMs) cell += 2;
        if (cell < entries.length && entries[cell] !== OFF_ROAD) counts[entries[cell]]++;
      }
    }
  }

  /** Each plan, once, that is under way during `[from, to)` and, if segments are given, ever uses one of them. */
  plansDuring(from: number, to: number, segments?: ReadonlySet<SegmentIndex>): Plan[] {
    const slots = segments && new Set([...segments].flatMap((segment) => [...this.#bySegment.get(segment)]));
    return (slots ? [...slots].map((slot) => this.#plans[slot]) : this.#plans).filter(
      (plan): plan is Plan => plan !== undefined && plan.departAt < to && plan.arriveAt > from,
    );
  }

  /**
   * A count spends its time waiting for plans to come from memory. These loops only touch them, and have no branch
   * that depends on what comes, so the processor fetches many at once, and the count then finds them in its cache.
   */
  #fetch(block: Int32Array): void {
    const touched = this.#touched;
    for (let item = 0; item < block.length; item += 2) {
      touched[item] = this.#entries[block[item]].length;
      touched[item + 1] = this.#departures[block[item]];
    }
    for (let item = 0; item < block.length; item += 2) {
      const entries = this.#entries[block[item]];
      const cell = 2 * block[item + 1];
      if (entries.length > 0) touched[item] = entries[cell] + entries[Math.min(cell + 16, entries.length - 1)];
    }
  }

  #sweepNextList(): number {
    const list = this.#sweptTo++;
    if (list < MINUTE_LISTS) return list < this.#byMinute.keyCount ? this.#byMinute.sweep(list, this.#inUse) : 0;
    if (list - MINUTE_LISTS < this.#bySegment.keyCount) return this.#bySegment.sweep(list - MINUTE_LISTS, this.#inUse);
    this.#free = this.#free.concat(this.#beingSwept);
    [this.#beingSwept, this.#released, this.#sweptTo] = [this.#released, [], 0];
    return 0;
  }
}
