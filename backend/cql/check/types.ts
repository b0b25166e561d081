/** Which types go together. */
import { Time } from "../../protocol/values.ts";
import type { Type } from "../catalog.ts";
import { CqlError, type Place } from "../error.ts";
import { shortened } from "../names.ts";
import { labelOf } from "../plan/describe.ts";
import { constant, isForm, isMoving, partsOf, type Expression, type TermType } from "../plan/expression.ts";

export function timeOf(given: string | number, at: Place): Expression {
  const { data, error } = Time.safeParse(given);
  if (!error) return constant(data, "time");
  const message = `${shortened(JSON.stringify(given))} is not a time: ${shortened(error.issues[0].message, 200)}`;
  throw new CqlError(message, at, "Write such as '2026-03-02T08:30:00Z'. For the time of day, compare hour(…).");
}

/** A constant text or number is read as a time where one is due. */
export function fits(expression: Expression, type: TermType): boolean {
  if (expression.type === type || expression.type === "null") return true;
  return type === "time" && expression.kind === "constant" && ["text", "number"].includes(expression.type);
}

/** For an expression that fits. */
export function fitted(expression: Expression, type: TermType, at: Place): Expression {
  if (expression.kind !== "constant" || expression.type === type) return expression;
  return expression.value === null ? constant(null, type) : timeOf(expression.value as string | number, at);
}

export const described = (expression: Expression) => `${shortened(labelOf(expression))} (${expression.type})`;

function conversionAdvice(misfit: Expression, type: TermType): string | undefined {
  if (misfit.kind === "constant" && misfit.type === "text" && type === "number") {
    return "Write a number without quotes. Double quotes give text too, unless a column has that name.";
  }
  if (misfit.kind === "constant" && type === "text") return "Write text in single quotes.";
  if (type === "boolean") return "Compare it with something, as in lanes > 1.";
  return [misfit.type, type].some(isShape) ? undefined : `Convert it with CAST(… AS ${type}).`;
}

export function required(expression: Expression, type: Type, by: string, at: Place): Expression {
  if (fits(expression, type)) return fitted(expression, type, at);
  const wanted = type === "boolean" ? "a condition" : type;
  throw new CqlError(`${by} needs ${wanted}, not ${described(expression)}`, at, conversionAdvice(expression, type));
}

/** Gives expressions one type, or says why they have none. */
export function unified(expressions: readonly Expression[], by: string, at: Place): [Expression[], TermType] {
  const typed = expressions.filter(({ type }) => type !== "null");
  const leader =
    typed.find(({ type }) => type === "time") ?? typed.find(({ kind }) => kind !== "constant") ?? typed.at(0);
  if (!leader) return [[...expressions], "null"];
  const misfit = typed.find((expression) => !fits(expression, leader.type));
  if (!misfit) return [expressions.map((expression) => fitted(expression, leader.type, at)), leader.type];
  const message = `${by} needs values of one type, not ${described(leader)} and ${described(misfit)}`;
  throw new CqlError(message, at, conversionAdvice(misfit, leader.type));
}

export const isShape = (type: TermType) => type === "geometry" || type === "motion";

export function refuseShapes(expressions: readonly Expression[], by: string, at: Place): void {
  const shape = expressions.find(({ type }) => isShape(type));
  if (!shape) return;
  throw new CqlError(
    `${by} cannot compare ${described(shape)}`,
    at,
    "Use a spatial function, such as ST_Intersects or ST_DWithin.",
  );
}

export function refuseMotions(expressions: readonly Expression[], by: string, at: Place): void {
  const motion = expressions.find(({ type }) => type === "motion");
  if (motion)
    throw new CqlError(
      `${by} cannot take ${described(motion)}, which moves`,
      at,
      "Use the trip or the vehicle instead.",
    );
}

/** A row has one value for each expression, so what is true of it only at times can do nothing but cut its lifetime. */
export function refuseTimed(expression: Expression, asConjunct = false): void {
  const whole = asConjunct && isForm(expression, "NOT") ? expression.operands[0] : expression;
  const timed = partsOf(whole)
    .slice(asConjunct ? 1 : 0)
    .find(isMoving);
  if (!timed) return;
  throw new CqlError(
    `${labelOf(timed)} is about something that moves, so it must be a condition of its own`,
    timed.at,
    "Put it in WHERE or ON, alone or after NOT, and join it to other conditions with AND. For OR, take a UNION.",
  );
}
