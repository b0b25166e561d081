import type { Interval } from "../stream/operator.ts";
import { united, type Shares } from "./crossings.ts";

/** Gathers the times at which something holds, piece by piece and in any order. */
export class Spells {
  readonly #exact: [number, number][] = [];

  /** It holds for these shares of `[start, end)`. */
  add(start: number, end: number, shares: Shares | undefined): void {
    if (!shares) return;
    const from = start + (end - start) * shares[0];
    const to = shares[1] === 1 ? end : start + (end - start) * shares[1];
    if (from >= end) return;
    const last = this.#exact.at(-1);
    if (last && last[0] <= from && from <= last[1]) last[1] = Math.max(last[1], to);
    else this.#exact.push([from, to]);
  }

  /** To the nearest millisecond. What is over sooner, such as the crossing of a line, is given one. */
  intervals(): Interval[] {
    return united(
      united(this.#exact).map(([from, to]) => {
        const [start, end] = [Math.round(from), Math.round(to)];
        return start < end ? [start, end] : [Math.floor(from), Math.floor(from) + 1];
      }),
    );
  }
}
