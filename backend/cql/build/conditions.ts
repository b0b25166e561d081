/** Makes tests of conjuncts. */
import { ALWAYS, gaps } from "../../stream/intervals.ts";
import type { Interval } from "../../stream/operator.ts";
import type { Tuple } from "../catalog.ts";
import { evaluatorOf, valuesOf } from "../plan/evaluate.ts";
import { isForm, routineOf, type Call, type Expression, type Field } from "../plan/expression.ts";

export function testOf(conjuncts: readonly Expression[], layout: readonly Field[]): (tuple: Tuple) => boolean {
  const evaluators = conjuncts.map((conjunct) => evaluatorOf(conjunct, layout));
  return (tuple) => {
    for (const evaluate of evaluators) if (evaluate(tuple) !== true) return false;
    return true;
  };
}

/** Given a time, it is right only within that. */
type Times = (tuple: Tuple, from?: number, to?: number) => readonly Interval[];

function timesOfOne(conjunct: Expression, layout: readonly Field[]): Times {
  const negated = isForm(conjunct, "NOT");
  const call = (negated ? conjunct.operands[0] : conjunct) as Call;
  const nearness = routineOf(call)!.nearness!;
  const operands = call.operands.map((operand) => evaluatorOf(operand, layout));
  return (tuple, from = -Infinity, to = Infinity) => {
    const values = valuesOf(operands, tuple);
    // With a null it is unknown, and so is its negation.
    if (!values) return [];
    const intervals = nearness.moving?.between(from, to, ...values) ?? nearness.during(...values);
    return negated ? gaps(intervals) : intervals;
  };
}

function overlaps(some: readonly Interval[], others: readonly Interval[]): Interval[] {
  return some
    .flatMap(([from, to]) => others.map(([start, end]): Interval => [Math.max(from, start), Math.min(to, end)]))
    .filter(([start, end]) => start < end);
}

/** When all hold, for conjuncts that are timed. */
export function timesOf(conjuncts: readonly Expression[], layout: readonly Field[]): Times {
  const parts = conjuncts.map((conjunct) => timesOfOne(conjunct, layout));
  if (parts.length === 1) return parts[0];
  return (tuple, from, to) =>
    parts.reduce((times, part) => (times.length > 0 ? overlaps(times, part(tuple, from, to)) : times), ALWAYS);
}
