/** What a k-constraint lets one conclude from the order in which elements arrive: that a value will not come again. */
import type { Key } from "../operator.ts";

export interface Closure {
  /** Notes the element that arrives as number `at`. */
  see(value: Key, at: number): void;
  /** Whether the promise rules the value out for element number `next` and all after it. */
  isClosed(value: Key, next: number): boolean;
  /** Forgets old values, apart from those that are still `needed`. */
  trim(next: number, needed: (value: Key) => boolean): void;
}

/** A value is remembered for this many arrivals after it closed. If it comes again later, that goes unnoticed. */
const REMEMBERED_ARRIVALS = 4096;

/** No element comes more than `k` elements after one with a higher value. */
export class Ordered implements Closure {
  readonly #k: number;
  /** Each highest value so far, with its arrival, that is too recent to bind. */
  readonly #rises: { value: Key; at: number }[] = [];
  #bound: Key | undefined;

  constructor(k: number) {
    this.#k = k;
  }

  see(value: Key, at: number): void {
    const highest = this.#rises.at(-1)?.value ?? this.#bound;
    if (highest !== undefined && value <= highest) return;
    if (this.#rises.at(-1)?.at === at) this.#rises.pop();
    this.#rises.push({ value, at });
  }

  isClosed(value: Key, next: number): boolean {
    while (this.#rises.length > 0 && next - this.#rises[0].at > this.#k) this.#bound = this.#rises.shift()!.value;
    return this.#bound !== undefined && value < this.#bound;
  }

  trim(): void {}
}

/** A value is closed once more than `k` elements have come since it was last seen. */
export class Lapsing implements Closure {
  readonly #k: number;
  readonly #seenAt = new Map<Key, number>();

  constructor(k: number) {
    this.#k = k;
  }

  see(value: Key, at: number): void {
    this.#seenAt.set(value, at);
  }

  unsee(value: Key): void {
    this.#seenAt.delete(value);
  }

  seenAt(value: Key): number | undefined {
    return this.#seenAt.get(value);
  }

  isClosed(value: Key, next: number): boolean {
    return next - 1 - (this.#seenAt.get(value) ?? Infinity) > this.#k;
  }

  trim(next: number, needed: (value: Key) => boolean): void {
    for (const [value, at] of this.#seenAt) {
      if ((at === Infinity || next - at > this.#k + REMEMBERED_ARRIVALS) && !needed(value)) this.#seenAt.delete(value);
    }
  }
}
