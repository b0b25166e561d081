import { parse, type CsvError, type Info } from "csv-parse/sync";
import { DELIMITERS } from "../imports/csv.ts";
import { refusal } from "../imports/sheet.ts";
import { checkWidth } from "../imports/sizes.ts";
import { LENIENT, lenientRecords } from "../lenient-csv.ts";
import { faulty, type Entry, type Splitter } from "./entry.ts";

const HEAD_ROWS = 100;
/** A quote that is still open after this much text was a slip. */
const LONGEST_CELL = 2 ** 20;

const widthOf = (cells: string[]) => cells.findLastIndex(Boolean) + 1;
const isComment = (cells: string[]) => cells[0].startsWith(widthOf(cells) === 1 ? "#" : "# ");
const looksLikeValue = (cell: string) => /^[-+]?[\d.,]+$|^\d+[-/.]\d+[-/.]\d/.test(cell);

type CellTest = (cell: string) => boolean;

/** The headings are the first row that is as wide as most rows are. `fit` is how many rows bear that out. */
function layoutBy(delimiter: string, head: string, isValue: CellTest) {
  const rows = parse(head, { ...LENIENT, delimiter, to: HEAD_ROWS, skip_records_with_error: true })
    .map((cells, index) => ({ index, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => widthOf(cells) > 0 && !isComment(cells) && !/^sep=/i.test(cells[0]));
  const widths = rows.map(({ cells }) => widthOf(cells));
  const count = (width: number) => widths.filter((other) => other === width).length;
  const [usual] = widths.toSorted((a, b) => Number(b > 1) - Number(a > 1) || count(b) - count(a) || b - a);
  // A short file's usual width may be that of a row with a cell too many.
  const isNamed = (cells: string[]) => !cells.some(isValue);
  // Merged cells above the headings, which name groups of them, leave a row that is mostly gaps.
  const isBanner = ({ cells }: (typeof rows)[number], at: number) => {
    const [gaps, below] = [widthOf(cells) - cells.filter(Boolean).length, rows.at(at + 1)?.cells ?? []];
    return gaps > 1 && 2 * gaps >= usual && below.filter(Boolean).length >= usual && isNamed(below);
  };
  const wide = rows.find((row, at) => widthOf(row.cells) >= usual && !isBanner(row, at));
  const top =
    wide && isNamed(wide.cells)
      ? wide
      : (rows.find(({ cells }) => widthOf(cells) > 1 && isNamed(cells) && cells.length < usual) ?? wide);
  if (!top) return { delimiter, index: 0, headings: [], fit: -1 };
  const headings = top.cells.slice(0, widthOf(top.cells));
  const fit = rows.filter(
    ({ cells }) => cells.length === top.cells.length || widthOf(cells) === headings.length,
  ).length;
  // One column with a delimiter in some of its values has no such row above them.
  const isSplit = headings.length > 1 && (top === rows[0] || (isNamed(headings) && fit > rows.length / 3));
  return { delimiter, index: top.index, headings, fit: isSplit ? fit : headings.length === 1 ? 0 : -1 };
}

function layoutOf(head: string, isValue: CellTest) {
  const stated = /^"?sep=(.)/i.exec(head)?.[1];
  // In a tie a comma loses, since it is the likeliest to be part of a value.
  const layouts = (stated ? [stated] : DELIMITERS.toReversed()).map((delimiter) => layoutBy(delimiter, head, isValue));
  const [layout] = layouts.sort((a, b) => b.fit - a.fit || b.headings.length - a.headings.length);
  const { headings } = layout;
  checkWidth(headings);
  if (headings.length === 0 || headings.some((cell) => isValue(cell) && !/^(19|20)\d\d$/.test(cell))) {
    throw refusal("has no row of headings; add one that names its columns");
  }
  const names = headings.map((heading, i) => heading || `column ${i + 1}`);
  const seen = new Set<string>();
  const twice = names.find((name) => seen.has(name) || !seen.add(name));
  if (twice) throw refusal(`has two columns called ${JSON.stringify(twice)}; rename one`);
  return { ...layout, names };
}

/** `head` is the beginning of the file, which must then be given again. Only if `numbered` may a heading be a number. */
export function csvSplitter(head: string, numbered = false): Splitter {
  const { delimiter, index, headings, names } = layoutOf(head, numbered ? () => false : looksLikeValue);
  let [row, open] = [0, ""];

  function entryOf(record: string[]): Entry[] {
    const values = record.map((cell) => cell.trim());
    const width = widthOf(values);
    if (++row <= index + 1 || width === 0 || (names.length > 1 && width === 1 && isComment(values))) return [];
    if (headings.every((heading, i) => values[i] === heading)) return [];
    if (width > names.length) {
      return [
        faulty(row, `has ${width} cells for ${names.length} headings; a value with "${delimiter}" in it needs quotes`),
      ];
    }
    const cells = new Map<string, string>();
    for (let i = 0; i < width; i++) if (values[i]) cells.set(names[i], values[i]);
    return [{ row, cells }];
  }

  /** Leaves in `open` a row whose quote a later block may close. */
  function split(isLast: boolean): Entry[] {
    const parts: Entry[][] = [];
    while (open) {
      try {
        parts.push(lenientRecords(open, delimiter).flatMap(entryOf));
        open = "";
      } catch (error) {
        const { code, records, message } = error as CsvError;
        const whole = records
          ? (parse(open, { ...LENIENT, delimiter, to: Number(records), info: true }) as unknown as {
              record: string[];
              info: Info;
            }[])
          : [];
        parts.push(whole.flatMap(({ record }) => entryOf(record)));
        open = Buffer.from(open).toString("utf8", whole.at(-1)?.info.bytes ?? 0);
        const isUnclosed = code === "CSV_QUOTE_NOT_CLOSED";
        if (isUnclosed && !isLast && open.length < LONGEST_CELL) break;
        parts.push([faulty(++row, isUnclosed ? "has a quote that is never closed" : `is not valid CSV (${message})`)]);
        open = open.replace(/^[^\r\n]*(\r\n|\r|\n)?/, "");
      }
    }
    return parts.flat();
  }

  return {
    headings: names,
    delimiter,
    take(block) {
      open += block;
      return split(false);
    },
    end: () => split(true),
  };
}
