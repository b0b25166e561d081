/** Windows of so many elements, in the order of start and then id. Of a retraction they heed only a deletion. */
import { byStart, endAfter, insertion, moveEnd, retraction, type Change, type Insert, type Row } from "../events.ts";
import type { Key, Operator } from "../operator.ts";
import { firstWhere } from "../state/sorted.ts";
import { grouped, inRuns, oneGroup, type Part } from "./grouped.ts";

const comesOrGoes = (change: Change<unknown>) => change.kind === "insert" || endAfter(change) === change.start;
const placeOf = (rows: readonly Row<unknown>[], row: Row<unknown>) =>
  firstWhere(rows, (other) => byStart(other, row) >= 0);

function checkCount(count: number, least: number): void {
  if (Math.floor(count) === count && count >= least) return;
  throw new RangeError(`count: must be a whole number from ${least} up, not ${count}`);
}

class LastRows<Payload> implements Part<Payload, Payload> {
  /** Each with the end that the output has for it, which is its start if it is never in the window. */
  readonly #rows: Row<Payload>[] = [];
  readonly #count: number;

  constructor(count: number) {
    this.#count = count;
  }

  get size(): number {
    return this.#rows.length;
  }

  get firstEnd(): number {
    return this.#rows[0].end;
  }

  get rows(): Row<Payload>[] {
    return this.#rows.filter(({ start, end }) => start < end);
  }

  apply(given: readonly Change<Payload>[], changes: Change<Payload>[]): void {
    const rows = this.#rows;
    for (const change of given.filter(comesOrGoes)) {
      const { id, start, payload } = change;
      const place = placeOf(rows, change);
      if (change.kind === "insert") rows.splice(place, 0, { id, start, end: start, payload });
      else moveEnd(changes, rows.splice(place, 1)[0], start);
      // Those after `last` have too few successors to be pushed out, before as now.
      const last = Math.min(place - 1, rows.length - this.#count);
      for (let index = Math.max(0, place - this.#count); index <= last; index++) this.#settle(index, changes);
      if (change.kind === "insert") this.#settle(place, changes);
    }
  }

  forget(cti: number): void {
    this.#rows.splice(
      0,
      firstWhere(this.#rows, ({ end }) => end >= cti),
    );
  }

  #settle(index: number, changes: Change<Payload>[]): void {
    const row = this.#rows[index];
    const end = this.#rows.at(index + this.#count)?.start ?? Infinity;
    moveEnd(changes, row, end);
    this.#rows[index] = { ...row, end };
  }
}

/** The count window: an element lasts until `count` more have come in its partition. */
export function lastRows<Payload>(
  count: number,
  keyOf: (payload: Payload) => Key = oneGroup,
): Operator<Payload, Payload> {
  checkCount(count, 0);
  return grouped(keyOf, () => new LastRows(count), inRuns);
}

class Batches<Payload> implements Part<Payload, Payload[]> {
  readonly rows: Insert<Payload[]>[] = [];
  /** Those of the batches in `rows`, and then those of the one that is not yet full. */
  readonly #elements: Row<Payload>[] = [];
  readonly #count: number;

  constructor(count: number) {
    this.#count = count;
  }

  get size(): number {
    return this.#elements.length;
  }

  get firstEnd(): number {
    return this.rows.at(0)?.end ?? Infinity;
  }

  apply(given: readonly Change<Payload>[], changes: Change<Payload[]>[]): void {
    const [elements, count] = [this.#elements, this.#count];
    let firstMoved = Infinity;
    for (const change of given.filter(comesOrGoes)) {
      const place = placeOf(elements, change);
      if (change.kind === "insert") elements.splice(place, 0, change);
      else elements.splice(place, 1);
      firstMoved = Math.min(firstMoved, place);
    }
    for (const row of this.rows.splice(Math.floor(firstMoved / count))) changes.push(retraction(row, row.start));
    for (let first = this.rows.length * count; first + count <= elements.length; first += count) {
      const { id, start } = elements[first + count - 1];
      const row = insertion(
        id,
        start,
        start + 1,
        elements.slice(first, first + count).map(({ payload }) => payload),
      );
      this.rows.push(row);
      changes.push(row);
    }
  }

  forget(cti: number): void {
    const final = firstWhere(this.rows, ({ end }) => end >= cti);
    this.rows.splice(0, final);
    this.#elements.splice(0, final * this.#count);
  }
}

/** Cuts each partition into batches of `count` elements. A batch is one element, at the time of its last. */
export function batches<Payload>(
  count: number,
  keyOf: (payload: Payload) => Key = oneGroup,
): Operator<Payload, Payload[]> {
  checkCount(count, 1);
  return grouped(keyOf, () => new Batches(count), inRuns);
}
