/** Moves each condition as near to the sources as it can go, and makes one filter of those that meet. */
import { conjunctionLabelOf } from "../plan/describe.ts";
import { isForm, isTimed, readsOnly, routineOf, type Expression, type Field } from "../plan/expression.ts";
import { conjunctsOf } from "../plan/fold.ts";
import { fieldsOf, filtered, withInputs, type Join, type Relation } from "../plan/relation.ts";
import { seesRows, type Advice } from "./advice.ts";
import { inlined, unwrapped } from "./inline.ts";
import { planJoins } from "./join-order.ts";

/** Whether it is null when all these fields are. */
function needs(expression: Expression, fields: readonly Field[]): boolean {
  if (expression.kind !== "call") return expression.kind === "field" && fields.includes(expression.field);
  const { operands } = expression;
  if (routineOf(expression) ?? isForm(expression, "NOT", "=", "<>", "<", "<=", ">", ">=", "LIKE", "ILIKE")) {
    return operands.some((operand) => needs(operand, fields));
  }
  return isForm(expression, "IN", "BETWEEN") && needs(operands[0], fields);
}

function split(conjuncts: readonly Expression[], test: (conjunct: Expression) => boolean) {
  return [conjuncts.filter(test), conjuncts.filter((conjunct) => !test(conjunct))];
}

function pushIntoJoin(join: Join, conjuncts: readonly Expression[], advice: Advice): Relation {
  const push = (relation: Relation, pushed: readonly Expression[]) => pushFilters(unwrapped(relation), advice, pushed);
  if (join.how === "inner") return planJoins(join, conjuncts, advice, push);
  const [leftFields, rightFields] = [fieldsOf(join.left), fieldsOf(join.right)];
  const demanding = join.how === "left" && conjuncts.find((conjunct) => needs(conjunct, rightFields));
  if (demanding) {
    advice.notes.add(`No row without a partner can pass ${conjunctionLabelOf([demanding])}, so an inner join will do.`);
    return planJoins({ ...join, how: "inner" }, conjuncts, advice, push);
  }
  const [forLeft, staying] = split(conjuncts, (conjunct) => readsOnly(conjunct, leftFields));
  const [forRight, ties] = split(join.conjuncts, (conjunct) => readsOnly(conjunct, rightFields));
  // The other kinds keep a left row that fails the join's own conditions.
  const [alsoForLeft, own] = split(ties, (conjunct) => join.how === "semi" && readsOnly(conjunct, leftFields));
  return filtered(
    { ...join, left: push(join.left, [...forLeft, ...alsoForLeft]), right: push(join.right, forRight), conjuncts: own },
    staying,
  );
}

/** What a condition on a step's output is on its input, if it can be said there. */
function below(relation: Relation, conjunct: Expression): Expression | undefined {
  switch (relation.kind) {
    case "project":
      return inlined(conjunct, relation.outputs);
    case "group":
      return inlined(conjunct, relation.keys);
    case "union":
    case "distinct":
      return conjunct;
    case "window":
    case "stream":
      // These change lifetimes, and so the times at which such a condition would be asked.
      return isTimed(conjunct) ? undefined : conjunct;
    default:
      return undefined;
  }
}

export function pushFilters(relation: Relation, advice: Advice, conjuncts: readonly Expression[] = []): Relation {
  if (relation.kind === "filter") return pushFilters(relation.input, advice, [...relation.conjuncts, ...conjuncts]);
  if (relation.kind === "join") return pushIntoJoin(relation, conjuncts, advice);
  if (seesRows(relation))
    return filtered(
      withInputs(relation, (input) => pushFilters(input, { notes: advice.notes })),
      conjuncts,
    );
  const moved = conjuncts.map((conjunct) => below(relation, conjunct));
  const pushed = moved.flatMap((conjunct) => (conjunct ? conjunctsOf(conjunct) : []));
  if (relation.kind === "group" && pushed.length > 0) {
    advice.notes.add(`${conjunctionLabelOf(pushed)} keeps or drops whole groups, so it is tested before the grouping.`);
  }
  const staying = conjuncts.filter((_, index) => !moved[index]);
  return filtered(
    withInputs(relation, (input) => pushFilters(input, advice, pushed)),
    staying,
  );
}
