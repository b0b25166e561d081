import { insertion, type Change, type Row } from "../events.ts";
import type { Key } from "../operator.ts";
import { firstWhere, replace } from "./sorted.ts";
import { eachStretch, type Total } from "./totals.ts";

/**
 * A group's count at every instant, for an output that shows the count. Each step of the count is then one row, so the
 * rows need not be kept: they are made again to be retracted. They have the ids that the first of `Lanes` would give.
 */
export class Counts<Out> {
  /** A count holds from its time until the next. The last is zero, and no two in a row are equal. */
  readonly #times: number[] = [];
  readonly #counts: number[] = [];
  readonly #ids: string[] = [];
  readonly #name: string;
  readonly #payloadOf: (count: number) => Out | undefined;

  constructor(key: Key, payloadOf: (count: number) => Out | undefined) {
    this.#name = `:0:${JSON.stringify(key)}`;
    this.#payloadOf = payloadOf;
  }

  get size(): number {
    return this.#times.length;
  }

  get firstEnd(): number {
    return this.#times.length > 1 ? this.#times[1] : Infinity;
  }

  get rows(): Row<Out>[] {
    return this.#counts.flatMap((count, index) => {
      const payload = this.#payloadOf(count);
      return payload === undefined
        ? []
        : insertion(this.#ids[index], this.#times[index], this.#times[index + 1], payload);
    });
  }

  apply(given: readonly Change<unknown>[], changes: Change<Out>[]): void {
    eachStretch(given, undefined, (differences) => this.#add(differences, changes));
  }

  forget(cti: number): void {
    const inForce = firstWhere(this.#times, (time) => time >= cti) - 1;
    if (inForce < 0) return;
    const over = this.#counts[inForce] === 0 ? inForce + 1 : inForce;
    for (const column of [this.#times, this.#counts, this.#ids]) column.splice(0, over);
  }

  #add(differences: readonly Total[], changes: Change<Out>[]): void {
    const [oldTimes, oldCounts] = [this.#times, this.#counts];
    const from = differences[0].time;
    // The step before is taken too, since its row may now end sooner or later.
    const first = Math.max(0, firstWhere(oldTimes, (time) => time >= from) - 1);
    const times: number[] = [];
    const counts: number[] = [];
    let last = first;
    for (let next = 0, held = 0, difference = 0, previous = 0; next < differences.length;) {
      const time = Math.min(differences[next].time, last < oldTimes.length ? oldTimes[last] : Infinity);
      if (last < oldTimes.length && oldTimes[last] === time) held = oldCounts[last++];
      if (differences[next].time === time) difference = differences[next++].count;
      if (held + difference === previous && time >= from) continue;
      times.push(time);
      counts.push((previous = held + difference));
    }
    const ids = this.#reconcile(first, last, times, counts, changes);
    replace(oldTimes, first, last, times);
    replace(oldCounts, first, last, counts);
    replace(this.#ids, first, last, ids);
  }

  /** Gives the ids of the new steps. What shrinks comes before what grows, as in a `Lane`. */
  #reconcile(first: number, last: number, times: number[], counts: number[], changes: Change<Out>[]): string[] {
    const [oldTimes, oldCounts] = [this.#times, this.#counts];
    const lastEnd = last < oldTimes.length ? oldTimes[last] : Infinity;
    const growing: Change<Out>[] = [];
    const ids: string[] = [];
    let next = first;
    for (let index = 0; index < times.length; index++) {
      const start = times[index];
      const end = index + 1 < times.length ? times[index + 1] : lastEnd;
      for (; next < last && oldTimes[next] < start; next++) this.#retract(next, oldTimes[next], changes);
      const old = next < last && oldTimes[next] === start ? next++ : -1;
      ids.push(old < 0 ? start + this.#name : this.#ids[old]);
      if (old >= 0 && oldCounts[old] === counts[index]) {
        if (counts[index] > 0 && end !== oldTimes[old + 1])
          this.#retract(old, end, end < oldTimes[old + 1] ? changes : growing);
        continue;
      }
      if (old >= 0) this.#retract(old, start, changes);
      const payload = this.#payloadOf(counts[index]);
      if (payload !== undefined) growing.push(insertion(ids[index], start, end, payload));
    }
    for (; next < last; next++) this.#retract(next, oldTimes[next], changes);
    for (const change of growing) changes.push(change);
    return ids;
  }

  #retract(step: number, newEnd: number, changes: Change<Out>[]): void {
    const payload = this.#payloadOf(this.#counts[step]);
    if (payload === undefined) return;
    const id = this.#ids[step];
    changes.push({ kind: "retract", id, start: this.#times[step], end: this.#times[step + 1], payload, newEnd });
  }
}
