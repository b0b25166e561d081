import type { Change, Row } from "../events.ts";
import type { Key } from "../operator.ts";
import { Groups } from "./groups.ts";
import { rowAfter, RowList } from "./row-list.ts";

/** One side of a join: its rows, each under every one of its keys. */
export class RowIndex<Payload> {
  readonly #lists = new Groups<RowList<Payload>>();

  get size(): number {
    return this.#lists.size;
  }

  apply(change: Change<Payload>, keys: readonly Key[]): void {
    const row = rowAfter(change);
    const make = () => new RowList<Payload>();
    const apply = (list: RowList<Payload>) => list.apply(change, row);
    for (const key of keys.length > 1 ? new Set(keys) : keys) this.#lists.update(key, make, apply);
  }

  /** Each row, once, that has one of the keys and holds at some time in `[from, to)`. */
  during(keys: readonly Key[], from: number, to: number): Iterable<Row<Payload>> {
    if (keys.length === 1) return this.#lists.get(keys[0])?.during(from, to) ?? [];
    const found = new Set<Row<Payload>>();
    for (const key of keys) for (const row of this.#lists.get(key)?.during(from, to) ?? []) found.add(row);
    return found;
  }

  all(): Iterable<Row<Payload>> {
    return new Set(this.#lists.all().flatMap((list) => list.all()));
  }

  forget(cti: number): void {
    this.#lists.forget(cti);
  }
}
