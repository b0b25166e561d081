import { NumberList } from "../number-list.ts";

/** A simulation's times are whole beats since it began. That keeps them small integers, for up to 248 days. */
export const BEAT_MS = 10;
export const beats = (ms: number) => (ms / BEAT_MS + 0.5) | 0;

const TICK_BITS = 6;
const TICKS = 512;

/** Who is due when, to within two thirds of a second: a ring of lists, so that nothing has to be sorted. */
export class Agenda {
  size = 0;
  /** The end of the present tick. */
  tickEnd = 1 << TICK_BITS;
  /** Two numbers an entry: who, and when. */
  readonly #lists = Array.from({ length: TICKS }, () => new NumberList());
  #tick = 0;

  /** The entries of the present tick, which grow as more are added to it. Some may be due a turn of the ring later. */
  get due(): NumberList {
    return this.#lists[this.#tick % TICKS];
  }

  add(who: number, at: number): void {
    const list = this.#lists[Math.max(this.#tick, Math.min(this.#tick + TICKS - 1, at >> TICK_BITS)) % TICKS];
    list.pushPair(who, at);
    this.size++;
  }

  /** Drops the present tick's entries, and goes on to the next tick or, if nothing is left, straight to a later time. */
  advance(idleUntil: number): void {
    this.size -= this.due.size / 2;
    this.due.size = 0;
    this.#tick = Math.max(this.#tick + 1, this.size > 0 ? 0 : idleUntil >> TICK_BITS);
    this.tickEnd = (this.#tick + 1) << TICK_BITS;
  }
}
