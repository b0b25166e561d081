import type { Rejection, RowReading } from "../../protocol/row-imports.ts";
import { readDegrees } from "../imports/positions.ts";
import { RowError } from "../imports/sheet.ts";
import { cellReader, isNothing, readGeometry, textOf, timeReaderOf, type CellValue } from "./cells.ts";
import type { Entry } from "./entry.ts";
import type { Layout } from "./layout.ts";
import type { RowFile } from "./row-file.ts";

export interface TypedRow {
  row: number;
  at?: number;
  /** In the order of the layout's columns. */
  values: CellValue[];
}

type Part<Value> = (cells: Entry["cells"]) => Value;

/** Names the heading in what it throws. */
function under<Value>(heading: string, read: Part<Value>): Part<Value> {
  return (cells) => {
    try {
      return read(cells);
    } catch (error) {
      throw error instanceof RowError ? new RowError(`${heading}: ${error.message}`) : error;
    }
  };
}

function positionPart({ lon, lat }: { lon: string; lat: string }): Part<CellValue> {
  return under(`${lon}, ${lat}`, (cells) => {
    const pair = [cells.get(lon), cells.get(lat)];
    if (pair.every(isNothing)) return null;
    if (pair.some(isNothing)) throw new RowError("one of the two is missing");
    return readGeometry(pair.map((cell) => readDegrees(textOf(cell).trim())));
  });
}

async function timePart(
  file: RowFile,
  { heading, date }: NonNullable<Layout["time"]>,
  options: RowReading,
  timeZone: string,
) {
  const timeIn: Part<string> = (cells) =>
    [date === undefined ? null : cells.get(date), cells.get(heading)]
      .flatMap((cell) => (isNothing(cell) ? [] : textOf(cell)))
      .join(" ");
  const read = await timeReaderOf(
    file.sample.map(({ row, cells }) => [row, timeIn(cells)]),
    options,
    timeZone,
  );
  return under(heading, (cells) => {
    const text = timeIn(cells);
    if (text === "") throw new RowError("is empty, and each row needs a time");
    return read(text);
  });
}

/** Reads a row by a layout, or says why it cannot be read. `timeZone` is the default for times with no offset. */
export async function rowReader(
  file: RowFile,
  { columns, time, position }: Layout,
  options: RowReading,
  timeZone: string,
): Promise<(entry: Entry) => TypedRow | Rejection> {
  const readTime = time && (await timePart(file, time, options, timeZone));
  const parts = await Promise.all(
    columns.map(async ({ name, type, heading }): Promise<Part<CellValue> | "time"> => {
      if (position?.column === name) return positionPart(position);
      if (heading === undefined) return () => null;
      if (heading === time?.heading && type === "time") return "time";
      // Degrees never run to thousands.
      const isDegrees = heading === position?.lon || heading === position?.lat;
      if (isDegrees && type === "number")
        return under(heading, (cells) =>
          isNothing(cells.get(heading)) ? null : readDegrees(textOf(cells.get(heading)).trim()),
        );
      const read = await cellReader(file, heading, type, options, timeZone);
      return under(heading, (cells) => read(cells.get(heading)));
    }),
  );
  return ({ row, cells, fault }) => {
    if (fault) return { row, cause: fault };
    try {
      const at = readTime?.(cells);
      return { row, at, values: parts.map((part) => (part === "time" ? (at ?? null) : part(cells))) };
    } catch (error) {
      if (error instanceof RowError) return { row, cause: error.message };
      throw error;
    }
  };
}
