import type { Box } from "../graph/geo.ts";
import { cachePathOf, readCache, writeCache } from "../map-cache.ts";
import type { Gazetteer } from "./gazetteer.ts";
import { readGazetteer } from "./read-gazetteer.ts";

/** Raise this with any change to what is read. */
const FORMAT_VERSION = 1;

export interface GazetteerSource {
  file: string;
  bbox?: Box;
  /** Not the folder of the prepared maps, whose files have the same names. Without it, nothing is kept. */
  cacheDir?: string;
}

export async function loadGazetteer({ file, bbox, cacheDir }: GazetteerSource): Promise<Gazetteer> {
  if (cacheDir === undefined) return readGazetteer(file, bbox);
  const path = await cachePathOf(cacheDir, file, { bbox });
  const kept = await readCache(path);
  if (kept) {
    const { version, gazetteer } = JSON.parse(Buffer.from(kept).toString()) as {
      version: number;
      gazetteer: Gazetteer;
    };
    if (version === FORMAT_VERSION) return gazetteer;
  }
  const gazetteer = await readGazetteer(file, bbox);
  const text = JSON.stringify({ version: FORMAT_VERSION, gazetteer });
  const buffer = new SharedArrayBuffer(Buffer.byteLength(text));
  Buffer.from(buffer).write(text);
  // A full disk costs only the time to read the map again.
  await writeCache(cacheDir, path, buffer).catch(() => {});
  return gazetteer;
}
