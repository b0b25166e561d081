import type { Delivery } from "../protocol/events.ts";
import type { ResultRow, Stop } from "../protocol/queries.ts";

export type Topic =
  | { road: string }
  | { segment: string }
  | { trip: string }
  | { query: string; from?: string | number };

export type PayloadOf<Subject extends Topic> = Subject extends { query: string }
  ? ResultRow
  : Subject extends { trip: string }
    ? { trip: string; segment: string; road: string }
    : { count: number };

/** It holds during `[start, end)`, and for ever if `end` is null. */
export interface Row<Payload> {
  id: string;
  start: string;
  end: string | null;
  payload: Payload;
}

export type Ending = { kind: "closed" } | { kind: "refused"; error: Error } | Stop;

export interface SubscribeOptions<Payload> {
  /** Called when a message has been folded, the first too. */
  onChange?(subscription: Subscription<Payload>, message: Delivery): void;
  /** Drops the rows that end before `finalUntil`, after `onChange` has seen them, so that memory does not grow. */
  forgetPast?: boolean;
}

/** The table that a topic's events fold to. */
export interface Subscription<Payload> {
  /** By their start. */
  readonly rows: Row<Payload>[];
  /** Nothing before this time will change. */
  readonly finalUntil: string | undefined;
  /** Says why it has ended, and never rejects. A lost connection does not end it. */
  readonly ended: Promise<Ending>;
  at(time: string | number | Date): Payload[];
  close(): void;
}

/** Times are all written alike, so they compare as text. */
export class Table<Payload> implements Subscription<Payload> {
  finalUntil: string | undefined;
  readonly ended: Promise<Ending>;
  readonly close: () => void;
  readonly #rows = new Map<string, Row<Payload>>();

  constructor(ended: Promise<Ending>, close: () => void) {
    this.ended = ended;
    this.close = close;
  }

  get rows(): Row<Payload>[] {
    return [...this.#rows.values()].sort((a, b) => (a.start < b.start ? -1 : Number(a.start > b.start)));
  }

  at(time: string | number | Date): Payload[] {
    const instant = new Date(time).toISOString();
    return [...this.#rows.values()]
      .filter(({ start, end }) => start <= instant && (end === null || instant < end))
      .map(({ payload }) => payload);
  }

  fold(events: Delivery["events"], afresh: boolean): void {
    if (afresh) {
      this.#rows.clear();
      this.finalUntil = undefined;
    }
    for (const event of events) {
      if (event.kind === "cti") {
        this.finalUntil = event.time;
        continue;
      }
      const { id, start, end } = event;
      const row = this.#rows.get(id);
      if (event.kind === "insert") this.#rows.set(id, { id, start, end, payload: event.payload as Payload });
      else if (event.newEnd === start) this.#rows.delete(id);
      else if (row) this.#rows.set(id, { ...row, end: event.newEnd });
    }
  }

  /** A row that ends at the CTI itself can still be made longer. */
  forgetPast(): void {
    const { finalUntil = "" } = this;
    for (const [id, { end }] of this.#rows) if (end !== null && end < finalUntil) this.#rows.delete(id);
  }
}
