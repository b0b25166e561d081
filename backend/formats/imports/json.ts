/** JSON Lines, a JSON list and GeoJSON. An item has the API's fields, or the columns of a CSV file, or some of each. */
import { Intent } from "../../protocol/trips.ts";
import { parsed } from "../json-file.ts";
import { columnsOf, kindOf, settled } from "./columns.ts";
import type { Field } from "./fields.ts";
import { refusal, type Cells, type Row, type Sheet } from "./sheet.ts";

type Item = Record<string, unknown>;

const isItem = (value: unknown): value is Item => typeof value === "object" && value !== null && !Array.isArray(value);

/** A feature's properties, with its geometry as the trip's places. */
function flattened({ id, properties, geometry }: Item): Item | string {
  const own = { ...(id !== undefined && { id }), ...(isItem(properties) && properties) };
  if (!isItem(geometry)) return own;
  const { type, coordinates } = geometry;
  // GIS programs save even a single line as a MultiLineString.
  const single = type === "MultiLineString" && Array.isArray(coordinates) && coordinates.length === 1;
  const line: unknown = single ? coordinates[0] : coordinates;
  if (!(single || type === "LineString" || type === "MultiPoint") || !Array.isArray(line) || line.length < 2) {
    return "geometry: must be a LineString or a MultiPoint of at least two positions, from start to destination";
  }
  const places = line.map((place: unknown) => (Array.isArray(place) ? place.slice(0, 2) : place));
  return { via: places.slice(1, -1), ...own, start: places[0], destination: places.at(-1) };
}

/** Or else what is wrong with it. */
function itemOf(value: unknown): Item | string {
  if (!isItem(value)) return "is not a JSON object";
  if ("features" in value) return "is a whole FeatureCollection, which must be alone in its file";
  return value.type === "Feature" || isItem(value.properties) ? flattened(value) : value;
}

function itemsOf(text: string): {
  format: Sheet["format"];
  items: Iterable<{ row: number; value?: unknown; fault?: string }>;
} {
  const { value, fault } = parsed(text);
  const list = isItem(value) ? (value.features ?? value.trips ?? [value]) : value;
  if (Array.isArray(list)) {
    const format =
      isItem(value) && typeof value.type === "string" && value.type.startsWith("Feature") ? "geojson" : "json";
    return { format, items: list.map((item: unknown, i) => ({ row: i + 1, value: item })) };
  }
  const lines = text.split(/\r\n|\n|\r/);
  // One of the first lines being whole tells JSON Lines from one document that is broken.
  if (
    !lines
      .filter((line) => line.trim())
      .slice(0, 2)
      .some((line) => isItem(parsed(line).value)) ||
    !fault
  ) {
    throw refusal(fault ?? "is JSON, but not a list of trips");
  }
  function* items() {
    for (const [i, line] of lines.entries()) if (line.trim()) yield { row: i + 1, ...parsed(line.trim()) };
  }
  return { format: "json-lines", items: items() };
}

export function* readJson(text: string, named: Cells): Generator<void, Sheet> {
  const { format, items } = itemsOf(text);
  const sheet: Sheet = { format, rows: [], headings: {}, unread: new Map() };
  const layouts = new Map<string, Map<number, Field>>();
  const ofStops = new Set<string>();

  function rowOf(row: number, item: Item): Row {
    const keys = Object.keys(item).filter((key) => item[key] !== null && item[key] !== "");
    const layout = JSON.stringify(keys);
    const fields =
      layouts.get(layout) ?? new Map(settled(columnsOf(keys, named), keys).map(([field, i]) => [i, field]));
    if (!layouts.has(layout) && kindOf((one) => [...fields.values()].includes(one)) === "rounds") ofStops.add(layout);
    layouts.set(layout, fields);
    const isOfStop = ofStops.has(layout);
    const [cells, given]: [Cells, Item] = [{}, {}];
    keys.forEach((key, i) => {
      const [field, value] = [fields.get(i), item[key]];
      const text = typeof value === "string" ? value.trim() : JSON.stringify(value);
      if (field) sheet.headings[field] ??= key;
      if (!isOfStop && Object.hasOwn(Intent.shape, key) && (typeof value === "object" || !field)) given[key] = value;
      else if (field) cells[field] = text;
      else if (!sheet.unread.has(key)) sheet.unread.set(key, text);
    });
    // A larger number has already lost digits.
    const rounded = keys.find(
      (key, i) => fields.get(i) === "id" && typeof item[key] === "number" && !Number.isSafeInteger(item[key]),
    );
    return {
      row,
      cells,
      given,
      fault: rounded && `${rounded}: must be in quotes, unless it is a whole number of up to 15 digits`,
    };
  }

  for (const { row, value, fault } of items) {
    const item = fault ?? itemOf(value);
    sheet.rows.push(typeof item === "string" ? { row, cells: {}, fault: item } : rowOf(row, item));
    yield;
  }
  return sheet;
}
