/** The boxes that take rows one at a time. */
import { adaptiveFilter, during, filter, project, union, type Condition } from "../../stream/index.ts";
import type { Tuple } from "../catalog.ts";
import type { Advice } from "../optimize/advice.ts";
import { estimateOf } from "../optimize/estimates.ts";
import { conjunctionLabelOf, conjunctionSignatureOf, labelOf, signatureOf } from "../plan/describe.ts";
import { tupleMakerOf } from "../plan/evaluate.ts";
import { isTimed, partsOf, routineOf, type Expression, type Field } from "../plan/expression.ts";
import { matchOf } from "../plan/indexes.ts";
import { passed, type Output } from "../plan/relation.ts";
import { boxOver, type Built } from "./built.ts";
import { testOf, timesOf } from "./conditions.ts";

function allOf(conditions: readonly Condition<Tuple>[]) {
  return conditions.length === 1 ? filter(conditions[0].test) : adaptiveFilter(conditions, () => performance.now());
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
  const conjuncts = expressions.map((expression): Condition<Tuple> => {
    const { cost, selectivity, basis } = estimateOf(expression, layout, measured);
    const routines = partsOf(expression).flatMap((part) => routineOf(part) ?? []);
    return {
      label: labelOf(expression),
      test: testOf([expression], layout),
      // The filter measures for itself all that is not declared.
      cost: routines.length > 0 && routines.every(({ cost }) => cost !== undefined) ? cost : undefined,
      selectivity: basis === "declared" ? selectivity : undefined,
    };
  });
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
