import { endAfter, endBefore, moveEnd, type Change, type Row } from "../events.ts";
import { Outgrown, type Key, type Operator } from "../operator.ts";
import { RowIndex } from "../state/row-index.ts";

/** One end of an equality between two inputs. A row has one key, or none if it can match nothing. */
export interface TieEnd<Payload> {
  input: number;
  keysOf(payload: Payload): readonly Key[];
}

export interface MultiJoin<In, Out> {
  /** One for each input, for people. */
  names: readonly string[];
  /** Together they must connect all the inputs. */
  ties: readonly (readonly [TieEnd<In>, TieEnd<In>])[];
  /** Is given a payload of each input. `undefined` where they do not match after all. */
  combine: (payloads: In[]) => Out | undefined;
}

/** A tie in one direction, with the rows at its far end. */
interface Probe<Payload> {
  from: TieEnd<Payload>;
  to: TieEnd<Payload>;
  rows: RowIndex<Payload>;
  /** How many rows it has lately found for one. */
  fanOut: number;
}

/** A probe, and the other ties that can be tested once it has found a row. */
interface Stage<Payload> {
  probe: Probe<Payload>;
  checks: Probe<Payload>[];
}

/** One change in so many tries all its input's ties, since a tie that comes late in the order is seldom reached. */
const TRIAL_STRIDE = 17;
const REORDER_CHANGES = 128;
/** One change cannot be interrupted, and may meet the product of all the other inputs. */
const MOST_MEETINGS = 500_000;

/**
 * The temporal join of several inputs. It holds their rows and no pairs, so the order in which a change looks for its
 * partners can be changed at any time, for nothing. It keeps to the order that finds the fewest rows on the way.
 */
class AdaptiveJoin<In, Out> implements Operator<In, Out> {
  readonly #join: MultiJoin<In, Out>;
  readonly #probes: Probe<In>[];
  /** For a change of each input. */
  #orders: Stage<In>[][];
  #changes = 0;

  constructor(join: MultiJoin<In, Out>) {
    this.#join = join;
    this.#probes = join.ties
      .flatMap(([one, other]) => [
        [one, other],
        [other, one],
      ])
      .map(([from, to]) => ({ from, to, rows: new RowIndex<In>(), fanOut: 1 }));
    this.#orders = this.#bestOrders();
  }

  get size(): number {
    return this.#probes.reduce((size, { rows }) => size + rows.size, 0);
  }

  apply(given: readonly Change<In>[], input: number): Change<Out>[] {
    const changes: Change<Out>[] = [];
    for (const change of given) {
      for (const { to, rows } of this.#probes) if (to.input === input) rows.apply(change, to.keysOf(change.payload));
      const [before, after] = [endBefore(change), endAfter(change)];
      const [from, to] = [Math.min(before, after), Math.max(before, after)];
      if (++this.#changes % TRIAL_STRIDE === 0) {
        for (const probe of this.#probes) if (probe.from.input === input) find(probe, change.payload, from, to);
      }
      if (this.#changes % REORDER_CHANGES === 0) this.#orders = this.#bestOrders();
      this.#meet(input, change, from, to, (row) => {
        const { end } = row;
        row.end = Math.min(before, end);
        moveEnd(changes, row, Math.min(after, end));
      });
    }
    return changes;
  }

  advance(cti: number) {
    for (const { rows } of this.#probes) rows.forget(cti);
    return { changes: [], cti };
  }

  contents(): Row<Out>[] {
    const rows: Row<Out>[] = [];
    for (const first of this.#probes.find(({ to }) => to.input === 0)!.rows.all()) {
      this.#meet(0, first, first.start, first.end, (row) => rows.push({ ...row, end: Math.min(row.end, first.end) }));
    }
    return rows;
  }

  detail(): string {
    const { names } = this.#join;
    const written = (order: Stage<In>[]) => order.map(({ probe }) => names[probe.to.input]).join(", then ");
    return this.#orders.map((order, input) => `a change of ${names[input]} looks in ${written(order)}`).join("; ");
  }

  /** Finds the matches of `own` that hold at some time in `[from, to)`. Each ends where the first of the others does. */
  #meet(input: number, own: Row<In>, from: number, to: number, found: (row: Row<Out>) => void): void {
    const order = this.#orders[input];
    const bound = this.#orders.map(() => own);
    const agrees = ({ from, to }: Probe<In>) =>
      from.keysOf(bound[from.input].payload).some((key) => to.keysOf(bound[to.input].payload).includes(key));
    let meetings = 0;
    const extend = (depth: number, start: number, end: number): void => {
      if (++meetings > MOST_MEETINGS) throw new Outgrown(`One row of a join met more than ${MOST_MEETINGS} others`);
      if (depth === order.length) {
        const payload = this.#join.combine(bound.map(({ payload }) => payload));
        // The lengths keep two matches from spelling the same id.
        if (payload !== undefined)
          found({ id: bound.map(({ id }) => `${id}+${id.length}`).join("+"), start, end, payload });
        return;
      }
      const { probe, checks } = order[depth];
      for (const row of find(probe, bound[probe.from.input].payload, Math.max(from, start), Math.min(to, end))) {
        bound[probe.to.input] = row;
        if (checks.every(agrees)) extend(depth + 1, Math.max(start, row.start), Math.min(end, row.end));
      }
    };
    extend(0, own.start, Infinity);
  }

  #bestOrders(): Stage<In>[][] {
    return this.#join.names.map((_, input, { length }) => {
      const reached = new Set([input]);
      const order: Stage<In>[] = [];
      while (reached.size < length) {
        const open = this.#probes.filter(({ from, to }) => reached.has(from.input) && !reached.has(to.input));
        if (open.length === 0) throw new RangeError("ties: must connect all the inputs");
        const probe = open.reduce((best, other) => (other.fanOut < best.fanOut ? other : best));
        order.push({ probe, checks: open.filter((other) => other !== probe && other.to.input === probe.to.input) });
        reached.add(probe.to.input);
      }
      return order;
    });
  }
}

function find<Payload>(probe: Probe<Payload>, payload: Payload, from: number, to: number): Row<Payload>[] {
  const rows = [...probe.rows.during(probe.from.keysOf(payload), from, to)];
  probe.fanOut += (rows.length - probe.fanOut) / 16;
  return rows;
}

export function multiJoin<In, Out>(join: MultiJoin<In, Out>): Operator<In, Out> {
  return new AdaptiveJoin(join);
}
