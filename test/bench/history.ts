// Seeking in one day of history beside seeking in ten. Each has a database of its own, and the two take turns.
import assert from "node:assert/strict";
import { join } from "node:path";
import { userPath } from "../../backend/cli/flags.ts";
import { openMap } from "../../backend/cli/map-options.ts";
import { Problem } from "../../backend/protocol/problem.ts";
import { Intent } from "../../backend/protocol/trips.ts";
import { seededRandom } from "../../backend/simulation/random.ts";
import { openEmbeddedDatabase } from "../../backend/storage/embedded-database.ts";
import { openServerDatabase } from "../../backend/storage/server-database.ts";
import { SqlArchive } from "../../backend/storage/sql-archive.ts";
import { SqlStore } from "../../backend/storage/sql-store.ts";
import { Atlas } from "../../backend/traffic/atlas.ts";
import { Replay } from "../../backend/traffic/imports/replay.ts";
import { Journal } from "../../backend/traffic/journal.ts";
import { LiveWindow } from "../../backend/traffic/live-window.ts";
import { Occupancy } from "../../backend/traffic/occupancy.ts";
import { declare } from "../../backend/trips/declare.ts";
import { Plan } from "../../backend/trips/plan.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../backend/trips/trip.ts";
import { positionOf } from "../../routing/graph/measure.ts";
import { scratchFolder } from "../support/folders.ts";
import { startPostgres } from "../support/postgres.ts";
import { findProgram } from "../support/programs.ts";
import { at } from "../support/times.ts";

const MIDNIGHT = at("00:00");
const ROUTES = 500;
const SEEKS = 100;
const GRACE_MS = 5 * MINUTE_MS;

function routesOn(network, router, random) {
  function somewhere() {
    const segment = Math.floor(random() * network.segmentCount);
    return positionOf({ segment, offsetM: network.lengthOf(segment) / 2 }, network);
  }
  const routes = [];
  while (routes.length < ROUTES) {
    const intent = Intent.parse({ start: somewhere(), destination: somewhere() });
    try {
      routes.push(declare("", intent, { network, router, now: MIDNIGHT, cti: 0 })[0]);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
    }
  }
  return routes;
}

/** A day's revisions in the order in which they become known. Each trip is booked ahead, put off once, and arrives. */
function dayOf(routes, count, random) {
  const revisions = Array.from({ length: count }, (_, number) => {
    const route = routes[number % ROUTES];
    const departAt = Math.floor((6 + 14 * random()) * HOUR_MS);
    const [later, takenMs] = [departAt + MINUTE_MS, route.plan.arriveAt - route.plan.departAt];
    return [
      { number, route, revision: 1, departAt, knownAt: departAt - 30 * MINUTE_MS },
      { number, route, revision: 2, departAt: later, knownAt: departAt - MINUTE_MS },
      { number, route, revision: 3, departAt: later, knownAt: later + takenMs, ended: "arrived" },
    ];
  });
  return revisions.flat().sort((a, b) => a.knownAt - b.knownAt);
}

/** An arrived trip as a data set holds it. */
function recordingOf({ position, trip: { id, plan } }, atlas) {
  const [{ departAt, arriveAt }, drive] = [plan, plan.drive(atlas)];
  const spans = drive.map(({ fromM, toM, exitAt }) => [fromM, toM, exitAt - departAt]);
  return {
    position,
    id,
    departAt,
    arriveAt,
    segments: drive.map(({ segment }) => atlas.idOf(segment)),
    body: { spans },
  };
}

