/** Checks one SELECT, clause by clause. */
import { CqlError } from "../error.ts";
import { MOST } from "../limits.ts";
import { distinctNames, named } from "../names.ts";
import { fieldsIn, readsOnly, reference, routineOf, type Expression, type Field } from "../plan/expression.ts";
import { fieldsOf, filtered, passed, type Output, type Relation } from "../plan/relation.ts";
import type { Item, Ordering, Select, Term } from "../syntax/ast.ts";
import { asName, columnsOf, unknownTable } from "./columns.ts";
import type { Attachment, Checked, Clause, Context, Scope } from "./context.ts";
import { checkFrom } from "./from.ts";
import { byOrdinal, checkKey, keyForCorrelation, keysFor, outputOf } from "./grouping.ts";
import { streamed, streamIfGrowing } from "./streams.ts";
import { attached } from "./subqueries.ts";
import { areAlike, checkCondition, checkValue } from "./terms.ts";
import { refuseMotions, refuseShapes } from "./types.ts";

/** The rows that a SELECT has come to, and what is still to be worked out from them. */
interface Selection {
  relation: Relation;
  items: { name: string; expression: Expression }[];
  sortKeys: Expression[];
  correlation: Expression[];
  single?: boolean;
  counts?: boolean;
}

function defaultName(term: Term, expression: Expression, scope: Scope): string | undefined {
  if (term.kind === "cast") return defaultName(term.operand, expression, scope);
  if (term.kind === "column") return named(columnsOf(scope, term.table), term.name.text)[0]?.name;
  if (expression.kind === "field") return expression.field.name;
  return term.kind === "call" ? (routineOf(expression)?.name ?? term.name.text.toLowerCase()) : undefined;
}

function checkItems(items: readonly Item[], clause: Clause): Selection["items"] {
  const checked: Selection["items"] = [];
  for (const item of items) {
    if (item.kind === "term") {
      const expression = checkValue(item.alias ? item.term : asName(item.term), clause);
      const name =
        item.alias?.text || defaultName(item.term, expression, clause.scope) || `column${checked.length + 1}`;
      checked.push({ name, expression });
    } else {
      const columns = columnsOf(clause.scope, item.table);
      if (item.table && columns.length === 0) throw unknownTable(clause.scope, item.table);
      for (const { name, field } of columns) checked.push({ name, expression: reference(field, item.at) });
    }
    if (checked.length > MOST.columns) {
      throw new CqlError(
        `A SELECT may have ${MOST.columns} columns`,
        item.kind === "term" ? item.term.at : item.at,
        "Name only those that you need.",
      );
    }
  }
  return distinctNames(checked.map(({ name }) => name)).map((name, index) => ({ ...checked[index], name }));
}

/** Here, unlike elsewhere, a name of the select list comes before a source's column. */
function checkSortKey({ term }: Ordering, clause: Clause): Expression {
  const [alias] = term.kind === "column" && !term.table ? named(clause.aliases!, term.name.text) : [];
  const key = alias?.expression ?? byOrdinal(term, clause) ?? checkValue(asName(term), clause);
  if (term.kind === "literal" && typeof term.value === "string") {
    throw new CqlError("ORDER BY a text puts nothing in order", term.at, "Write the name of a column, without quotes.");
  }
  refuseShapes([key], "ORDER BY", term.at);
  return key;
}

/** After `avg(kmh) AS kmh`, HAVING can mean only the average by `kmh`, unless the column is grouped by. */
function totalsAmong(items: Selection["items"], aggregated: readonly Field[], groupBy: readonly Term[] = []) {
  const grouped = groupBy.flatMap((term) => (term.kind === "column" ? [{ name: term.name.text }] : []));
  const isTotal = (expression: Expression) => fieldsIn([expression]).some((field) => aggregated.includes(field));
  return items.filter(({ name, expression }) => isTotal(expression) && named(grouped, name).length === 0);
}

/** FROM and WHERE. */
function checkRows({ from, where, items }: Select, context: Context) {
  const { relation, scope } = checkFrom(from, context);
  const attachments: Attachment[] = [];
  const laterNames = items.flatMap((item) => (item.kind === "term" && item.alias ? [item.alias.text] : []));
  const clause = { name: "WHERE", context, scope, attachments, laterNames, correlates: context.correlates };
  const conjuncts = where ? checkCondition(where, clause) : [];
  const joined = attached(relation, attachments);
  const fields = fieldsOf(joined);
  const correlation = conjuncts.filter((conjunct) => !readsOnly(conjunct, fields));
  const own = conjuncts.filter((conjunct) => readsOnly(conjunct, fields));
  return { rows: filtered(joined, own), scope, correlation };
}

