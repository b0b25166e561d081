/** The operators that need to know only how many rows there are at each instant, and what they add up to. */
import type { Change, Row } from "../events.ts";
import type { Key, Operator } from "../operator.ts";
import { Counts } from "../state/counts.ts";
import { Lanes } from "../state/lanes.ts";
import { fromExact, Totals, type Total } from "../state/totals.ts";
import { grouped, oneGroup, type Part } from "./grouped.ts";

export interface Tally<In, Out> {
  /** Default: all rows are one group. */
  keyOf?: (payload: In) => Key;
  /** The numbers to add up: finite, and as many for each row. */
  terms?: (payload: In) => readonly number[];
  /** For an instant at which the group has rows. `member` is one of them, from which to read what the key stands for. */
  result: (count: number, sums: number[], member: In) => Out | undefined;
}

type Write<Out> = (output: Lanes<Out>, totals: Total[], to: number, mostMoved: number, changes: Change<Out>[]) => void;

class Totalled<In, Out> implements Part<In, Out> {
  readonly #totals = new Totals();
  readonly #output: Lanes<Out>;
  readonly #terms: Tally<In, Out>["terms"];
  readonly #write: Write<Out>;

  constructor(key: Key, terms: Tally<In, Out>["terms"], write: Write<Out>) {
    this.#output = new Lanes(key);
    this.#terms = terms;
    this.#write = write;
  }

  get size(): number {
    return Math.max(this.#totals.size, this.#output.size);
  }

  get firstEnd(): number {
    return Math.min(this.#totals.firstEnd, this.#output.firstEnd);
  }

  get rows(): Row<Out>[] {
    return this.#output.rows;
  }

  apply(given: readonly Change<In>[], changes: Change<Out>[]): void {
    this.#totals.apply(given, this.#terms, (totals, to, moved) =>
      this.#write(this.#output, totals, to, moved, changes),
    );
  }

  forget(cti: number): void {
    this.#totals.forget(cti);
    this.#output.forget(cti);
  }
}

/** Count, sum and average at every instant. It keeps no rows, and its sums are exact until they are read. */
export function tally<In, Out>({ keyOf = oneGroup, terms, result }: Tally<In, Out>): Operator<In, Out> {
  return grouped(keyOf, (key, member) => {
    const payloadOf = ({ count, sums }: Total) => (count > 0 ? result(count, sums.map(fromExact), member) : undefined);
    return new Totalled(key, terms, (output, totals, to, _, changes) =>
      output.rewrite(0, totals, to, payloadOf, changes),
    );
  });
}

/** Up to this, all the rows of a group that have one count share a payload. */
const MOST_SHARED = 1000;

/** A tally of the count alone, in less time and memory. `result` must tell any two counts apart. */
export function counting<In, Out>(
  keyOf: (payload: In) => Key,
  result: (count: number, member: In) => Out,
): Operator<In, Out> {
  return grouped(keyOf, (key, member) => {
    const shared: (Out | undefined)[] = [];
    return new Counts(key, (count) => {
      if (count <= 0) return undefined;
      return count > MOST_SHARED ? result(count, member) : (shared[count] ??= result(count, member));
    });
  });
}

/** Equal payloads, and only those, must have the same key. */
export type Identity<Payload> = (payload: Payload) => Key;
export const byContent: Identity<unknown> = (payload) => JSON.stringify(payload);

/** One row for as long as there is any with its payload. */
export function distinct<Payload>(keyOf: Identity<Payload> = byContent): Operator<Payload, Payload> {
  return tally({ keyOf, result: (_count, _sums, member) => member });
}

/** The same table in the fewest rows: a payload's nth row lasts while the table has it at least n times. */
export function coalesce<Payload>(keyOf: Identity<Payload> = byContent): Operator<Payload, Payload> {
  return grouped(keyOf, (key, member) => {
    return new Totalled<Payload, Payload>(key, undefined, (output, totals, to, mostMoved, changes) => {
      const least = totals.reduce((low, { count }) => Math.min(low, count), Infinity);
      const most = totals.reduce((high, { count }) => Math.max(high, count), 0);
      for (let lane = Math.max(0, least - mostMoved); lane < most + mostMoved; lane++) {
        output.rewrite(lane, totals, to, ({ count }) => (count > lane ? member : undefined), changes);
      }
    });
  });
}
