/** An origin-destination matrix: a row for each cell, or a square with origins down the side. */
import { MOST_CELLS, type MatrixCell } from "../../protocol/demand.ts";
import { Problem } from "../../protocol/problem.ts";
import type { TableQuery } from "../../protocol/table-imports.ts";
import { TOTAL } from "../imports/csv.ts";
import { option, quoted, refusal, RowError } from "../imports/sheet.ts";
import { isNothing, textOf } from "../rows/cells.ts";
import { idFinder } from "../rows/known-ids.ts";
import { marksOf } from "../rows/numbers.ts";
import { openRowUpload } from "../rows/row-file.ts";
import { listed, Table } from "../rows/table.ts";

const ZONE = "(zone|taz)?(id|no|nr)?";
const FIELDS = {
  from: [`(from|origin|orig|source|start|o|fran|von|quelle|origem)${ZONE}`, "zone(from|origin)"],
  to: [`(to|destination|dest|target|end|d|till|nach|ziel|destino)${ZONE}`, "zone(to|destination)"],
  vehicles: [
    "vehicles|veh|cars|vph|fordon|fahrzeuge",
    "trips|count|flow|volume|demand|resor|fahrten",
    "value|amount|total",
  ],
  profile: ["(time)?profile(id|name)?"],
};
const isTotal = (text: string) => TOTAL.test(text) || /^all$/i.test(text);
/** More than any pair of zones has in a day. */
const MOST_VEHICLES = 10_000_000;

type MatrixTable = Table<keyof typeof FIELDS>;
type Find = (text: string) => string | undefined;

/** Cells for the same pair and profile are added up, as a file by purpose or by mode needs. */
class Cells {
  readonly #cells = new Map<string, MatrixCell>();
  repeats = 0;

  add(cell: MatrixCell): void {
    if (cell.vehicles === 0) return;
    const key = `${cell.from}\n${cell.to}\n${cell.profile ?? ""}`;
    const earlier = this.#cells.get(key);
    if (earlier) this.repeats++;
    else if (this.#cells.size === MOST_CELLS) throw new Problem("too-large", `body: has over ${MOST_CELLS} cells`);
    this.#cells.set(key, { ...cell, vehicles: cell.vehicles + (earlier?.vehicles ?? 0) });
  }

  list(): MatrixCell[] {
    return [...this.#cells.values()];
  }
}

const vehiclesBy = (read: (cell: unknown) => number) => (cell: unknown) => {
  const vehicles = read(cell);
  if (vehicles >= 0 && vehicles <= MOST_VEHICLES) return vehicles;
  throw new RowError(`${quoted(textOf(cell))} is not from 0 to ${MOST_VEHICLES} vehicles`);
};

const hasVehicles = (text: string) => marksOf(text).length > 0 && /^[^e]*[1-9]/i.test(text);
const unknown = (text: string) => `${quoted(text)} is not one of the zones`;

async function readLong(table: MatrixTable, find: Find, cells: Cells): Promise<void> {
  table.need("vehicles");
  const readVehicles = vehiclesBy(await table.numbers(table.heading("vehicles")));
  await table.each((entry) => {
    const first = table.text(entry, "from") ?? "";
    if (isTotal(first) && !find(first)) return;
    const [from, to] = (["from", "to"] as const).map((field) => {
      const text = table.id(entry, field);
      const zone = find(text);
      if (zone === undefined) throw table.fault(field, unknown(text));
      return zone;
    });
    const profile = table.text(entry, "profile") && table.id(entry, "profile");
    cells.add({ from, to, vehicles: table.required(entry, "vehicles", readVehicles), profile });
  });
  table.warnOfUnread();
}

async function readSquare(table: MatrixTable, find: Find, cells: Cells): Promise<void> {
  const { headings, format, sample } = table.file;
  // JSON puts the keys that are numbers first, wherever they were written.
  const side = (format === "csv" ? headings[0] : headings.find((heading) => !find(heading))) ?? "";
  const columns = headings.filter((heading) => heading !== side && find(heading));
  if (columns.length === 0 || find(side)) {
    const long = `from, to and vehicles, which ${option("column", "FIELD=HEADING")} can name`;
    throw refusal(
      `has the headings ${listed(headings)}; a matrix needs either ${long}, or a corner and then the zones' ids`,
    );
  }
  // A sparse column may not show the decimal mark, so the square is judged as one column.
  const all = sample
    .slice(0, 50)
    .flatMap(({ row, cells }) => columns.map((one) => ({ row, cells: new Map([["", cells.get(one)]]) })));
  const readVehicles = vehiclesBy(await table.numbers("", { ...table.file, headings: [""], sample: all }));
  const others = headings.filter((heading) => heading !== side && !find(heading) && !isTotal(heading));
  await table.each(({ row, cells: given }) => {
    const text = textOf(given.get(side) ?? "").trim();
    const from = find(text);
    if (from === undefined && isTotal(text)) return;
    if (from === undefined) throw new RowError(text ? unknown(text) : "has no zone in its first cell");
    // A column of names is harmless, but one of vehicles is traffic that would be lost.
    for (const heading of others.filter((one) => hasVehicles(textOf(given.get(one) ?? "")))) {
      table.attempt(row, `${text} to ${heading}`, () => {
        throw new RowError(unknown(heading));
      });
    }
    for (const heading of columns.filter((one) => !isNothing(given.get(one)))) {
      table.attempt(row, `${text} to ${heading}`, () =>
        cells.add({ from, to: find(heading) ?? heading, vehicles: readVehicles(given.get(heading)) }),
      );
    }
  });
  if (others.length > 0) table.warnings.add(`These columns are not zones, and were not read: ${listed(others)}.`);
  table.warnings.add("It was read as a square, with origins down the side and destinations along the top.");
}

export async function readMatrix(bytes: Uint8Array, options: TableQuery, zoneIds: readonly string[]) {
  const [file, find, cells] = [await openRowUpload(bytes, { numbered: true }), idFinder(zoneIds), new Cells()];
  const table = new Table(file, FIELDS, options);
  // In a square, zones called O and D must not be taken for the long form's headings.
  const isLong = table.has("from") && table.has("to") && !file.headings.slice(1).every(find);
  await (isLong ? readLong : readSquare)(table, find, cells);
  const list = cells.list();
  table.refuseIfEmpty(list.length, "cells above 0");
  if (cells.repeats > 0) table.warnings.add(`Cells that repeat a pair of zones were added to it: ${cells.repeats}.`);
  return { cells: list, outcome: table.outcome(list.length) };
}
