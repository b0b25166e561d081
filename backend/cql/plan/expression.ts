/** Expressions once they are checked: every name is resolved, and every type known. */
import type { ScalarFunction, Type, Value } from "../catalog.ts";
import type { Place } from "../error.ts";

/** `null` is the type of a bare NULL, which fits any other. */
export type TermType = Type | "null";

/**
 * A column, known by its identity and not by name or position. So an expression stays valid wherever the optimizer
 * moves it, and positions are given out only when the boxes are built.
 */
export interface Field {
  readonly name: string;
  readonly type: TermType;
  /** The source, if this is one of its columns, unchanged. */
  readonly source?: string;
}

/** What the language evaluates itself, because it takes any type or does not give null for null. */
export type Form =
  | ("AND" | "OR" | "NOT" | "IS NULL" | "IN" | "BETWEEN" | "LIKE" | "ILIKE")
  | ("=" | "<>" | "<" | "<=" | ">" | ">=")
  | ("coalesce" | "nullif" | "least" | "greatest")
  /** Equal, or both null. */
  | "IS"
  /** Equal, or either null: what NOT IN must rule out. */
  | "MAY BE"
  /** Pairs of condition and result, then the default. CASE OF has the value to compare before them. */
  | ("CASE" | "CASE OF");

export interface Constant {
  kind: "constant";
  type: TermType;
  value: Value;
}

export interface Reference {
  kind: "field";
  type: TermType;
  field: Field;
  at?: Place;
}

export interface Call {
  kind: "call";
  type: TermType;
  callee: Form | ScalarFunction;
  operands: readonly Expression[];
  at: Place;
}

export type Expression = Constant | Reference | Call;

export const constant = (value: Value, type: TermType): Constant => ({ kind: "constant", type, value });

export const reference = (field: Field, at?: Place): Reference => ({ kind: "field", type: field.type, field, at });

export function isForm<Name extends Form>(
  expression: Expression,
  ...forms: Name[]
): expression is Call & { callee: Name } {
  return expression.kind === "call" && (forms as unknown[]).includes(expression.callee);
}

export function routineOf(expression: Expression): ScalarFunction | undefined {
  return expression.kind === "call" && typeof expression.callee !== "string" ? expression.callee : undefined;
}

/** The expression and all within it. */
export function partsOf(expression: Expression, parts: Expression[] = []): Expression[] {
  parts.push(expression);
  if (expression.kind === "call") for (const operand of expression.operands) partsOf(operand, parts);
  return parts;
}

export function fieldsIn(expressions: readonly Expression[]): Field[] {
  const parts = expressions.flatMap((expression) => partsOf(expression));
  return [...new Set(parts.flatMap((part) => (part.kind === "field" ? [part.field] : [])))];
}

export function readsOnly(expression: Expression, fields: readonly Field[]): boolean {
  return fieldsIn([expression]).every((field) => fields.includes(field));
}

/** Whether it is a nearness of something that moves, and so holds for intervals and not for a whole row. */
export function isMoving(expression: Expression): expression is Call {
  return (
    !!routineOf(expression)?.nearness && (expression as Call).operands.slice(0, 2).some(({ type }) => type === "motion")
  );
}

/** Whether a conjunct is such a nearness, or the negation of one. */
export function isTimed(conjunct: Expression): boolean {
  return isMoving(isForm(conjunct, "NOT") ? conjunct.operands[0] : conjunct);
}
