import type { Change } from "../events.ts";
import type { Key, Operator } from "../operator.ts";
import { byKey } from "../state/groups.ts";
import { recast } from "./stateless.ts";

/** Runs a branch of its own for each key, and unites their results. A branch lives for as long as it has state. */
export function groupApply<In, GroupKey extends Key, Out>(
  keyOf: (payload: In) => GroupKey,
  makeBranch: () => Operator<In, Out>,
): Operator<In, { key: GroupKey; value: Out }> {
  type Result = Change<{ key: GroupKey; value: Out }>;
  const branches = new Map<GroupKey, Operator<In, Out>>();
  /** Stands for the keys that are yet to come, whose output the CTI must cover too. */
  const unborn = makeBranch();
  let [promised, size] = [-Infinity, 0];

  function emit(key: GroupKey, own: readonly Change<Out>[], changes: Result[]): void {
    const name = JSON.stringify(key);
    for (const change of own) changes.push(recast(change, `${name}/${change.id}`, { key, value: change.payload }));
  }

  function branchOf(key: GroupKey): Operator<In, Out> {
    let branch = branches.get(key);
    if (!branch) {
      branches.set(key, (branch = makeBranch()));
      if (promised > -Infinity) branch.advance(promised);
    }
    return branch;
  }

  return {
    apply(given) {
      const changes: Result[] = [];
      for (const [key, own] of byKey(given, keyOf) as Map<GroupKey, Change<In>[]>) {
        const branch = branchOf(key);
        size -= branch.size ?? 0;
        emit(key, branch.apply(own, 0), changes);
        size += branch.size ?? 0;
      }
      return changes;
    },
    advance(cti) {
      const progress = { changes: [] as Result[], cti: unborn.advance((promised = cti)).cti };
      size = 0;
      for (const [key, branch] of branches) {
        const own = branch.advance(cti);
        emit(key, own.changes, progress.changes);
        progress.cti = Math.min(progress.cti, own.cti);
        if (branch.size) size += branch.size;
        else branches.delete(key);
      }
      return progress;
    },
    get size() {
      return size;
    },
  };
}
