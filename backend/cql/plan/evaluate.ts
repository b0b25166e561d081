/** Turns an expression into a closure. No text of a query ever becomes code. */
import type { ScalarFunction, Tuple, Value } from "../catalog.ts";
import { likeTest } from "../functions/like.ts";
import type { Call, Expression, Field, Form } from "./expression.ts";
import { asNumber, asTime, compareValues } from "./values.ts";

export type Evaluator = (tuple: Tuple) => Value;

type Sure = NonNullable<Value>;

const comparing =
  (holds: (a: Sure, b: Sure) => boolean) =>
  ([left, right]: Evaluator[]): Evaluator =>
  (tuple) => {
    const a = left(tuple);
    if (a === null) return null;
    const b = right(tuple);
    return b === null ? null : holds(a, b);
  };

/** AND is decided by a false, and OR by a true. Short of that, an unknown leaves it unknown. */
const decidedBy =
  (decisive: boolean) =>
  (operands: Evaluator[]): Evaluator =>
  (tuple) => {
    let result: boolean | null = !decisive;
    for (const operand of operands) {
      const value = operand(tuple);
      if (value === decisive) return decisive;
      if (value === null) result = null;
    }
    return result;
  };

const extreme =
  (sign: number) =>
  (operands: Evaluator[]): Evaluator =>
  (tuple) =>
    operands.reduce<Value>((best, operand) => {
      const value = operand(tuple);
      return value !== null && (best === null || sign * compareValues(value, best) > 0) ? value : best;
    }, null);

function firstBranch(branches: Evaluator[], from: number, wanted: Value, tuple: Tuple): Value {
  for (let at = from; wanted !== null && at + 1 < branches.length; at += 2) {
    if (branches[at](tuple) === wanted) return branches[at + 1](tuple);
  }
  return branches[branches.length - 1](tuple);
}

function like(anyCase: boolean) {
  return (operands: Evaluator[]) => {
    let last: { pattern: Sure; test: (text: string) => boolean } | undefined;
    return comparing((text, pattern) => {
      if (last?.pattern !== pattern) last = { pattern, test: likeTest(pattern as string, anyCase) };
      return last.test(text as string);
    })(operands);
  };
}

function among([operand, ...choices]: Evaluator[], call: Call): Evaluator {
  const fixed = call.operands.slice(1).every(({ kind }) => kind === "constant");
  const valuesFor = (tuple: Tuple) => new Set(choices.map((choice) => choice(tuple)));
  const known = fixed ? valuesFor([]) : undefined;
  return (tuple) => {
    const value = operand(tuple);
    if (value === null) return null;
    const values = known ?? valuesFor(tuple);
    return values.has(value) || (values.has(null) ? null : false);
  };
}

const FORMS: Record<Form, (operands: Evaluator[], call: Call) => Evaluator> = {
  AND: decidedBy(false),
  OR: decidedBy(true),
  NOT:
    ([operand]) =>
    (tuple) => {
      const value = operand(tuple);
      return value === null ? null : !value;
    },
  "=": comparing((a, b) => a === b),
  "<>": comparing((a, b) => a !== b),
  "<": comparing((a, b) => a < b),
  "<=": comparing((a, b) => a <= b),
  ">": comparing((a, b) => a > b),
  ">=": comparing((a, b) => a >= b),
  IS:
    ([a, b]) =>
    (tuple) =>
      compareValues(a(tuple), b(tuple)) === 0,
  "IS NULL":
    ([operand]) =>
    (tuple) =>
      operand(tuple) === null,
  "MAY BE": (operands, call) => {
    const equal = FORMS["="](operands, call);
    return (tuple) => equal(tuple) !== false;
  },
  BETWEEN:
    ([operand, lowest, highest]) =>
    (tuple) => {
      const [value, low, high] = [operand(tuple), lowest(tuple), highest(tuple)];
      if (value === null) return null;
      if ((low !== null && value < low) || (high !== null && value > high)) return false;
      return low === null || high === null ? null : true;
    },
  IN: among,
  LIKE: like(false),
  ILIKE: like(true),
  CASE: (branches) => (tuple) => firstBranch(branches, 0, true, tuple),
  "CASE OF": (branches) => (tuple) => firstBranch(branches, 1, branches[0](tuple), tuple),
  coalesce: (operands) => (tuple) => operands.reduce<Value>((value, operand) => value ?? operand(tuple), null),
  nullif:
    ([a, b]) =>
    (tuple) => {
      const value = a(tuple);
      return value === b(tuple) ? null : value;
    },
  least: extreme(-1),
  greatest: extreme(1),
};

/** The values, unless one is null. */
export function valuesOf(operands: readonly Evaluator[], tuple: Tuple): Value[] | undefined {
  const values: Value[] = [];
  for (const operand of operands) {
    const value = operand(tuple);
    if (value === null) return undefined;
    values.push(value);
  }
  return values;
}

function calling(routine: ScalarFunction, operands: Evaluator[]): Evaluator {
  const bounded = routine.returns === "time" ? asTime : asNumber;
  return (tuple) => {
    const values = valuesOf(operands, tuple);
    const result = values ? routine.call(...(values as never[])) : null;
    return typeof result === "number" ? bounded(result) : result;
  };
}

/** `layout` is the field at each position of the tuples that it will be given. */
export function evaluatorOf(expression: Expression, layout: readonly Field[]): Evaluator {
  if (expression.kind === "constant") return () => expression.value;
  if (expression.kind === "field") {
    const position = layout.indexOf(expression.field);
    if (position < 0) throw new RangeError(`The plan has lost the column ${expression.field.name}`);
    return (tuple) => tuple[position];
  }
  const operands = expression.operands.map((operand) => evaluatorOf(operand, layout));
  const { callee } = expression;
  return typeof callee === "string" ? FORMS[callee](operands, expression) : calling(callee, operands);
}

export function tupleMakerOf(expressions: readonly Expression[], layout: readonly Field[]): (tuple: Tuple) => Value[] {
  const evaluators = expressions.map((expression) => evaluatorOf(expression, layout));
  return (tuple) => evaluators.map((evaluate) => evaluate(tuple));
}
