/** A million trips over the coming day: the memory of the whole process, and what one more booking costs. */
import { getHeapStatistics } from "node:v8";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../backend/trips/trip.ts";
import { scratchFolder } from "../../support/folders.ts";
import { commit, megabytes, repeated, serveInside } from "./inside.ts";
import { bookOverHttp, demandOn, loadNow, rounded } from "./load.ts";

/** A minute past the hour, when a pass reaches furthest. */
const START = Date.UTC(2026, 2, 2, 6, 1);
/** The trips of this long are really routed, at the full density, so that they avoid each other's jams. */
const PATTERN_MS = 15 * MINUTE_MS;
/** The pattern is booked long before the day that is measured, and has left memory by then. */
const PATTERN_AT = START - DAY_MS;
const TIMED = 1000;
/** A search by empty roads does the same work in any traffic, so it shows what the number of trips alone costs. */
const KINDS = {
  "next two hours": { spanMs: 2 * HOUR_MS, policy: "fastest" },
  "free-flow policy": { spanMs: 2 * HOUR_MS, policy: "free-flow" },
  "whole day": { spanMs: DAY_MS, policy: "fastest" },
};
const QUICK_PASSES = 2;

async function patternOf(server, demand, total) {
  const booked = await bookOverHttp(server, demand.intents((total * PATTERN_MS) / DAY_MS, PATTERN_AT, PATTERN_MS));
  const trips = booked.map(({ id }) => server.journal.live.get(id).trip);
  await server.dispatcher.setClock(START);
  return trips;
}

/** Of the repetitions that fill the day, those of one hour whose number is wanted. */
function hourOf(pattern, total, hour, isWanted) {
  const trips = [];
  for (let number = Math.ceil((hour * total) / 24); number < ((hour + 1) * total) / 24; number++) {
    const departAt = START + Math.floor((number * DAY_MS) / total);
    if (isWanted(number)) trips.push(repeated(pattern[number % pattern.length], `repeat-${number}`, departAt, START));
  }
  return trips;
}

function memoryNow() {
  const { rss, heapUsed } = process.memoryUsage();
  const peak = process.resourceUsage().maxRSS * 1024;
  return { "resident, MB": megabytes(rss), "peak, MB": megabytes(peak), "heap, MB": megabytes(heapUsed) };
}

async function timed(work) {
  const [cpuBefore, startedAt] = [process.cpuUsage(), performance.now()];
  const result = await work();
  const { user, system } = process.cpuUsage(cpuBefore);
  return { result, cpuMs: (user + system) / 1000, wallMs: performance.now() - startedAt };
}

async function pass({ lookout, journal }) {
  const { cpuMs } = await timed(() => lookout.pass(START));
  console.log(
    `${journal.live.size} trips; a pass took ${rounded(cpuMs / 1000)} s of CPU;`,
    JSON.stringify(memoryNow()),
  );
}

/** An hour at a time, through the log and into the database, with a pass after each. */
async function fill(server, tripsOf) {
  for (let hour = 0; hour < 24; hour++) {
    await commit(server, tripsOf(hour));
    await pass(server);
  }
}

/** Into memory alone, the way that a restart reads them. Most of the later hours have yet to be simulated. */
async function fillQuickly(server, tripsOf) {
  const { live } = server.journal;
  const { onChange } = live;
  const { position, knownAt, cti } = live.mark;
  live.onChange = undefined;
  for (let hour = 0; hour < 24; hour++) {
    const trips = tripsOf(hour);
    for (const trip of trips) live.apply({ position, knownAt, cti, trip, bookedPosition: position });
    server.lookout.forecast.add(trips);
    await server.get("/v1/clock"); // Or the idle connection would be found closed only by the next batch.
  }
  live.onChange = onChange;
  for (let made = 0; made < QUICK_PASSES; made++) await pass(server);
}

async function measure(server, demand, kinds) {
  const row = { trips: server.journal.live.size };
  await bookOverHttp(server, demand.intents(TIMED / 2, START, DAY_MS));
  for (const name of kinds) {
    const { spanMs, policy } = KINDS[name];
    const intents = demand.intents(TIMED, START, spanMs).map((intent) => ({ ...intent, policy }));
    const { result, cpuMs, wallMs } = await timed(() => bookOverHttp(server, intents));
    const drivenMs = result.reduce((sum, trip) => sum + Date.parse(trip.arriveAt) - Date.parse(trip.departAt), 0);
    row[`${name}, trip min`] = rounded(drivenMs / result.length / MINUTE_MS);
    row[`${name}, CPU ms`] = rounded(cpuMs / result.length);
    row[`${name}, wall ms`] = rounded(wallMs / result.length);
  }
  console.log(JSON.stringify(row));
  return { ...row, ...memoryNow(), load: loadNow() };
}

export async function run({ map, trips = "1000000", case: mode = "full" }) {
  if (!["full", "quick"].includes(mode)) throw new Error("--case takes full or quick");
  const [total, folder] = [Number(trips), scratchFolder()];
  let server;
  try {
    const demand = await demandOn(map, folder.path);
    server = await serveInside(demand.file, folder.path, PATTERN_AT);
    const pattern = await patternOf(server, demand, total);
    const size = pattern.reduce((sum, { plan }) => sum + plan.size, 0) / pattern.length;
    console.log(`${pattern.length} real routes of ${Math.round(size)} segments are repeated through the day`);
    const kinds = Object.keys(KINDS).slice(0, mode === "full" ? 3 : 2);
    const rows = [];
    for (const isWanted of [(number) => number % 10 === 0, (number) => number % 10 !== 0]) {
      await (mode === "full" ? fill : fillQuickly)(server, (hour) => hourOf(pattern, total, hour, isWanted));
      rows.push(await measure(server, demand, kinds));
    }
    console.table(
      Object.fromEntries(Object.keys(rows[0]).map((key) => [key, { few: rows[0][key], many: rows[1][key] }])),
    );
    for (const name of kinds) {
      const [few, many] = rows.map((row) => row[`${name}, CPU ms`]);
      console.log(`A booking (${name}) costs ${rounded(many / few)} times as much (target: at most 2)`);
    }
    const heapLimit = megabytes(getHeapStatistics().heap_size_limit);
    console.log(
      `The process peaked at ${rows[1]["peak, MB"]} MB (target: 6000). Node's heap limit here is ${heapLimit} MB`,
    );
  } finally {
    await server?.stop();
    folder.remove();
  }
}
