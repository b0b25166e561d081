import type { SegmentIndex } from "../../routing/graph/roads.ts";
import type { CountRow } from "../stream/count.ts";
import { OFF_ROAD, type Plan } from "../trips/plan.ts";
import type { Trip } from "../trips/trip.ts";
import type { Atlas } from "./atlas.ts";
import type { Journal } from "./journal.ts";
import type { Mark, Store } from "./log.ts";
import { countable, planOfCountable } from "./privacy/countable.ts";
import { Stays } from "./stays.ts";

/** The segments that a question is about. `undefined` is the whole map. */
export type Extent = ReadonlySet<SegmentIndex> | undefined;

/**
 * Answers how many vehicles are where, as of a mark in the log. Memory answers when it can, and the store otherwise.
 * Memory is read before the first `await`, so a caller that takes the live mark and asks at once gets that very state.
 */
export class Occupancy {
  readonly #journal: Journal;
  readonly #store: Store;
  readonly #atlas: Atlas;

  constructor(journal: Journal, store: Store, atlas: Atlas) {
    this.#journal = journal;
    this.#store = store;
    this.#atlas = atlas;
  }

  /** Asks a question of the state that was believed at `knownAt`, or of the present one. */
  async asKnown<Answer>(knownAt: number | undefined, ask: (mark: Mark) => Promise<Answer>): Promise<Answer> {
    const { mark } = this.#journal.live;
    const confirmed = this.#journal.confirmed();
    if (knownAt === undefined || knownAt >= mark.knownAt) return (await Promise.all([ask(mark), confirmed]))[0];
    await confirmed;
    return ask(await this.#store.lastMark(knownAt));
  }

  /** The count of each segment, by its index. Outside the extent it may be too low. */
  async at(time: number, extent: Extent, mark: Mark): Promise<Int32Array> {
    const counts = new Int32Array(this.#atlas.segmentCount);
    if (!extent && this.#inMemory(time, mark)) {
      this.#journal.live.ledger.countAt(time, counts);
    } else {
      await this.visitPlans(time, time + 1, extent, mark, (plan) => {
        const segment = plan.segmentAt(time);
        if (segment !== OFF_ROAD) counts[segment]++;
      });
    }
    return counts;
  }

  /** The longest rows of constant count above zero, cut to `[from, to)`. */
  async during(from: number, to: number, extent: Extent, mark: Mark): Promise<CountRow[]> {
    const stays = new Stays(from, to);
    await this.visitPlans(from, to, extent, mark, (plan) => stays.add(plan.bookings(extent)));
    return stays.count();
  }

  /** The trips under way during `[from, to]`, as of a committed mark, read from the store no faster than they are taken. */
  async *storedTrips(from: number, to: number, extent: Extent, mark: Mark): AsyncIterable<Trip> {
    for await (const page of this.#store.select({ asOf: mark.position, from, to, segments: extent })) {
      for (const { trip } of page) yield trip;
    }
  }

  /** The same trips' plans, and the pieces of reduced ones. Nothing is reduced until the last has been taken. */
  async *storedPlans(from: number, to: number, extent: Extent, mark: Mark): AsyncIterable<Plan> {
    for await (const page of countable(this.#store, { asOf: mark.position, from, to, segments: extent })) {
      yield* page.map(planOfCountable);
    }
  }

  #inMemory(from: number, mark: Mark): boolean {
    const { live } = this.#journal;
    return mark === live.mark && from >= live.horizon;
  }

  /** Visits each plan that is under way during `[from, to)`. Some may not touch the extent. A reduced trip comes in pieces. */
  async visitPlans(from: number, to: number, extent: Extent, mark: Mark, visit: (plan: Plan) => void): Promise<void> {
    if (this.#inMemory(from, mark)) return this.#journal.live.ledger.plansDuring(from, to, extent).forEach(visit);
    await this.#journal.confirmed();
    for await (const page of countable(this.#store, { asOf: mark.position, from, to, segments: extent })) {
      for (const one of page) visit(planOfCountable(one));
    }
  }
}
