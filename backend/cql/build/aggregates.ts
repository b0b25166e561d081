/** The language's aggregates as the algebra's, for the groups that `tally` cannot serve. */
import { sorted, type Aggregate } from "../../stream/index.ts";
import type { Key } from "../../stream/operator.ts";
import { fromExact, toExact } from "../../stream/state/totals.ts";
import type { AggregateFunction, Tuple, Value } from "../catalog.ts";
import { evaluatorOf, valuesOf } from "../plan/evaluate.ts";
import type { Field } from "../plan/expression.ts";
import type { Aggregation } from "../plan/relation.ts";
import { asNumber, compareTuples, compareValues, keyOfTuple } from "../plan/values.ts";

/** Takes the values of an aggregate's arguments, none of them null. */
type OfValues<State = unknown> = Aggregate<Tuple, Value, State>;

function totalling(read: (sum: number, count: number) => number): OfValues<{ sum: bigint; count: number }> {
  return {
    start: () => ({ sum: 0n, count: 0 }),
    add: ({ sum, count }, [term]) => ({ sum: sum + toExact(term as number), count: count + 1 }),
    remove: ({ sum, count }, [term]) => ({ sum: sum - toExact(term as number), count: count - 1 }),
    result: ({ sum, count }) => asNumber(read(fromExact(sum), count)),
  };
}

const counting: OfValues<number> = {
  start: () => 0,
  add: (count) => count + 1,
  remove: (count) => count - 1,
  result: (count) => count,
};

const OWN: Record<Extract<Aggregation["callee"], string>, OfValues> = {
  count: counting,
  sum: totalling((sum) => sum),
  avg: totalling((sum, count) => sum / count),
  min: sorted(
    ([value]: Tuple) => value,
    compareValues,
    (values) => values[0],
  ),
  max: sorted(
    ([value]: Tuple) => value,
    compareValues,
    (values) => values[values.length - 1],
  ),
};

function ofRoutine(routine: AggregateFunction): OfValues {
  if ("compute" in routine) {
    return sorted(
      (values: Tuple) => values,
      compareTuples,
      (rows) => routine.compute(rows.map((row) => [...row]) as never[]),
    );
  }
  return {
    start: () => routine.start(),
    add: (state, values) => routine.add(state as never, ...(values as never[])),
    remove: (state, values) => routine.remove(state as never, ...(values as never[])),
    result: (state) => routine.result(state as never),
  };
}

function onceEach(inner: OfValues): OfValues<{ counts: Map<Key, number>; inner: unknown }> {
  const step = (by: 1 | -1) => (state: { counts: Map<Key, number>; inner: unknown }, values: Tuple) => {
    const key = keyOfTuple(values);
    const count = (state.counts.get(key) ?? 0) + by;
    if (count === 0) state.counts.delete(key);
    else state.counts.set(key, count);
    if (count === 0) state.inner = inner.remove(state.inner, values);
    else if (count === 1 && by === 1) state.inner = inner.add(state.inner, values);
    return state;
  };
  return {
    start: () => ({ counts: new Map(), inner: inner.start() }),
    add: step(1),
    remove: step(-1),
    result: (state) => inner.result(state.inner),
  };
}

/** Leaves out the rows with a null. With none left, a count is zero and anything else null. */
function ofTuples(
  { callee, operands, distinct }: Aggregation,
  layout: readonly Field[],
): OfValues<{ count: number; inner: unknown }> {
  const plain = typeof callee === "string" ? OWN[callee] : ofRoutine(callee);
  const inner: OfValues = distinct ? onceEach(plain) : plain;
  const evaluators = operands.map((operand) => evaluatorOf(operand, layout));
  const step = (by: 1 | -1) => (state: { count: number; inner: unknown }, tuple: Tuple) => {
    const values = valuesOf(evaluators, tuple);
    if (!values) return state;
    state.inner = by === 1 ? inner.add(state.inner, values) : inner.remove(state.inner, values);
    state.count += by;
    return state;
  };
  return {
    start: () => ({ count: 0, inner: inner.start() }),
    add: step(1),
    remove: step(-1),
    result: (state) => (state.count > 0 || callee === "count" ? inner.result(state.inner) : null),
  };
}

export function allAggregates(
  aggregations: readonly Aggregation[],
  layout: readonly Field[],
): Aggregate<Tuple, Value[], unknown[]> {
  const parts: OfValues[] = aggregations.map((aggregation) => ofTuples(aggregation, layout));
  return {
    start: () => parts.map((part) => part.start()),
    add: (states, tuple) => parts.map((part, index) => part.add(states[index], tuple)),
    remove: (states, tuple) => parts.map((part, index) => part.remove(states[index], tuple)),
    result: (states) => parts.map((part, index) => part.result(states[index])),
  };
}
