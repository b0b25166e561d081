import { endAfter, endBefore, insertion, moveEnd, type Change, type Row } from "../events.ts";
import type { Key, Operator } from "../operator.ts";
import { RowIndex } from "../state/row-index.ts";

/** Two rows can match only if they share a key. A row may have none, or several, such as the cells of a grid. */
export interface Keys<Left, Right> {
  leftKeys: (payload: Left) => readonly Key[];
  rightKeys: (payload: Right) => readonly Key[];
}

export interface Join<Left, Right, Out> extends Keys<Left, Right> {
  /** `undefined` where the two do not match after all. */
  combine: (left: Left, right: Right) => Out | undefined;
}

/** The temporal join: a row for each matching pair, while both hold. Input 0 is the left, and input 1 the right. */
export function join<Left, Right, Out>({
  leftKeys,
  rightKeys,
  combine,
}: Join<Left, Right, Out>): Operator<Left | Right, Out> {
  const lefts = new RowIndex<Left>();
  const rights = new RowIndex<Right>();

  function pair(left: Row<Left>, right: Row<Right>): Row<Out> | undefined {
    const payload = combine(left.payload, right.payload);
    if (payload === undefined) return undefined;
    // The length keeps two pairs from spelling the same id.
    const id = `${left.id}+${right.id}+${right.id.length}`;
    return insertion(id, Math.max(left.start, right.start), Math.min(left.end, right.end), payload);
  }

  function probe<Own, Other>(
    given: readonly Change<Own>[],
    keysOf: (payload: Own) => readonly Key[],
    [own, others]: [RowIndex<Own>, RowIndex<Other>],
    pairWith: (change: Row<Own>, other: Row<Other>) => Row<Out> | undefined,
  ): Change<Out>[] {
    const changes: Change<Out>[] = [];
    for (const change of given) {
      const keys = keysOf(change.payload);
      const [before, after] = [endBefore(change), endAfter(change)];
      own.apply(change, keys);
      for (const other of others.during(keys, Math.min(before, after), Math.max(before, after))) {
        const row = pairWith(change, other);
        if (!row) continue;
        row.end = Math.min(before, other.end);
        moveEnd(changes, row, Math.min(after, other.end));
      }
    }
    return changes;
  }

  return {
    apply: (given, input) =>
      input === 0
        ? probe(given as Change<Left>[], leftKeys, [lefts, rights], pair)
        : probe(given as Change<Right>[], rightKeys, [rights, lefts], (right, left) => pair(left, right)),
    advance(cti) {
      lefts.forget(cti);
      rights.forget(cti);
      return { changes: [], cti };
    },
    get size() {
      return lefts.size + rights.size;
    },
    contents: () =>
      [...lefts.all()].flatMap((left) =>
        [...rights.during(leftKeys(left.payload), left.start, left.end)].flatMap((right) => pair(left, right) ?? []),
      ),
  };
}