/** All up to the select list, which is checked but not yet worked out. */
function checkSelection(select: Select, context: Context): Selection {
  const { rows, scope, correlation } = checkRows(select, context);
  const grouping: Clause["grouping"] = { aggregations: [], attachments: [] };
  const attachments: Attachment[] = [];
  const clause: Clause = { name: "SELECT", context, scope, attachments, grouping };
  const items = checkItems(select.items, clause);
  const { aggregations } = grouping;
  const aggregated = aggregations.map(({ field }) => field);
  const later = { ...clause, aliases: items, totals: totalsAmong(items, aggregated, select.groupBy) };
  const having = select.having ? checkCondition(select.having, { ...later, name: "HAVING" }) : [];
  if ((select.orderBy?.length ?? 0) > MOST.columns)
    throw new CqlError(`ORDER BY may have ${MOST.columns} columns`, select.at);
  const sortKeys = (select.orderBy ?? []).map((key) => checkSortKey(key, { ...later, name: "ORDER BY" }));
  if (!select.groupBy && aggregations.length === 0) {
    if (select.having) throw new CqlError("HAVING needs GROUP BY or an aggregate", select.having.at, "Use WHERE.");
    return { relation: attached(rows, attachments), items, sortKeys, correlation };
  }

  const keyClause = { name: "GROUP BY", context, scope, attachments: grouping.attachments, aliases: items };
  const written = (select.groupBy ?? []).map((term) => checkKey(term, keyClause, aggregated));
  // A subquery of the select list that is grouped by must be joined before the grouping, and any other after it.
  const groupedBy = fieldsIn(written);
  const early = attachments.filter(({ mark, right }) =>
    (mark ? [mark] : fieldsOf(right)).some((field) => groupedBy.includes(field)),
  );
  const input = attached(rows, [...grouping.attachments, ...early]);
  const tied = correlation.flatMap((conjunct) => keyForCorrelation(conjunct, fieldsOf(input), select.at));
  const { keys, regroup } = keysFor(input, [...written, ...tied], select.at);
  const late = attachments
    .filter((join) => !early.includes(join))
    .map((join) => ({ ...join, conjuncts: join.conjuncts.map(regroup) }));
  const [{ expression: first }] = items;
  const isCount = aggregations.some(
    ({ callee, field }) => callee === "count" && first.kind === "field" && first.field === field,
  );
  return {
    items: items.map(({ name, expression }) => ({ name, expression: regroup(expression) })),
    relation: filtered(attached({ kind: "group", input, keys, aggregations }, late), having.map(regroup)),
    sortKeys: sortKeys.map(regroup),
    correlation: correlation.map(regroup),
    single: !select.groupBy,
    counts: isCount && !select.groupBy && !select.having && !select.limit,
  };
}

export function checkSelect(select: Select, context: Context): Checked {
  const { relation: input, items, sortKeys, correlation, single, counts } = checkSelection(select, context);
  const { at, distinct, limit, streamer, orderBy = [] } = select;
  const outputs: Output[] = [];
  const fieldFor = (expression: Expression, name?: string) => {
    let output = outputs.find((known) => areAlike([known.expression], [expression]));
    if (!output) outputs.push((output = outputOf(expression, name)));
    return output.field;
  };
  const columns = items.map(({ name, expression }) => ({ name, field: fieldFor(expression, name) }));
  const shown = outputs.length;
  const order = orderBy.map(({ descending, nullsFirst, term }, index) => {
    const field = fieldFor(sortKeys[index]);
    if (!distinct || outputs.length === shown) return { field, descending, nullsFirst };
    throw new CqlError("With DISTINCT, ORDER BY can use only what is selected", term.at, "Add it to the select list.");
  });
  const selected = items.map(({ expression }) => expression);
  if (distinct) refuseMotions(selected, "DISTINCT", at);

  if (correlation.length > 0) {
    if (streamer ?? limit) {
      const message = `A subquery that names outer columns cannot have ${streamer ?? "LIMIT"}`;
      throw new CqlError(message, limit?.at ?? at, "Use an aggregate such as max, or a join.");
    }
    const own = fieldsOf(input);
    const tied = fieldsIn(correlation).filter(
      (field) => own.includes(field) && !outputs.some((output) => output.field === field),
    );
    const relation: Relation = { kind: "project", input, outputs: [...outputs, ...tied.map(passed)] };
    return { relation, columns, kind: "relation", correlation, single, counts };
  }

  let relation: Relation = { kind: "project", input, outputs };
  if (distinct) relation = { kind: "distinct", input: relation };
  if (limit) relation = { kind: "top", input: relation, order, count: limit.count, offset: limit.offset };
  const checked = streamIfGrowing({
    relation,
    columns,
    kind: "relation",
    order,
    single: single || limit?.count === 1,
    counts,
  });
  return streamer ? streamed(streamer, checked) : checked;
}
