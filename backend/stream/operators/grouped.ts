import type { Change, Row } from "../events.ts";
import type { Key, Operator } from "../operator.ts";
import { byKey, Groups, type Perishable } from "../state/groups.ts";

/** One key's share of an operator. */
export interface Part<In, Out> extends Perishable {
  apply(given: readonly Change<In>[], changes: Change<Out>[]): void;
  readonly rows: readonly Row<Out>[];
}

export const oneGroup = (): Key => "";

/** Divides changes by key without reordering them. For parts that keep their input's ids, which may change keys. */
export function inRuns<In>(given: readonly Change<In>[], keyOf: (payload: In) => Key): [Key, Change<In>[]][] {
  const runs: [Key, Change<In>[]][] = [];
  for (const change of given) {
    const [key, last] = [keyOf(change.payload), runs.at(-1)];
    if (last?.[0] === key) last[1].push(change);
    else runs.push([key, [change]]);
  }
  return runs;
}

/** An operator whose keys have nothing to do with each other. `make` is given the first payload of its key. */
export function grouped<In, Out>(
  keyOf: (payload: In) => Key,
  make: (key: Key, first: In) => Part<In, Out>,
  divide: (given: readonly Change<In>[], keyOf: (payload: In) => Key) => Iterable<[Key, Change<In>[]]> = byKey,
): Operator<In, Out> {
  const parts = new Groups<Part<In, Out>>();
  return {
    apply(given) {
      const changes: Change<Out>[] = [];
      for (const [key, own] of divide(given, keyOf)) {
        parts.update(
          key,
          () => make(key, own[0].payload),
          (part) => part.apply(own, changes),
        );
      }
      return changes;
    },
    advance(cti) {
      parts.forget(cti);
      return { changes: [], cti };
    },
    get size() {
      return parts.size;
    },
    contents: () => parts.all().flatMap(({ rows }) => rows),
  };
}
