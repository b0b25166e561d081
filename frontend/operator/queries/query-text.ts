/** The little that the page has to know of a query's text. The server alone says whether it is valid. */
import type { Column } from "../../../backend/protocol/catalog.ts";

export interface Fault {
  message: string;
  line?: number;
  column?: number;
  suggestion?: string;
}

export type Asked = { cql: string } | { plan: unknown };
export interface Sorting {
  column: string;
  descending: boolean;
}

const COMMENTS_AND_QUOTES = /--.*|\/\*[^]*?\*\/|'(?:[^']|'')*'|"(?:[^"]|"")*"/g;
const RESERVED =
  /^(select|distinct|all|from|where|group|having|order|by|union|except|intersect|with|as|join|on|and|or|not|in|is|between|i?like|exists|case|when|then|else|null|true|false|[idr]stream)$/i;

export const quoteText = (text: string) => `'${text.replaceAll("'", "''")}'`;
export const quoteName = (name: string) =>
  /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !RESERVED.test(name) ? name : `"${name.replaceAll('"', '""')}"`;

/** Text that begins with a brace is a plan of boxes and arrows. */
export const isPlan = (text: string) => text.trimStart().startsWith("{");

export function readText(text: string): { asked: Asked; fault?: undefined } | { asked?: undefined; fault: Fault } {
  if (!isPlan(text)) return { asked: { cql: text } };
  try {
    return { asked: { plan: JSON.parse(text) } };
  } catch (error) {
    const { message } = error as SyntaxError;
    const [, line, column] = /line (\d+) column (\d+)/.exec(message) ?? [];
    const where = line ? { line: Number(line), column: Number(column) } : {};
    return { fault: { message: `The plan is not JSON: ${message.replace(/ (in JSON )?at .*/, "")}`, ...where } };
  }
}

export const textOf = ({ cql, plan }: { cql?: string; plan?: unknown }) => cql ?? JSON.stringify(plan, null, 2);

/** Without comments, and with every text empty. */
function bare(cql: string): string {
  return cql.replace(COMMENTS_AND_QUOTES, (found) => (found[0] === '"' ? found : found[0] === "'" ? "''" : " "));
}

export const asksForPlan = (text: string) => /^\s*explain\b/i.test(bare(text));
export const counts = (text: string) => /\bcount\s*\(/i.test(bare(text));

export function textsIn(cql: string): string[] {
  const quoted = cql.match(COMMENTS_AND_QUOTES)?.filter((found) => found[0] === "'") ?? [];
  return quoted.map((text) => text.slice(1, -1).replaceAll("''", "'"));
}

/**
 * Events come in no order, so the page sorts them as the query's last ORDER BY does. It can if that names columns of
 * the result. Otherwise this gives `undefined`, and the rows have to come from the server.
 */
export function sortingOf(cql: string, columns: Column[]): Sorting[] | undefined {
  const clauses = bare(cql).split(/\border\s+by\b/i);
  if (clauses.length === 1) return [];
  const terms = clauses[clauses.length - 1].replace(/\blimit\s+\d+(\s+offset\s+\d+)?|;/gi, "").split(",");
  const sorting = terms.flatMap((term) => {
    const [, name, direction] = /^\s*("[^"]+"|[\p{L}\p{N}_]+)(?:\s+(asc|desc))?\s*$/iu.exec(term) ?? [];
    const wanted = name?.replaceAll('"', "").toLowerCase();
    const column = columns[Number(name) - 1] ?? columns.find((column) => column.name.toLowerCase() === wanted);
    return column ? [{ column: column.name, descending: direction?.toLowerCase() === "desc" }] : [];
  });
  return sorting.length === terms.length ? sorting : undefined;
}
