/** Checks calls of functions and aggregates, whose operands are checked already. */
import type { Type } from "../catalog.ts";
import { CqlError, type Place } from "../error.ts";
import { CASTS } from "../functions/casts.ts";
import { didYouMean, folded, named, shortened } from "../names.ts";
import { constant, type Expression, type Form } from "../plan/expression.ts";
import { applied } from "../plan/fold.ts";
import type { Aggregation } from "../plan/relation.ts";
import { routinesOf } from "../routines.ts";
import type { Name, Term } from "../syntax/ast.ts";
import { NO_CLOCK } from "./columns.ts";
import type { Compilation } from "./context.ts";
import { described, fits, fitted, isShape, refuseMotions, refuseShapes, required, unified } from "./types.ts";

type CallTerm = Extract<Term, { kind: "call" }>;

interface Overload {
  name: string;
  parameters: readonly Type[];
  nearness?: unknown;
}

/** The first that takes the operands as they are, or else the first that they can be fitted to. */
export function chosen<Routine extends Overload>(
  overloads: readonly Routine[],
  operands: readonly Expression[],
  at: Place,
): [Routine, Expression[]] {
  const taking = (takes: (operand: Expression, type: Type, moves: boolean) => boolean) =>
    overloads.find(
      ({ parameters, nearness }) =>
        parameters.length === operands.length &&
        operands.every((operand, index) => takes(operand, parameters[index], !!nearness && index < 2)),
    );
  const routine =
    taking((operand, type) => operand.type === type) ??
    taking(
      (operand, type, moves) => fits(operand, type) || (moves && type === "geometry" && operand.type === "motion"),
    );
  if (routine) return [routine, operands.map((operand, index) => fitted(operand, routine.parameters[index], at))];

  const { name } = overloads[0];
  const ways = overloads.map(({ parameters }) => `(${parameters.join(", ")})`).join(" or ");
  let suggestion = `It takes ${ways}.`;
  if (name === "+" && operands.some(({ type }) => type === "text")) suggestion = "Put texts together with ||.";
  if (operands.some(({ type }) => type === "motion") && !ways.includes("motion")) {
    suggestion += " For something that moves, use a condition such as ST_DWithin(position, place, metres).";
  }
  throw new CqlError(
    `${name} cannot take ${shortened(operands.map(described).join(", "), 300) || "no arguments"}`,
    at,
    suggestion,
  );
}

const OWN_AGGREGATES = ["count", "sum", "avg", "min", "max"] as const;
const GENERIC_FORMS: readonly Form[] = ["coalesce", "nullif", "least", "greatest"];
const OTHER_NAMES = new Map(
  Object.entries({
    average: "avg",
    mean: "avg",
    len: "length",
    substr: "substring",
    ifnull: "coalesce",
    pow: "power",
    log: "ln",
    concat: "||",
  }),
);

export function isAggregate({ text }: Name, { library }: Compilation): boolean {
  return OWN_AGGREGATES.some((own) => own === folded(text)) || named(library.aggregates, text).length > 0;
}

export function checkAggregate(term: CallTerm, given: Expression[], { library }: Compilation): Aggregation {
  const { at, distinct = false } = term;
  const name = folded(term.name.text);
  if (distinct) refuseMotions(given, "DISTINCT", at);
  if (term.star && name !== "count") throw new CqlError(`Only count takes *`, at, `Name a column: ${name}(column).`);
  const own = OWN_AGGREGATES.find((own) => own === name);
  if (!own) {
    const [callee, operands] = chosen(named(library.aggregates, name), given, at);
    return { field: { name: callee.name, type: callee.returns }, callee, operands, distinct };
  }
  if (given.length !== 1 && !term.star) {
    throw new CqlError(
      `${own} takes one argument`,
      at,
      own === "count"
        ? "To count rows, write count(*)."
        : "For the lowest or highest of several values, use least or greatest.",
    );
  }
  const orders = own === "min" || own === "max";
  if (orders) refuseShapes(given, own, at);
  else if (own !== "count") required(given[0], "number", own, at);
  return {
    field: { name: own, type: orders ? given[0].type : "number" },
    callee: own,
    operands: given,
    distinct: distinct && !orders,
  };
}

function unknownFunction({ text, at }: Name, { catalog, library }: Compilation): CqlError {
  const other = OTHER_NAMES.get(folded(text));
  let suggestion = other
    ? `Did you mean ${other}?`
    : didYouMean(
        text,
        routinesOf(catalog).map(({ name }) => name),
      );
  if (folded(text) === "now") suggestion = NO_CLOCK;
  if (named(library.operators, text).length > 0) suggestion = `It is an operator: write FROM ${text}((SELECT …)).`;
  return new CqlError(`There is no function ${shortened(text)}`, at, suggestion);
}

export function checkFunction(term: CallTerm, given: Expression[], compilation: Compilation): Expression {
  const { name, at } = term;
  const form = GENERIC_FORMS.find((form) => form === folded(name.text));
  const overloads = named(compilation.library.functions, name.text);
  if (!form && overloads.length === 0) throw unknownFunction(name, compilation);
  if (term.star || term.distinct)
    throw new CqlError(`${name.text} is not an aggregate, so it takes no * or DISTINCT`, at);
  if (!form) {
    const [routine, operands] = chosen(overloads, given, at);
    // A wrong unit should be refused now, and not stop the query at its first row.
    if (routine.name === "date_trunc") applied(routine, [operands[0], constant(0, "time")], "time", at);
    return applied(routine, operands, routine.returns, at);
  }
  if (form === "nullif" ? given.length !== 2 : given.length === 0) {
    throw new CqlError(`${form} takes ${form === "nullif" ? "two arguments" : "at least one argument"}`, at);
  }
  if (form !== "coalesce") refuseShapes(given, form, at);
  return applied(form, ...unified(given, form, at), at);
}

const CAST_TYPES = new Map<string, Type>([
  ...["number", "numeric", "real", "float", "double"].map((name) => [name, "number"] as const),
  ...["text", "varchar"].map((name) => [name, "text"] as const),
  ...["time", "timestamp"].map((name) => [name, "time"] as const),
  ["boolean", "boolean"],
]);

export function checkCast(operand: Expression, to: Name): Expression {
  const type = CAST_TYPES.get(folded(to.text));
  if (!type) {
    throw new CqlError(
      `There is no type ${shortened(to.text)} to convert to`,
      to.at,
      "The types are number, text, boolean and time. For a whole number, use round.",
    );
  }
  if (operand.type === type || (operand.kind === "constant" && operand.type === "null"))
    return fitted(operand, type, to.at);
  const cast = CASTS.find(
    ({ parameters, returns }) => returns === type && [parameters[0], "null"].includes(operand.type),
  );
  if (cast) return applied(cast, [operand], type, to.at);
  throw new CqlError(
    `${described(operand)} cannot be converted to ${type}`,
    to.at,
    isShape(operand.type) ? "Use a spatial function." : undefined,
  );
}
