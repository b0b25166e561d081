/** Joins with rows that never change. They keep no state: each left row looks its partners up. */
import { during, expand, filter, gaps, merged } from "../../stream/index.ts";
import { isScan, type Plan } from "../../stream/runtime/box.ts";
import type { Tuple } from "../catalog.ts";
import type { Advice } from "../optimize/advice.ts";
import { constantRowsOf, indexOf, rowsWith } from "../plan/constant-rows.ts";
import { conjunctionLabelOf, conjunctionSignatureOf } from "../plan/describe.ts";
import type { Expression } from "../plan/expression.ts";
import { sourceNamesOf, type Relation } from "../plan/relation.ts";
import { boxOver, type Built } from "./built.ts";
import { testOf, timesOf } from "./conditions.ts";
import { pairingOf } from "./pairing.ts";
import { buildFilter } from "./rows.ts";

/** The three joins that the others are made of. */
export type Joins = Record<"inner" | "semi" | "anti", () => Built>;

const wholeSignatureOf = (plan: Plan<Tuple>): string =>
  isScan(plan) ? plan.source : `${plan.signature} of ${wholeSignatureOf(plan.inputs[0])}`;

/** `right` is `constant` built, which tells one lookup from another but is never run. */
export function lookups(
  left: Built,
  right: Built,
  constant: Relation,
  conjuncts: readonly Expression[],
  advice: Advice,
): Joins {
  const pairing = pairingOf(conjuncts, left.layout, right.layout);
  const layout = [...left.layout, ...right.layout];
  const rows = constantRowsOf(constant);
  const index = indexOf(rows, pairing.right);
  const test = testOf(pairing.plain, layout);
  const pairsOf = (tuple: Tuple) =>
    rowsWith(pairing.left.keysOf(tuple), rows, index)
      .map((row) => [...tuple, ...row])
      .filter(test);

  const name = sourceNamesOf(constant);
  const isNarrowed = (relation: Relation): boolean =>
    relation.kind === "filter" || (relation.kind === "project" && isNarrowed(relation.input));
  const match =
    isNarrowed(constant) && pairing.left.index.startsWith("column:")
      ? { ...pairing.left, keys: [...index.keys()] }
      : undefined;
  advice.notes.add(`The rows of ${name} never change, so they are looked up and the join keeps no state.`);
  const described = (how: string, wakes = true) => {
    if (match && wakes)
      advice.notes.add(
        `The condition on ${name} leaves ${rows.length} of its rows, and only their partners wake the query.`,
      );
    return {
      kind: "lookup",
      label: `${how}${name}${conjuncts.length > 0 ? ` on ${conjunctionLabelOf(conjuncts)}` : ""}`,
      signature: `${how}${conjunctionSignatureOf(conjuncts, layout)} in ${wholeSignatureOf(right.plan)}`,
      match: wakes ? match : undefined,
    };
  };

  function existence(anti: boolean): Built {
    const times = timesOf(pairing.timed, layout);
    const matched = (tuple: Tuple) => merged(pairsOf(tuple).flatMap((pair) => times(pair)));
    const make = () =>
      pairing.timed.length > 0
        ? during((tuple: Tuple) => (anti ? gaps(matched(tuple)) : matched(tuple)))
        : filter((tuple: Tuple) => pairsOf(tuple).length > 0 !== anti);
    return boxOver([left], { ...described(anti ? "not in " : "in ", !anti), make });
  }

  return {
    inner() {
      const box = {
        ...described(""),
        multiplies: index.size < rows.length || pairing.by !== "value",
        make: () => expand(pairsOf),
      };
      return buildFilter(boxOver([left], box, layout), pairing.timed, advice);
    },
    semi: () => existence(false),
    anti: () => existence(true),
  };
}
