import type { Box } from "./graph/geo.ts";
import type { ImportReport } from "./graph/import-report.ts";
import { checkTimeZone } from "./graph/locale.ts";
import { pack, unpack } from "./graph/pack.ts";
import { RoadGraph } from "./graph/road-graph.ts";
import { cachePathOf, readCache, writeCache } from "./map-cache.ts";
import { MapError } from "./osm/map-error.ts";
import { checkSize, explain, sizeOfMapFile } from "./osm/read-file.ts";
import { prepareMap, type ImportOptions, type OnProgress, type PreparedMap } from "./prepare-map.ts";
import { Router } from "./search/router.ts";

export { MapError, type ImportReport };

export interface LoadOptions extends ImportOptions {
  /** Where prepared maps are kept. Without it, the map is prepared every time. */
  cacheDir?: string;
  onProgress?: OnProgress;
}

export interface OpenMap {
  graph: RoadGraph;
  router: Router;
  report: ImportReport;
  /** The whole prepared map. Post it to a worker, which calls `openMap` and copies nothing. */
  buffer: SharedArrayBuffer;
}

/** Reads a map, or its prepared form from the cache. @throws MapError */
export async function loadMap(file: string, options: LoadOptions = {}): Promise<OpenMap & { cached: boolean }> {
  const { bbox, drivingSide, cacheDir, onProgress = () => {} } = options;
  const timeZone = options.timeZone === undefined ? undefined : checkTimeZone(options.timeZone);
  if (bbox) checkBox(bbox);
  if (drivingSide !== undefined && !["left", "right"].includes(drivingSide)) {
    throw new MapError(`The driving side is "left" or "right", not "${drivingSide}".`);
  }
  try {
    const bytes = await sizeOfMapFile(file);
    if (!bbox) await checkSize(file, bytes);
    const path = cacheDir && (await cachePathOf(cacheDir, file, { bbox, timeZone, drivingSide }));
    const kept = path && (await readCache(path));
    if (kept) return { ...openMap(kept), cached: true };

    const buffer = pack(await prepareMap(file, bytes, { bbox, timeZone, drivingSide }, onProgress));
    if (path) {
      await writeCache(cacheDir, path, buffer).catch((error: Error) => {
        throw new MapError(`The prepared map cannot be saved in ${cacheDir}: ${error.message}`, { cause: error });
      });
    }
    return { ...openMap(buffer), cached: false };
  } catch (error) {
    throw explain(file, error);
  }
}

/** A graph and a router of this thread's own, over the `buffer` of a loaded map. */
export function openMap(buffer: SharedArrayBuffer): OpenMap {
  const prepared = unpack(buffer) as PreparedMap;
  const graph = new RoadGraph(prepared.graph);
  return { graph, router: new Router(graph, prepared.search), report: prepared.report, buffer };
}

function checkBox(box: Box): void {
  const [west, south, east, north] = box;
  if (Math.abs(west) <= 180 && Math.abs(east) <= 180 && west !== east && -90 <= south && south < north && north <= 90)
    return;
  throw new MapError(`The box ${box.join(",")} is not west, south, east, north in degrees, with south below north.`);
}
