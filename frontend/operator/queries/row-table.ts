import type { Event } from "../../../backend/protocol/events.ts";
import type { ResultRow } from "../../../backend/protocol/queries.ts";

export interface TimedRow {
  id: string;
  start: number;
  end: number;
  values: ResultRow;
  /** When a correction brought or changed it, by `performance.now()`. */
  revisedAt?: number;
}

const readEnd = (end: string | null) => (end === null ? Infinity : Date.parse(end));

/** A query's events, folded. It is changed in place, since a copy for each message would be too slow. */
export class RowTable {
  readonly rows = new Map<string, TimedRow>();
  /** Missing until the rows that the events begin with have all come. */
  finalUntil?: number;
  /** The rows are complete from here on. What came before is history. */
  coversFrom = Infinity;
  corrections = 0;

  fold(events: Event[]): void {
    const revisedAt = this.finalUntil === undefined ? undefined : performance.now();
    for (const event of events) {
      if (event.kind === "cti") {
        if (this.finalUntil === undefined) this.coversFrom = Date.parse(event.time);
        this.finalUntil = Date.parse(event.time);
      } else if (event.kind === "insert") {
        const { id, start, end, payload } = event;
        this.rows.set(id, { id, start: Date.parse(start), end: readEnd(end), values: payload, revisedAt });
      } else {
        const [row, end] = [this.rows.get(event.id), readEnd(event.newEnd)];
        if (row && end > row.start) this.rows.set(row.id, { ...row, end, revisedAt });
        else this.rows.delete(event.id);
        if (revisedAt !== undefined) this.corrections++;
      }
    }
  }

  /** Drops the rows that ended before `time`, as far as no correction can reach them. */
  forget(time: number): void {
    const until = Math.min(time, this.finalUntil ?? -Infinity);
    if (until <= this.coversFrom) return;
    this.coversFrom = until;
    for (const { id, end } of this.rows.values()) if (end < until) this.rows.delete(id);
  }
}
