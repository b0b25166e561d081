const TICK_MS = 500;
const TICKS = 4096;
const NONE = -1;

/**
 * Who is due when, to the nearest half second: a ring of lists, so that adding and taking cost the same however many
 * wait. Each item is a small number, and is on the agenda once at most.
 */
export class Agenda {
  size = 0;
  /** When each item is due. */
  readonly dueAt: Float64Array;
  readonly #next: Int32Array;
  readonly #first = new Int32Array(TICKS).fill(NONE);
  #tick = 0;

  constructor(items: number) {
    this.dueAt = new Float64Array(items);
    this.#next = new Int32Array(items);
  }

  /** The end of the present tick. */
  get tickEnd(): number {
    return (this.#tick + 1) * TICK_MS;
  }

  add(item: number, at: number): void {
    // One that is due beyond the ring goes round it, and `take` puts it back.
    const tick = Math.max(this.#tick, Math.min(this.#tick + TICKS - 1, Math.floor(at / TICK_MS))) % TICKS;
    this.dueAt[item] = at;
    this.#next[item] = this.#first[tick];
    this.#first[tick] = item;
    this.size++;
  }

  /** An item that is due in the present tick, or -1. */
  take(): number {
    for (const tick = this.#tick % TICKS; ;) {
      const item = this.#first[tick];
      if (item === NONE) return NONE;
      this.#first[tick] = this.#next[item];
      this.size--;
      if (this.dueAt[item] < this.tickEnd) return item;
      this.add(item, this.dueAt[item]);
    }
  }

  /** Goes on to the next tick, or if nothing is due at all, straight to a later time. */
  advance(idleUntil: number): void {
    this.#tick = this.size > 0 ? this.#tick + 1 : Math.max(this.#tick + 1, Math.floor(idleUntil / TICK_MS));
  }
}
