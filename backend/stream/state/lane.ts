import { insertion, retraction, type Change, type Insert } from "../events.ts";
import type { Perishable } from "./groups.ts";
import { same } from "./same.ts";
import { firstWhere, replace } from "./sorted.ts";

export interface Piece<Payload> {
  start: number;
  end: number;
  payload: Payload;
}

type Add<Payload> = (start: number, end: number, payload: Payload) => void;

const UNNAMED = "";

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
    this.rewriteWith(from, to, changes, (add) => pieces.forEach(({ start, end, payload }) => add(start, end, payload)));
  }

  /** The same, for pieces that `give` hands over one by one. */
  rewriteWith(from: number, to: number, changes: Change<Payload>[], give: (add: Add<Payload>) => void): void {
    const { rows } = this;
    // Rows that only touch the range are taken too, since they may now merge with a neighbour.
    const first = firstWhere(rows, ({ end }) => end >= from);
    let last = first;
    while (last < rows.length && rows[last].start <= to) last++;

    const after: Insert<Payload>[] = [];
    const add: Add<Payload> = (start, end, payload) => {
      const previous = after.length > 0 ? after[after.length - 1] : undefined;
      if (previous?.end === start && same(previous.payload, payload)) previous.end = end;
      else if (start < end) after.push(insertion(UNNAMED, start, end, payload));
    };
    if (first < last && rows[first].start < from) add(rows[first].start, from, rows[first].payload);
    give(add);
    if (first < last && rows[last - 1].end > to) add(to, rows[last - 1].end, rows[last - 1].payload);
    this.#reconcile(first, last, after, changes);
    replace(rows, first, last, after);
  }

  forget(cti: number): void {
    if (this.firstEnd >= cti) return;
    this.rows.splice(
      0,
      firstWhere(this.rows, ({ end }) => end >= cti),
    );
  }

  /**
   * Names the rows that take the place of those from `first` up to `last`. What shrinks comes before what grows, so
   * that a fold never holds two rows at one instant.
   */
  #reconcile(first: number, last: number, after: Insert<Payload>[], changes: Change<Payload>[]): void {
    const { rows } = this;
    const growing: Change<Payload>[] = [];
    let next = first;
    for (let index = 0; index < after.length; index++) {
      const row = after[index];
      for (; next < last && rows[next].start < row.start; next++)
        changes.push(retraction(rows[next], rows[next].start));
      const old = next < last && rows[next].start === row.start ? rows[next++] : undefined;
      // Writing a time out takes longer than all the rest.
      row.id = old ? old.id : `${row.start}:${this.#name}`;
      if (!old || !same(old.payload, row.payload)) {
        if (old) changes.push(retraction(old, old.start));
        growing.push(row);
      } else if (old.end === row.end) {
        after[index] = old;
      } else {
        row.payload = old.payload;
        (row.end < old.end ? changes : growing).push(retraction(old, row.end));
      }
    }
    for (; next < last; next++) changes.push(retraction(rows[next], rows[next].start));
    for (const change of growing) changes.push(change);
  }
}
