/** Checks UNION, EXCEPT and INTERSECT. */
import { CqlError } from "../error.ts";
import { reference, type Field } from "../plan/expression.ts";
import { applied } from "../plan/fold.ts";
import type { Relation } from "../plan/relation.ts";
import type { Combination } from "../syntax/ast.ts";
import type { Checked } from "./context.ts";
import { asRelation, streamIfGrowing } from "./streams.ts";
import { refuseMotions, unified } from "./types.ts";

export function checkCombination({ kind, all, at }: Combination, left: Checked, right: Checked): Checked {
  const word = kind.toUpperCase();
  if (all && kind !== "union")
    throw new CqlError(`There is no ${word} ALL`, at, `Write ${word}, or use EXISTS to keep duplicates.`);
  if (left.columns.length !== right.columns.length) {
    const message = `The two sides of ${word} have ${left.columns.length} and ${right.columns.length} columns`;
    throw new CqlError(message, at, "Select the same columns on both, with NULL for one that is missing.");
  }
  const pairs = left.columns.map(({ field }, index) => [reference(field), reference(right.columns[index].field)]);
  if (!all) refuseMotions(pairs.flat(), word, at);
  const fields = pairs.map((pair, index): Field => {
    const [{ field: a }, { field: b }] = pair;
    const type = unified(pair, `Column ${index + 1} of ${word}`, at)[1];
    return a.source && a.source === b.source && a.name === b.name ? { ...a } : { name: left.columns[index].name, type };
  });
  const side = (checked: Checked): Relation => ({
    kind: "project",
    input: asRelation(checked),
    outputs: fields.map((field, index) => ({ field, expression: reference(checked.columns[index].field) })),
  });

  let relation: Relation;
  if (kind === "union") relation = { kind: "union", inputs: [side(left), side(right)], fields };
  else {
    const conjuncts = fields.map((field, index) => applied("IS", [reference(field), pairs[index][1]], "boolean", at));
    relation = {
      kind: "join",
      how: kind === "except" ? "anti" : "semi",
      left: side(left),
      right: asRelation(right),
      conjuncts,
    };
  }
  const columns = left.columns.map(({ name }, index) => ({ name, field: fields[index] }));
  return streamIfGrowing({
    relation: all ? relation : { kind: "distinct", input: relation },
    columns,
    kind: "relation",
  });
}
