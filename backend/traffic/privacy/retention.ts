import { DAY_MS, HOUR_MS } from "../../trips/trip.ts";
import type { Clock } from "../clock.ts";
import { Turns } from "../turns.ts";
import type { PrivacyParts } from "./eraser.ts";
import { BATCH, batchOf, reduce } from "./reduce.ts";

/** How long a query's replay may put retention off. Somebody is waiting for a manual clock. */
const PATIENCE_MS = { running: HOUR_MS, manual: 10_000 };
/** Once replays have had to be ended, this much is done before they begin again, or little ever would be. */
const FORCED_MS = 20_000;

/** Reduces the trips that ended more than some days ago, a batch at a time. All its progress is in the store. */
export class Retention {
  readonly #parts: PrivacyParts & { clock: Clock };
  readonly #days: number;
  readonly #closing = new AbortController();
  readonly #turns = new Turns();

  constructor(parts: PrivacyParts & { clock: Clock }, days: number) {
    this.#parts = parts;
    this.#days = days;
  }

  /** A trip that memory holds is never due, however long the grace period is. */
  get #cutoff(): number {
    const { dispatcher, journal } = this.#parts;
    return Math.max(0, Math.min(dispatcher.now - this.#days * DAY_MS, journal.live.horizon));
  }

  get #mayGoOn(): boolean {
    return !this.#closing.signal.aborted && this.#parts.duty?.held !== false;
  }

  async isDue(): Promise<boolean> {
    return (await this.#parts.remnants.endedBefore(this.#cutoff, 1)).length > 0;
  }

  /** Does all that is due, after any sweep that is under way, and says how many trips that was. Only a holder does. */
  sweep(): Promise<number> {
    return this.#turns.take(() => this.#sweep());
  }

  /** Waits for the batch in hand. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#turns.done();
  }

  async #sweep(): Promise<number> {
    const { remnants, imports, restartQueries, rewriter } = this.#parts;
    const { signal } = this.#closing;
    let [reduced, more] = [0, true];
    while (more && this.#mayGoOn && (await this.isDue())) {
      const forced = !(await this.#outlastReplays());
      const reduceSome = async () => {
        const until = performance.now() + (forced ? FORCED_MS : 0);
        do {
          const count = await this.#reduceBatch();
          [reduced, more] = [reduced + count, count > 0];
        } while (more && performance.now() < until && this.#mayGoOn);
      };
      const alone = async () => {
        if (signal.aborted || (remnants.lock.replaying && !forced)) return;
        if (remnants.lock.replaying) await restartQueries?.();
        await reduceSome();
      };
      // In a cluster every node takes its own lock, for each batch.
      if (!rewriter) await remnants.lock.rewrite(alone);
      else if (!signal.aborted) await reduceSome();
    }
    if (!this.#mayGoOn) return reduced;
    await remnants.dropLeftovers(this.#cutoff);
    await imports?.dropRejections(this.#cutoff);
    return reduced;
  }

  async #outlastReplays(): Promise<boolean> {
    const { remnants, clock, rewriter } = this.#parts;
    const patience = new AbortController();
    const giveUp = () => patience.abort();
    const timer = setTimeout(giveUp, PATIENCE_MS[clock.manual ? "manual" : "running"]).unref();
    this.#closing.signal.addEventListener("abort", giveUp);
    if (this.#closing.signal.aborted) giveUp();
    const outlasted = await (rewriter ?? remnants.lock).outlastReplays(patience.signal);
    clearTimeout(timer);
    this.#closing.signal.removeEventListener("abort", giveUp);
    return outlasted;
  }

  async #reduceBatch(): Promise<number> {
    const { remnants, journal, rewriter } = this.#parts;
    const cutoff = this.#cutoff;
    const due = await remnants.endedBefore(cutoff, BATCH.trips);
    // A report can revive a lost trip at any time, and then memory has it.
    const batch = batchOf(due.filter(({ id }) => !journal.live.get(id)));
    if (rewriter) return batch.length - (await rewriter.reduce(batch, "retention")).length;
    if (batch.length > 0) await reduce(batch, "retention", this.#parts);
    return batch.length;
  }
}
