/** The boxes that make something of all the rows that hold at an instant. */
import { aggregate, counting, distinct, sorted, tally } from "../../stream/index.ts";
import type { Key, Operator } from "../../stream/operator.ts";
import type { Tuple, Value } from "../catalog.ts";
import type { Advice } from "../optimize/advice.ts";
import { labelOf, signatureOf } from "../plan/describe.ts";
import { evaluatorOf, tupleMakerOf } from "../plan/evaluate.ts";
import type { Expression, Field } from "../plan/expression.ts";
import { fieldsOf, type Aggregation, type Order, type RelationOf } from "../plan/relation.ts";
import { asNumber, compareTuples, compareValues, keyOfTuple, keyOfValue } from "../plan/values.ts";
import { allAggregates } from "./aggregates.ts";
import { boxOver, type Built } from "./built.ts";
import { withGroupConstraints } from "./constraints.ts";
import { arranged } from "./rows.ts";

export function keyMakerOf(keys: readonly Expression[], layout: readonly Field[]): (tuple: Tuple) => Key {
  if (keys.length === 0) return () => "";
  if (keys.length > 1) {
    const valuesOf = tupleMakerOf(keys, layout);
    return (tuple) => keyOfTuple(valuesOf(tuple));
  }
  const evaluate = evaluatorOf(keys[0], layout);
  // The commonest key needs no quoting, since no text is a number.
  return keys[0].type === "text"
    ? (tuple) => (evaluate(tuple) as string | null) ?? 0
    : (tuple) => keyOfValue(evaluate(tuple));
}

const isTallied = ({ callee, distinct }: Aggregation) =>
  !distinct && (callee === "count" || callee === "sum" || callee === "avg");

/** Each argument is two terms: whether it has a value, and the value. */
function tallying(
  keys: readonly Expression[],
  aggregations: readonly Aggregation[],
  layout: readonly Field[],
): Operator<Tuple, Tuple> {
  const withArgument = aggregations.filter(({ operands }) => operands.length > 0);
  const readers = withArgument.map(({ callee, operands }) => ({
    adds: callee !== "count",
    read: evaluatorOf(operands[0], layout),
  }));
  const terms = (tuple: Tuple) => {
    const numbers: number[] = [];
    for (const { adds, read } of readers) {
      const value = read(tuple);
      numbers.push(value === null ? 0 : 1, adds && value !== null ? (value as number) : 0);
    }
    return numbers;
  };
  const results = aggregations.map((aggregation) => {
    const at = 2 * withArgument.indexOf(aggregation);
    return (rows: number, sums: number[]): Value => {
      const count = at < 0 ? rows : (sums[at] ?? 0);
      if (aggregation.callee === "count") return count;
      return count === 0 ? null : asNumber((sums[at + 1] ?? 0) / (aggregation.callee === "avg" ? count : 1));
    };
  });
  const keyValuesOf = tupleMakerOf(keys, layout);
  const keyOf = keyMakerOf(keys, layout);
  const result = (count: number, sums: number[], member: Tuple) => {
    const values = keyValuesOf(member);
    for (const resultOf of results) values.push(resultOf(count, sums));
    return values;
  };
  if (readers.length === 0 && results.length > 0) return counting(keyOf, (count, member) => result(count, [], member));
  return tally({ keyOf, terms: readers.length > 0 ? terms : undefined, result });
}

function aggregating(
  keys: readonly Expression[],
  aggregations: readonly Aggregation[],
  layout: readonly Field[],
): Operator<Tuple, Tuple> {
  const keyValuesOf = tupleMakerOf(keys, layout);
  return aggregate({
    keyOf: keyMakerOf(keys, layout),
    aggregate: allAggregates(aggregations, layout),
    result: (values, member) => [[...keyValuesOf(member), ...values]],
  });
}

export function buildGroup(input: Built, group: RelationOf<"group">, advice: Advice): Built {
  const { aggregations } = group;
  const keys = group.keys.map(({ expression }) => expression);
  const written = (write: (expression: Expression) => string) => {
    const calls = aggregations.map(({ callee, operands, distinct }) => {
      const name = typeof callee === "string" ? callee : callee.name;
      return `${name}(${distinct ? "DISTINCT " : ""}${operands.map(write).join(", ") || "*"})`;
    });
    return [calls.join(", "), keys.length > 0 && `by ${keys.map(write).join(", ")}`].filter(Boolean).join(" ");
  };
  const [label, tallied] = [written(labelOf), aggregations.every(isTallied)];
  advice.notes.add(
    tallied
      ? `The group ${label} keeps running totals, and no rows.`
      : `The group ${label} keeps its rows, since totals cannot give it.`,
  );
  const box = {
    kind: tallied ? "tally" : "aggregate",
    label,
    signature: written((expression) => signatureOf(expression, input.layout)),
    make: () => (tallied ? tallying : aggregating)(keys, aggregations, input.layout),
  };
  return boxOver([input], withGroupConstraints(box, group, input.layout, advice), fieldsOf(group));
}

export function buildDistinct(input: Built): Built {
  return boxOver([input], {
    kind: "distinct",
    label: "each row once",
    signature: "",
    make: () => distinct(keyOfTuple),
  });
}

/** Ties go by the columns from left to right, so the order is the same however the rows came. */
export function comparatorOf(order: readonly Order[], layout: readonly Field[]): (a: Tuple, b: Tuple) => number {
  const keys = order.map((key) => ({ ...key, position: layout.indexOf(key.field) }));
  return (a, b) => {
    for (const { position, descending, nullsFirst } of keys) {
      const difference = compareValues(a[position], b[position]);
      if (difference === 0) continue;
      return (a[position] === null || b[position] === null ? nullsFirst : descending) ? -difference : difference;
    }
    return compareTuples(a, b);
  };
}

export function buildTop(input: Built, { order, count, offset }: RelationOf<"top">): Built {
  const compare = comparatorOf(order, input.layout);
  const written = (write: (field: Field) => string | number) => {
    const keys = order.map(
      ({ field, descending, nullsFirst }) =>
        `${write(field)}${descending ? " DESC" : ""}${nullsFirst ? " NULLS FIRST" : ""}`,
    );
    return `${count}${offset > 0 ? ` after ${offset}` : ""}${keys.length > 0 ? ` by ${keys.join(", ")}` : ""}`;
  };
  const first = sorted(
    (tuple: Tuple) => tuple,
    compare,
    (tuples) => tuples.slice(offset, offset + count),
  );
  return boxOver([input], {
    kind: "top",
    label: `first ${written(({ name }) => name)}`,
    signature: written((field) => input.layout.indexOf(field)),
    make: () => aggregate({ aggregate: first, result: (tuples) => tuples }),
  });
}

export function buildOperator(input: Built, relation: RelationOf<"operator">): Built {
  const { operator, values, fields } = relation;
  const compute = (tuples: readonly Tuple[]) =>
    operator
      .compute(
        tuples.map((tuple) => Object.fromEntries(operator.takes.map(({ name }, at) => [name, tuple[at]]))),
        ...(values as never[]),
      )
      .map((row): Tuple => operator.gives.map(({ name }) => (Object.hasOwn(row, name) ? row[name] : null)));
  const call = `${operator.name}(${values.map(keyOfValue).join(", ")})`;
  const make = () =>
    aggregate({ aggregate: sorted((tuple: Tuple) => tuple, compareTuples, compute), result: (tuples) => tuples });
  return boxOver(
    [arranged(input, fieldsOf(relation.input))],
    { kind: "operator", label: call, signature: call, make },
    fields,
  );
}
