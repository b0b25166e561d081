import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { OFF_ROAD, type Plan } from "../trips/plan.ts";
import { ByMinute } from "./by-minute.ts";
import { BySegment } from "./by-segment.ts";
import { NumberList } from "./number-list.ts";

/** The handle of a booked plan. */
export type Slot = number;

/** Numbers swept for each entry released. The higher it is, the smaller the stale share of the indexes. */
const SWEEP_RATE = 16;
/** What visiting a list costs, counted in numbers swept. */
const VISIT_COST = 16;
/** Beyond this many plans, memory matters more than the speed of a count. */
const MOST_COPIED = 200_000;

/**
 * The exact record of who is booked on which segment, and when. The plans are the record, and two indexes lead to
 * them, by segment and by minute.
 *
 * Releasing a plan only marks its slot. A sweep goes round the indexes a little at a time, and a slot is used again
 * only after a whole round has passed, so no index ever leads to the wrong plan and no call has a long pause.
 */
export class Ledger {
  readonly #plans: (Plan | undefined)[] = [];
  /** 1 or 0 for each slot. */
  readonly #inUse = new NumberList();
  readonly #bySegment = new BySegment();
  readonly #byMinute = new ByMinute();

  #free: Slot[] = [];
  readonly #released: Slot[] = [];
  readonly #sweep = this.#sweepForEver();
  #sweepOwed = 0;
  readonly #mostCopied: number;
  #size = 0;

  constructor(mostCopied = MOST_COPIED) {
    this.#mostCopied = mostCopied;
  }

  book(plan: Plan): Slot {
    const slot = this.#free.pop() ?? this.#plans.length;
    if (slot === this.#inUse.size) this.#inUse.push(1);
    else this.#inUse.items[slot] = 1;
    this.#plans[slot] = plan;
    this.#bySegment.add(slot, plan);
    if (this.#size++ < this.#mostCopied) this.#byMinute.add(slot, plan);
    else this.#byMinute.addBriefly(slot, plan);
    return slot;
  }

  release(slot: Slot): void {
    const plan = this.#plans[slot];
    if (!plan) throw new RangeError(`Slot ${slot} is not booked`);
    this.#plans[slot] = undefined;
    this.#inUse.items[slot] = 0;
    this.#size--;
    this.#released.push(slot);
    this.#sweepOwed += SWEEP_RATE * (plan.size + VISIT_COST);
    while (this.#sweepOwed > 0) this.#sweepOwed -= this.#sweep.next().value + VISIT_COST;
  }

  /** Adds each vehicle that is on the road at an instant to its segment's count. */
  countAt(time: number, counts: Int32Array): void {
    this.#byMinute.count(time, this.#inUse, counts, (slot) => this.#plans[slot]?.segmentAt(time) ?? OFF_ROAD);
  }

  /** Each plan, once, that is under way during `[from, to)`. With `segments`, most that use none of them are left out. */
  plansDuring(from: number, to: number, segments?: ReadonlySet<SegmentIndex>): Plan[] {
    const plans = segments ? [...this.#bySegment.slotsNear(segments)].map((slot) => this.#plans[slot]) : this.#plans;
    return plans.filter((plan): plan is Plan => plan !== undefined && plan.departAt < to && plan.arriveAt > from);
  }

  *#sweepForEver(): Generator<number, never> {
    for (;;) {
      const released = this.#released.splice(0);
      yield* this.#byMinute.sweep(this.#inUse);
      yield* this.#bySegment.sweep(this.#inUse);
      this.#free = this.#free.concat(released);
      yield 0;
    }
  }
}
