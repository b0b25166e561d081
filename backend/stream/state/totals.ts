import { endAfter, endBefore, type Change } from "../events.ts";
import type { Perishable } from "./groups.ts";
import { firstWhere, replace } from "./sorted.ts";

/** Sums are whole multiples of 2⁻¹⁰⁰. Adding floats would round differently in each order of arrival. */
const BITS = 100;
const UNIT = 2 ** BITS;
const NO_SUMS: readonly bigint[] = [];

export const toExact = (term: number) =>
  Number.isInteger(term) ? BigInt(term) << BigInt(BITS) : BigInt(Math.round(term * UNIT));
export const fromExact = (sum: bigint) => Number(sum) / UNIT;

/** How many rows hold from a time on, and the sums of their terms. A sum that is missing is zero. */
export interface Total {
  time: number;
  count: number;
  sums: readonly bigint[];
}

const NOTHING: Total = { time: -Infinity, count: 0, sums: NO_SUMS };

function plus(time: number, a: Total, b: Total): Total {
  const sums =
    a.sums.length === 0 ? b.sums : b.sums.length === 0 ? a.sums : a.sums.map((sum, index) => sum + b.sums[index]);
  return { time, count: a.count + b.count, sums };
}

function equal(a: Total, b: Total): boolean {
  if (a.count !== b.count) return false;
  const [longer, other] = a.sums.length > b.sums.length ? [a.sums, b.sums] : [b.sums, a.sums];
  return longer.every((sum, index) => sum === (other[index] ?? 0n));
}

/** The net step that some changes make at each time, in order. */
function stepsOf<Payload>(
  changes: readonly Change<Payload>[],
  terms?: (payload: Payload) => readonly number[],
): Total[] {
  const steps = new Map<number, Total>();
  const step = (time: number, count: number, sums: readonly bigint[]) => {
    const held = steps.get(time);
    if (held && sums.length === 0) held.count += count;
    else steps.set(time, held ? plus(time, held, { time, count, sums }) : { time, count, sums });
  };
  for (const change of changes) {
    const sums = terms?.(change.payload).map(toExact) ?? NO_SUMS;
    // A retraction that shortens a row adds a lifetime that runs backwards, which subtracts.
    step(endBefore(change), 1, sums);
    step(endAfter(change), -1, sums.length === 0 ? sums : sums.map((sum) => -sum));
  }
  return [...steps.values()].sort((a, b) => a.time - b.time);
}

/** The count and sums of a group's rows at every instant, without the rows. */
export class Totals implements Perishable {
  readonly #totals: Total[] = [];

  get size(): number {
    return this.#totals.length;
  }

  get firstEnd(): number {
    return this.#totals.length > 1 ? this.#totals[1].time : Infinity;
  }

  /**
   * Calls `changed` for each stretch of time in which the changes do not cancel out, with its new totals, its end,
   * and the most by which the count has moved in it. A vehicle that is merely later on a long road so costs little.
   */
  apply<Payload>(
    changes: readonly Change<Payload>[],
    terms: ((payload: Payload) => readonly number[]) | undefined,
    changed: (totals: Total[], to: number, mostMoved: number) => void,
  ): void {
    let differences: Total[] = [];
    for (const step of stepsOf(changes, terms)) {
      const difference = plus(step.time, differences.at(-1) ?? NOTHING, step);
      differences.push(difference);
      if (!equal(difference, NOTHING)) continue;
      if (differences.length > 1) {
        const mostMoved = differences.reduce((most, { count }) => Math.max(most, Math.abs(count)), 0);
        changed(this.#add(differences), step.time, mostMoved);
      }
      differences = [];
    }
  }

  forget(cti: number): void {
    const totals = this.#totals;
    const inForce = firstWhere(totals, ({ time }) => time >= cti) - 1;
    if (inForce >= 0) totals.splice(0, equal(totals[inForce], NOTHING) ? inForce + 1 : inForce);
  }

  /** Adds differences, of which the last is zero, and returns the totals up to that one. */
  #add(differences: readonly Total[]): Total[] {
    const totals = this.#totals;
    const first = firstWhere(totals, ({ time }) => time >= differences[0].time);
    const preceding = first > 0 ? totals[first - 1] : NOTHING;
    const merged: Total[] = [];
    let [last, held, difference] = [first, preceding, NOTHING];
    for (let next = 0; next < differences.length;) {
      const time = Math.min(differences[next].time, last < totals.length ? totals[last].time : Infinity);
      if (last < totals.length && totals[last].time === time) held = totals[last++];
      if (differences[next].time === time) difference = differences[next++];
      merged.push(plus(time, held, difference));
    }
    const steps = merged.filter((total, index) => !equal(total, index > 0 ? merged[index - 1] : preceding));
    replace(totals, first, last, steps);
    merged.pop();
    return merged;
  }
}
