import { countLifetimes, type CountRow } from "../stream/count.ts";
import type { Booking } from "../trips/plan.ts";

/** Gathers the times that vehicles spend on some segments during `[from, to)`, in order to count them. */
export class Stays {
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];
  readonly #from: number;
  readonly #to: number;

  constructor(from: number, to: number) {
    this.#from = from;
    this.#to = to;
  }

  /** Bookings that follow on from each other become one stay. */
  add(bookings: readonly Booking[]): void {
    for (const { enterAt, exitAt } of bookings) {
      const [start, end] = [Math.max(this.#from, enterAt), Math.min(this.#to, exitAt)];
      if (start >= end) continue;
      if (this.#ends.at(-1) === start) this.#ends.pop();
      else this.#starts.push(start);
      this.#ends.push(end);
    }
  }

  count(): CountRow[] {
    return countLifetimes(this.#starts, this.#ends);
  }
}
