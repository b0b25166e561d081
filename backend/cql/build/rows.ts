/** The boxes that take rows one at a time. */
import { during, filter, project, union } from "../../stream/index.ts";
import type { Tuple } from "../catalog.ts";
import type { Advice } from "../optimize/advice.ts";
import { estimateOf } from "../optimize/estimates.ts";
import { conjunctionLabelOf, conjunctionSignatureOf, labelOf, signatureOf } from "../plan/describe.ts";
import { tupleMakerOf } from "../plan/evaluate.ts";
import { isTimed, type Expression, type Field } from "../plan/expression.ts";
import { matchOf } from "../plan/indexes.ts";
import { passed, type Output } from "../plan/relation.ts";
import { boxOver, type Built } from "./built.ts";
import { testOf, timesOf } from "./conditions.ts";

/** One of a filter's conditions, with what is known of it before it has run. */
export interface Conjunct {
  label: string;
  test: (tuple: Tuple) => boolean;
  /** Microseconds a row. */
  cost: number;
  selectivity: number;
  basis: "declared" | "measured" | "assumed";
}

function allOf(conjuncts: readonly Conjunct[]) {
  return filter<Tuple>(
    conjuncts.length === 1 ? conjuncts[0].test : (tuple) => conjuncts.every(({ test }) => test(tuple)),
  );
}

/** For conjuncts that are all timed, or none of which is. */
function conditionBox(input: Built, expressions: readonly Expression[], { measured, notes }: Advice): Built {
  if (expressions.length === 0) return input;
  const { layout } = input;
  const indexed = matchOf(expressions, layout);
  if (indexed) notes.add(`An index on ${labelOf(indexed.conjunct)} keeps other rows from waking the query.`);
  const box = {
    label: conjunctionLabelOf(expressions),
    signature: conjunctionSignatureOf(expressions, layout),
    match: indexed?.match,
  };
  if (isTimed(expressions[0]))
    return boxOver([input], { ...box, kind: "during", make: () => during(timesOf(expressions, layout)) });
  const conjuncts = expressions.map((expression): Conjunct => ({
    label: labelOf(expression),
    test: testOf([expression], layout),
    ...estimateOf(expression, layout, measured),
  }));
  return boxOver([input], { ...box, kind: "filter", make: () => allOf(conjuncts) });
}

export function buildFilter(input: Built, conjuncts: readonly Expression[], advice: Advice): Built {
  const [timed, plain] = [conjuncts.filter(isTimed), conjuncts.filter((conjunct) => !isTimed(conjunct))];
  // The plain ones are cheaper, but an index spares the query the rows altogether.
  const timedFirst = plain.length > 0 && !matchOf(plain, input.layout) && matchOf(timed, input.layout);
  return (timedFirst ? [timed, plain] : [plain, timed]).reduce(
    (built, some) => conditionBox(built, some, advice),
    input,
  );
}

export function buildProject(input: Built, outputs: readonly Output[]): Built {
  const layout = outputs.map(({ field }) => field);
  const expressions = outputs.map(({ expression }) => expression);
  const isInPlace = (expression: Expression, position: number) =>
    expression.kind === "field" && expression.field === input.layout[position];
  if (expressions.length === input.layout.length && expressions.every(isInPlace)) return { plan: input.plan, layout };
  const box = {
    kind: "project",
    label: expressions.map(labelOf).join(", ") || "no columns",
    signature: expressions.map((expression) => signatureOf(expression, input.layout)).join(),
    make: () => project(tupleMakerOf(expressions, input.layout)),
  };
  return boxOver([input], box, layout);
}

export const arranged = (input: Built, layout: readonly Field[]) => buildProject(input, layout.map(passed));

export function buildUnion(inputs: readonly Built[], layout: readonly Field[]): Built {
  return boxOver(
    inputs.map((input) => arranged(input, layout)),
    { kind: "union", label: "all rows of both", signature: "", make: union },
  );
}
