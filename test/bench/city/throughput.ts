/** Durable bookings through HTTP batches, beside Valhalla's routing alone; then the latency of reports. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { HOUR_MS } from "../../../backend/trips/trip.ts";
import { scratchFolder } from "../../support/folders.ts";
import { startPostgres } from "../../support/postgres.ts";
import { findProgram } from "../../support/programs.ts";
import { startServer } from "../../support/server.ts";
import { setUpValhalla } from "../valhalla.ts";
import { measureLatency } from "./latency.ts";
import { bookOverHttp, demandOn, loadNow, rounded } from "./load.ts";

const TARGET = 5;
const VALHALLA_ROUTES = 300;
const WARM_UP_SHARE = 0.2;
const CASES = {
  embedded: { latency: true },
  postgres: { latency: true, postgres: true },
  "one-thread": { flags: ["--routing-threads", "0"] },
};

/** It goes over the pairs twice, and is timed once its tiles are in its cache. */
async function timeValhalla(demand, folder) {
  const valhalla = setUpValhalla(demand.file, folder);
  valhalla.buildTiles();
  const actor = valhalla.open();
  const pairs = [];
  for (const ends of Array.from({ length: VALHALLA_ROUTES }, demand.ends)) {
    const [{ status }] = await Promise.allSettled([(async () => actor.timedRoute(ends))()]);
    if (status === "fulfilled") pairs.push(ends);
  }
  const [cpuBefore, startedAt] = [process.cpuUsage(), performance.now()];
  for (const ends of pairs) await actor.timedRoute(ends);
  const { user, system } = process.cpuUsage(cpuBefore);
  return {
    "a second": rounded((1000 * pairs.length) / (performance.now() - startedAt)),
    "CPU ms each": rounded((user + system) / 1000 / pairs.length),
    load: loadNow(),
  };
}

async function countersOf({ url }) {
  const text = await (await fetch(`${url}/metrics`)).text();
  const read = (name) => Number(text.match(new RegExp(`^${name} (.*)`, "m"))?.[1] ?? 0);
  return { cpuS: read("process_cpu_seconds_total"), drafted: read('forelane_drafts_total{outcome="used"}') };
}

async function timeBookings(server, demand, count) {
  const intents = demand.intents(count, Date.now(), HOUR_MS);
  const warm = await bookOverHttp(server, intents.splice(0, WARM_UP_SHARE * count));
  const [before, startedAt] = [await countersOf(server), performance.now()];
  const timed = await bookOverHttp(server, intents);
  const rate = (1000 * timed.length) / (performance.now() - startedAt);
  const after = await countersOf(server);
  const figures = {
    "a second": rounded(rate),
    "CPU ms each": rounded((1000 * (after.cpuS - before.cpuS)) / timed.length),
    load: loadNow(),
    "routed by threads, %": Math.round((100 * (after.drafted - before.drafted)) / timed.length),
  };
  return { trips: [...warm, ...timed], figures };
}

export async function run({ map, trips = "10000", case: wanted = Object.keys(CASES).join() }) {
  if (!map?.endsWith(".pbf")) throw new Error("Give --map FILE.osm.pbf, since Valhalla reads nothing else.");
  const folder = scratchFolder();
  const [rates, latencies] = [{}, {}];
  try {
    const peer = (rates["Valhalla, routes only"] = await timeValhalla(await demandOn(map, folder.path), folder.path));
    for (const name of wanted.split(",")) {
      if (!CASES[name]) throw new Error(`--case takes any of ${Object.keys(CASES).join()}`);
      const { flags = [], postgres: wantsPostgres, latency } = CASES[name];
      const initdb = wantsPostgres && findProgram("initdb");
      if (wantsPostgres && !initdb) continue;
      const data = join(folder.path, name);
      cpSync(join(folder.path, "maps"), join(data, "maps"), { recursive: true });
      const demand = await demandOn(map, data);
      const postgres = initdb && (await startPostgres(initdb));
      let server;
      try {
        const env = postgres ? { DATABASE_URL: await postgres.createDatabase() } : {};
        server = await startServer(["--map", demand.file, "--data", data, ...flags], env, { built: true });
        const { trips: booked, figures } = await timeBookings(server, demand, Number(trips));
        const ratio = figures["a second"] / peer["a second"];
        rates[name] = { ...figures, "times Valhalla": rounded(ratio), met: ratio >= TARGET };
        console.log(name, JSON.stringify(rates[name]));
        if (latency) latencies[name] = await measureLatency(server, booked, demand);
      } finally {
        await server?.stop();
        if (postgres) await postgres.stop();
      }
    }
  } finally {
    folder.remove();
    console.log(
      `Bookings by the wall clock (target: ${TARGET} times). CPU is the server's process, without PostgreSQL`,
    );
    console.table(rates);
    console.log("From report to subscriber");
    console.table(latencies);
  }
}
