/** What type a column has, and how its cells are read. */
import { Geometry } from "../../protocol/geometry.ts";
import type { CellType, RowReading } from "../../protocol/row-imports.ts";
import { attempt } from "../../protocol/problem.ts";
import { fromWkt } from "../../space/geometry-input.ts";
import { inSlices } from "../../traffic/imports/slices.ts";
import { NOTHING } from "../imports/csv.ts";
import { option, quoted, RowError } from "../imports/sheet.ts";
import { isShort } from "../imports/sizes.ts";
import { dateOrderOf, isAmbiguous, onlyOrderOf, timeReader } from "../imports/times.ts";
import { decimalOf, marksOf, readAmount, type Decimal } from "./numbers.ts";
import type { RowFile } from "./row-file.ts";

/** A time is Unix milliseconds. */
export type CellValue = number | string | boolean | Geometry | null;
export type CellReader = (cell: unknown) => CellValue;

const TRUTHS = new Map([
  ...["true", "t", "yes", "y", "1", "wahr", "sant", "vrai"].map((word) => [word, true] as const),
  ...["false", "f", "no", "n", "0", "falsch", "falskt", "faux"].map((word) => [word, false] as const),
]);
const DATE_AND_TIME = /^\W*(\p{L}+\.?,? )?(\d+[-/. ]+\w+[-/., ]+\d+|\p{L}{3,9}\.? \d+\w*,? \d+)\D{1,5}\d\d?[:.h]\d\d/u;
const SHAPE = /^(SRID=4326;)?(MULTI)?(POINT|LINESTRING|POLYGON)\s*Z?\s*\(|^\{.*"coordinates"/is;
/** A postcode, a telephone number or a long id, which would not come back the same from a number. */
const CODE = /^(0\d|\+\d[\d ]{6,}$|\d{16,}$|\d+e\d+$)/i;

export const textOf = (cell: unknown): string => (typeof cell === "string" ? cell : JSON.stringify(cell));
export const isNothing = (cell: unknown) =>
  cell === undefined || cell === null || (typeof cell === "string" && NOTHING.test(cell.trim()));

/** The filled cells of a column, among the first rows. */
export function sampleOf({ sample }: RowFile, heading: string): [row: number, cell: unknown][] {
  return sample.flatMap(({ row, cells }) => (isNothing(cells.get(heading)) ? [] : [[row, cells.get(heading)]]));
}

/** JSON says itself what is a number, so there a text of digits stays text. */
export function typeOfCell(cell: unknown, isUntyped: boolean): CellType {
  if (typeof cell === "number") return "number";
  if (typeof cell === "boolean") return "boolean";
  const text = textOf(cell).trim();
  if (SHAPE.test(text)) return "geometry";
  if (!isShort(text)) return "text";
  if (DATE_AND_TIME.test(text)) return "time";
  if (isUntyped && /^(true|false)$/i.test(text)) return "boolean";
  return isUntyped && marksOf(text).length > 0 && !CODE.test(text) ? "number" : "text";
}

export function readGeometry(cell: unknown): Geometry | null {
  let value = cell;
  try {
    if (typeof cell === "string")
      value = /^\s*[[{]/.test(cell) ? JSON.parse(cell) : fromWkt(cell.replace(/^SRID=4326;/i, ""));
  } catch {
    throw new RowError(
      `${quoted(textOf(cell))} is not GeoJSON or well-known text in degrees, such as POINT(11.97 57.71)`,
    );
  }
  if (value === null) return null;
  const { data, error } = attempt(Geometry, Array.isArray(value) ? { type: "Point", coordinates: value } : value);
  if (data) return data;
  const [{ message, code }] = error.issues;
  throw new RowError(
    code === "too_big" || /^is not a l/.test(message)
      ? `has a number that ${message}; positions must be degrees, longitude first`
      : message,
  );
}

function readTruth(cell: unknown): boolean {
  const truth = TRUTHS.get(textOf(cell).trim().toLowerCase());
  if (truth === undefined) throw new RowError(`${quoted(textOf(cell))} is not true or false`);
  return truth;
}

function readText(cell: unknown): string | null {
  if (typeof cell === "number" && Math.abs(cell) > Number.MAX_SAFE_INTEGER) {
    throw new RowError("has lost digits; a number so long must be in quotes");
  }
  return cell === undefined || cell === null ? null : textOf(cell);
}

/** A column's own numbers say which mark is decimal, or else the file's. Only a file with semicolons is in doubt of a point. */
function numberReader(file: RowFile, heading: string, stated: Decimal | undefined): CellReader {
  const textsOf = (column: string) =>
    sampleOf(file, column).flatMap(([, cell]) => (typeof cell === "string" ? cell : []));
  const decimal =
    stated ??
    decimalOf(textsOf(heading)) ??
    decimalOf(
      file.headings
        .map(textsOf)
        .filter((texts) => texts.every((text) => marksOf(text).length > 0))
        .flat(),
    );
  return (cell) => {
    if (typeof cell === "number" && Number.isFinite(cell)) return cell;
    const text = textOf(cell).trim();
    return readAmount(text, decimal ?? (file.delimiter !== ";" && !text.includes(",") ? "point" : undefined));
  };
}

/** `times` are the file's first, by which the order of day and month is settled. */
export async function timeReaderOf(times: [number, unknown][], options: RowReading, timeZone: string) {
  const texts = times.map(([row, cell]): [number, string] => [row, textOf(cell)]);
  const dateOrder =
    options.dateOrder ?? (await inSlices(dateOrderOf(texts))) ?? onlyOrderOf(texts.map(([, text]) => text));
  const read = timeReader({ ...options, dateOrder }, options.timeZone ?? timeZone, () => {});
  return (cell: unknown) => {
    const text = textOf(cell).trim();
    if (dateOrder || !isAmbiguous(text)) return read(text);
    throw new RowError(
      `${quoted(text)} could have day and month either way round; give ${option("date-order", "dmy or mdy")}`,
    );
  };
}

export async function cellReader(
  file: RowFile,
  heading: string,
  type: CellType,
  options: RowReading,
  timeZone: string,
): Promise<CellReader> {
  if (type === "text") return readText;
  const read =
    type === "time"
      ? await timeReaderOf(sampleOf(file, heading), options, timeZone)
      : type === "number"
        ? numberReader(file, heading, options.decimal)
        : { boolean: readTruth, geometry: readGeometry }[type];
  return (cell) => (isNothing(cell) ? null : read(cell));
}
