import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { Problem } from "../protocol/problem.ts";

export const MOST_FILE_MB = 64;

async function unpacked(bytes: Uint8Array, name: string): Promise<Uint8Array> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  return promisify(gunzip)(bytes, { maxOutputLength: MOST_FILE_MB * 2 ** 20 }).catch((error: Error) => {
    if (error instanceof RangeError) throw new Problem("too-large", `${name}: unpacks to over ${MOST_FILE_MB} MB`);
    throw new Problem("invalid-request", `${name}: is a damaged gzip file (${error.message})`);
  });
}

function textOf(bytes: Uint8Array, name: string): string {
  // JSON begins with an ASCII character, so a zero byte gives UTF-16 away even with no byte order mark.
  const [first, second] = bytes;
  const encoding = first === 0xff || second === 0 ? "utf-16le" : first === 0xfe || first === 0 ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Problem("invalid-request", `${name}: is not UTF-8 or UTF-16 text; save it as UTF-8`);
  }
}

/** The JSON in a user's file, which may be gzipped. `name` is what errors call it. */
export async function readJsonFile(bytes: Uint8Array, name: string): Promise<unknown> {
  const refusal = (cause: string) => new Problem("invalid-request", `${name}: ${cause}`);
  if (bytes[0] === 0x50 && bytes[1] === 0x4b) throw refusal("is a zip archive; unpack it first");
  const text = textOf(await unpacked(bytes, name), name).trim();
  if (text === "") throw refusal("is empty");
  if (text.startsWith("<")) throw refusal("is HTML or XML, not JSON; did its download fail?");
  try {
    return JSON.parse(text);
  } catch (error) {
    const hint = /^[@/~.\w-][^\n{]*\.\w+$/.test(text) ? "; to send a file, use curl --data-binary @FILE" : "";
    throw refusal(`is not valid JSON (${(error as Error).message})${hint}`);
  }
}
