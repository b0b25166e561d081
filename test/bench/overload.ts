// A real server, booked at a steady rate: first with one alert, then also with three times the queries that their thread
// can bear and a runaway cross join, then with the alert alone again.
import assert from "node:assert/strict";
import { loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { io } from "socket.io-client";
import { userPath } from "../../backend/cli/flags.ts";
import { seededRandom } from "../../backend/simulation/random.ts";
import { startPostgres } from "../support/postgres.ts";
import { findProgram } from "../support/programs.ts";
import { startServer } from "../support/server.ts";

const BOOKINGS_A_SECOND = 40;
const PHASE_S = 30;
const BUDGET_MB = 512;
const TRIAL_QUERIES = 20;
const OVERLOAD = 3;

const ALERT = "SELECT DISTINCT trip FROM vehicles WHERE vehicle = 'ambulance'";
const RUNAWAY = "SELECT a.trip, b.trip FROM occupancy a, occupancy b";
/** No two share more than the scan. Every other one may be sampled. */
const busy = (n) => ({
  cql: `SELECT road, count(*) AS cars FROM occupancy WHERE length(trip) + length(segment) > -${n} GROUP BY road HAVING count(*) > 20`,
  approximate: n % 2 === 0,
});

const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

export async function run({ map, case: database }) {
  const postgres = database === "postgres" ? await startPostgres(findProgram("initdb")) : undefined;
  const flags = [...(map ? ["--map", userPath(map)] : []), "--query-memory-mb", `${BUDGET_MB}`];
  const server = await startServer(flags, postgres && { DATABASE_URL: await postgres.createDatabase() });
  const socket = io(server.url, { transports: ["websocket"] });
  try {
    await measure(server, socket);
  } finally {
    socket.close();
    await server.stop();
    await postgres?.stop();
  }
}

async function measure(server, socket) {
  const random = seededRandom(1);
  const { lines, classes } = (await server.get("/v1/map/segments")).body;
  const streets = lines.filter((_, segment) => classes[segment] === "residential");
  const somewhere = () => streets[Math.floor(random() * streets.length)].slice(0, 2);
  const register = async (body) => {
    const { status, body: query } = await server.post("/v1/queries", body);
    assert.equal(status, 201, query.detail);
    return query.id;
  };
  const monitor = async () => (await server.get("/v1/query-monitor")).body;

  const alertedAt = new Map();
  socket.on("events", ({ events }) => {
    for (const { payload } of events)
      if (payload && !alertedAt.has(payload.trip)) alertedAt.set(payload.trip, performance.now());
  });
  await socket.emitWithAck("subscribe", { query: await register({ cql: ALERT, priority: "top" }) });

  let booked = 0;
  /** Requests leave on schedule whether or not the last was answered, so a stall counts for each one that it delays. */
  async function book(seconds, onSecond = () => {}) {
    const [began, bookings, checks] = [performance.now(), [], []];
    for (let n = 0; n < seconds * BOOKINGS_A_SECOND; n++) {
      await sleep(began + (1000 * n) / BOOKINGS_A_SECOND - performance.now());
      const [id, sentAt] = [`t${booked++}`, performance.now()];
      const trip = { id, vehicle: { id: "ambulance" }, start: somewhere(), destination: somewhere() };
      bookings.push(
        server
          .post("/v1/trips", trip)
          .then(({ body }) => (body.distanceM > 0 ? { id, sentAt, ms: performance.now() - sentAt } : [])),
      );
      if (n % BOOKINGS_A_SECOND === 0) checks.push(onSecond(n / BOOKINGS_A_SECOND));
    }
    const made = (await Promise.all(bookings)).flat();
    await Promise.all([...checks, sleep(1000)]);
    return {
      booking: made.map(({ ms }) => ms),
      alert: made.map(({ id, sentAt }) => (alertedAt.get(id) ?? Infinity) - sentAt),
    };
  }
  /** So that each phase begins with empty roads, and a new query has nothing to start from. */
  let cancelled = 0;
  async function clear(ids = []) {
    for (const id of ids) await server.delete(`/v1/queries/${id}`);
    while (cancelled < booked) {
      const lot = Array.from({ length: Math.min(50, booked - cancelled) }, () => `t${cancelled++}`);
      await Promise.all(lot.map((id) => server.post(`/v1/trips/${id}/reports`, { kind: "cancelled" })));
    }
  }
  const registerBusy = async (count) => {
    const ids = [];
    for (let n = 0; n < count; n++) ids.push(await register(busy(n)));
    return ids;
  };

  // What one query costs at this rate, by the runtime's own profiler. This also warms everything up.
  const trial = await registerBusy(TRIAL_QUERIES);
  let loads;
  await book(
    15,
    async (second) => second === 14 && (loads = (await monitor()).queries.filter(({ id }) => trial.includes(id))),
  );
  const each = loads.reduce((sum, { load }) => sum + load, 0) / TRIAL_QUERIES;
  await clear(trial);

  const before = await book(PHASE_S);
  await clear();
  const many = await registerBusy(Math.ceil(OVERLOAD / each));
  const runaway = await register({ cql: RUNAWAY });
  let [mostBytes, mostSpilled, mostResident] = [0, 0, 0];
  const loaded = await book(PHASE_S, async (second) => {
    if (second % 5 !== 4) return;
    const { memoryBytes, diskBytes } = await monitor();
    [mostBytes, mostSpilled] = [Math.max(mostBytes, memoryBytes), Math.max(mostSpilled, diskBytes)];
    const metrics = await (await fetch(`${server.url}/metrics`)).text();
    mostResident = Math.max(mostResident, Number(/^process_resident_memory_bytes (\S+)/m.exec(metrics)[1]));
  });
  const { queries } = (await server.get("/v1/queries")).body;
  await clear([...many, runaway]);
  const after = await book(PHASE_S);

  const share = (test) => queries.filter((query) => many.includes(query.id) && test(query)).length;
  console.log(`${BOOKINGS_A_SECOND} bookings a second; load average ${loadavg()[0].toFixed(1)}`);
  console.log(
    `${many.length} queries of ${(100 * each).toFixed(2)} % of a core each: ${share(({ status }) => status === "suspended")} suspended, ${share(({ quality }) => quality.rate)} sampled`,
  );
  console.log(`The cross join: ${queries.find(({ id }) => id === runaway).message ?? "still running"}`);
  console.log(
    `Queries' memory at most ${Math.round(mostBytes / 2 ** 20)} of ${BUDGET_MB} MB, and ${Math.round(mostSpilled / 2 ** 20)} MB on disk; the whole process ${Math.round(mostResident / 2 ** 20)} MB`,
  );
  for (const name of ["booking", "alert"]) {
    const [calm, busy] = [[...before[name], ...after[name]], loaded[name]];
    const figures = [0.5, 0.99].map((at) => {
      const [alone, under] = [percentile(calm, at), percentile(busy, at)];
      return `p${100 * at} ${alone.toFixed(1)} ms alone, ${under.toFixed(1)} ms in overload (${(under / alone).toFixed(2)}×)`;
    });
    console.log(`${name}: ${figures.join("; ")}`);
  }
}
