/** Rewrites a logical plan into a cheaper one that holds the same rows at every instant. */
import { labelOf } from "../plan/describe.ts";
import { isTimed } from "../plan/expression.ts";
import { fieldsOf, withInputs, type Relation } from "../plan/relation.ts";
import { seesRows, type Advice } from "./advice.ts";
import { estimateOf, type Estimate } from "./estimates.ts";
import { prune } from "./prune.ts";
import { pushFilters } from "./push-filters.ts";

/** Aurora's rule, that a goes before b if c(a) + s(a)c(b) is less than c(b) + s(b)c(a), comes to sorting by this. */
const rankOf = ({ cost, selectivity }: Estimate) => cost / Math.max(1 - selectivity, 1e-9);

function orderConjuncts(given: Relation, advice: Advice): Relation {
  const relation = withInputs(given, (input) => orderConjuncts(input, advice));
  if (!("conjuncts" in relation) || relation.conjuncts.length < 2) return relation;
  const layout =
    relation.kind === "filter" ? fieldsOf(relation) : [...fieldsOf(relation.left), ...fieldsOf(relation.right)];
  const ranked = relation.conjuncts
    .map((conjunct) => ({ conjunct, ...estimateOf(conjunct, layout, advice.measured) }))
    .sort((a, b) => Number(isTimed(a.conjunct)) - Number(isTimed(b.conjunct)) || rankOf(a) - rankOf(b));
  const [{ conjunct: first, cost, selectivity, basis }] = ranked;
  if (relation.kind === "filter" && first !== relation.conjuncts[0]) {
    const figures = `it passes ${Number((selectivity * 100).toPrecision(2))}% of rows (${basis}) at ${Number(cost.toPrecision(2))} µs each`;
    advice.notes.add(`${labelOf(first)} is tested first, since it drops the most for its cost: ${figures}.`);
  }
  return { ...relation, conjuncts: ranked.map(({ conjunct }) => conjunct) };
}

export function optimize(relation: Relation, advice: Advice): Relation {
  return orderConjuncts(prune(pushFilters(relation, advice)), advice);
}

/** The plan as written, but for the parts whose ids count, since those are by definition the optimized plan's. */
export function asWritten(relation: Relation, { notes }: Advice): Relation {
  return withInputs(relation, (input) => (seesRows(relation) ? optimize : asWritten)(input, { notes }));
}
