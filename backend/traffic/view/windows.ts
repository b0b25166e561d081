import type { Plan } from "../../trips/plan.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import { Turns } from "../turns.ts";
import { Shelf } from "./shelf.ts";
import type { Source } from "./sources.ts";

/** About as long as a trip: shorter windows would read each plan many times, and longer ones slow a jump. */
const WINDOW_MS = 15 * MINUTE_MS;
const MOST_BYTES = 256 * 2 ** 20;
/** What a plan takes besides its entries. */
const PLAN_BYTES = 300;
/** A difference that is being played has two sources, and two windows of each. */
const IN_USE = 4;

const bytesOf = (plans: Plan[]) => plans.reduce((sum, { entries }) => sum + entries.byteLength + PLAN_BYTES, 0);

/**
 * The plans around an instant. What memory lacks is read from the store a window at a time and kept for all viewers.
 * One window is read at a time, page by page, so however many replay, a commit waits behind one page at most.
 */
export class Windows {
  readonly #shelf = new Shelf<Plan[]>({ most: 200, weight: { of: bytesOf, most: MOST_BYTES, spared: IN_USE } });
  readonly #reading = new Turns();

  /** Every plan under way at `time`, and perhaps others. */
  around(source: Source, time: number): Promise<Plan[]> {
    if (source.inMemory(time)) return gather(source, time, time + 1);
    const from = Math.floor(time / WINDOW_MS) * WINDOW_MS;
    const to = from + WINDOW_MS;
    return this.#shelf.get(`${source.keyUntil(to)} ${from}`, () => this.#reading.take(() => gather(source, from, to)));
  }

  /** Begins to read the window after that of `time`. A failure shows when that window is asked for. */
  readAhead(source: Source, time: number): void {
    const next = (Math.floor(time / WINDOW_MS) + 1) * WINDOW_MS;
    if (!source.inMemory(next)) this.around(source, next).catch(() => undefined);
  }

  clear(): void {
    this.#shelf.clear();
  }
}

async function gather(source: Source, from: number, to: number): Promise<Plan[]> {
  const plans: Plan[] = [];
  await source.visitPlans(from, to, (plan) => plans.push(plan));
  return plans;
}
