import { changesBetween, syncTime, type Change, type Row } from "./events.ts";
import { firstWhere, replace } from "./state/sorted.ts";

export type CountRow = Row<{ count: number }>;

/** The id follows from the row alone, so it is the same after any order of arrival, a restart or a resume. */
function countRow(start: number, end: number, count: number): CountRow {
  return { id: `${start.toString(36)}-${count}`, start, end, payload: { count } };
}

/** Builds the longest rows of constant count above zero from steps in the count, given in order of time. */
class CountRows {
  readonly rows: CountRow[] = [];
  #since = 0;
  #count = 0;

  step(time: number, count: number): void {
    if (count === this.#count) return;
    if (this.#count > 0) this.rows.push(countRow(this.#since, time, this.#count));
    this.#since = time;
    this.#count = count;
  }
}

/** Counts lifetimes all at once. Which end belongs to which start makes no difference. */
export function countLifetimes(starts: readonly number[], ends: readonly number[]): CountRow[] {
  const rises = Float64Array.from(starts).sort();
  const falls = Float64Array.from(ends).sort();
  const counts = new CountRows();
  for (let risen = 0, fallen = 0; fallen < falls.length;) {
    const time = risen < rises.length ? Math.min(rises[risen], falls[fallen]) : falls[fallen];
    while (rises[risen] === time) risen++;
    while (falls[fallen] === time) fallen++;
    counts.step(time, risen - fallen);
  }
  return counts.rows;
}

/** Counts from how much the count changes at each time. */
export function countSteps(steps: ReadonlyMap<number, number>): CountRow[] {
  const counts = new CountRows();
  let count = 0;
  for (const [time, step] of [...steps].sort(([a], [b]) => a - b)) counts.step(time, (count += step));
  return counts.rows;
}

/**
 * Keeps the count of a stream's rows at every instant, as the longest rows of constant count above zero. Its state is
 * its own output from the CTI on, and a change costs in proportion to the output rows that it overlaps.
 */
export class Count {
  readonly #rows: CountRow[];
  #cti = -Infinity;

  /** `rows` is the output so far, in order of time, for a count that is taken up part way through its stream. */
  constructor(rows: readonly CountRow[] = []) {
    this.#rows = [...rows];
  }

  get size(): number {
    return this.#rows.length;
  }

  /** Takes changes that belong together, and gives only their net effect. */
  apply(changes: readonly Change<unknown>[]): Change<{ count: number }>[] {
    const steps = new Map<number, number>();
    const add = (start: number, end: number, count: number) => {
      steps.set(start, (steps.get(start) ?? 0) + count);
      steps.set(end, (steps.get(end) ?? 0) - count);
    };
    let from = Infinity;
    let to = -Infinity;
    for (const change of changes) {
      if (syncTime(change) < this.#cti) throw new RangeError(`Event ${change.id} reaches behind the CTI`);
      // A retraction that shortens a row adds a lifetime that runs backwards, which subtracts.
      const [start, end] = change.kind === "insert" ? [change.start, change.end] : [change.end, change.newEnd];
      add(start, end, 1);
      from = Math.min(from, start, end);
      to = Math.max(to, start, end);
    }

    // Rows that only touch the changed range are counted again too, since they may now merge with a neighbour.
    const first = this.#firstReaching(from);
    let last = first;
    while (last < this.#rows.length && this.#rows[last].start <= to) last++;
    const before = this.#rows.slice(first, last);
    for (const { start, end, payload } of before) add(start, end, payload.count);

    const after = countSteps(steps);
    replace(this.#rows, first, last, after);
    return changesBetween(before, after);
  }

  /** Frees what a CTI has made final. A row that ends exactly there stays, because it can still grow. */
  advance(cti: number): void {
    this.#cti = cti;
    this.#rows.splice(0, this.#firstReaching(cti));
  }

  #firstReaching(time: number): number {
    return firstWhere(this.#rows, ({ end }) => end >= time);
  }
}
