/** Drops the columns that nothing reads, and makes one projection of those that meet. */
import { fieldsIn, type Expression, type Field } from "../plan/expression.ts";
import { isIndexedNearness } from "../plan/indexes.ts";
import {
  fieldsOf,
  isConstant,
  passed,
  withInputs,
  type Join,
  type Output,
  type Relation,
  type RelationOf,
} from "../plan/relation.ts";
import { seesRows } from "./advice.ts";
import { inlined, unwrapped } from "./inline.ts";

const expressionsOf = (outputs: readonly Output[]) => outputs.map(({ expression }) => expression);

/** What says these expressions in terms of a projection's input, if it is a projection and all can be said so. */
function seenThrough(input: Relation, expressions: readonly Expression[]) {
  if (input.kind !== "project") return undefined;
  const meanings = new Map(expressions.map((expression) => [expression, inlined(expression, input.outputs)]));
  if ([...meanings.values()].includes(undefined)) return undefined;
  const say = (expression: Expression) => meanings.get(expression)!;
  return {
    input: input.input,
    say,
    sayAll: (outputs: readonly Output[]) =>
      outputs.map((output) => ({ ...output, expression: say(output.expression) })),
  };
}

function projection(input: Relation, outputs: readonly Output[]): Relation {
  const below = seenThrough(input, expressionsOf(outputs));
  return below
    ? { kind: "project", input: below.input, outputs: below.sayAll(outputs) }
    : { kind: "project", input, outputs };
}

function pruneGroup(group: RelationOf<"group">): Relation {
  const read = [...expressionsOf(group.keys), ...group.aggregations.flatMap(({ operands }) => operands)];
  const input = prune(group.input, fieldsIn(read));
  const below = seenThrough(input, read);
  if (!below) return { ...group, input };
  const aggregations = group.aggregations.map((aggregation) => ({
    ...aggregation,
    operands: aggregation.operands.map(below.say),
  }));
  return { ...group, input: below.input, keys: below.sayAll(group.keys), aggregations };
}

function pruneJoin(join: Join, needed: readonly Field[]): Relation {
  // A lookup stores nothing, and a join by place costs so much that being shared matters more than being narrow.
  const asItIs = join.common === true || join.conjuncts.some(isIndexedNearness) || isConstant(join.right);
  return withInputs(join, (side) => {
    const fields = fieldsOf(side).filter((field) => needed.includes(field));
    const pruned = prune(side, fields);
    if (asItIs) return unwrapped(pruned);
    return fieldsOf(pruned).length === fields.length ? pruned : projection(pruned, fields.map(passed));
  });
}

/** The result has at least those of its fields that are `needed`. */
export function prune(relation: Relation, needed: readonly Field[] = fieldsOf(relation)): Relation {
  const isNeeded = ({ field }: { field: Field }) => needed.includes(field);
  switch (relation.kind) {
    case "project": {
      const outputs = relation.outputs.filter(isNeeded);
      return projection(prune(relation.input, fieldsIn(expressionsOf(outputs))), outputs);
    }
    case "filter":
      return { ...relation, input: prune(relation.input, [...needed, ...fieldsIn(relation.conjuncts)]) };
    case "join":
      return pruneJoin(relation, [...needed, ...fieldsIn(relation.conjuncts)]);
    case "group":
      return pruneGroup({ ...relation, aggregations: relation.aggregations.filter(isNeeded) });
    case "union": {
      const fields = relation.fields.filter((field) => needed.includes(field));
      return { ...relation, fields, inputs: relation.inputs.map((input) => prune(input, fields)) };
    }
    default: {
      // All the others but a window of time go by whole rows.
      const passesOn = relation.kind === "window" && !seesRows(relation);
      return withInputs(relation, (input) => (passesOn ? prune(input, needed) : prune(input)));
    }
  }
}
