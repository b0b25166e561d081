/** The router beside Valhalla and plain ngraph: preparing a map, loading it, and routing between random places. */
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { userPath } from "../../backend/cli/flags.ts";
import { packageRoot } from "../../backend/package-root.ts";
import { detailsOf } from "../../backend/server/trip-view.ts";
import { Atlas } from "../../backend/traffic/atlas.ts";
import { plansFor } from "../../backend/trips/declare.ts";
import { loadMap } from "../../routing/load-map.ts";
import { scratchFolder } from "../support/folders.ts";
import { loadInNewProcess } from "./router-load.ts";
import { plainNgraph } from "./router-ngraph.ts";
import { median, race, randomPairs } from "./router-race.ts";
import { setUpValhalla } from "./valhalla.ts";

const PAIRS = 200;
const ROUNDS = 3;
const BUILDS = 3;
/** Ours is compiled as it runs, and a server does thousands of searches before anyone measures it. */
const WARM_UP_PASSES = 10;
const NOW = Date.UTC(2026, 2, 2, 12);

function measurePreparation(map, cacheDir, valhalla) {
  const runs = Array.from({ length: BUILDS }, () => {
    rmSync(cacheDir, { recursive: true, force: true });
    const [prepare, load] = [loadInNewProcess(map, cacheDir), loadInNewProcess(map, cacheDir)];
    if (prepare.cached || !load.cached) throw new Error("The cache was not used by the second load alone");
    return { prepare, load, tiles: valhalla?.buildTiles() };
  });
  return (task, clock) => runs[0][task] && median(runs.map((run) => run[task][clock]));
}

/** The code that `POST /v1/routes` runs, without HTTP. */
function ourContestants({ graph, router }) {
  const atlas = new Atlas(graph);
  const situation = { network: atlas, router, now: NOW, cti: NOW };
  const tripOf = ({ positions: [start, destination] }) => {
    const controls = { start, destination, via: [], policy: "fastest", speed: { model: "forecast" } };
    return { knownAt: NOW, controls, plan: plansFor(controls, NOW, situation)[0] };
  };
  return {
    search: ({ places }) => router.route({ waypoints: places, policy: "fastest", departAt: NOW }),
    route: tripOf,
    directions: (pair) => JSON.stringify(detailsOf(tripOf(pair), { atlas, now: NOW })),
  };
}

function peerContestants({ graph }, valhalla) {
  const nba = plainNgraph(graph);
  const actor = valhalla?.open();
  return {
    ngraph: ({ places }) => {
      if (nba(places).length === 0) throw new Error("no path");
    },
    ...(actor && {
      valhallaRoute: ({ positions }) => actor.timedRoute(positions),
      valhallaDirections: ({ positions }) => actor.directions(positions),
    }),
  };
}

/** A failed search can cost far more or far less than a route, so only pairs that all can route are timed. */
async function routablePairs(graph, contestants) {
  const pairs = [];
  const refusals = {};
  let drawn = 0;
  for (const pair of randomPairs(graph)) {
    let refused = false;
    for (const [name, contestant] of Object.entries(contestants)) {
      try {
        await contestant(pair);
      } catch {
        refused = true;
        refusals[name] = (refusals[name] ?? 0) + 1;
      }
    }
    if (!refused) pairs.push(pair);
    if (pairs.length === PAIRS) return { pairs, refusals };
    if (++drawn > 3 * PAIRS) throw new Error(`Too few pairs have a route. Refused: ${JSON.stringify(refusals)}`);
  }
}

function row(task, ours, peer, theirs, target) {
  const figures = { task, "ours, ms": Number(ours.toPrecision(3)) };
  if (theirs === undefined) return figures;
  const ratio = {
    peer,
    "peer, ms": Number(theirs.toPrecision(3)),
    "times as fast": Number((theirs / ours).toFixed(1)),
  };
  return { ...figures, ...ratio, ...(target && { target, met: theirs / ours >= target }) };
}

export async function run(options) {
  const map = options.map ? userPath(options.map) : join(packageRoot, "data/gothenburg.geojson.gz");
  const folder = scratchFolder();
  try {
    const valhalla = map.endsWith(".pbf") ? setUpValhalla(map, folder.path) : undefined;
    if (!valhalla) console.log("Valhalla reads only OSM PBF. To run it too, give --map FILE.osm.pbf.");
    const cacheDir = join(folder.path, "maps");
    const took = measurePreparation(map, cacheDir, valhalla);

    const loaded = await loadMap(map, { cacheDir });
    const ours = ourContestants(loaded);
    const contestants = { ...ours, ...peerContestants(loaded, valhalla) };
    // Choosing the pairs also warms the peers up, and brings Valhalla's tiles into its cache.
    const { pairs, refusals } = await routablePairs(loaded.graph, contestants);
    await race(ours, pairs, WARM_UP_PASSES);
    const ms = await race(contestants, pairs, ROUNDS);

    const km = pairs.reduce((sum, pair) => sum + ours.route(pair).plan.distanceM / 1000, 0) / pairs.length;
    console.log(`${basename(map)}: ${loaded.graph.segmentCount} segments, ${PAIRS} pairs, ${km.toFixed(1)} km a route`);
    console.log(`Pairs left out, by who had no route: ${JSON.stringify(refusals)}`);
    console.log(`CPU time of all threads unless noted; medians of ${ROUNDS} rounds and of ${BUILDS} builds`);
    const [peer, tiles] = [`Valhalla ${valhalla?.version}`, "its tile build"];
    console.table([
      row("coordinates to a timed route", ms.route, peer, ms.valhallaRoute, 10),
      row("the same, as JSON with directions", ms.directions, peer, ms.valhallaDirections),
      row("the search alone", ms.search, "ngraph nba", ms.ngraph, 10),
      row("preparing the map", took("prepare", "cpuMs"), tiles, took("tiles", "cpuMs"), 2),
      row("the same, wall time", took("prepare", "wallMs"), tiles, took("tiles", "wallMs")),
      row("loading it from the cache", took("load", "cpuMs"), tiles, took("tiles", "cpuMs"), 10),
    ]);
  } finally {
    folder.remove();
  }
}
