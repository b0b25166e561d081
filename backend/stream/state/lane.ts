import { insertion, retraction, type Change, type Insert } from "../events.ts";
import type { Perishable } from "./groups.ts";
import { same } from "./same.ts";
import { firstWhere, replace } from "./sorted.ts";

export interface Piece<Payload> {
  start: number;
  end: number;
  payload: Payload;
}

/**
 * An output that has at most one row at a time, kept as the longest rows of equal payload. An operator says what
 * now holds during some time, and the lane works out the changes. A row's id is its start and the lane's name.
 */
export class Lane<Payload> implements Perishable {
  readonly rows: Insert<Payload>[] = [];
  readonly #name: string;

  constructor(name: string) {
    this.#name = name;
  }

  get size(): number {
    return this.rows.length;
  }

  get firstEnd(): number {
    return this.rows.length > 0 ? this.rows[0].end : Infinity;
  }

  /** `pieces` lie within `[from, to)`, in order and apart. Between them nothing holds. */
  rewrite(from: number, to: number, pieces: readonly Piece<Payload>[], changes: Change<Payload>[]): void {
    // Rows that only touch the range are taken too, since they may now merge with a neighbour.
    const first = firstWhere(this.rows, ({ end }) => end >= from);
    let last = first;
    while (last < this.rows.length && this.rows[last].start <= to) last++;
    const before = this.rows.slice(first, last);

    const after: Piece<Payload>[] = [];
    const add = (start: number, end: number, payload: Payload) => {
      const previous = after.at(-1);
      if (previous?.end === start && same(previous.payload, payload)) previous.end = end;
      else if (start < end) after.push({ start, end, payload });
    };
    const [head, tail] = [before.at(0), before.at(-1)];
    if (head && head.start < from) add(head.start, from, head.payload);
    for (const { start, end, payload } of pieces) add(start, end, payload);
    if (tail && tail.end > to) add(to, tail.end, tail.payload);
    replace(this.rows, first, last, this.#reconcile(before, after, changes));
  }

  forget(cti: number): void {
    this.rows.splice(
      0,
      firstWhere(this.rows, ({ end }) => end >= cti),
    );
  }

  /** What shrinks comes before what grows, so that a fold never holds two rows at one instant. */
  #reconcile(before: Insert<Payload>[], after: Piece<Payload>[], changes: Change<Payload>[]): Insert<Payload>[] {
    const growing: Change<Payload>[] = [];
    let next = 0;
    const rows = after.map(({ start, end, payload }) => {
      for (; next < before.length && before[next].start <= start; next++) {
        const old = before[next];
        if (old.start === start && same(old.payload, payload)) {
          next++;
          if (old.end === end) return old;
          (end < old.end ? changes : growing).push(retraction(old, end));
          return insertion(old.id, start, end, old.payload);
        }
        changes.push(retraction(old, old.start));
      }
      const row = insertion(`${start}:${this.#name}`, start, end, payload);
      growing.push(row);
      return row;
    });
    for (; next < before.length; next++) changes.push(retraction(before[next], before[next].start));
    for (const change of growing) changes.push(change);
    return rows;
  }
}
