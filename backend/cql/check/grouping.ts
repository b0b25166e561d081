/** Checks GROUP BY, and what may be said after it. */
import { CqlError, type Place } from "../error.ts";
import { labelOf, signatureOf } from "../plan/describe.ts";
import { fieldsIn, isForm, readsOnly, reference, type Expression, type Field } from "../plan/expression.ts";
import { fieldsOf, type Output, type Relation } from "../plan/relation.ts";
import type { Term } from "../syntax/ast.ts";
import { asName } from "./columns.ts";
import type { Clause } from "./context.ts";
import { checkValue } from "./terms.ts";
import { refuseMotions } from "./types.ts";

/** A column stays the field that it was, and so keeps its source. */
export function outputOf(expression: Expression, name = labelOf(expression)): Output {
  return { field: expression.kind === "field" ? expression.field : { name, type: expression.type }, expression };
}

/** A number alone, in GROUP BY or ORDER BY, stands for that column of the select list. */
export function byOrdinal(term: Term, { name, aliases = [] }: Clause): Expression | undefined {
  if (term.kind !== "literal" || typeof term.value !== "number") return undefined;
  if (term.value - 1 in aliases) return aliases[term.value - 1].expression;
  throw new CqlError(
    `${name} ${term.value} is not a column of the select list`,
    term.at,
    `Count from 1 to ${aliases.length}.`,
  );
}

export function checkKey(term: Term, clause: Clause, aggregated: readonly Field[]): Expression {
  const key = byOrdinal(term, clause) ?? checkValue(asName(term), clause);
  if (key.kind === "constant" && term.kind === "literal" && typeof term.value === "string") {
    throw new CqlError(
      "GROUP BY a text puts all rows in one group",
      term.at,
      "Write the column's name without single quotes.",
    );
  }
  if (fieldsIn([key]).some((field) => aggregated.includes(field))) {
    throw new CqlError("GROUP BY cannot have an aggregate", term.at, "Group by the other columns.");
  }
  refuseMotions([key], "GROUP BY", term.at);
  return key;
}

/** A grouped subquery is run for all outer rows at once, by grouping also by what it equates with them. */
export function keyForCorrelation(conjunct: Expression, own: readonly Field[], at: Place): Expression[] {
  const isOuter = (side: Expression) => !fieldsIn([side]).some((field) => own.includes(field));
  if (isOuter(conjunct)) return [];
  if (isForm(conjunct, "=") && conjunct.operands.some(isOuter)) {
    const key = conjunct.operands.find((side) => readsOnly(side, own));
    if (key) return [key];
  }
  const message = `A subquery with aggregates can be tied to the outer query only by =, not by ${labelOf(conjunct)}`;
  throw new CqlError(message, conjunct.kind === "call" ? conjunct.at : at, "Join the two, and group the result.");
}

/** Gives the keys, and a function that says an expression of the input in terms of them. */
export function keysFor(input: Relation, expressions: readonly Expression[], at: Place) {
  const layout = fieldsOf(input);
  const keys = new Map(expressions.map((expression) => [signatureOf(expression, layout), outputOf(expression)]));
  const regroup = (expression: Expression): Expression => {
    if (expression.kind === "constant") return expression;
    const key = keys.get(signatureOf(expression, layout));
    if (key) return reference(key.field);
    if (expression.kind === "call") return { ...expression, operands: expression.operands.map(regroup) };
    if (!layout.includes(expression.field)) return expression;
    const { name } = expression.field;
    const suggestion = `${keys.size > 0 ? `Add ${name} to GROUP BY` : `Add GROUP BY ${name}`}, or use an aggregate such as max(${name}).`;
    throw new CqlError(`${name} is neither grouped by nor aggregated`, expression.at ?? at, suggestion);
  };
  return { keys: [...keys.values()], regroup };
}
