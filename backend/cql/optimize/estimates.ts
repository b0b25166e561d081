/** What the optimizer believes: what an extension declares, or else what was measured, or else a rule of thumb. */
import type { Measured } from "../../stream/runtime/description.ts";
import { signatureOf } from "../plan/describe.ts";
import { isForm, isTimed, partsOf, routineOf, type Expression, type Field } from "../plan/expression.ts";
import { constantRowsOf } from "../plan/constant-rows.ts";
import { fieldsOf, type Relation } from "../plan/relation.ts";

export interface Estimate {
  /** Microseconds a row. */
  cost: number;
  selectivity: number;
  basis: "declared" | "measured" | "assumed";
}

const FORM_COST = 0.05;
const LIKE_COST = 0.5;
const UNKNOWN_COST = 5;
const USUAL_ROWS = 1000;
/** How long a row is taken to last, to make a size of a rate. */
const USUAL_LIFE_S = 60;
/** Fewer rows than this say little about a condition. */
const LEAST_MEASURED = 20;

function assumedCost(expression: Expression): number {
  const costOf = (part: Expression) => {
    if (part.kind !== "call") return 0;
    if (typeof part.callee !== "string") return part.callee.cost ?? UNKNOWN_COST;
    return isForm(part, "LIKE", "ILIKE") ? LIKE_COST : FORM_COST;
  };
  return partsOf(expression).reduce((sum, part) => sum + costOf(part), 0);
}

/** The classic guesses: a tenth for an equality, and a third for a range. */
function assumedSelectivity(condition: Expression): number {
  if (condition.kind !== "call") return condition.kind === "constant" ? Number(condition.value === true) : 0.5;
  const { callee, operands } = condition;
  if (typeof callee !== "string") return callee.selectivity ?? 0.5;
  if (callee === "NOT") return 1 - assumedSelectivity(operands[0]);
  if (callee === "AND") return operands.reduce((share, operand) => share * assumedSelectivity(operand), 1);
  if (callee === "OR") return 1 - operands.reduce((share, operand) => share * (1 - assumedSelectivity(operand)), 1);
  if (callee === "IN") return Math.min(0.5, 0.1 * (operands.length - 1));
  if (callee === "<>") return 0.9;
  return isForm(condition, "=", "IS", "IS NULL") ? 0.1 : 1 / 3;
}

export function estimateOf(conjunct: Expression, layout: readonly Field[], measured?: Measured): Estimate {
  const assumed = { cost: assumedCost(conjunct), selectivity: assumedSelectivity(conjunct) };
  const routine = routineOf(isForm(conjunct, "NOT") ? conjunct.operands[0] : conjunct);
  const declared = routine?.selectivity !== undefined;
  // A box that has this conjunct alone has its signature.
  const seen = measured?.boxes.get(`${isTimed(conjunct) ? "during" : "filter"} ${signatureOf(conjunct, layout)}`);
  if (!seen || seen.rows < LEAST_MEASURED) return { ...assumed, basis: declared ? "declared" : "assumed" };
  return {
    // Of a cheap condition, the clock sees only the box around it.
    cost: partsOf(conjunct).some((part) => routineOf(part) && routineOf(part)!.cost === undefined)
      ? seen.cost
      : assumed.cost,
    selectivity: declared ? assumed.selectivity : Math.min(1, seen.selectivity),
    basis: declared ? "declared" : "measured",
  };
}

export function shareOf(conjuncts: readonly Expression[], layout: readonly Field[], measured?: Measured): number {
  return conjuncts.reduce((share, conjunct) => share * estimateOf(conjunct, layout, measured).selectivity, 1);
}

/** Roughly how many rows it has at a time. */
export function sizeOf(relation: Relation, measured?: Measured): number {
  const size = (input: Relation) => sizeOf(input, measured);
  switch (relation.kind) {
    case "scan": {
      if (relation.source.constant) return Math.max(1, constantRowsOf(relation).length);
      const rate = measured?.rates.get(relation.source.name);
      return rate === undefined ? USUAL_ROWS : Math.max(1, rate * USUAL_LIFE_S);
    }
    case "filter":
      return size(relation.input) * shareOf(relation.conjuncts, fieldsOf(relation.input), measured);
    case "join":
      return relation.how === "inner" ? Math.max(size(relation.left), size(relation.right)) : size(relation.left);
    case "union":
      return relation.inputs.reduce((sum, input) => sum + size(input), 0);
    case "group":
      return relation.keys.length === 0 ? 1 : size(relation.input) / 10;
    case "top":
      return Math.min(relation.count, size(relation.input));
    case "sample":
      return (size(relation.input) * relation.percent) / 100;
    case "operator":
      return size(relation.input) * (relation.operator.selectivity ?? 1);
    case "window": {
      const { window, input } = relation;
      if (window.kind === "rows") return window.count * (window.partition.length > 0 ? 100 : 1);
      const seconds = window.kind === "range" ? window.ms / 1000 : window.kind === "now" ? 1 : 86_400;
      return (size(input) * seconds) / USUAL_LIFE_S;
    }
    default:
      return size(relation.input);
  }
}
