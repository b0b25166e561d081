import type { Tuple } from "../../cql/catalog.ts";
import { moveEnd, retraction, type Change, type Row } from "../../stream/events.ts";
import type { Operator } from "../../stream/operator.ts";
import { clip } from "../../stream/operators/lifetimes.ts";
import { rowAfter, RowList } from "../../stream/state/row-list.ts";
import { same } from "../../stream/state/same.ts";

/** What some changes come to, with all that shrinks before all that grows. */
function netOf(changes: readonly Change<Tuple>[]): Change<Tuple>[] {
  const rows = new Map<string, { before?: Row<Tuple>; after?: Row<Tuple> }>();
  for (const change of changes) {
    const known = rows.get(change.id);
    if (known) known.after = rowAfter(change);
    else rows.set(change.id, { before: change.kind === "retract" ? change : undefined, after: rowAfter(change) });
  }
  const [shrinking, growing]: Change<Tuple>[][] = [[], []];
  for (const { before, after } of rows.values()) {
    if (before && after?.start === before.start && same(before.payload, after.payload)) {
      moveEnd(after.end < before.end ? shrinking : growing, before, after.end);
      continue;
    }
    if (before) shrinking.push(retraction(before, before.start));
    if (after) moveEnd(growing, { ...after, end: after.start }, after.end);
  }
  return shrinking.concat(growing);
}

/** A query's result from its CTI on. Outside `[from, to)` the plan has not been given all its input, so that is cut off. */
export class ResultTable {
  readonly rows = new RowList<Tuple>();
  cti = -Infinity;
  readonly #clip: Operator<Tuple, Tuple>;

  constructor(from: number, to: number) {
    this.#clip = clip(from, to);
  }

  /** Gives the net changes. */
  apply(changes: readonly Change<Tuple>[]): Change<Tuple>[] {
    const net = netOf(this.#clip.apply(changes, 0));
    for (const change of net) this.rows.apply(change);
    return net;
  }

  /** Gives the rows that the CTI has made final, which it then forgets. */
  advance(cti: number): Row<Tuple>[] {
    this.cti = cti;
    if (this.rows.firstEnd >= cti) return [];
    const final = this.rows.within(-Infinity, Infinity, -Infinity, cti - 1);
    this.rows.forget(cti);
    return final;
  }
}
