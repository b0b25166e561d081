/** Headings and values are recognised by patterns whose time grows faster than the text, so only short ones are tried. */
import type { Field } from "./fields.ts";
import { quoted, refusal, RowError, type Sheet } from "./sheet.ts";

/** As long as a name may be. */
export const LONGEST_VALUE = 1000;
/** As many as a spreadsheet has. */
export const MOST_COLUMNS = 16_384;
/** The fields that hold many positions. */
const LISTS = ["via", "polyline"];
/** The fields that are only shown, and are cut to fit anyway. */
const LABELS = ["name", "reference"];

export const isShort = (text: string) => text.length <= LONGEST_VALUE;
const tooLong = (text: string) => `${quoted(text)} is longer than ${LONGEST_VALUE} characters`;

/** For the text of one number, time or position. */
export function checkShort(text: string): void {
  if (!isShort(text)) throw new RowError(tooLong(text));
}

export function checkWidth(headings: readonly string[]): void {
  if (headings.length > MOST_COLUMNS) throw refusal(`has over ${MOST_COLUMNS.toLocaleString("en")} columns`);
}

/** Rejects each row that has too long a cell. That cell is cut, since some readers look at rejected rows too. */
export function* checkCells({ rows, headings }: Sheet): Generator<void, void> {
  for (const row of rows) {
    for (const [field, text] of Object.entries(row.cells) as [Field, string | undefined][]) {
      if (text === undefined || isShort(text) || LISTS.includes(field)) continue;
      if (!LABELS.includes(field)) row.fault ??= `${headings[field] ?? field}: ${tooLong(text)}`;
      row.cells[field] = text.slice(0, LONGEST_VALUE);
    }
    yield;
  }
}
