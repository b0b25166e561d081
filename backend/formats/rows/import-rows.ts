/** Sends a file's rows to a stream or a table, from within the server or from a terminal. */
import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { SourceRequest, type RowsTaken, type SourceRow } from "../../protocol/catalog.ts";
import { parse, Problem } from "../../protocol/problem.ts";
import { MOST_REJECTED_ROWS, type Rejection, type RowImport, type RowImportQuery } from "../../protocol/row-imports.ts";
import { isTotals } from "../imports/csv.ts";
import { option, quoted, refusal } from "../imports/sheet.ts";
import { isNothing, sampleOf, textOf } from "./cells.ts";
import type { Entry } from "./entry.ts";
import { headingOf, inferredLayout, lookUp, matchedLayout, type Layout } from "./layout.ts";
import type { RowFile } from "./row-file.ts";
import { rowReader, type TypedRow } from "./row-reader.ts";

export interface Destination {
  name: string;
  /** Undefined if there is none of that name. */
  source: SourceRequest | undefined;
  timeZone: string;
  create(source: SourceRequest): Promise<unknown>;
  publish(rows: SourceRow[]): Promise<RowsTaken>;
  onWarning?(warning: string): void;
  onRejection?(rejection: Rejection): void;
}

export const sameName = (one: string, other: string) =>
  one.normalize().toLowerCase() === other.normalize().toLowerCase();

function keyOf(file: RowFile, { columns }: Layout, { key }: RowImportQuery): string {
  const heading = key === undefined ? (lookUp(file.headings, "id") ?? file.headings[0]) : headingOf(file, key, "key");
  if (key === undefined && new Set(sampleOf(file, heading).map(([, cell]) => textOf(cell))).size < file.sample.length) {
    const remedies = `${option("key", "HEADING")}, or make a stream with ${option("kind", "stream")}`;
    throw refusal(
      `would make a table, but ${quoted(heading)} does not tell its rows apart; name its key with ${remedies}`,
    );
  }
  return columns[file.headings.indexOf(heading)].name;
}

function newSource(file: RowFile, name: string, options: RowImportQuery): [SourceRequest, Layout] {
  if (!options.create) {
    const remedy = "to make it from the file's columns, give --create (in a URL, create=true)";
    throw new Problem("not-found", `there is no stream or table ${quoted(name)}; ${remedy}`);
  }
  const isTable = options.kind === "table" || (options.kind === undefined && options.key !== undefined);
  const layout = inferredLayout(file, isTable ? { ...options, timeColumn: "" } : options);
  const kind = options.kind ?? (layout.time ? "stream" : "table");
  const columns = layout.columns.map(({ name, type }) => ({ name, type }));
  return [
    parse(SourceRequest, { kind, name, columns, ...(kind === "table" && { key: keyOf(file, layout, options) }) }),
    layout,
  ];
}

/** The same row of the same file has the same id, so sending a file again doubles nothing. Ids sort as rows do. */
function idOf({ row, at, values }: TypedRow): string {
  const digest = createHash("sha1")
    .update(JSON.stringify([at, values]))
    .digest("base64url");
  return `${String(row).padStart(10, "0")}-${digest.slice(0, 12)}`;
}

export async function importRows(file: RowFile, to: Destination, options: RowImportQuery): Promise<RowImport> {
  const [source, layout] = to.source
    ? [to.source, matchedLayout(file, to.source.columns, to.source.kind === "stream", options)]
    : newSource(file, to.name, options);
  const { kind, name, columns } = source;
  const idHeading = options.idColumn === undefined ? undefined : headingOf(file, options.idColumn, "idColumn");
  if (kind === "table" && idHeading) throw new Problem("invalid-request", "idColumn: a table's rows go by its key");
  const key = kind === "table" ? layout.columns.findIndex((column) => column.name === source.key) : -1;
  if (key >= 0 && layout.columns[key].heading === undefined)
    throw refusal(`has no column ${quoted(columns[key].name)}, the table's key`);
  const read = await rowReader(file, layout, options, to.timeZone);

  const { dryRun } = options;
  const counts = { taken: 0, adjusted: 0, dropped: 0, rejected: 0 };
  const result: RowImport = {
    source: name,
    kind,
    columns,
    created: !to.source,
    format: file.format,
    dryRun,
    ...counts,
    rejections: [],
    warnings: [],
  };
  function warn(warning: string): void {
    if (result.warnings.includes(warning) || result.warnings.length >= 200) return;
    result.warnings.push(warning);
    to.onWarning?.(warning);
  }
  function reject(rejection: Rejection): [] {
    if (result.rejected++ < MOST_REJECTED_ROWS) result.rejections.push(rejection);
    to.onRejection?.(rejection);
    return [];
  }
  function sendable(entry: Entry): { row: number; sent: SourceRow }[] {
    const typed = read(entry);
    // A row of sums seldom fits its columns, and one that does may be a row like any other.
    const isSums = file.format === "csv" && isTotals(file.headings.map((one) => textOf(entry.cells.get(one) ?? "")));
    if ("cause" in typed) return isSums ? [] : reject(typed);
    if (isSums) warn(`Row ${entry.row} looks like a spreadsheet's totals, and was taken as data; delete it if it is.`);
    const { row, at } = typed;
    const given = idHeading === undefined ? undefined : entry.cells.get(idHeading);
    if (idHeading && isNothing(given)) return reject({ row, cause: `${idHeading}: is empty, and is the row's id` });
    if (typed.values[key] === null)
      return reject({ row, cause: `${columns[key].name}: is empty, and is the table's key` });
    if (file.format !== "csv") {
      for (const heading of entry.cells.keys())
        if (!file.headings.includes(heading)) warn(`Not read: ${quoted(heading)}.`);
    }
    const id = idHeading ? textOf(given) : at === undefined ? undefined : idOf(typed);
    return [
      { row, sent: { id, at, values: Object.fromEntries(columns.map(({ name }, i) => [name, typed.values[i]])) } },
    ];
  }

  layout.warnings.forEach(warn);
  if (kind === "stream" && !layout.time) warn("There is no column of times, so the rows happen now.");
  if (kind === "table" && !to.source)
    warn(`The table's key is ${quoted(source.key)}: a row replaces any other with its key.`);
  if (!to.source && !dryRun) await to.create(source);
  for await (const batch of file.batches) {
    const rows = batch.flatMap(sendable);
    const { taken, adjusted, dropped, refused } =
      dryRun || rows.length === 0
        ? await setImmediate({ ...counts, taken: rows.length, refused: [] })
        : await to.publish(rows.map(({ sent }) => sent));
    result.taken += taken;
    result.adjusted += adjusted;
    result.dropped += dropped;
    for (const { row, error } of refused)
      reject({ row: rows[row].row, cause: error.detail.replace(/^rows\[\d+\][.:]? ?(values\.)?/, "") });
  }
  result.rejections.sort((a, b) => a.row - b.row);
  return result;
}
