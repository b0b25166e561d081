/** Puts expressions together, and works out on the way whatever is constant. */
import { CqlError, reasonOf, type Place } from "../error.ts";
import { evaluatorOf } from "./evaluate.ts";
import { constant, isForm, type Call, type Expression, type Field, type TermType } from "./expression.ts";

function simplified(call: Call): Expression {
  const { callee, operands } = call;
  if (callee === "NOT" && isForm(operands[0], "NOT")) return operands[0].operands[0];
  if (callee !== "AND" && callee !== "OR") return call;
  const decisive = callee === "OR";
  const is = (value: boolean) => (operand: Expression) => operand.kind === "constant" && operand.value === value;
  if (operands.some(is(decisive))) return constant(decisive, "boolean");
  const open = operands.filter((operand) => !is(!decisive)(operand));
  return open.length === 1 ? open[0] : { ...call, operands: open };
}

export function applied(
  callee: Call["callee"],
  operands: readonly Expression[],
  type: TermType,
  at: Place,
): Expression {
  const call: Call = { kind: "call", type, callee, operands, at };
  if (operands.some(({ kind }) => kind !== "constant")) return simplified(call);
  try {
    return constant(evaluatorOf(call, [])([]), type);
  } catch (thrown) {
    throw new CqlError(reasonOf(thrown), at);
  }
}

export function substituted(expression: Expression, meaningOf: (field: Field) => Expression | undefined): Expression {
  if (expression.kind === "constant") return expression;
  if (expression.kind === "field") return meaningOf(expression.field) ?? expression;
  const operands = expression.operands.map((operand) => substituted(operand, meaningOf));
  return applied(expression.callee, operands, expression.type, expression.at);
}

/** Conditions that all hold just when this one does. */
export function conjunctsOf(condition: Expression): Expression[] {
  if (condition.kind === "constant" && condition.value === true) return [];
  if (isForm(condition, "AND")) return condition.operands.flatMap(conjunctsOf);
  if (isForm(condition, "NOT") && isForm(condition.operands[0], "OR")) {
    return condition.operands[0].operands.flatMap((operand) =>
      conjunctsOf(applied("NOT", [operand], "boolean", condition.at)),
    );
  }
  return [condition];
}
