/** Checks FROM: sources, windows, samples and joins. */
import { CqlError } from "../error.ts";
import { didYouMean, folded, listed, named, shortened } from "../names.ts";
import { reference, type Expression, type Field } from "../plan/expression.ts";
import { filtered, type Relation } from "../plan/relation.ts";
import type { Joined, Name, Table } from "../syntax/ast.ts";
import { chosen } from "./calls.ts";
import { findColumn } from "./columns.ts";
import type { Attachment, Checked, Clause, Context, Scope } from "./context.ts";
import { checkOperator } from "./operators.ts";
import { asRelation, visible } from "./streams.ts";
import { attached } from "./subqueries.ts";
import { checkCondition, checkValue } from "./terms.ts";
import { refuseMotions, required } from "./types.ts";

const columnsFor = (fields: readonly Field[]) => fields.map((field) => ({ name: field.name, field }));

function checkNamed(name: Name, { compilation, definitions }: Context): Checked {
  const [definition] = named(definitions, name.text);
  if (definition) return visible(definition.check());
  const { sources, views = [] } = compilation.catalog;
  const [source] = named(sources, name.text);
  if (source) {
    const fields = source.columns.map(({ name, type }) => ({ name, type, source: source.name }));
    return { relation: { kind: "scan", source, fields }, columns: columnsFor(fields), kind: source.kind };
  }
  const view = compilation.checkView(name);
  if (view) return visible(view);
  const names = [...definitions, ...sources, ...views].map(({ name }) => name);
  const suggestion = didYouMean(name.text, names) ?? `There are ${listed(names)}.`;
  throw new CqlError(`There is no source or view ${shortened(name.text)}`, name.at, suggestion);
}

function checkTableOperator(
  { name, input, operands, at }: Extract<Table, { kind: "operator" }>,
  context: Context,
): Checked {
  const { operators } = context.compilation.library;
  const overloads = named(operators, name.text);
  if (overloads.length === 0) {
    throw new CqlError(
      `There is no operator ${shortened(name.text)}`,
      at,
      didYouMean(
        name.text,
        operators.map(({ name }) => name),
      ),
    );
  }
  const clause: Clause = { name: "An operator's argument", context, scope: { tables: [] } };
  const [operator, constants] = chosen(
    overloads,
    operands.map((operand) => checkValue(operand, clause)),
    at,
  );
  const values = constants.map((operand) => (operand.kind === "constant" ? operand.value : null));
  if (values.includes(null)) throw new CqlError(`The arguments of ${operator.name} cannot be null`, at);
  const given = checkTable(input, context);
  const outputs = operator.takes.map(({ name, type }) => {
    const [column] = named(given.columns, name);
    if (!column) {
      const suggestion = `It takes ${operator.takes.map(({ name }) => name).join(", ")}. Name a column with AS.`;
      throw new CqlError(`${operator.name} needs a column ${name}`, input.at, suggestion);
    }
    return {
      field: { name, type },
      expression: required(reference(column.field), type, `${operator.name}'s ${name}`, input.at),
    };
  });
  const fields = operator.gives.map(({ name, type }) => ({ name, type }));
  const taken: Relation = { kind: "project", input: asRelation(given), outputs };
  return {
    relation: { kind: "operator", input: taken, operator, values, fields },
    columns: columnsFor(fields),
    kind: "relation",
  };
}

const nameOfTable = (table: Table) => table.alias ?? (table.kind === "query" ? undefined : table.name);

function checkTable(table: Table, context: Context): Checked {
  context.compilation.spend("relations", table.at);
  let checked: Checked;
  if (table.kind === "named") checked = checkNamed(table.name, context);
  else if (table.kind === "operator") checked = checkTableOperator(table, context);
  else checked = visible(context.compilation.check(table.query, { ...context, correlates: false }));

  const { window, samplePercent: percent = 100 } = table;
  // The sample comes first, so that a window of five rows holds five.
  const input: Relation = percent < 100 ? { kind: "sample", input: checked.relation, percent } : checked.relation;
  if (!window) return { ...checked, relation: input };
  if (checked.kind === "relation") {
    const [subject, argument] = table.kind === "named" ? [table.name.text, table.name.text] : ["This", "SELECT …"];
    const suggestion = `Leave the window out, or put it on the stream of new rows: Istream(${argument}) [Range 5 minutes].`;
    throw new CqlError(`${subject} is a relation, and a window needs a stream`, window.at, suggestion);
  }
  const { columns } = checked;
  if (window.kind !== "rows") return { relation: { kind: "window", input, window }, columns, kind: "relation" };
  const scope = { tables: [{ name: nameOfTable(table)?.text, columns }] };
  const partition = window.partition.map((term) => checkValue(term, { name: "Partition By", context, scope }));
  refuseMotions(partition, "Partition By", window.at);
  return { relation: { kind: "window", input, window: { ...window, partition } }, columns, kind: "relation" };
}

function checkUsing(name: Name, sides: Scope[], context: Context): { equality: Expression; merged: Field } {
  const [left, right] = sides.map((side) => findColumn(side, name)?.field);
  if (!left || !right)
    throw new CqlError(`USING needs a column ${shortened(name.text)} on both sides`, name.at, "Use ON.");
  return {
    equality: checkOperator("=", [reference(left), reference(right)], name.at, context.compilation),
    merged: right,
  };
}

export function checkFrom(from: readonly Joined[], context: Context): { relation: Relation; scope: Scope } {
  let scope: Scope = { tables: [], outer: context.outer };
  let relation: Relation | undefined;
  for (const { table, how, on, using = [] } of from) {
    const checked = checkTable(table, context);
    const name = nameOfTable(table);
    if (name && scope.tables.some((other) => other.name !== undefined && folded(other.name) === folded(name.text))) {
      throw new CqlError(`FROM has ${name.text} twice`, name.at, "Give each a name of its own with AS.");
    }
    const { columns } = checked;
    const pairs = using.map((column) => checkUsing(column, [scope, { tables: [{ columns }] }], context));
    scope = {
      ...scope,
      tables: [...scope.tables, { name: name?.text, columns, merged: pairs.map(({ merged }) => merged) }],
    };

    const attachments: Attachment[] = [];
    const clause = how === "inner" ? { name: "ON", attachments } : { name: "The ON of a LEFT JOIN" };
    const conjuncts = on ? checkCondition(on, { ...clause, context, scope }) : pairs.map(({ equality }) => equality);
    const right = asRelation(checked);
    if (!relation) relation = right;
    else if (attachments.length === 0) relation = { kind: "join", how, left: relation, right, conjuncts };
    else
      relation = filtered(
        attached({ kind: "join", how, left: relation, right, conjuncts: [] }, attachments),
        conjuncts,
      );
  }
  return { relation: relation!, scope };
}
