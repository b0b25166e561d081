/** Turns subqueries in expressions into joins. */
import type { AggregateFunction, Tuple, Type } from "../catalog.ts";
import { CqlError, type Place } from "../error.ts";
import { constant, readsOnly, reference, type Expression, type Field } from "../plan/expression.ts";
import { applied } from "../plan/fold.ts";
import { fieldsOf, type Relation } from "../plan/relation.ts";
import type { Query } from "../syntax/ast.ts";
import type { Attachment, Checked, Clause } from "./context.ts";
import { checkOperator } from "./operators.ts";
import { asRelation } from "./streams.ts";

/** EXISTS, or with an operand, IN. */
export interface Membership {
  query: Query;
  operand?: Expression;
  at: Place;
}

function checkSubquery(query: Query, at: Place, clause: Clause): Checked {
  if (!clause.attachments)
    throw new CqlError(`${clause.name} cannot have a subquery`, at, "Move it to WHERE, or into FROM.");
  return clause.context.compilation.check(query, { ...clause.context, outer: clause.scope, correlates: true });
}

function onlyColumnOf({ columns }: Checked, at: Place): Field {
  if (columns.length === 1) return columns[0].field;
  throw new CqlError(
    `This subquery must give one column, not ${columns.length}`,
    at,
    "To match several columns, use EXISTS.",
  );
}

function partnersOf({ query, operand, at }: Membership, equality: "=" | "MAY BE", clause: Clause) {
  const checked = checkSubquery(query, at, clause);
  const conjuncts = [...(checked.correlation ?? [])];
  if (operand) {
    conjuncts.push(
      checkOperator(equality, [operand, reference(onlyColumnOf(checked, at))], at, clause.context.compilation),
    );
  }
  return { right: asRelation(checked), conjuncts, at };
}

/** For a condition of its own, which only keeps or drops rows. */
export function keepMembers(membership: Membership, negated: boolean, clause: Clause): void {
  const partners = partnersOf(membership, negated ? "MAY BE" : "=", clause);
  clause.attachments!.push({ how: negated ? "anti" : "semi", ...partners });
}

/** For one whose value is needed. */
export function checkMembership(membership: Membership, clause: Clause): Expression {
  const marked = (equality: "=" | "MAY BE") => {
    const mark: Field = { name: "exists", type: "boolean" };
    const partners = partnersOf(membership, equality, clause);
    clause.attachments!.push({ how: "mark", mark, ...partners });
    return reference(mark);
  };
  if (!membership.operand) return marked("=");
  const [yes, unknown, no] = [true, null, false].map((value) => constant(value, "boolean"));
  return applied("CASE", [marked("="), yes, marked("MAY BE"), unknown, no], "boolean", membership.at);
}

/** Null for several values, and no error: they may be there only until a retraction arrives. */
function onlyValue(type: Type): AggregateFunction {
  return {
    name: "the only",
    parameters: [type],
    returns: type,
    compute: (rows: Tuple[]) => (rows.length === 1 ? rows[0][0] : null),
  };
}

export function checkScalar(query: Query, at: Place, clause: Clause): Expression {
  const checked = checkSubquery(query, at, clause);
  const { correlation = [] } = checked;
  let field = onlyColumnOf(checked, at);
  let right = asRelation(checked);
  if (!checked.single || checked.kind === "stream") {
    if (correlation.length > 0) {
      const message = "A subquery that gives a value and names outer columns must be an aggregate without GROUP BY";
      throw new CqlError(message, at, "Use max(…), or a LEFT JOIN.");
    }
    const operands = [reference(field)];
    field = { name: field.name, type: field.type };
    const callee = onlyValue(field.type === "null" ? "text" : field.type);
    right = { kind: "group", input: right, keys: [], aggregations: [{ field, callee, operands, distinct: false }] };
    clause.context.compilation.notes.add(
      `The subquery that gives ${field.name} is null whenever it has several values.`,
    );
  }
  clause.attachments!.push({ how: "left", right, conjuncts: correlation, at });
  return checked.counts
    ? applied("coalesce", [reference(field), constant(0, "number")], "number", at)
    : reference(field);
}

export function attached(relation: Relation, attachments: readonly Attachment[]): Relation {
  return attachments.reduce<Relation>((left, { at, ...join }) => {
    const fields = [...fieldsOf(left), ...fieldsOf(join.right)];
    if (join.conjuncts.every((conjunct) => readsOnly(conjunct, fields))) return { kind: "join", left, ...join };
    throw new CqlError(
      "This subquery is compared with a column from two queries further out",
      at,
      "Move the test to that query.",
    );
  }, relation);
}
