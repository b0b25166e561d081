import type { Tuple } from "../../cql/catalog.ts";
import type { Delivery, Event } from "../../protocol/events.ts";
import { writeTime } from "../../protocol/values.ts";
import { insertOf, type Change, type Row } from "../../stream/events.ts";
import type { Bookmark } from "./outbox.ts";
import { type Run } from "./run.ts";
import { writeChange } from "./writing.ts";

const MOST_IN_MESSAGE = 2000;

/**
 * One subscriber's way through a run: the table as it is, and then its changes. The subscriber asks for each message,
 * and begins again if it has let the outbox run away from it.
 */
export class Reader {
  readonly run: Run;
  readonly #logCursor: () => string;
  readonly #bookmark: Bookmark = { offset: 0 };
  /** What is left to give of the table, last first. */
  #opening: Row<Tuple>[] = [];
  #reset = false;
  #cti = -Infinity;
  #rate?: number;
  #closed = false;

  constructor(run: Run, logCursor: () => string, after?: string) {
    this.run = run;
    this.#logCursor = logCursor;
    const [token, offset] = after?.split("_").slice(1) ?? [];
    if (token === run.token && /^\d+$/.test(offset) && run.outbox.reaches(Number(offset)))
      this.#bookmark.offset = Number(offset);
    else this.#begin(after !== undefined);
    run.outbox.bookmarks.add(this.#bookmark);
  }

  /** Waits until there is something to say. `undefined` once it is closed. */
  async next(): Promise<Delivery | undefined> {
    for (;;) {
      if (this.#closed) return undefined;
      const delivery = this.#take();
      if (delivery) return delivery;
      await new Promise<void>((resolve) => (this.#bookmark.wake = resolve));
    }
  }

  close(): void {
    this.#closed = true;
    this.run.outbox.bookmarks.delete(this.#bookmark);
    this.#bookmark.wake?.();
  }

  #begin(reset: boolean): void {
    const { caughtUp, table, outbox } = this.run;
    this.#opening = caughtUp ? table.rows.all().reverse() : [];
    this.#bookmark.offset = outbox.end;
    this.#reset = reset;
    this.#cti = -Infinity;
  }

  #changes(): Change<Tuple>[] {
    if (this.#opening.length > 0) return this.#opening.splice(-MOST_IN_MESSAGE).reverse().map(insertOf);
    const changes = this.run.outbox.read(this.#bookmark.offset, MOST_IN_MESSAGE);
    this.#bookmark.offset += changes.length;
    return changes;
  }

  #take(): Delivery | undefined {
    const { outbox, table, query, caughtUp, stopped, done, quality, token, to } = this.run;
    if (!outbox.reaches(this.#bookmark.offset)) this.#begin(true);
    const events: Event[] = this.#changes().map((change) => writeChange(query.columns, change));
    // A CTI holds only after all the changes, and a half-given table cannot be resumed.
    const level = this.#opening.length === 0 && this.#bookmark.offset === outbox.end;
    const cti = Math.min(table.cti, to);
    if (level && caughtUp && cti > this.#cti) events.push({ kind: "cti", time: writeTime((this.#cti = cti)) });
    const last = level && (stopped ? { stopped } : done && { done: true as const });
    if (events.length === 0 && !last && this.#rate === quality.rate) return undefined;

    const cursor =
      this.#logCursor() + (this.#opening.length === 0 && caughtUp ? `_${token}_${this.#bookmark.offset}` : "");
    const delivery = { cursor, ...(this.#reset && { reset: true as const }), events, ...quality, ...last };
    [this.#reset, this.#rate] = [false, quality.rate];
    return delivery;
  }
}
