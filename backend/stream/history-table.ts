import { byStart, syncTime, type Row, type StreamEvent } from "./events.ts";

/** Folds a stream into its canonical history table, and refuses any event that the model does not allow. */
export class HistoryTable<Payload> {
  readonly #rows = new Map<string, Row<Payload>>();
  #cti = -Infinity;

  get cti(): number {
    return this.#cti;
  }

  /** By start, then id. */
  get rows(): Row<Payload>[] {
    return [...this.#rows.values()].sort(byStart);
  }

  fold(events: Iterable<StreamEvent<Payload>>): this {
    for (const event of events) this.#apply(event);
    return this;
  }

  #apply(event: StreamEvent<Payload>): void {
    if (event.kind === "cti") {
      if (event.time < this.#cti) throw new RangeError(`The CTI went back from ${this.#cti} to ${event.time}`);
      this.#cti = event.time;
      return;
    }
    const { id, start, end, payload } = event;
    if (syncTime(event) < this.#cti) throw new RangeError(`Event ${id} reaches behind the CTI at ${this.#cti}`);
    const row = this.#rows.get(id);
    if (event.kind === "insert") {
      if (row) throw new RangeError(`Event ${id} was inserted twice`);
      if (end <= start) throw new RangeError(`Event ${id} has no lifetime`);
      this.#rows.set(id, { id, start, end, payload });
    } else if (row?.start !== start || row.end !== end) {
      throw new RangeError(`The retraction of ${id} matches no row`);
    } else if (event.newEnd < start) {
      throw new RangeError(`The retraction of ${id} ends before it starts`);
    } else if (event.newEnd === start) {
      this.#rows.delete(id);
    } else {
      this.#rows.set(id, { ...row, end: event.newEnd });
    }
  }
}
