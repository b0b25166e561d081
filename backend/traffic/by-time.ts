import { MINUTE_MS } from "../trips/trip.ts";

const SPAN_MS = 10 * MINUTE_MS;

/** Finds things by a time of theirs, so that the clock's work need not look at all that is booked for later. */
export class ByTime<Item> {
  readonly #spans = new Map<number, Set<Item>>();
  readonly #timeOf: (item: Item) => number;

  constructor(timeOf: (item: Item) => number) {
    this.#timeOf = timeOf;
  }

  add(item: Item): void {
    const span = Math.floor(this.#timeOf(item) / SPAN_MS);
    this.#spans.set(span, (this.#spans.get(span) ?? new Set<Item>()).add(item));
  }

  delete(item: Item): void {
    const span = Math.floor(this.#timeOf(item) / SPAN_MS);
    const items = this.#spans.get(span);
    if (items?.delete(item) && items.size === 0) this.#spans.delete(span);
  }

  /** Those whose time is in `[from, to]`, in no order. */
  between(from: number, to: number): Item[] {
    const found: Item[] = [];
    for (const [span, items] of this.#spans) {
      if ((span + 1) * SPAN_MS <= from || span * SPAN_MS > to) continue;
      for (const item of items) if (this.#timeOf(item) >= from && this.#timeOf(item) <= to) found.push(item);
    }
    return found;
  }
}
