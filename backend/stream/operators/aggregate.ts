import type { Aggregate } from "../aggregates.ts";
import { endAfter, endBefore, syncTime, type Change, type Row } from "../events.ts";
import { merged } from "../intervals.ts";
import type { Interval, Key, Operator } from "../operator.ts";
import { Lanes } from "../state/lanes.ts";
import { RowList } from "../state/row-list.ts";
import { grouped, oneGroup, type Part } from "./grouped.ts";

export interface Aggregation<In, Value, Out> {
  /** Default: all rows are one group. */
  keyOf?: (payload: In) => Key;
  aggregate: Aggregate<In, Value>;
  /** The rows that a value gives. `member` is one of the group's, from which to read what the key stands for. */
  result: (value: Value, member: In) => readonly Out[];
}

const affected = (change: Change<unknown>): Interval => [
  syncTime(change),
  Math.max(endBefore(change), endAfter(change)),
];

/**
 * Keeps a group's rows, and the aggregate's state for one instant only. To work out a stretch of time again, it moves
 * that state there by adding and removing the rows that differ, and sweeps on. A state for each instant would take
 * the square of the memory.
 */
class Sweep<In, Value, Out> implements Part<In, Out> {
  readonly #input = new RowList<In>();
  readonly #output: Lanes<Out>;
  readonly #aggregate: Aggregate<In, Value>;
  readonly #result: (value: Value) => readonly Out[];
  #at = -Infinity;
  #count = 0;
  #state: unknown;

  constructor(key: Key, aggregate: Aggregate<In, Value>, result: (value: Value) => readonly Out[]) {
    this.#output = new Lanes(key);
    this.#aggregate = aggregate;
    this.#result = result;
    this.#state = aggregate.start();
  }

  get size(): number {
    return this.#input.size + this.#output.size;
  }

  get firstEnd(): number {
    return Math.min(this.#input.firstEnd, this.#output.firstEnd);
  }

  get rows(): Row<Out>[] {
    return this.#output.rows;
  }

  apply(given: readonly Change<In>[], changes: Change<Out>[]): void {
    for (const change of given) {
      this.#input.apply(change);
      const [held, holds] = [this.#at < endBefore(change), this.#at < endAfter(change)];
      if (change.start > this.#at || held === holds) continue;
      if (holds) this.#add(change);
      else this.#remove(change);
    }
    for (const [from, to] of merged(given.map(affected))) {
      const slices = this.#sweep(from, to);
      const width = slices.reduce((most, { payloads }) => Math.max(most, payloads.length), this.#output.width);
      for (let lane = 0; lane < width; lane++)
        this.#output.rewrite(lane, slices, to, ({ payloads }) => payloads[lane], changes);
    }
  }

  forget(cti: number): void {
    if (this.#at < cti) this.#moveTo(cti);
    this.#input.forget(cti);
    this.#output.forget(cti);
  }

  #sweep(from: number, to: number): { time: number; payloads: readonly Out[] }[] {
    this.#moveTo(from);
    const starting = this.#input.within(from + 1, to - 1, -Infinity, Infinity);
    const ending = this.#input.within(-Infinity, Infinity, from + 1, Math.min(to - 1, Number.MAX_VALUE));
    ending.sort((a, b) => a.end - b.end);
    const slices = [];
    for (let started = 0, ended = 0; ;) {
      slices.push({
        time: this.#at,
        payloads: this.#count > 0 ? this.#result(this.#aggregate.result(this.#state)) : [],
      });
      const next = Math.min(starting.at(started)?.start ?? to, ending.at(ended)?.end ?? to);
      if (next === to) return slices;
      while (ending.at(ended)?.end === next) this.#remove(ending[ended++]);
      while (starting.at(started)?.start === next) this.#add(starting[started++]);
      this.#at = next;
    }
  }

  #moveTo(time: number): void {
    if (time === this.#at) return;
    const [early, late] = time < this.#at ? [time, this.#at] : [this.#at, time];
    const onlyEarly = this.#input.within(-Infinity, early, early + 1, late);
    const onlyLate = this.#input.within(early + 1, late, late + 1, Infinity);
    for (const row of time === late ? onlyEarly : onlyLate) this.#remove(row);
    for (const row of time === late ? onlyLate : onlyEarly) this.#add(row);
    this.#at = time;
  }

  #add({ payload }: Row<In>): void {
    this.#state = this.#aggregate.add(this.#state, payload);
    this.#count++;
  }

  #remove({ payload }: Row<In>): void {
    this.#state = --this.#count === 0 ? this.#aggregate.start() : this.#aggregate.remove(this.#state, payload);
  }
}

/** The snapshot window: an aggregate of each group's rows at every instant at which it has any. */
export function aggregate<In, Value, Out>(aggregation: Aggregation<In, Value, Out>): Operator<In, Out> {
  const { keyOf = oneGroup, aggregate, result } = aggregation;
  return grouped(keyOf, (key, member) => new Sweep(key, aggregate, (value) => result(value, member)));
}
