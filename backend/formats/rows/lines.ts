/** A file as text, a block of whole lines at a time, so that its length does not matter. */
import { isUtf8 } from "node:buffer";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { Problem } from "../../protocol/problem.ts";
import { refusal } from "../imports/sheet.ts";
import { encodingOf, MOST_FILE_MB } from "../text-file.ts";

/** An empty chunk says that a growing file has no more for now. It is passed on as an empty block. */
export type Chunks = AsyncIterable<Uint8Array>;

const [LF, CR] = [0x0a, 0x0d];
const SIGNATURE_BYTES = 4;

export async function* joined<Item>(head: Iterable<Item>, rest: AsyncIterator<Item>): AsyncGenerator<Item> {
  try {
    yield* head;
    for (let next = await rest.next(); !next.done; next = await rest.next()) yield next.value;
  } finally {
    await rest.return?.();
  }
}

async function peeked(chunks: Chunks): Promise<[first: Uint8Array, all: Chunks]> {
  const rest = chunks[Symbol.asyncIterator]();
  let first = Buffer.alloc(0);
  while (first.length < SIGNATURE_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    first = Buffer.concat([first, next.value]);
  }
  return [first, joined([first], rest)];
}

async function* unpacked(chunks: Chunks, mostMb: number): Chunks {
  let bytes = 0;
  try {
    for await (const chunk of pipeline(Readable.from(chunks), createGunzip(), () => {}) as Chunks) {
      if ((bytes += chunk.length) > mostMb * 2 ** 20)
        throw new Problem("too-large", `body: unpacks to over ${mostMb} MB`);
      yield chunk;
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith("Z_") ? refusal(`is a damaged gzip file (${message})`) : error;
  }
}

async function* asUtf8(chunks: Chunks, encoding: string): Chunks {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** A line that is not UTF-8 is Windows-1252, as a spreadsheet's CSV often is. */
function textOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const legacy = new TextDecoder("windows-1252");
  return bytes.toString("latin1").replace(/[^\r\n]+/g, (line) => {
    const own = Buffer.from(line, "latin1");
    return isUtf8(own) ? own.toString() : legacy.decode(own, { stream: true });
  });
}

/** `mostMb` limits what a gzipped file may unpack to. */
export async function* blocksOf(file: Chunks, mostMb = Infinity): AsyncGenerator<string> {
  let [first, chunks] = await peeked(file);
  if (first[0] === 0x1f && first[1] === 0x8b) [first, chunks] = await peeked(unpacked(chunks, mostMb));
  if (first[0] === 0x50 && first[1] === 0x4b && first[2] < 0x09) {
    throw refusal("is a zip archive or a workbook; unpack it, or save it as CSV");
  }
  const encoding = encodingOf(first);
  let [held, heldBytes] = [[] as Uint8Array[], 0];
  // Files that were joined together have a byte order mark each.
  const release = () => textOf(Buffer.concat(held)).replace(/^\uFEFF+/gm, "");
  for await (const chunk of encoding === "utf-8" ? chunks : asUtf8(chunks, encoding)) {
    // A carriage return at the very end may be half of a line's ending.
    const end = Math.max(chunk.lastIndexOf(LF), chunk.subarray(0, -1).lastIndexOf(CR)) + 1;
    if (end > 0) {
      held.push(chunk.subarray(0, end));
      yield release();
      [held, heldBytes] = [[], 0];
    }
    if (chunk.length === 0) yield "";
    else held.push(chunk.subarray(end));
    heldBytes += chunk.length - end;
    if (heldBytes > MOST_FILE_MB * 2 ** 20) throw refusal(`has a line of over ${MOST_FILE_MB} MB`);
  }
  if (heldBytes > 0) yield release();
}
