/** Finds which of a file's columns holds which field. */
import type { ReadingOptions } from "../../protocol/imports.ts";
import { Problem } from "../../protocol/problem.ts";
import { HEADINGS, STOP_HEADINGS, type Field } from "./fields.ts";
import { option, quoted, refusal, type Cells } from "./sheet.ts";
import { isShort } from "./sizes.ts";

const FIELDS = Object.keys({ ...HEADINGS, ...STOP_HEADINGS }) as Field[];
const OF_STOPS_ALONE = FIELDS.filter((field) => !(field in HEADINGS));
const [PATTERNS, STOP_PATTERNS] = [HEADINGS, STOP_HEADINGS].map((table) =>
  Object.entries(table).map(([field, patterns]) => ({
    field: field as Field,
    patterns: patterns.map((pattern) => new RegExp(`^(${pattern})$`)),
  })),
);
/** A size in any of these would be misread as metres or tonnes, so its column is not recognised. */
const OTHER_UNITS = /[([]\s*(cm|mm|ft|feet|in|kg|lbs?)\s*[)\]]/i;

export const plain = (heading: string) =>
  heading
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\d]/gu, "");

function keysOf(heading: string): string[] {
  if (!isShort(heading) || OTHER_UNITS.test(heading)) return [];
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

function matched(table: typeof PATTERNS, headings: string[], named: Cells): Map<Field, number[]> {
  const where = (fits: (i: number) => boolean) => [...headings.keys()].filter(fits);
  const taken = Object.values(named).filter(Boolean).map(plain);
  const keys = headings.map((heading) => (taken.includes(plain(heading)) ? [] : keysOf(heading)));
  const columns = new Map<Field, number[]>();
  table.forEach(({ field, patterns }) => {
    const name = named[field];
    const found =
      name === undefined
        ? patterns.map((pattern) => where((i) => keys[i].some((key) => pattern.test(key))))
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

/** Trackers' exports have addresses and names too, so beside fixes only what no trace has makes a sheet of stops. */
function isOfStops(stops: Map<Field, number[]>, others: Map<Field, number[]>, headings: string[]): boolean {
  const has = (...fields: Field[]) => fields.some((field) => stops.has(field));
  const hasCoordinates = has("position") || (has("lat") && has("lon"));
  if ((!hasCoordinates && !has("address")) || others.has("start_lat") || others.has("polyline")) return false;
  const dwells = stops
    .get("dwell")
    ?.some((column) => !others.has("time") || !/^\W*(du|da|min)/i.test(headings[column]));
  const isPlanned = dwells || has("arrive_by", "not_before", "depot") || (has("round") && has("order"));
  const kind = kindOf((field) => others.has(field));
  if (kind === "trips")
    return has("dwell", "order", "name") && stops.get("address")?.[0] !== others.get("destination")?.[0];
  if (kind === "traces" && (others.has("time") || others.has("date"))) {
    const hasWindow = has("window") && stops.get("window")?.[0] !== others.get("time")?.[0];
    return isPlanned || hasWindow || (has("order") && has("name")) || (has("time") && has("name", "order"));
  }
  return (
    isPlanned ||
    has("window", "name", "order", "round") ||
    (has("address") && !others.has("destination") && stops.size > 1)
  );
}

/** `columnsOf`, for a file that is known to be no sheet of stops. */
export const tripColumnsOf = (headings: string[]) => matched(PATTERNS, headings, {});

/** For each field, the indexes of the headings that fit it best. */
export function columnsOf(headings: string[], named: Cells): Map<Field, number[]> {
  const [stops, others] = [STOP_PATTERNS, PATTERNS].map((table) => matched(table, headings, named));
  const [start] = stops.get("not_before") ?? [];
  // With no end beside it, a start is the round's.
  if (
    !named.not_before &&
    plain(headings[start] ?? "").startsWith("start") &&
    !plain(headings[stops.get("arrive_by")?.[0] ?? -1] ?? "").startsWith("end")
  ) {
    stops.delete("not_before");
    if (!stops.has("time")) stops.set("time", [start]);
  }
  return isOfStops(stops, others, headings) ? stops : others;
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

export function kindOf(has: (field: Field) => boolean): "trips" | "traces" | "rounds" | undefined {
  if (OF_STOPS_ALONE.some(has)) return "rounds";
  if (has("polyline")) return "traces";
  const start = has("start") || (has("start_lat") && has("start_lon"));
  if (start && (has("destination") || (has("destination_lat") && has("destination_lon")))) return "trips";
  // Half of a trip's columns are a trip file with a fault, and not a trace.
  if (start || has("destination_lat")) return undefined;
  return has("position") || (has("lat") && has("lon")) ? "traces" : undefined;
}

export function lacksColumns(headings: string[]): Problem {
  return refusal(
    `has no headings for trips (start_lat, start_lon, destination_lat, destination_lon), for rounds ` +
      `(vehicle, name, address) or for traces (lat, lon, time), only ${headings.slice(0, 20).map(quoted).join(", ") || "none"}; ` +
      `add them, or name yours with ${option("column", "FIELD=HEADING")}`,
  );
}
