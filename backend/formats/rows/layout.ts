/** Finds what a file's columns are: their names and types, and which of them give a row its time and its position. */
import { Problem } from "../../protocol/problem.ts";
import { CellType, type RowReading } from "../../protocol/row-imports.ts";
import { plain, tripColumnsOf } from "../imports/columns.ts";
import { option, quoted, refusal } from "../imports/sheet.ts";
import { sampleOf, textOf, typeOfCell } from "./cells.ts";
import type { RowFile } from "./row-file.ts";

export interface FileColumn {
  name: string;
  type: CellType;
}

export interface Layout {
  /** One with no heading is empty, unless it is the position. */
  columns: (FileColumn & { heading?: string })[];
  /** `date` is there if the day has a column of its own. */
  time?: { heading: string; date?: string };
  position?: { column: string; lon: string; lat: string };
  warnings: string[];
}

const listed = (names: readonly string[]) => names.slice(0, 30).map(quoted).join(", ");

/** The name that is spelled so, or else the one that differs only in case and punctuation. */
export function lookUp(names: readonly string[], wanted: string): string | undefined {
  const near = names.filter((name) => plain(name) === plain(wanted));
  return (
    names.find((name) => name === wanted) ??
    names.find((name) => identifierOf(name) === wanted) ??
    (near.length === 1 ? near[0] : undefined)
  );
}

/** `field` is the option that named it. */
export function headingOf({ headings }: Pick<RowFile, "headings">, wanted: string, field: string): string {
  const heading = lookUp(headings, wanted);
  if (heading !== undefined) return heading;
  throw new Problem("invalid-request", `${field}: the file has no column ${quoted(wanted)}, only ${listed(headings)}`);
}

export function identifierOf(heading: string): string {
  const words = heading.normalize().match(/[\p{L}\p{N}_]+/gu) ?? ["column"];
  return words
    .join("_")
    .replace(/^\p{N}/u, "_$&")
    .slice(0, 60);
}

function statedTypes(file: RowFile, { type = [] }: RowReading): Map<string, CellType> {
  return new Map(
    [type].flat().map((pair) => {
      const [, heading = "", name] = /^(.*)=(.*)$/s.exec(pair) ?? [];
      const { data } = CellType.safeParse(name?.trim().toLowerCase());
      if (data) return [headingOf(file, heading, "type"), data];
      throw new Problem(
        "invalid-request",
        `type: ${quoted(pair)} must be HEADING=TYPE, with one of ${CellType.options.join(", ")}`,
      );
    }),
  );
}

/** Text, unless all its cells agree: one odd cell must not cost its row. `usual` is what most of them are. */
function inferred(file: RowFile, heading: string) {
  const cells = sampleOf(file, heading).map(([row, cell]) => ({
    row,
    cell,
    type: typeOfCell(cell, file.format === "csv"),
  }));
  const usual =
    CellType.options.find((one) => cells.filter(({ type }) => type === one).length > cells.length / 2) ?? "text";
  const odd = usual === "text" ? undefined : cells.find(({ type }) => type !== usual);
  return { usual, odd };
}

function timeOf(file: RowFile, { timeColumn }: RowReading, known?: readonly FileColumn[]): Layout["time"] {
  if (timeColumn === "") return undefined;
  const { headings } = file;
  const fields = tripColumnsOf(headings);
  const textsOf = (heading: string) => sampleOf(file, heading).map(([, cell]) => textOf(cell).trim());
  const [date] = (fields.get("date") ?? []).map((i) => headings[i]);
  // A column called "time" may as well hold durations.
  const hasTimes = (heading: string) =>
    textsOf(heading).some((text) =>
      /\d[:h]\d\d|\d[-/.]\d+[-/.]\d|^\d{8}T?\d{4}|^(\d{10}|\d{13}|[34]\d{4}(?=[.,]\d{4}))([.,]\d+)?$/.test(text),
    );
  let heading = timeColumn && headingOf(file, timeColumn, "timeColumn");
  heading ??= [
    ...headings.filter((one) => plain(one) === "at"),
    ...(fields.get("time") ?? []).map((i) => headings[i]),
  ].find(hasTimes);
  if (heading === undefined) {
    const isOwn = (one: string) => known?.some(({ name }) => lookUp(headings, name) === one);
    const times = headings.filter((one) => !isOwn(one) && inferred(file, one).usual === "time");
    if (times.length > 1)
      throw refusal(`has times under ${listed(times)}; say which is a row's with ${option("time-column", "HEADING")}`);
    heading = times.at(0);
  }
  if (heading === undefined) return undefined;
  const isOfDay = textsOf(heading).some(
    (text) => /^\d\d?[:.h]\d\d(?![./]\d{4})/.test(text) && typeOfCell(text, false) !== "time",
  );
  return { heading, date: isOfDay && date !== heading ? date : undefined };
}

