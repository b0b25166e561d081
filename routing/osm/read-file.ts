import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import type { ElementSink } from "./elements.ts";
import { MEGABYTE_LIMITS, tooLarge } from "./extract.ts";
import { ContentError, MapError } from "./map-error.ts";
import { readJson } from "./read-json.ts";
import { readPbf } from "./read-pbf.ts";
import { readXml } from "./read-xml.ts";

export type MapFormat = "pbf" | "xml" | "json";

const HEAD_BYTES = 1024;
const ARCHIVES: [signature: string, name: string][] = [
  ["BZh", "bzip2"],
  ["PK\x03\x04", "zip"],
  ["\xfd7zXZ", "xz"],
  ["\x28\xb5\x2f\xfd", "Zstandard"],
];

/** The size in bytes of what should be a map file. */
export async function sizeOfMapFile(file: string): Promise<number> {
  const stats = await stat(file).catch((error: unknown) => {
    throw explain(file, error);
  });
  if (stats.isDirectory()) throw new MapError(`The map ${file} is a folder. Name the .osm.pbf, .osm or .geojson file.`);
  if (!stats.isFile()) throw new MapError(`The map ${file} is a pipe or a device. Save it to a file first.`);
  return stats.size;
}

/** Refuses at once a whole country or planet, which would take minutes to find too large by reading it. */
export async function checkSize(file: string, bytes: number): Promise<void> {
  if (bytes <= MEGABYTE_LIMITS.pbf * 1e6) return;
  const head = await buffer(createReadStream(file, { end: HEAD_BYTES - 1 }));
  const limit = MEGABYTE_LIMITS[isGzip(head) ? "gzip" : formatOf(head) === "pbf" ? "pbf" : "text"];
  if (bytes > limit * 1e6) throw tooLarge(`${limit} MB`);
}

function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** Streams a map file into a sink. The format is told from the content, never from the name. */
export async function readMapFile(
  file: string,
  sink: ElementSink,
  onBytes?: (read: number) => void,
): Promise<MapFormat> {
  const source = createReadStream(file, { highWaterMark: 256 * 1024 });
  try {
    let { head, chunks } = await peek(source, () => onBytes?.(source.bytesRead));
    if (isGzip(head)) {
      // A failure on either side surfaces where the unzipped chunks are read.
      ({ head, chunks } = await peek(pipeline(Readable.from(chunks), createGunzip({ chunkSize: 65_536 }), () => {})));
    }
    const format = formatOf(head);
    if (format === "pbf") await readPbf(chunks, sink);
    else await (format === "xml" ? readXml : readJson)(decode(chunks, encodingOf(head)), sink);
    return format;
  } catch (error) {
    throw explain(file, error);
  } finally {
    source.destroy();
  }
}

async function peek(stream: AsyncIterable<Buffer>, onChunk?: () => void) {
  const iterator = stream[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  for (let next; head.length < HEAD_BYTES && !(next = await iterator.next()).done;) {
    head = Buffer.concat([head, next.value]);
  }
  async function* chunks(): AsyncGenerator<Buffer> {
    yield head;
    for (let next; !(next = await iterator.next()).done; onChunk?.()) yield next.value;
  }
  return { head: head.subarray(0, HEAD_BYTES), chunks: chunks() };
}

function formatOf(head: Buffer): MapFormat {
  if (head.length === 0) throw new ContentError("is empty");
  const bytes = head.toString("latin1");
  if (bytes.startsWith("\0\0") && bytes.slice(0, 32).includes("OSM")) return "pbf";
  const archive = ARCHIVES.find(([signature]) => bytes.startsWith(signature));
  if (archive) throw new ContentError(`is a ${archive[1]} archive. Unpack it first: only gzip is read as it is`);
  const text = new TextDecoder(encodingOf(head)).decode(head).trimStart();
  if (/^</.test(text) && /<(!doctype html|html|head|body)[\s>]/i.test(text)) {
    const title = /<title>\s*([^<]+?)\s*</i.exec(text)?.[1];
    throw new ContentError(`is an HTML page${title ? ` ("${title}")` : ""}, not a map. The download probably failed`);
  }
  if (text.startsWith("<")) return "xml";
  if (text.startsWith("{")) return "json";
  if (text.startsWith("version https://git-lfs")) throw new ContentError("is a Git LFS pointer. Run git lfs pull");
  throw new ContentError("is not OSM PBF, OSM XML or an Overpass GeoJSON export");
}

/** What the file says of itself, by a byte order mark or an XML declaration. */
function encodingOf(head: Buffer): string {
  if (head[0] === 0xff && head[1] === 0xfe) return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  return /^<\?xml[^>]*encoding=["'](?!utf)([\w-]+)/i.exec(head.toString("latin1"))?.[1] ?? "utf-8";
}

async function* decode(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
}

const CAUSES: Record<string, string | undefined> = {
  ENOENT: "does not exist",
  ENOTDIR: "does not exist",
  EACCES: "cannot be read: permission denied",
  Z_BUF_ERROR: "is truncated: the gzip data stops before its end. Download it again",
  Z_DATA_ERROR: "is a damaged gzip file. Download it again",
  ERR_ENCODING_INVALID_ENCODED_DATA: "is not valid UTF-8 text. Save it as UTF-8",
  ERR_ENCODING_NOT_SUPPORTED: "declares an unknown text encoding. Save it as UTF-8",
};

/** Turns a failure to read a file into a message that names the file and the cause. Other errors pass as they are. */
export function explain(file: string, error: unknown): unknown {
  const cause = error instanceof ContentError ? error.message : CAUSES[(error as NodeJS.ErrnoException).code ?? ""];
  return cause === undefined ? error : new MapError(`The map ${file} ${cause}.`, { cause: error });
}
