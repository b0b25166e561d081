/** Drops the columns that nothing reads, and makes one projection of those that meet. */
import { fieldsIn, type Expression, type Field } from "../plan/expression.ts";
import { isIndexedNearness } from "../plan/indexes.ts";
import { fieldsOf, isConstant, passed, withInputs, type Join, type Output, type Relation } from "../plan/relation.ts";
import { seesRows } from "./advice.ts";
import { inlined } from "./inline.ts";

const expressionsOf = (outputs: readonly Output[]) => outputs.map(({ expression }) => expression);

function projection(input: Relation, outputs: readonly Output[]): Relation {
  if (input.kind !== "project") return { kind: "project", input, outputs };
  const merged = outputs.map(({ field, expression }) => ({ field, expression: inlined(expression, input.outputs) }));
  const isWhole = (output: { expression?: Expression }): output is Output => output.expression !== undefined;
  return merged.every(isWhole) ? { ...input, outputs: merged as Output[] } : { kind: "project", input, outputs };
}

function pruneJoin(join: Join, needed: readonly Field[]): Relation {
  // A lookup stores nothing, and a join by place costs so much that being shared matters more than being narrow.
  const asItIs = join.common === true || join.conjuncts.some(isIndexedNearness) || isConstant(join.right);
  return withInputs(join, (side) => {
    const fields = fieldsOf(side).filter((field) => needed.includes(field));
    const pruned = prune(side, fields);
    return asItIs || fieldsOf(pruned).length === fields.length ? pruned : projection(pruned, fields.map(passed));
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
    case "group": {
      const aggregations = relation.aggregations.filter(isNeeded);
      const read = fieldsIn([...expressionsOf(relation.keys), ...aggregations.flatMap(({ operands }) => operands)]);
      return { ...relation, aggregations, input: prune(relation.input, read) };
    }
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