/** The same day again and again, so that a time of day has the same answer in both histories. */
async function record(database, graph, day, days) {
  const atlas = new Atlas(graph);
  const store = await SqlStore.open(database, atlas);
  const archive = new SqlArchive(database);
  let position = 0;
  for (let midnight = MIDNIGHT; midnight < MIDNIGHT + days * DAY_MS; midnight += DAY_MS) {
    const booked = [];
    const records = day.map(({ number, route, departAt, knownAt: known, ...revision }) => {
      const { distanceM, entries, cuts } = route.plan;
      const [knownAt, plan] = [midnight + known, new Plan(midnight + departAt, distanceM, entries, cuts)];
      const trip = { ...route, ...revision, id: `${midnight}-${number}`, knownAt, effectiveAt: knownAt, plan };
      position++;
      return { position, knownAt, cti: knownAt - GRACE_MS, trip, bookedPosition: (booked[number] ??= position) };
    });
    records.push({ position: ++position, knownAt: midnight + DAY_MS, cti: midnight + DAY_MS - GRACE_MS });
    for (let first = 0; first < records.length; first += 2000) {
      const group = records.slice(first, first + 2000);
      await store.append(group);
      await archive.addRecordings(
        "all",
        group.flatMap((one) => (one.trip?.ended ? recordingOf(one, atlas) : [])),
      );
    }
  }
  const occupancy = new Occupancy(new Journal(await LiveWindow.load(store), store), store, atlas);
  return { days, occupancy, replay: new Replay(() => "all", Infinity, archive, atlas) };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const QUESTIONS = {
  "what happened": ({ occupancy }, time) => occupancy.asKnown(undefined, (mark) => occupancy.at(time, undefined, mark)),
  "what was believed": ({ occupancy }, time) =>
    occupancy.asKnown(time - 10 * MINUTE_MS, (mark) => occupancy.at(time, undefined, mark)),
  "a data set": ({ replay }, time) => replay.at(time, undefined),
};

async function seek(histories, question) {
  const random = seededRandom(2);
  const times = histories.map(() => []);
  let vehicles = 0;
  for (let round = -10; round < SEEKS; round++) {
    const [dayShare, timeOfDay] = [random(), Math.floor((7 + 12 * random()) * HOUR_MS)];
    const answers = [];
    for (const [index, history] of histories.entries()) {
      const time = MIDNIGHT + Math.floor(dayShare * history.days) * DAY_MS + timeOfDay;
      const started = performance.now();
      answers.push(await question(history, time));
      if (round >= 0) times[index].push(performance.now() - started); // The first rounds warm both up.
    }
    assert.deepEqual(answers[0], answers[1]);
    if (round >= 0) vehicles += answers[0].reduce((sum, count) => sum + count) / SEEKS;
  }
  const [one, ten] = times.map(median);
  const figure = (value) => Number(value.toFixed(2));
  return {
    vehicles: Math.round(vehicles),
    "1 day, ms": figure(one),
    "10 days, ms": figure(ten),
    ratio: figure(ten / one),
  };
}

async function compare(name, open, graph, day) {
  const databases = [await open(1), await open(10)];
  try {
    const histories = [await record(databases[0], graph, day, 1), await record(databases[1], graph, day, 10)];
    const table = {};
    for (const state of ["as written", "analysed"]) {
      if (state === "analysed") for (const { pool } of databases) await pool.query("VACUUM (ANALYZE)");
      for (const [asked, question] of Object.entries(QUESTIONS)) {
        table[`${name}, ${state}: ${asked}`] = await seek(histories, question);
      }
    }
    console.table(table);
  } finally {
    for (const database of databases) await database.close();
  }
}

export async function run({ map, trips = "10000" }) {
  const { graph, router } = await openMap({ map: map && userPath(map) });
  const random = seededRandom(1);
  const day = dayOf(routesOn(new Atlas(graph), router, random), Number(trips), random);
  console.log(`${trips} trips a day, ${day.length} records. The median of ${SEEKS} seeks; all answers are compared.`);
  const folder = scratchFolder();
  const embedded = (days) => openEmbeddedDatabase(join(folder.path, `${days}`), console.error);
  await compare("PGlite", embedded, graph, day).finally(folder.remove);

  const initdb = findProgram("initdb");
  if (!initdb) return;
  const postgres = await startPostgres(initdb);
  const served = async () => openServerDatabase(await postgres.createDatabase(), console.error);
  await compare("PostgreSQL", served, graph, day).finally(postgres.stop);
}
