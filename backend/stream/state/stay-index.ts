import FlatQueue from "flatqueue";
import { endAfter, endBefore, type Change, type Row } from "../events.ts";
import type { Key, Stay } from "../operator.ts";
import type { Cover } from "./cover.ts";

/** A list holds the stays of one key in one period. Within it they are timed in ticks, rounded outwards. */
const TICK_MS = 128;
const TICKS = 1024;
const PERIOD_MS = TICK_MS * TICKS;

const periodOf = (time: number) => Math.floor(time / PERIOD_MS);
const periodFrom = (time: number) => Math.ceil(time / PERIOD_MS);

/** Two cells a stay: its row, and its first and last tick as one small integer. There are millions of them. */
type List<Payload> = (Row<Payload> | number)[];
const NONE: List<never> = [];

/** Is given a row and a time within its lifetime, and perhaps the same row again for another. */
export type Visit<Payload> = (row: Row<Payload>, from: number, to: number) => void;

/** One side of a join whose rows move from key to key. A row is listed for the periods that its lifetime touches. */
export class StayIndex<Payload> {
  readonly #rows = new Map<string, Row<Payload>>();
  readonly #ending = new FlatQueue<Row<Payload>>();
  readonly #periods = new Map<number, Map<Key, List<Payload>>>();

  get size(): number {
    return this.#rows.size;
  }

  /** The times for which `apply` needs the stays: whole periods, so that a row is taken out just as it was put in. */
  static spanOf(change: Change<unknown>): [from: number, to: number] {
    const [before, after] = [endBefore(change), endAfter(change)];
    return [periodOf(Math.min(before, after)) * PERIOD_MS, periodFrom(Math.max(before, after)) * PERIOD_MS];
  }

  apply(change: Change<Payload>, stays: readonly Stay[]): void {
    const { id, start, payload } = change;
    const [before, after] = [endBefore(change), endAfter(change)];
    const row = change.kind === "insert" ? { id, start, end: after, payload } : this.#rows.get(id);
    if (!row) throw new RangeError(`The retraction of ${id} matches no row`);
    row.end = after;
    if (after > start) {
      this.#rows.set(id, row);
      if (after < Infinity) this.#ending.push(row, after);
    } else {
      this.#rows.delete(id);
    }
    if (this.#ending.length > 2 * this.#rows.size + 64) this.#requeue();

    const [low, high] = [Math.min(before, after), Math.max(before, after)];
    const [first, last] = [low === start ? periodOf(low) : periodFrom(low), periodFrom(high)];
    for (const stay of stays) {
      for (
        let period = Math.max(first, periodOf(stay.start));
        period < Math.min(last, periodFrom(stay.end));
        period++
      ) {
        if (after > before) this.#add(period, stay, row);
        else this.#remove(period, stay.key, row);
      }
    }
  }

  /** Visits the rows that share one of these stays, with the part of `[from, to)` in which they may. */
  meet(stays: readonly Stay[], from: number, to: number, visit: Visit<Payload>, settled?: Cover): void {
    for (const stay of stays) {
      let start = Math.max(from, stay.start);
      let end = Math.min(to, stay.end);
      for (let period = periodOf(start); start < end && period < periodFrom(end); period++) {
        const list = this.#periods.get(period)?.get(stay.key) ?? NONE;
        for (let cell = 0; cell < list.length && start < end; cell += 2) {
          const ticks = list[cell + 1] as number;
          const since = Math.max(start, period * PERIOD_MS + (ticks >> 10) * TICK_MS);
          const until = Math.min(end, period * PERIOD_MS + ((ticks & 1023) + 1) * TICK_MS);
          if (since >= until) continue;
          const row = list[cell] as Row<Payload>;
          if (row.start < until && since < row.end) visit(row, Math.max(since, row.start), Math.min(until, row.end));
          if (!settled) continue;
          start = settled.openFrom(start);
          end = settled.openUntil(end);
        }
      }
    }
  }

  /** A row that ends exactly at the CTI stays, because it can still grow. */
  forget(cti: number): void {
    while ((this.#ending.peekValue() ?? Infinity) < cti) {
      const row = this.#ending.pop()!;
      if (row.end < cti && this.#rows.get(row.id) === row) this.#rows.delete(row.id);
    }
    for (const period of this.#periods.keys()) if (period < periodOf(cti)) this.#periods.delete(period);
  }

  /** Rows that are revised far ahead of the CTI would otherwise be held until it came. */
  #requeue(): void {
    this.#ending.clear();
    this.#ending.shrink();
    for (const row of this.#rows.values()) if (row.end < Infinity) this.#ending.push(row, row.end);
  }

  #add(period: number, { key, start, end }: Stay, row: Row<Payload>): void {
    const first = Math.max(0, Math.floor(start / TICK_MS) - period * TICKS);
    const last = Math.min(TICKS, Math.ceil(end / TICK_MS) - period * TICKS) - 1;
    let lists = this.#periods.get(period);
    if (!lists) this.#periods.set(period, (lists = new Map<Key, List<Payload>>()));
    if (!lists.get(key)?.push(row, (first << 10) | last)) lists.set(key, [row, (first << 10) | last]);
  }

  #remove(period: number, key: Key, row: Row<Payload>): void {
    const lists = this.#periods.get(period);
    const list = lists?.get(key);
    if (!lists || !list) return;
    for (let cell; (cell = list.indexOf(row)) >= 0;) list.splice(cell, 2);
    if (list.length === 0) lists.delete(key);
    if (lists.size === 0) this.#periods.delete(period);
  }
}
