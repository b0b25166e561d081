/** What a trip costs the node that routes it, the holder, and a node that only follows; and the rates of one and two. */
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { HOUR_MS } from "../../../backend/trips/trip.ts";
import { startEngines } from "../../support/cluster.ts";
import { scratchFolder } from "../../support/folders.ts";
import { startServer } from "../../support/server.ts";
import { bookOverHttp, demandOn, loadNow, rounded } from "./load.ts";

const TARGET = 0.1;
const WARM_UP_SHARE = 0.2;
/** Long enough for the last pass and its forecast to be paid for. */
const SETTLE_MS = 3000;
/** A node that routes now and then has to count every booking in its forecast, and to prepare its searches anew. */
const SUGGEST_MS = 1000;
const TICK_MS = 10;

/** The CPU time of a process with all its threads, and of its children that still run. Linux only. */
function cpuMsOf(pid) {
  const stats = readdirSync("/proc").flatMap((name) => {
    try {
      return /^\d+$/.test(name)
        ? [[Number(name), readFileSync(`/proc/${name}/stat`, "utf8").split(") ")[1].split(" ")]]
        : [];
    } catch {
      return [];
    }
  });
  const own = stats.filter(([id, fields]) => id === pid || Number(fields[1]) === pid);
  return TICK_MS * own.reduce((sum, [, fields]) => sum + fields.slice(11, 15).reduce((a, b) => a + Number(b), 0), 0);
}

/** A new cluster. The first node holds the lease, and `routers` picks those that are sent the trips. The `busy` one is asked for routes. */
async function measure({ engines, folder, map, count, flags }, size, routers, busy) {
  const variables = await engines.newCluster();
  const demand = await demandOn(map, folder);
  const nodes = [];
  let asking;
  try {
    while (nodes.length < size) {
      const data = join(folder, `${variables.FORELANE_CLUSTER_NAME}-${nodes.length}`);
      cpSync(join(folder, "maps"), join(data, "maps"), { recursive: true });
      nodes.push(await startServer(["--map", demand.file, "--data", data, ...flags], variables, { built: true }));
    }
    const book = async (intents) => {
      const share = (index) => intents.filter((_, place) => place % routers.length === index);
      return (await Promise.all(routers.map((node, index) => bookOverHttp(nodes[node], share(index))))).flat().length;
    };
    const processes = [...nodes.map(({ child }) => [child.pid]), engines.natsPids(), [engines.postgres.pid()]];
    const spent = () => processes.map((pids) => pids.reduce((sum, pid) => sum + cpuMsOf(pid), 0));

    const suggest = () => nodes[busy].post("/v1/routes", demand.intents(1, Date.now(), HOUR_MS)[0]).catch(() => {});
    if (busy !== undefined) asking = setInterval(suggest, SUGGEST_MS);

    const intents = demand.intents(count, Date.now(), HOUR_MS);
    await book(intents.splice(0, WARM_UP_SHARE * count));
    await sleep(SETTLE_MS);
    const [before, startedAt] = [spent(), performance.now()];
    const booked = await book(intents);
    const rate = (1000 * booked) / (performance.now() - startedAt);
    await sleep(SETTLE_MS);
    await Promise.all(nodes.map((node) => node.get("/v1/clock")));
    return { rate, cpuMs: spent().map((ms, index) => (ms - before[index]) / booked) };
  } finally {
    clearInterval(asking);
    for (const node of nodes) await node.stop();
  }
}

export async function run({ map, trips = "10000", case: wanted = "costs,rates", "serve-flags": more }) {
  const [folder, engines] = [scratchFolder(), await startEngines()];
  // Routing threads would spend CPU time on drafts that are thrown away, and so flatter the ratio.
  const flags = ["--routing-threads", "0", ...(more?.split(" ") ?? [])];
  const setting = { engines, folder: folder.path, map, count: Number(trips), flags };
  try {
    if (wanted.includes("costs")) {
      const { cpuMs } = await measure(setting, 4, [1], 3);
      const names = [
        "the holder",
        "the node that routes",
        "a node that follows",
        "one that also suggests",
        "three NATS servers",
        "PostgreSQL",
      ];
      const rowOf = (ms) => ({ "CPU ms a trip": rounded(ms), "share of routing": Number((ms / cpuMs[1]).toFixed(3)) });
      console.table(Object.fromEntries(names.map((name, index) => [name, rowOf(cpuMs[index])])));
      console.log(`Following costs at most ${TARGET} of routing: ${cpuMs[2] <= TARGET * cpuMs[1]}. Load: ${loadNow()}`);
    }
    if (wanted.includes("rates")) {
      const [one, two] = [await measure(setting, 1, [0]), await measure(setting, 2, [0, 1])];
      const rowOf = ({ rate, cpuMs }) => ({
        "bookings a second": rounded(rate),
        "CPU ms a trip, in all": rounded(cpuMs.reduce((a, b) => a + b)),
      });
      console.table({ "one node": rowOf(one), "two nodes": rowOf(two) });
      console.log(`Two nodes over one: ${rounded(two.rate / one.rate)}. Load: ${loadNow()}`);
    }
  } finally {
    await engines.stop();
    folder.remove();
  }
}
