/** How preparing a map and routing on it grow with its size, on generated maps as large as Porto and ten times that. */
import { join } from "node:path";
import { loadMap } from "../../routing/load-map.ts";
import { scratchFolder } from "../support/folders.ts";
import { loadInNewProcess } from "./router-load.ts";
import { race, randomPairs } from "./router-race.ts";
import { writeCountry } from "./scale-map.ts";

/** Towns along a side. Porto has 163,000 segments. */
const SIZES = { small: 11, large: 35 };
const PAIRS = 200;
const ROUNDS = 3;

async function measure(folder, towns) {
  const [map, cacheDir] = [join(folder, `${towns}.osm.pbf`), join(folder, `${towns}-maps`)];
  writeCountry(map, towns);
  const [prepare, load] = [loadInNewProcess(map, cacheDir), loadInNewProcess(map, cacheDir)];
  const { graph, router } = await loadMap(map, { cacheDir });
  const draws = randomPairs(graph);
  const requests = Array.from({ length: PAIRS }, () => ({
    waypoints: draws.next().value.positions.map((position) => ({ position })),
    policy: "fastest",
    departAt: 0,
  }));
  const { route } = await race({ route: (request) => router.route(request) }, requests, ROUNDS);
  return {
    segments: prepare.segments,
    "preparing, CPU ms": prepare.cpuMs,
    "preparing, wall ms": prepare.wallMs,
    "peak memory above an idle process, MB": prepare.peakMb,
    "the prepared map, MB": prepare.preparedMb,
    "loading from the cache, CPU ms": load.cpuMs,
    "a route between random places, CPU ms": route,
  };
}

export async function run() {
  const folder = scratchFolder();
  try {
    const [small, large] = [await measure(folder.path, SIZES.small), await measure(folder.path, SIZES.large)];
    const round = (value) => (value < 100 ? Number(value.toPrecision(2)) : Math.round(value));
    const rowOf = (name) => ({
      small: round(small[name]),
      large: round(large[name]),
      growth: round(large[name] / small[name]),
    });
    console.table(Object.fromEntries(Object.keys(small).map((name) => [name, rowOf(name)])));
  } finally {
    folder.remove();
  }
}
