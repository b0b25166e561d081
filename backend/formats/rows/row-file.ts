import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { RowFormat } from "../../protocol/row-imports.ts";
import { Bulk } from "../bulk.ts";
import { refusal } from "../imports/sheet.ts";
import { checkWidth } from "../imports/sizes.ts";
import { MOST_FILE_MB } from "../text-file.ts";
import { csvSplitter } from "./csv-entries.ts";
import type { Entry, Splitter } from "./entry.ts";
import { documentEntries, isJsonLines, jsonLinesSplitter } from "./json-entries.ts";
import { blocksOf, joined, type Chunks } from "./lines.ts";

export interface RowFile {
  format: RowFormat;
  delimiter?: string;
  headings: string[];
  /** Its first rows, by which its columns are judged. */
  sample: Entry[];
  /** All its rows, the sample too. They can be read once. */
  batches: AsyncIterable<Entry[]>;
}

export const ROW_NOUNS = { csv: "row", "json-lines": "line", json: "item", geojson: "feature" } as const;

const HEAD_CHARACTERS = 2 ** 18;
const BATCH_ROWS = 1000;
/** Small enough that other requests do not notice one being read. */
const CHUNK_BYTES = 32_768;

function* inBatches(entries: Entry[]): Iterable<Entry[]> {
  for (let at = 0; at < entries.length; at += BATCH_ROWS) yield entries.slice(at, at + BATCH_ROWS);
}

function fileOf(format: RowFormat, first: Entry[], later: AsyncIterator<Entry[]>, splitter?: Splitter): RowFile {
  const sample = first.slice(0, 20 * BATCH_ROWS).filter(({ fault }) => !fault);
  const headings = new Set(splitter?.headings);
  for (const { cells } of sample) for (const heading of cells.keys()) headings.add(heading);
  if (headings.size === 0) {
    const bad = first.find(({ fault }) => fault);
    throw refusal(bad ? `has nothing that can be read; ${ROW_NOUNS[format]} ${bad.row} ${bad.fault}` : "has no rows");
  }
  checkWidth([...headings]);
  return {
    format,
    delimiter: splitter?.delimiter,
    headings: [...headings],
    sample,
    batches: joined(inBatches(first), later),
  };
}

/** Tells the format from the content. A JSON document is read whole, and the other formats as they are needed. */
export async function openRowFile(chunks: Chunks, { numbered = false } = {}): Promise<RowFile> {
  const blocks = blocksOf(chunks);
  let [head, isWhole] = ["", false];
  const hasRow = () => /^\s*\{|\S[^\r\n]*[\r\n]+\s*\S/.test(head);
  while (head.length < HEAD_CHARACTERS) {
    const next = await blocks.next();
    if ((isWhole = Boolean(next.done)) || (next.value === "" && hasRow())) break;
    head += next.value;
  }
  async function* later(splitter?: Splitter) {
    if (!splitter || isWhole) return;
    for await (const block of blocks) yield* inBatches(splitter.take(block));
    yield* inBatches(splitter.end());
  }
  const split = (format: RowFormat, splitter: Splitter) =>
    fileOf(format, [...splitter.take(head), ...(isWhole ? splitter.end() : [])], later(splitter), splitter);

  if (head.trim() === "") throw refusal("is empty");
  if (head.split(/[\r\n]/, 1)[0].includes("\0"))
    throw refusal("is not a text file; if it is a workbook, save it as CSV");
  if (/^\s*<[?!a-z]/i.test(head)) throw refusal("is HTML or XML, not CSV or JSON");
  if (/^[@/~.\w-][^\n,;\t]*\.(csv|\w*json\w?|gz)\s*$/i.test(head)) {
    throw refusal("is only a file's name; use curl --data-binary @FILE");
  }
  if (!/^\s*((#|\/\/|\/\*|```).*\s+)?(\{|\[\s*[{[\]])/.test(head)) return split("csv", csvSplitter(head, numbered));
  if (isJsonLines(head)) return split("json-lines", jsonLinesSplitter());
  for await (const block of blocks) {
    head += block;
    if (head.length > MOST_FILE_MB * 2 ** 20)
      throw refusal(`is over ${MOST_FILE_MB} MB of JSON; save it as JSON Lines`);
  }
  const { isGeoJson, entries } = documentEntries(head);
  return fileOf(isGeoJson ? "geojson" : "json", entries, later());
}

/** A file that was sent to the server. One that is damaged or too large is refused before any of its rows is stored. */
export async function openRowUpload(bytes: Uint8Array, options?: { numbered: boolean }): Promise<RowFile> {
  function* chunks() {
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
  }
  const bulk = new Bulk("body");
  for await (const block of blocksOf(Readable.from(chunks()), MOST_FILE_MB)) {
    bulk.add(block);
    await setImmediate();
  }
  return openRowFile(Readable.from(chunks()), options);
}
