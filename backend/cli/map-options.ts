import type { Command } from "commander";
import { basename, join } from "node:path";
import { z } from "zod";
import type { Box } from "../../routing/graph/geo.ts";
import { loadMap } from "../../routing/load-map.ts";
import { packageRoot } from "../package-root.ts";
import { BboxText } from "../protocol/values.ts";
import { flag, userPath } from "./flags.ts";
import { Progress } from "./progress.ts";

export interface MapOptions {
  map?: string;
  bbox?: Box;
  timeZone?: string;
  drivingSide?: "left" | "right";
}

export const Path = z.string().min(1, "must not be empty").transform(userPath);

export const mapFlag = () =>
  flag("--map <file>", "OSM PBF, OSM XML or Overpass GeoJSON, the last two also gzipped (default: Gothenburg)", Path);

/** The flags that say how to read a map. */
export function addMapOptions(command: Command): Command {
  return command
    .addOption(flag("--bbox <west,south,east,north>", "read only this part of the map", BboxText))
    .addOption(flag("--time-zone <name>", "such as Europe/Lisbon (default: from where the map is)"))
    .addOption(flag("--driving-side <side>", "(default: from where the map is)").choices(["left", "right"]));
}

export const mapFileOf = ({ map }: MapOptions) => map ?? join(packageRoot, "data/gothenburg.geojson.gz");

export function mapNameOf({ map }: MapOptions): string {
  return map === undefined ? "Gothenburg" : basename(map).replace(/(\.(osm|pbf|xml|geojson|json|gz))+$/i, "");
}

/** Loads the map, showing progress. With `cacheDir`, the prepared map is kept there for the next time. */
export async function openMap({ map, bbox, timeZone, drivingSide }: MapOptions, cacheDir?: string) {
  const progress = new Progress();
  const onProgress = (stage: string, share: number) => progress.show(stage, share);
  try {
    return await loadMap(mapFileOf({ map }), { bbox, timeZone, drivingSide, cacheDir, onProgress });
  } finally {
    progress.clear();
  }
}
