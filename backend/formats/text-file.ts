import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { Problem } from "../protocol/problem.ts";
import { Bulk } from "./bulk.ts";

export const MOST_FILE_MB = 64;

async function unpacked(bytes: Uint8Array, name: string): Promise<Uint8Array> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  return promisify(gunzip)(bytes, { maxOutputLength: MOST_FILE_MB * 2 ** 20 }).catch((error: Error) => {
    if (error instanceof RangeError) throw new Problem("too-large", `${name}: unpacks to over ${MOST_FILE_MB} MB`);
    throw new Problem("invalid-request", `${name}: is a damaged gzip file (${error.message})`);
  });
}

/** Our formats all begin with an ASCII character, so a zero byte gives UTF-16 away even with no byte order mark. */
export function encodingOf([first, second]: Uint8Array): string {
  return first === 0xff || second === 0 ? "utf-16le" : first === 0xfe || first === 0 ? "utf-16be" : "utf-8";
}

/**
 * The text of a user's file, which may be gzipped, without its byte order mark. `name` is what errors call it. What is
 * not Unicode is refused, unless `legacy` says that it is Windows-1252, as a spreadsheet's CSV often is.
 */
export async function readTextFile(bytes: Uint8Array, name: string, { legacy = false } = {}): Promise<string> {
  const refusal = (cause: string) => new Problem("invalid-request", `${name}: ${cause}`);
  const plain = await unpacked(bytes, name);
  if (plain[0] === 0x50 && plain[1] === 0x4b && plain[2] < 0x09) {
    throw refusal(`is a zip archive${legacy ? " or a workbook; unpack it, or save it as CSV" : "; unpack it first"}`);
  }
  const encoding = encodingOf(plain);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(plain);
  } catch {
    if (!legacy || encoding !== "utf-8") throw refusal("is not UTF-8 or UTF-16 text; save it as UTF-8");
    // As a stream, because some versions of Node otherwise take this encoding for Latin-1, which lacks € and ’.
    text = new TextDecoder("windows-1252").decode(plain, { stream: true });
  }
  if (text.trim() === "") throw refusal("is empty");
  if (legacy && text.includes("\0")) throw refusal("is not a text file; if it is a workbook, save it as CSV");
  new Bulk(name).add(text);
  return text;
}
