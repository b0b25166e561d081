/** Checks the use of operators, whose operands are checked already. */
import type { Place } from "../error.ts";
import { ARITHMETIC } from "../functions/math.ts";
import { CONCATENATION } from "../functions/text.ts";
import { named } from "../names.ts";
import { constant, type Expression, type Form } from "../plan/expression.ts";
import { applied } from "../plan/fold.ts";
import { checkCast, chosen } from "./calls.ts";
import type { Compilation } from "./context.ts";
import { refuseShapes, required, unified } from "./types.ts";

/** Gives constant texts the spelling of the source's column that they are compared with. */
function spelt(operands: Expression[], { catalog }: Compilation): Expression[] {
  const column = operands.find((operand) => operand.kind === "field");
  const source = column?.field.source;
  if (!source || !catalog.spell) return operands;
  return operands.map((operand) =>
    operand.kind === "constant" && typeof operand.value === "string"
      ? constant(catalog.spell!(source, column.field.name, operand.value), "text")
      : operand,
  );
}

/** Makes operands ready to be tested for equality. */
export function equatable(given: readonly Expression[], by: string, at: Place, compilation: Compilation): Expression[] {
  refuseShapes(given, by, at);
  return spelt(unified(given, by, at)[0], compilation);
}

export function checkOperator(name: string, given: Expression[], at: Place, compilation: Compilation): Expression {
  const condition = (operands: Expression[]) => applied(name as Form, operands, "boolean", at);
  switch (name) {
    case "AND":
    case "OR":
    case "NOT":
      return condition(given.map((operand) => required(operand, "boolean", name, at)));
    case "LIKE":
    case "ILIKE":
      return condition(given.map((operand) => required(operand, "text", name, at)));
    case "IS NULL":
      return condition(given);
    case "=":
    case "<>":
    case "IN":
    case "IS":
    case "MAY BE":
      return condition(equatable(given, name === "MAY BE" ? "IN" : name, at, compilation));
    case "<":
    case "<=":
    case ">":
    case ">=":
    case "BETWEEN":
      refuseShapes(given, name, at);
      return condition(unified(given, name, at)[0]);
    case "||":
      return applied(
        CONCATENATION,
        given.map((operand) => checkCast(operand, { text: "text", at })),
        "text",
        at,
      );
    default: {
      const [routine, operands] = chosen(named(ARITHMETIC, name), given, at);
      return applied(routine, operands, routine.returns, at);
    }
  }
}
