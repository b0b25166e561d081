import { setImmediate } from "node:timers/promises";
import { parse, type CsvError } from "csv-parse/sync";
import { inSlices } from "../../traffic/imports/slices.ts";
import { LENIENT, lenientParser } from "../lenient-csv.ts";
import { columnsOf, kindOf, lacksColumns, settled } from "./columns.ts";
import { refusal, type Cells, type Row, type Sheet } from "./sheet.ts";

export const DELIMITERS = [",", ";", "\t", "|"];
/** Titles and notes may fill this many rows above the headings. */
const HEAD_ROWS = 50;
const CHUNK_BYTES = 32_768;
/** What databases and statistics programs write in a cell that has no value. */
export const NOTHING = /^(null|NULL|NA|N\/A|n\/a|#N\/A|NaN|nan|None|\\N|-)?$/;

/** The first cell of a row that a spreadsheet has summed. */
export const TOTAL = /^(grand |row |column )?(totals?|totale|totalt|sum|summa|summe|gesamt):?$/i;

/** A row that has such a first cell, and no other words. */
export const isTotals = ([first = "", ...others]: readonly string[]) =>
  TOTAL.test(first) && others.every((value) => !/\p{L}/u.test(value));

/** The delimiter is the one that makes some row a set of headings that can be used. */
function findHeadings(text: string, named: Cells) {
  const stated = /^"?sep=(.)/i.exec(text)?.[1];
  let nearest = { known: -1, headings: [] as string[] };
  for (const delimiter of stated ? [stated] : DELIMITERS) {
    const options = { ...LENIENT, delimiter, to: HEAD_ROWS, skip_records_with_error: true };
    for (const [index, cells] of parse(text.slice(0, 4 * CHUNK_BYTES), options).entries()) {
      const headings = cells.map((cell) => cell.trim());
      const columns = columnsOf(headings, named);
      if (kindOf((field) => columns.has(field))) return { delimiter, index, headings, columns };
      const known = columns.size + Math.min(headings.length, 2) / 3;
      if (known > nearest.known) nearest = { known, headings };
    }
  }
  throw lacksColumns(nearest.headings);
}

async function recordsOf(text: string, delimiter: string): Promise<string[][]> {
  const [bytes, records] = [Buffer.from(text), [] as string[][]];
  const stream = lenientParser(delimiter).on("data", (record: string[]) => records.push(record));
  const ended = new Promise<CsvError | undefined>((resolve) => stream.on("end", resolve).on("error", resolve));
  for (let at = 0; at < bytes.length && !stream.destroyed; at += CHUNK_BYTES) {
    stream.write(bytes.subarray(at, at + CHUNK_BYTES));
    await setImmediate();
  }
  stream.end();
  const error = await ended;
  if (!error) return records;
  const cause =
    error.code === "CSV_QUOTE_NOT_CLOSED" ? "a quote is never closed; is the file cut short?" : error.message;
  throw refusal(`is not valid CSV from row ${Number(error.records) + 1} on: ${cause}`);
}

export async function readCsv(text: string, named: Cells): Promise<Sheet> {
  const { delimiter, index, headings, columns } = findHeadings(text, named);
  const fields = settled(columns, headings);
  const records = await recordsOf(text, delimiter);
  const width = headings.findLastIndex(Boolean) + 1;
  const others = [...headings.keys()].filter((i) => headings[i] && !fields.some(([, column]) => column === i));
  const unread = new Map(others.map((i) => [headings[i], ""]));

  function* readRows(): Generator<void, Row[]> {
    const rows: Row[] = [];
    for (let i = index + 1; i < records.length; i++) {
      yield;
      const values = records[i].map((cell) => cell.trim());
      const filled = values.findLastIndex(Boolean) + 1;
      const isComment = filled === 1 && values[0].startsWith("#");
      if (isTotals(values)) continue;
      // Files that were joined together repeat their headings.
      if (filled === 0 || isComment || fields.every(([, column]) => values[column] === headings[column])) continue;
      const cells: Cells = {};
      for (const [field, column] of fields) {
        const value = values[column] ?? "";
        if (field === "id" || field === "vehicle" || field === "round" ? value : !NOTHING.test(value))
          cells[field] = value;
      }
      for (const column of others)
        if (!unread.get(headings[column])) unread.set(headings[column], values[column] ?? "");
      const fault = `has ${filled} cells for ${width} headings; a value with "${delimiter}" in it needs quotes`;
      rows.push({ row: i + 1, cells, fault: filled > width ? fault : undefined });
    }
    return rows;
  }
  const rows = await inSlices(readRows());
  return {
    format: "csv",
    rows,
    headings: Object.fromEntries(fields.map(([field, i]) => [field, headings[i]])),
    unread,
  };
}