function lonLatOf({ headings }: RowFile) {
  const fields = tripColumnsOf(headings);
  const [lon, lat] = (["lon", "lat"] as const).map(
    (field) => headings[fields.get(field)?.[0] ?? -1] as string | undefined,
  );
  return lon === undefined || lat === undefined ? undefined : { lon, lat };
}

/** The columns that a file has of itself. */
export function inferredLayout(file: RowFile, options: RowReading): Layout {
  const [stated, time, warnings] = [statedTypes(file, options), timeOf(file, options), [] as string[]];
  const taken = new Set<string>();
  const unique = (name: string, count = 1): string => {
    const numbered = count === 1 ? name : `${name}_${count}`;
    if (taken.has(numbered.toLowerCase())) return unique(name, count + 1);
    taken.add(numbered.toLowerCase());
    return numbered;
  };
  const columns: Layout["columns"] = file.headings.map((heading) => {
    const name = unique(identifierOf(heading));
    const type = heading === time?.heading ? "time" : stated.get(heading);
    if (type) return { name, type, heading };
    const { usual, odd } = inferred(file, heading);
    // Digits that are text are a code, and no slip.
    if (odd && !/^\d+$/.test(textOf(odd.cell))) {
      const remedy = option("type", quoted(`${heading}=${usual}`));
      warnings.push(
        `${quoted(heading)} is read as text, since row ${odd.row} has ${quoted(textOf(odd.cell))}; if that is a slip, give ${remedy}.`,
      );
    }
    return { name, type: odd ? "text" : usual, heading };
  });
  const lonLat = lonLatOf(file);
  // Columns called x and y are as often in metres.
  if (!lonLat || plain(lonLat.lon) === "x" || columns.some(({ type }) => type === "geometry"))
    return { columns, time, warnings };
  const column = unique("position");
  return { columns: [...columns, { name: column, type: "geometry" }], time, position: { column, ...lonLat }, warnings };
}

/** Where a file has the columns of a source. Only a stream's rows have a time. */
export function matchedLayout(
  file: RowFile,
  known: readonly FileColumn[],
  isStream: boolean,
  options: RowReading & { idColumn?: string },
): Layout {
  const columns = known.map(({ name, type }) => ({ name, type, heading: lookUp(file.headings, name) }));
  const time = isStream ? timeOf(file, options, known) : undefined;
  const shape = columns.find(({ type, heading }) => type === "geometry" && heading === undefined);
  const isFree = (heading: string) => !columns.some((column) => column.heading === heading);
  if (shape) shape.heading = file.headings.find((one) => isFree(one) && inferred(file, one).usual === "geometry");
  const lonLat = lonLatOf(file);
  const position = shape && shape.heading === undefined && lonLat ? { column: shape.name, ...lonLat } : undefined;

  const empty = columns
    .filter(({ name, heading }) => heading === undefined && name !== position?.column)
    .map(({ name }) => name);
  if (empty.length === columns.length)
    throw refusal(`has none of the columns ${listed(empty)}, only ${listed(file.headings)}`);
  const used = [
    time?.heading,
    time?.date,
    position?.lon,
    position?.lat,
    options.idColumn && lookUp(file.headings, options.idColumn),
  ];
  const unread = file.headings.filter((heading) => isFree(heading) && !used.includes(heading));
  const warnings = [
    ...(empty.length > 0 ? [`Not in the file, and so null: ${listed(empty)}.`] : []),
    ...(unread.length > 0 ? [`Not read: ${listed(unread)}.`] : []),
  ];
  return { columns, time, position, warnings };
}
