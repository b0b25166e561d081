/** Works out, while a query is compiled, the parts of it that never change. */
import type { Key } from "../../stream/operator.ts";
import type { Source, Tuple } from "../catalog.ts";
import { evaluatorOf, tupleMakerOf } from "./evaluate.ts";
import { matchOf, type Keying } from "./indexes.ts";
import { fieldsOf, type Relation } from "./relation.ts";

/** The positions of the rows that have each key, in order. */
export type RowsByKey = ReadonlyMap<Key, readonly number[]>;

/** Each distance has an index of its own, so there must be a bound. A running query keeps hold of the one it uses. */
const MOST_INDEXES = 8;

const rowsOfSources = new WeakMap<Source, readonly Tuple[]>();
const indexesOfRows = new WeakMap<readonly Tuple[], Map<string, RowsByKey>>();

/** Made once for all the queries that look up the same rows in the same way. */
export function indexOf(rows: readonly Tuple[], keying: Keying): RowsByKey {
  const indexes = indexesOfRows.get(rows) ?? new Map<string, RowsByKey>();
  let index = indexes.get(keying.index);
  if (!index) {
    const positions = new Map<Key, number[]>();
    rows.forEach((row, position) => {
      for (const key of new Set(keying.keysOf(row)))
        if (!positions.get(key)?.push(position)) positions.set(key, [position]);
    });
    index = positions;
  }
  indexes.delete(keying.index);
  indexes.set(keying.index, index);
  if (indexes.size > MOST_INDEXES) indexes.delete([...indexes.keys()][0]);
  indexesOfRows.set(rows, indexes);
  return index;
}

/** Those with any of the keys, once each and in their own order. */
export function rowsWith(keys: readonly Key[], rows: readonly Tuple[], index: RowsByKey): Tuple[] {
  const positions =
    keys.length === 1
      ? (index.get(keys[0]) ?? [])
      : [...new Set(keys.flatMap((key) => index.get(key) ?? []))].sort((a, b) => a - b);
  return positions.map((position) => rows[position]);
}

/** For a relation that `isConstant`. */
export function constantRowsOf(relation: Relation): readonly Tuple[] {
  if (relation.kind === "scan") {
    const { source } = relation;
    if (!rowsOfSources.has(source)) rowsOfSources.set(source, source.constant!());
    return rowsOfSources.get(source)!;
  }
  if (relation.kind !== "filter" && relation.kind !== "project")
    throw new RangeError(`A ${relation.kind} is not constant`);
  const [rows, layout] = [constantRowsOf(relation.input), fieldsOf(relation.input)];
  if (relation.kind === "project")
    return rows.map(
      tupleMakerOf(
        relation.outputs.map(({ expression }) => expression),
        layout,
      ),
    );
  const match = matchOf(relation.conjuncts, layout)?.match;
  const tests = relation.conjuncts.map((conjunct) => evaluatorOf(conjunct, layout));
  return (match ? rowsWith(match.keys, rows, indexOf(rows, match)) : rows).filter((row) =>
    tests.every((test) => test(row) === true),
  );
}
