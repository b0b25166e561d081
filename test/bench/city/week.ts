/** A week of traffic, hour by hour: whether memory grows, and whether a restart gets slower. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS, HOUR_MS } from "../../../backend/trips/trip.ts";
import { scratchFolder } from "../../support/folders.ts";
import { startServer } from "../../support/server.ts";
import { median } from "../router-race.ts";
import { collectGarbage, commit, megabytes, repeated, serveInside } from "./inside.ts";
import { bookOverHttp, demandOn, loadNow, rounded } from "./load.ts";

const START = Date.UTC(2026, 2, 2);
const RESTARTS = 3;
/** So many trips an hour are really routed. The others repeat the routes of all that were. */
const ROUTED_AN_HOUR = 50;

async function memoryNow({ journal }) {
  await collectGarbage();
  const { rss, heapUsed, arrayBuffers } = process.memoryUsage();
  return {
    "in memory": journal.live.size,
    records: journal.committed.position,
    "resident, MB": megabytes(rss),
    "heap, MB": megabytes(heapUsed),
    "buffers, MB": megabytes(arrayBuffers),
  };
}

async function live(map, data, days, aDay) {
  const demand = await demandOn(map, data);
  const server = await serveInside(demand.file, data, START);
  const [routes, rows] = [[], {}];
  try {
    for (let hour = 0, number = 0; hour < 24 * days; hour++) {
      const now = START + hour * HOUR_MS;
      // The routes are gathered on the first day alone, so that the benchmark's own memory does not grow.
      const booked = await bookOverHttp(server, demand.intents(ROUTED_AN_HOUR, now, HOUR_MS));
      if (hour < 24) routes.push(...booked.map(({ id }) => server.journal.live.get(id).trip));
      const count = Math.round(aDay / 24) - booked.length;
      const trips = Array.from({ length: count }, (_, index) => {
        const departAt = now + Math.floor((index * HOUR_MS) / count);
        return repeated(routes[++number % routes.length], `repeat-${number}`, departAt, now);
      });
      await commit(server, trips);
      await server.dispatcher.setClock(now + HOUR_MS);
      if ((hour + 1) % 24 > 0) continue;
      const day = `day ${(hour + 1) / 24}`;
      console.log(day, JSON.stringify((rows[day] = await memoryNow(server))));
    }
  } finally {
    await server.stop();
  }
  return { rows, flags: ["--map", demand.file, "--data", data, "--clock", String(START + days * DAY_MS)] };
}

/** On Linux. The server's own metric begins to count only once it has all but started. */
function cpuSecondsOf(pid) {
  if (!existsSync(`/proc/${pid}/stat`)) return NaN;
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").slice(11);
  return (Number(user) + Number(system)) / 100;
}

async function restart({ flags }) {
  const startedAt = performance.now();
  const server = await startServer(flags, {}, { built: true });
  const wallS = (performance.now() - startedAt) / 1000;
  const cpuS = cpuSecondsOf(server.child.pid);
  const metrics = await (await fetch(`${server.url}/metrics`)).text().finally(() => server.stop());
  return { wallS, cpuS, residentMb: megabytes(Number(/^process_resident_memory_bytes (.*)/m.exec(metrics)[1])) };
}

export async function run({ map, trips = "50000" }) {
  const folder = scratchFolder();
  try {
    const week = await live(map, join(folder.path, "week"), 7, Number(trips));
    console.table(week.rows);
    const day = await live(map, join(folder.path, "day"), 1, Number(trips));
    const rounds = [];
    for (let round = 0; round < RESTARTS; round++) rounds.push([await restart(day), await restart(week)]);
    const rowOf = (column) => ({
      "restart, s": rounded(median(rounds.map((round) => round[column].wallS))),
      "all, s": rounds.map((round) => rounded(round[column].wallS)).join(" "),
      "CPU, s": rounded(median(rounds.map((round) => round[column].cpuS))),
      "resident, MB": median(rounds.map((round) => round[column].residentMb)),
      load: loadNow(),
    });
    console.table({ "after a day": rowOf(0), "after a week": rowOf(1) });
  } finally {
    folder.remove();
  }
}
