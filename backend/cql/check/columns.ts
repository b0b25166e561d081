/** Finds what the name of a column stands for. */
import { CqlError } from "../error.ts";
import { didYouMean, folded, listed, named, shortened } from "../names.ts";
import { constant, reference, type Expression } from "../plan/expression.ts";
import type { Name, Term } from "../syntax/ast.ts";
import type { Clause, NamedField, Scope } from "./context.ts";

export const NO_CLOCK =
  "A query has a result at every instant, so it needs no clock. For recent rows, give a stream a window.";

function tablesNamed(scope: Scope, { text }: Name): Scope["tables"] {
  return scope.tables.filter(({ name }) => name !== undefined && folded(name) === folded(text));
}

export function unknownTable(scope: Scope, table: Name): CqlError {
  const names = scope.tables.flatMap(({ name }) => name ?? []);
  const suggestion = didYouMean(table.text, names) ?? (names.length > 0 ? `FROM has ${listed(names)}.` : undefined);
  return new CqlError(`There is no ${shortened(table.text)} in FROM`, table.at, suggestion);
}

/** What `*` or `table.*` stands for. */
export function columnsOf(scope: Scope, table?: Name): NamedField[] {
  if (table) return tablesNamed(scope, table).flatMap(({ columns }) => columns);
  return scope.tables.flatMap(({ columns, merged }) => columns.filter(({ field }) => !merged?.includes(field)));
}

export function findColumn(scope: Scope, name: Name, table?: Name): NamedField | undefined {
  const found = named(columnsOf(scope, table), name.text);
  if (found.length <= 1) return found[0];
  const owners = scope.tables.filter(({ columns }) => columns.some((column) => found.includes(column)));
  const choices = owners.map((owner) => `${owner.name ?? "<alias>"}.${name.text}`).join(" or ");
  throw new CqlError(`More than one source has a column ${name.text}`, name.at, `Write ${choices}.`);
}

function unknownColumn(clause: Clause, scopes: Scope[], name: Name, table?: Name): CqlError {
  const typed = shortened(name.text);
  const columns = scopes.flatMap((scope) => columnsOf(scope, table));
  if (table && columns.length === 0) return unknownTable({ tables: scopes.flatMap(({ tables }) => tables) }, table);
  const names = [...columns, ...(table ? [] : (clause.aliases ?? []))].map((column) => column.name);
  let suggestion =
    didYouMean(name.text, names) ?? `The columns are ${listed(names)}.${table ? "" : ` For text, write '${typed}'.`}`;
  if (/^(now|current_(timestamp|time|date))$/i.test(typed)) suggestion = NO_CLOCK;
  if (!table && clause.laterNames?.some((later) => folded(later) === folded(name.text))) {
    suggestion = `${clause.name} comes before the select list. Repeat the expression, or use HAVING for an aggregate.`;
  }
  return new CqlError(`There is no column ${typed}${table ? ` in ${table.text}` : ""}`, name.at, suggestion);
}

/** For where a constant text would be pointless, so that a word in double quotes can only be a misspelt name. */
export function asName(term: Term): Term {
  return term.kind === "column" ? { ...term, name: { ...term.name, doubleQuoted: false } } : term;
}

export function checkColumn(clause: Clause, name: Name, table?: Name): Expression {
  const [total] = table ? [] : named(clause.totals ?? [], name.text);
  if (total) return total.expression;
  const scopes: Scope[] = [];
  for (let scope: Scope | undefined = clause.scope; scope; scope = scope.outer) {
    const depth = scopes.push(scope) - 1;
    const column = findColumn(scope, name, table);
    if (column && depth > (clause.correlates ? 1 : 0)) {
      throw new CqlError(
        `${name.text} belongs to an outer query, and cannot be used here`,
        name.at,
        "A subquery that is one SELECT can name, in its WHERE, the columns of the query directly around it.",
      );
    }
    if (column) return reference(column.field, table?.at ?? name.at);
    if (table && tablesNamed(scope, table).length > 0) break;
    const [alias] = table || depth > 0 ? [] : named(clause.aliases ?? [], name.text);
    if (alias) return alias.expression;
  }
  if (table || !name.doubleQuoted) throw unknownColumn(clause, scopes, name, table);
  clause.context.compilation.notes.add(`No column is called "${shortened(name.text)}", so it is read as text.`);
  return constant(name.text, "text");
}
