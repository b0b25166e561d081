import { EventEmitter, once } from "node:events";
import { Turns } from "../turns.ts";

/**
 * A count of history takes many statements, and would see a trip twice or not at all if it were reduced between them.
 * So reducing waits for the reads that have begun, and later reads wait for it. Commits never wait here.
 *
 * A query's replay goes only as fast as its reader, so nothing waits for one without a limit: whoever rewrites history
 * must first see that there is none, or end them.
 */
export class HistoryLock {
  readonly #holders = { read: 0, replay: 0 };
  readonly #left = new EventEmitter<{ read: []; replay: [] }>();
  readonly #turns: Turns;
  #rewriting?: Promise<unknown>;

  /** Whoever else takes one of the turns, as a backup does, holds up rewriting and no reads. */
  constructor(turns = new Turns()) {
    this.#turns = turns;
  }

  get replaying(): boolean {
    return this.#holders.replay > 0;
  }

  /** Both give the function by which to leave, which is to be called once. */
  read(): Promise<() => void> {
    return this.#enter("read");
  }

  replay(): Promise<() => void> {
    return this.#enter("replay");
  }

  /** False if there is still a replay when the signal aborts. */
  async outlastReplays(signal: AbortSignal): Promise<boolean> {
    if (!this.replaying) return true;
    return once(this.#left, "replay", { signal }).then(
      () => true,
      () => false,
    );
  }

  rewrite<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#turns.take(() => {
      const drained = this.#holders.read > 0 ? once(this.#left, "read") : Promise.resolve();
      const done = drained.then(work).finally(() => (this.#rewriting = undefined));
      this.#rewriting = done.catch(() => {});
      return done;
    });
  }

  async #enter(kind: "read" | "replay"): Promise<() => void> {
    while (this.#rewriting) await this.#rewriting;
    this.#holders[kind]++;
    return () => void (--this.#holders[kind] === 0 && this.#left.emit(kind));
  }
}
