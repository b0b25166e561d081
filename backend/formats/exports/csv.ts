export type Cell = string | number | boolean | null;

/** Without it Excel takes UTF-8 for the computer's own code page, and garbles accents. */
export const BYTE_ORDER_MARK = "\uFEFF";
/** A spreadsheet runs a cell that begins like this as a formula, in quotes or not. */
const FORMULA = /^(?:[\t\r\n]|\s*[-+=@＝＋－＠])/;

function textOf(text: string): string {
  const inert = FORMULA.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]|^ | $/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export function csvLine(cells: readonly Cell[], decimal: "point" | "comma" = "point"): string {
  const [separator, point] = decimal === "comma" ? [";", ","] : [",", "."];
  const write = (cell: Cell) => (typeof cell === "string" ? textOf(cell) : String(cell ?? "").replace(".", point));
  return `${cells.map(write).join(separator)}\r\n`;
}

/** RFC 4180, a line at a time. The heading is there even when there are no rows. */
export async function* csvOf<Column extends string>(
  columns: readonly Column[],
  rows: AsyncIterable<Record<Column, Cell>>,
  decimal: "point" | "comma",
): AsyncIterable<string> {
  yield BYTE_ORDER_MARK + csvLine(columns, decimal);
  for await (const row of rows) {
    const cells = columns.map((column) => row[column]);
    yield csvLine(cells, decimal);
  }
}
