import { createHash, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, open, readdir, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { ImportOptions } from "./prepare-map.ts";

/** Raise this with any change to what an import produces: the tables, the tag rules or the delays. */
const FORMAT_VERSION = 6;
const DIGEST_BYTES = 4;
const MAPS_KEPT = 3;
const FILE_NAME = /^map-[0-9a-f]{32}\.bin/;

/** Where the prepared form of a file's content, with these options, is kept. */
export async function cachePathOf(
  cacheDir: string,
  file: string,
  { bbox, timeZone, drivingSide }: ImportOptions,
): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify([FORMAT_VERSION, bbox, timeZone, drivingSide]));
  for await (const chunk of createReadStream(file, { highWaterMark: 1024 * 1024 })) hash.update(chunk as Buffer);
  return join(cacheDir, `map-${hash.digest("hex").slice(0, 32)}.bin`);
}

function digestOf(buffer: SharedArrayBuffer): Buffer {
  const digest = Buffer.alloc(DIGEST_BYTES);
  digest.writeUInt32LE(crc32(new Uint8Array(buffer)));
  return digest;
}

/** Undefined if the file is missing, unreadable or damaged: each means that the map is prepared again. */
export async function readCache(path: string): Promise<SharedArrayBuffer | undefined> {
  const file = await open(path).catch(() => undefined);
  if (!file) return undefined;
  try {
    const buffer = new SharedArrayBuffer((await file.stat()).size - DIGEST_BYTES);
    const digest = Buffer.alloc(DIGEST_BYTES);
    await file.readv([digest, new Uint8Array(buffer)]);
    if (!digest.equals(digestOf(buffer))) return undefined;
    // Marks it as in use. A read-only folder is no reason to refuse it.
    await utimes(path, new Date(), new Date()).catch(() => {});
    return buffer;
  } catch {
    return undefined;
  } finally {
    await file.close();
  }
}

/** Writes under another name first, so that a reader never meets half a file, and drops the maps longest unused. */
export async function writeCache(cacheDir: string, path: string, buffer: SharedArrayBuffer): Promise<void> {
  await mkdir(cacheDir, { recursive: true });
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, [digestOf(buffer), new Uint8Array(buffer)]);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  const paths = (await readdir(cacheDir)).filter((name) => FILE_NAME.test(name)).map((name) => join(cacheDir, name));
  const usedAt = (one: string) =>
    stat(one).then(
      ({ mtimeMs }) => mtimeMs,
      () => 0,
    );
  const files = await Promise.all(paths.map(async (one) => ({ path: one, usedAt: await usedAt(one) })));
  for (const old of files.sort((a, b) => b.usedAt - a.usedAt).slice(MAPS_KEPT)) await rm(old.path, { force: true });
}
