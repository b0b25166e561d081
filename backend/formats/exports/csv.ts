export type Cell = string | number | boolean | null;

/** Without it Excel takes UTF-8 for the computer's own code page, and garbles accents. */
const BYTE_ORDER_MARK = "\uFEFF";
/** A spreadsheet runs a cell that begins like this as a formula, in quotes or not. */
const FORMULA = /^(?:[\t\r\n]|\s*[-+=@＝＋－＠])/;

function textOf(text: string): string {
  const inert = FORMULA.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]|^ | $/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** RFC 4180, a line at a time. The heading is there even when there are no rows. */
export async function* csvOf<Column extends string>(
  columns: readonly Column[],
  rows: AsyncIterable<Record<Column, Cell>>,
  decimal: "point" | "comma",
): AsyncIterable<string> {
  const [separator, point] = decimal === "comma" ? [";", ","] : [",", "."];
  const write = (cell: Cell) => (typeof cell === "string" ? textOf(cell) : String(cell ?? "").replace(".", point));
  yield `${BYTE_ORDER_MARK}${columns.join(separator)}\r\n`;
  for await (const row of rows) yield `${columns.map((column) => write(row[column])).join(separator)}\r\n`;
}
