import type { Tuple } from "../../cql/catalog.ts";
import type { Change } from "../../stream/events.ts";
import { MINUTE_MS } from "../../trips/trip.ts";

/** For a reader that has gone and may come back, so many changes are kept, for so long. */
const KEPT = 5000;
const KEPT_MS = 15 * MINUTE_MS;
/** A reader may be this far behind, besides the largest single addition. */
const MOST_BEHIND = 100_000;

/** The place of a reader that is there. */
export interface Bookmark {
  offset: number;
  wake?: () => void;
}

/** A result's latest changes, numbered, and held once for all its readers. Nothing is queued for any one of them. */
export class Outbox {
  readonly bookmarks = new Set<Bookmark>();
  readonly #changes: Change<Tuple>[] = [];
  #first = 0;
  #largest = 0;
  /** Where the changes ended at each minute of the CTI. */
  readonly #minutes: { cti: number; offset: number }[] = [];
  #expired = 0;

  get size(): number {
    return this.#changes.length;
  }

  get end(): number {
    return this.#first + this.#changes.length;
  }

  /** How far behind its slowest reader is. */
  get lag(): number {
    return [...this.bookmarks].reduce((most, { offset }) => Math.max(most, this.end - offset), 0);
  }

  reaches(offset: number): boolean {
    return this.#first <= offset && offset <= this.end;
  }

  read(offset: number, most: number): Change<Tuple>[] {
    return this.#changes.slice(offset - this.#first, offset - this.#first + most);
  }

  add(changes: readonly Change<Tuple>[], cti: number): void {
    this.#largest = Math.max(this.lag > 0 ? this.#largest : 0, changes.length);
    for (const change of changes) this.#changes.push(change);
    if (cti >= (this.#minutes.at(-1)?.cti ?? 0) + MINUTE_MS) this.#minutes.push({ cti, offset: this.end });
    while (this.#minutes.length > 0 && this.#minutes[0].cti < cti - KEPT_MS)
      this.#expired = this.#minutes.shift()!.offset;

    const needed = Math.max(Math.min(this.lag, MOST_BEHIND + this.#largest), Math.min(KEPT, this.end - this.#expired));
    // In lots, since taking from the front moves all the rest.
    if (this.size > 1.25 * needed) this.#first += this.#changes.splice(0, this.size - needed).length;
    this.wake();
  }

  wake(): void {
    for (const { wake } of this.bookmarks) wake?.();
  }
}
