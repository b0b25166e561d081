/** Checks expressions. */
import { CqlError } from "../error.ts";
import { MOST } from "../limits.ts";
import { signatureOf } from "../plan/describe.ts";
import { constant, fieldsIn, partsOf, reference, type Expression } from "../plan/expression.ts";
import { applied, conjunctsOf } from "../plan/fold.ts";
import type { Term } from "../syntax/ast.ts";
import { checkAggregate, checkCast, checkFunction, isAggregate } from "./calls.ts";
import { asName, checkColumn } from "./columns.ts";
import type { Clause } from "./context.ts";
import { checkOperator, equatable } from "./operators.ts";
import { checkMembership, checkScalar, keepMembers } from "./subqueries.ts";
import { refuseTimed, required, timeOf, unified } from "./types.ts";

type TermOf<Kind> = Extract<Term, { kind: Kind }>;

export function areAlike(some: readonly Expression[], others: readonly Expression[]): boolean {
  const layout = fieldsIn(some);
  const alike = (one: Expression, other: Expression) =>
    one.type === other.type && signatureOf(one, layout) === signatureOf(other, layout);
  return some.length === others.length && some.every((one, index) => alike(one, others[index]));
}

function collectAggregate(term: TermOf<"call">, clause: Clause): Expression {
  const { grouping, context, scope } = clause;
  if (!grouping) {
    const suggestion = clause.name === "WHERE" ? "Put the condition in HAVING." : "Work it out in a subquery first.";
    throw new CqlError(`${clause.name} cannot have the aggregate ${term.name.text}`, term.at, suggestion);
  }
  const within: Clause = { name: "An aggregate", context, scope, attachments: grouping.attachments };
  const operands = term.operands.map((operand, index) => checkValue(index === 0 ? asName(operand) : operand, within));
  const wanted = checkAggregate(term, operands, context.compilation);
  const known = grouping.aggregations.find(
    ({ callee, distinct, operands }) =>
      callee === wanted.callee && distinct === wanted.distinct && areAlike(operands, wanted.operands),
  );
  if (!known && grouping.aggregations.push(wanted) > MOST.columns) {
    throw new CqlError(
      `A SELECT may have ${MOST.columns} aggregates`,
      term.at,
      "Use GROUP BY to tell the cases apart.",
    );
  }
  return reference((known ?? wanted).field, term.at);
}

function checkCase(term: TermOf<"case">, check: (term: Term) => Expression, clause: Clause): Expression {
  const { branches, at } = term;
  const tests = term.operand
    ? equatable([term.operand, ...branches.map(({ when }) => when)].map(check), "CASE", at, clause.context.compilation)
    : branches.map(({ when }) => required(check(when), "boolean", "WHEN", when.at));
  const otherwise = term.otherwise ? check(term.otherwise) : constant(null, "null");
  const [results, type] = unified([...branches.map(({ then }) => check(then)), otherwise], "CASE", at);
  const operand = term.operand ? tests.splice(0, 1) : [];
  const operands = [...operand, ...tests.flatMap((test, index) => [test, results[index]]), results.at(-1)!];
  return applied(term.operand ? "CASE OF" : "CASE", operands, type, at);
}

/** Catches two slips that would make a comparison fail in silence. */
function operandsOf({ name, operands, at }: TermOf<"operator">): Term[] {
  if (["=", "<>"].includes(name) && operands.some((operand) => operand.kind === "literal" && operand.value === null)) {
    throw new CqlError(`${name} NULL is never true`, at, `Write IS ${name === "=" ? "" : "NOT "}NULL.`);
  }
  const [first, ...others] = operands;
  const isFixed = (operand: Term) => operand.kind === "literal";
  return name !== "||" && others.every(isFixed) ? [asName(first), ...others] : operands;
}

function checkTerm(term: Term, clause: Clause, depth = 0): Expression {
  const { compilation } = clause.context;
  const { at } = term;
  compilation.spend("terms", at);
  if (depth > MOST.expressionDepth) {
    throw new CqlError(
      `The expression is more than ${MOST.expressionDepth} operators deep`,
      at,
      "Split it with a subquery.",
    );
  }
  const check = (inner: Term) => checkTerm(inner, clause, depth + 1);
  switch (term.kind) {
    case "literal": {
      const { value } = term;
      return constant(
        value,
        value === null ? "null" : typeof value === "string" ? "text" : typeof value === "number" ? "number" : "boolean",
      );
    }
    case "time":
      return timeOf(term.text, at);
    case "column": {
      // An alias stands for a whole expression, which is copied here.
      const expression = checkColumn(clause, term.name, term.table);
      compilation.spend("terms", at, partsOf(expression).length - 1);
      return expression;
    }
    case "operator":
      return checkOperator(term.name, operandsOf(term).map(check), at, compilation);
    case "call":
      if (isAggregate(term.name, compilation)) return collectAggregate(term, clause);
      return checkFunction(term, term.operands.map(check), compilation);
    case "cast":
      return checkCast(check(term.operand), term.type);
    case "case":
      return checkCase(term, check, clause);
    case "exists":
      return checkMembership(term, clause);
    case "in":
      return checkMembership({ ...term, operand: checkValue(term.operand, clause, depth + 1) }, clause);
    case "scalar":
      return checkScalar(term.query, at, clause);
  }
}

export function checkValue(term: Term, clause: Clause, depth = 0): Expression {
  const expression = checkTerm(term, clause, depth);
  refuseTimed(expression);
  return expression;
}

/** Gives the conjuncts of a condition, but for those that are subqueries, which the clause collects. */
export function checkCondition(term: Term, clause: Clause): Expression[] {
  if (term.kind === "operator" && term.name === "AND")
    return term.operands.flatMap((part) => checkCondition(part, clause));
  const negated = term.kind === "operator" && term.name === "NOT";
  const test = negated ? term.operands[0] : term;
  if (test.kind === "exists" || test.kind === "in") {
    keepMembers(
      { ...test, operand: test.kind === "in" ? checkValue(test.operand, clause) : undefined },
      negated,
      clause,
    );
    return [];
  }
  const conjuncts = conjunctsOf(required(checkTerm(term, clause), "boolean", clause.name, term.at));
  for (const conjunct of conjuncts) refuseTimed(conjunct, true);
  return conjuncts;
}
