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

function added(a: readonly bigint[], b: readonly bigint[]): readonly bigint[] {
  return a.length === 0 ? b : b.length === 0 ? a : a.map((sum, index) => sum + b[index]);
}

function plus(time: number, a: Total, b: Total): Total {
  return { time, count: a.count + b.count, sums: added(a.sums, b.sums) };
}

function equal(a: Total, b: Total): boolean {
  if (a.count !== b.count) return false;
  if (a.sums === b.sums) return true;
  const [longer, other] = a.sums.length > b.sums.length ? [a.sums, b.sums] : [b.sums, a.sums];
  return longer.every((sum, index) => sum === (other[index] ?? 0n));
}

/** The net step that some changes make at each time, in order. */
function stepsOf<Payload>(
  changes: readonly Change<Payload>[],
  terms?: (payload: Payload) => readonly number[],
): Total[] {
  const steps: Total[] = [];
  const step = (time: number, count: number, sums: readonly bigint[]) => {
    // The rows of a batch often share their times, which the last two steps then have.
    for (let index = Math.max(0, steps.length - 2); index < steps.length && sums.length === 0; index++) {
      if (steps[index].time !== time) continue;
      steps[index].count += count;
      return;
    }
    steps.push({ time, count, sums });
  };
  for (const change of changes) {
    const sums = terms?.(change.payload).map(toExact) ?? NO_SUMS;
    // A retraction that shortens a row adds a lifetime that runs backwards, which subtracts.
    step(endBefore(change), 1, sums);
    step(endAfter(change), -1, sums.length === 0 ? sums : sums.map((sum) => -sum));
  }
  if (steps.length === 2 && steps[0].time < steps[1].time) return steps;
  const net: Total[] = [];
  for (const next of steps.sort((a, b) => (a.time < b.time ? -1 : a.time > b.time ? 1 : 0))) {
    const last = net.length - 1;
    if (last >= 0 && net[last].time === next.time) net[last] = plus(next.time, net[last], next);
    else net.push(next);
  }
  return net;
}

/** Visits each stretch of time in which changes do not cancel out, as the difference from each time on. The last is zero. */
export function eachStretch<Payload>(
  changes: readonly Change<Payload>[],
  terms: ((payload: Payload) => readonly number[]) | undefined,
  visit: (differences: readonly Total[]) => void,
): void {
  let differences: Total[] = [];
  for (const step of stepsOf(changes, terms)) {
    const difference = plus(step.time, differences.at(-1) ?? NOTHING, step);
    differences.push(difference);
    if (!equal(difference, NOTHING)) continue;
    if (differences.length > 1) visit(differences);
    differences = [];
  }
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
    eachStretch(changes, terms, (differences) => {
      const mostMoved = differences.reduce((most, { count }) => Math.max(most, Math.abs(count)), 0);
      changed(this.#add(differences), differences[differences.length - 1].time, mostMoved);
    });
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
    const steps: Total[] = [];
    let last = first;
    let difference = NOTHING;
    // What held before the change. A total that is there already is changed in place, so that it is not garbage.
    const held = { count: preceding.count, sums: preceding.sums };
    for (let next = 0, previous = preceding; next < differences.length;) {
      const time = Math.min(differences[next].time, last < totals.length ? totals[last].time : Infinity);
      const total =
        last < totals.length && totals[last].time === time
          ? totals[last++]
          : { time, count: held.count, sums: held.sums };
      if (differences[next].time === time) difference = differences[next++];
      total.count = (held.count = total.count) + difference.count;
      total.sums = added((held.sums = total.sums), difference.sums);
      merged.push(total);
      if (!equal(total, previous)) steps.push(total);
      previous = total;
    }
    replace(totals, first, last, steps);
    merged.pop();
    return merged;
  }
}
