/** Finds which of a file's columns holds which field. */
import type { ReadingOptions } from "../../protocol/imports.ts";
import { Problem } from "../../protocol/problem.ts";
import { HEADINGS, type Field } from "./fields.ts";
import { option, quoted, refusal, type Cells } from "./sheet.ts";

const FIELDS = Object.keys(HEADINGS) as Field[];
const PATTERNS = FIELDS.map((field) => HEADINGS[field].map((pattern) => new RegExp(`^(${pattern})$`)));
/** A size in any of these would be misread as metres or tonnes, so its column is not recognised. */
const OTHER_UNITS = /[([]\s*(cm|mm|ft|feet|in|kg|lbs?)\s*[)\]]/i;

export const plain = (heading: string) =>
  heading
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\d]/gu, "");

function keysOf(heading: string): string[] {
  if (OTHER_UNITS.test(heading)) return [];
  return [plain(heading), plain(heading.replace(/\(.*?\)|\[.*?\]/g, ""))].map((key) => key.replace(/(utc|local)$/, ""));
}

/** The headings that the user has named. An empty one keeps a field from being read. */
export function namedColumns({ column = [] }: ReadingOptions): Cells {
  const entries = [column].flat().map((pair) => {
    const [, name = "", heading] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
    const field = FIELDS.find((one) => plain(one) === plain(name));
    if (field) return [field, heading.trim()] as const;
    const cause = `must be FIELD=HEADING, with one of the fields ${FIELDS.join(", ")}`;
    throw new Problem("invalid-request", `column: ${quoted(pair)} ${cause}`);
  });
  return Object.fromEntries(entries);
}

/** For each field, the indexes of the headings that fit it best. */
export function columnsOf(headings: string[], named: Cells): Map<Field, number[]> {
  const where = (fits: (i: number) => boolean) => [...headings.keys()].filter(fits);
  const taken = Object.values(named).filter(Boolean).map(plain);
  const keys = headings.map((heading) => (taken.includes(plain(heading)) ? [] : keysOf(heading)));
  const columns = new Map<Field, number[]>();
  FIELDS.forEach((field, row) => {
    const name = named[field];
    const found =
      name === undefined
        ? PATTERNS[row].map((pattern) => where((i) => keys[i].some((key) => pattern.test(key))))
        : [where((i) => name !== "" && plain(headings[i]) === plain(name))];
    const best = found.find(({ length }) => length > 0);
    if (best) columns.set(field, best);
  });
  // Beside a latitude and a longitude, a column called "Start" has the place's name or the time.
  for (const [pair, lat] of [
    ["start", "start_lat"],
    ["destination", "destination_lat"],
    ["position", "lat"],
  ] as const) {
    if (columns.has(lat)) columns.delete(pair);
  }
  return columns;
}

/** The one column of each field. */
export function settled(columns: Map<Field, number[]>, headings: string[]): [Field, number][] {
  return [...columns].map(([field, [first, second]]) => {
    if (second === undefined) return [field, first];
    const both = `${quoted(headings[first])} and ${quoted(headings[second])}`;
    throw refusal(
      `has two columns for ${field}, ${both}; rename one, or choose with ${option("column", `${field}=HEADING`)}`,
    );
  });
}

export function kindOf(has: (field: Field) => boolean): "trips" | "traces" | undefined {
  if (has("polyline")) return "traces";
  const start = has("start") || (has("start_lat") && has("start_lon"));
  if (start && (has("destination") || (has("destination_lat") && has("destination_lon")))) return "trips";
  // Half of a trip's columns are a trip file with a fault, and not a trace.
  if (start || has("destination_lat")) return undefined;
  return has("position") || (has("lat") && has("lon")) ? "traces" : undefined;
}

export function lacksColumns(headings: string[]): Problem {
  return refusal(
    `has no headings for trips (start_lat, start_lon, destination_lat, destination_lon) or for traces ` +
      `(lat, lon, time), only ${headings.slice(0, 20).map(quoted).join(", ") || "none"}; ` +
      `add them, or name yours with ${option("column", "FIELD=HEADING")}`,
  );
}
