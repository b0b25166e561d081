/** JSON Lines, a JSON list and GeoJSON. */
import { refusal } from "../imports/sheet.ts";
import { parsed } from "../json-file.ts";
import { faulty, type Entry, type Splitter } from "./entry.ts";

type Item = Record<string, unknown>;

const LINE_END = /\r\n|\n|\r/;

const isItem = (value: unknown): value is Item => typeof value === "object" && value !== null && !Array.isArray(value);

/** The list in a document such as `{ "rows": [...] }`. */
function listIn(item: Item): unknown[] | undefined {
  const lists = Object.values(item).filter((value) => Array.isArray(value) && value.every(isItem));
  const list = item.features ?? item.rows ?? (lists.length === 1 && lists[0]);
  return Array.isArray(list) ? list : undefined;
}

/** A feature is its properties and its geometry, and a bare geometry is a feature with no properties. */
function flattened(item: Item): Item {
  if (typeof item.type === "string" && Array.isArray(item.coordinates)) return { geometry: item };
  if (item.type !== "Feature") return item;
  return { id: item.id, ...(isItem(item.properties) && item.properties), geometry: item.geometry };
}

function entryOf(row: number, value: unknown): Entry {
  if (!isItem(value)) return faulty(row, "is not a JSON object");
  if (value.type === "FeatureCollection")
    return faulty(row, "is a whole FeatureCollection, which must be alone in its file");
  return { row, cells: new Map(Object.entries(flattened(value)).filter(([, cell]) => cell !== undefined)) };
}

/** Whether one of the first lines is a row by itself, which no line of a longer document is. */
export function isJsonLines(head: string): boolean {
  if (/^\s*(\[|\{\s*[\r\n])/.test(head)) return false;
  const lines = head.split(LINE_END).filter((line) => line.trim());
  const [first, second] = lines.slice(0, 2).map((line) => parsed(line.trim()).value);
  if (isItem(first)) return lines.length > 1 || !listIn(first);
  return isItem(second) && !lines[0].includes("[");
}

export function jsonLinesSplitter(): Splitter {
  let row = 0;
  function take(block: string): Entry[] {
    const lines = block.split(LINE_END);
    if (lines.at(-1) === "") lines.pop();
    return lines.flatMap((line) => {
      row++;
      if (!line.trim()) return [];
      const { value, fault } = parsed(line.trim());
      return fault ? faulty(row, fault) : entryOf(row, value);
    });
  }
  return { headings: [], take, end: () => [] };
}

export function documentEntries(text: string): { isGeoJson: boolean; entries: Entry[] } {
  const { value, fault } = parsed(text.trim());
  if (fault) throw refusal(fault);
  const list = isItem(value) ? (listIn(value) ?? [value]) : (value as unknown[]);
  return {
    isGeoJson: isItem(value) && typeof value.type === "string" && value.type.startsWith("Feature"),
    entries: list.map((item, i) => entryOf(i + 1, item)),
  };
}
