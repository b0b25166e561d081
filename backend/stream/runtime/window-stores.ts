import type { Row } from "../events.ts";
import type { Key } from "../operator.ts";
import { project } from "../operators/rows.ts";
import { SharedRows, type InWindow } from "../operators/shared-rows.ts";
import { isScan, type Box, type Match, type Plan } from "./box.ts";

/** A box that serves several windows of rows. */
export interface StoreBox<Payload> extends Box<Payload> {
  /** The longest of them in its own plan. */
  depth: number;
  /** `wanted` gives the keys that its readers match on. */
  make(wanted?: () => Key[]): SharedRows<Payload>;
}

/** A match that goes by the whole row. Its reader relies on it, and does not test the rows again. */
export interface RowMatch<Payload> extends Match<Payload> {
  keysOfRow(row: Row<Payload>): readonly Key[];
}

export function isStore<Payload>(plan: Plan<Payload>): plan is StoreBox<Payload> {
  return "depth" in plan;
}

/** The same plan with each window of rows in two parts: a store that does not depend on its length, and a stub. */
export function withStores<Payload>(whole: Plan<Payload>): Plan<Payload> {
  const done = new Map<Plan<Payload>, Plan<Payload>>();
  const stores: StoreBox<Payload>[] = [];

  function rewrite(plan: Plan<Payload>): Plan<Payload> {
    if (isScan(plan)) return plan;
    if (!done.has(plan)) done.set(plan, split({ ...plan, inputs: plan.inputs.map(rewrite) }));
    return done.get(plan)!;
  }

  function split(box: Box<Payload>): Box<Payload> {
    if (!box.rows) return box;
    const { count, partition, keyOf } = box.rows;
    const store: StoreBox<Payload> = {
      kind: "store",
      label: partition === "" ? "latest rows" : "latest rows of each partition",
      signature: partition,
      inputs: box.inputs,
      lookBackMs: Infinity,
      depth: count,
      make: (wanted = () => [count]) => new SharedRows(wanted as () => number[], keyOf),
    };
    stores.push(store);
    const match: RowMatch<Payload> = {
      index: "window",
      keys: [count],
      keysOf: () => [count],
      keysOfRow: (row) => [(row as Row<Payload> & InWindow).count],
    };
    const { kind, label, signature } = box;
    return { kind, label, signature, inputs: [store], match, make: () => project((payload: Payload) => payload) };
  }

  const plan = rewrite(whole);
  for (const store of stores) {
    for (const other of stores)
      if (other.signature === store.signature) store.depth = Math.max(store.depth, other.depth);
  }
  return plan;
}
