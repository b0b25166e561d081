import { byStart, endAfter, insertion, moveEnd, type Change, type Row } from "../events.ts";
import type { Key, Operator } from "../operator.ts";
import { Groups, type Perishable } from "../state/groups.ts";
import { firstWhere } from "../state/sorted.ts";
import { oneGroup } from "./grouped.ts";

/** Says which window a row or a change of the store belongs to. */
export interface InWindow {
  count: number;
}

/** One partition's elements in order. No end is kept: in the window of n, a row ends where the nth after it starts. */
class Partition<Payload> implements Perishable {
  readonly key: Key;
  readonly #store: { depth: number; keeps: number };
  readonly #rows: Row<Payload>[] = [];

  constructor(key: Key, store: { depth: number; keeps: number }) {
    this.key = key;
    this.#store = store;
  }

  get size(): number {
    return this.#rows.length;
  }

  get firstEnd(): number {
    return this.#startAt(this.#store.depth);
  }

  apply(change: Change<Payload>, windows: Map<number, Change<Payload>[]>): void {
    const comes = change.kind === "insert";
    if (!comes && endAfter(change) > change.start) return;
    const place = firstWhere(this.#rows, (row) => byStart(row, change) >= 0);
    if (comes) this.#rows.splice(place, 0, change);
    for (const [count, changes] of windows) {
      const move = (index: number, without: number) => {
        const { id, start, payload } = this.#rows[index];
        const within = this.#startAt(index + count);
        moveEnd(changes, { id, start, end: comes ? without : within, payload }, comes ? within : without);
      };
      const last = Math.min(place - 1, this.size - 1 - count);
      for (let index = Math.max(0, place - count); index <= last; index++)
        move(index, this.#startAt(index + count + 1));
      move(place, change.start);
    }
    if (!comes) this.#rows.splice(place, 1);
  }

  window(count: number, cti: number): (Row<Payload> & InWindow)[] {
    return this.#rows
      .map(({ id, start, payload }, index) => ({
        ...insertion(id, start, this.#startAt(index + count), payload),
        count,
      }))
      .filter(({ start, end }) => start < end && end >= cti);
  }

  forget(cti: number): void {
    const { depth, keeps } = this.#store;
    const gone = firstWhere(this.#rows, ({ start }) => start >= cti) - depth;
    if (gone <= 0) return;
    this.#rows.splice(0, gone);
    this.#store.keeps = Math.min(keeps, depth);
  }

  #startAt(index: number): number {
    return this.#rows.at(index)?.start ?? Infinity;
  }
}

/**
 * Any number of `lastRows` windows over one input, from one store that is as deep as the longest. Its output is all of
 * theirs, each change marked with its window. `counts` is asked each time, so windows can come and go.
 */
export class SharedRows<Payload> implements Operator<Payload, Payload> {
  readonly #partitions = new Groups<Partition<Payload>>();
  readonly #counts: () => readonly number[];
  readonly #keyOf: (payload: Payload) => Key;
  #cti = -Infinity;
  depth = 1;
  /** The longest window for which it has forgotten nothing. */
  keeps = Infinity;

  constructor(counts: () => readonly number[], keyOf: (payload: Payload) => Key = oneGroup) {
    this.#counts = counts;
    this.#keyOf = keyOf;
  }

  get size(): number {
    return this.#partitions.size;
  }

  apply(given: readonly Change<Payload>[]): (Change<Payload> & InWindow)[] {
    const windows = new Map(this.#windows().map((count) => [count, [] as Change<Payload>[]]));
    // In the order given, since an id may be deleted in one partition and then inserted in another.
    for (const change of given) this.#update(this.#keyOf(change.payload), (own) => own.apply(change, windows));
    return [...windows].flatMap(([count, changes]) => changes.map((change) => Object.assign(change, { count })));
  }

  advance(cti: number) {
    this.#windows();
    this.#partitions.forget((this.#cti = cti));
    return { changes: [], cti };
  }

  contents(): (Row<Payload> & InWindow)[] {
    const partitions = this.#partitions.all();
    return this.#counts().flatMap((count) => partitions.flatMap((partition) => partition.window(count, this.#cti)));
  }

  detail(): string {
    return `windows of ${this.#counts()
      .toSorted((a, b) => a - b)
      .join(", ")} rows`;
  }

  #windows(): readonly number[] {
    const counts = this.#counts();
    const before = this.depth;
    this.depth = Math.max(1, ...counts);
    // The longest window has gone, and every partition is due sooner than it was.
    if (this.depth < before) for (const { key } of this.#partitions.all()) this.#update(key, () => {});
    return counts;
  }

  #update(key: Key, change: (partition: Partition<Payload>) => void): void {
    this.#partitions.update(key, () => new Partition(key, this), change);
  }
}
