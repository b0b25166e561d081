import { once } from "node:events";
import { createServer } from "node:http";
import { pino } from "pino";
import { io } from "socket.io-client";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { driverServices } from "../../../backend/cli/driver-services.ts";
import { IncidentReport } from "../../../backend/protocol/incident-reports.ts";
import { SharedArrival } from "../../../backend/protocol/shares.ts";
import { Trip } from "../../../backend/protocol/trips.ts";
import { createApp } from "../../../backend/server/app.ts";
import { attachSockets } from "../../../backend/server/sockets.ts";
import { driverStoresOf } from "../../../backend/storage/driver-stores.ts";
import { useDatabase } from "../../support/databases.ts";
import { httpClient } from "../../support/server.ts";
import { at, iso, timeOfDay } from "../../support/times.ts";
import { drawTown, lettersOf, STEADY } from "../../support/town.ts";

const town = await drawTown();
const stored = useDatabase();
let api;

/** Starts, or restarts, the server in this process. */
async function start(time) {
  const traffic = await stored.start(town, { time });
  const log = pino({ enabled: false });
  const more = driverServices(traffic, stored.database);
  const http = createServer(createApp({ traffic, router: town.router, label: { name: "town" }, log, more }));
  const sockets = attachSockets(http, traffic, log);
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    sockets.engine.close();
    http.close().closeAllConnections();
  });
  api = { ...httpClient(`http://127.0.0.1:${http.address().port}`), traffic };
}
beforeEach(async () => {
  await stored.clear();
  await start();
});

/** From A to E along High Street, in 160 s. */
const book = (more) =>
  api.post("/v1/trips", {
    id: "van",
    start: town.position("A"),
    destination: town.position("E"),
    speed: STEADY,
    ...more,
  });
const clock = (time) => api.put("/v1/clock", { now: iso(time) });
const van = async () => (await api.get("/v1/trips/van")).body;
const counted = async (time) => (await api.get(`/v1/occupancy?at=${iso(time)}`)).body.segments.length;
const refusal = ({ status, body }) => `${status} ${body.detail}`;

async function connect(request) {
  const socket = io(api.url, { transports: ["websocket"], reconnection: false, forceNew: true });
  onTestFinished(() => socket.close());
  const trips = [];
  socket.on("trip", (trip) => trips.push(Trip.parse(trip)));
  const answer = await socket.emitWithAck("subscribe", { trip: "van", driver: true, ...request });
  // A round trip lets all that was sent arrive.
  const received = () => socket.emitWithAck("unsubscribe", { subscription: "none" }).then(() => trips);
  return { socket, answer, received };
}

describe("leases", () => {
  test("a silent trip is lost when its lease runs out, counted from departure, and a report revives it", async () => {
    expect((await book({ leaseS: 50, departAt: iso("08:10") })).body.leaseS).toBe(50);
    await clock("08:10:49");
    expect((await van()).status).toBe("driving");
    await clock("08:11:30");
    const lost = await van();
    expect(lost).toMatchObject({ status: "lost", reason: "lost", knownAt: iso("08:10:50"), revision: 2 });
    expect([await counted("08:10:49"), await counted("08:10:50")]).toEqual([1, 0]);
    expect((await api.post("/v1/trips/van/heartbeat")).body).toEqual(lost);

    const { body } = await api.post("/v1/trips/van/reports", { kind: "progress", position: town.position("c") });
    expect([body.status, timeOfDay(body.arriveAt), await counted("08:12")]).toEqual(["driving", "08:12:30", 1]);
    await clock("08:20");
    expect(await van()).toMatchObject({ status: "lost", arriveAt: iso("08:12:20") });
    expect(await (await fetch(`${api.url}/metrics`)).text()).toMatch(/heartbeats_total 1\n[^]*lost_trips_total 2\n/);
  });

  test("heartbeats renew it and write nothing, and a trip that arrives within its lease is not lost", async () => {
    await book({ leaseS: 70 });
    for (const time of ["08:01", "08:02"]) {
      await clock(time);
      const { position } = api.traffic.journal.committed;
      await api.post("/v1/trips/van/heartbeat");
      expect(api.traffic.journal.live.mark.position).toBe(position);
    }
    await clock("09:00");
    expect(await van()).toMatchObject({ status: "arrived", revision: 1 });
    expect(refusal(await api.post("/v1/trips/bus/heartbeat"))).toBe('404 id: there is no trip "bus"');
  });

  test("an open stop is prolonged until the lease runs out", async () => {
    await book({ leaseS: 720 });
    await clock("08:01");
    await api.post("/v1/trips/van/reports", { kind: "stopped", position: town.position("b") });
    await clock("09:00");
    const { trips } = (await api.get("/v1/revisions")).body;
    expect(trips.slice(2).map(({ reason, knownAt }) => `${reason} ${timeOfDay(knownAt)}`)).toEqual([
      "still-stopped 08:06:00",
      "still-stopped 08:11:00",
      "lost 08:13:00",
    ]);
  });

  test("a restart gives each trip a whole lease", async () => {
    await book({ leaseS: 30 });
    await start("08:01");
    expect((await van()).status).toBe("driving");
    await clock("08:02");
    expect(await van()).toMatchObject({ status: "lost", arriveAt: iso("08:01:30") });
  });

  test("a driver's socket holds the lease, and is sent each revision in the trip's language", async () => {
    await book({ leaseS: 10, language: "de" });
    const driver = await connect({ revision: 1 });
    await clock("08:01");
    expect(await driver.received()).toEqual([]);
    const { body } = await api.post("/v1/trips/van/reports", { kind: "replan", destination: town.position("J") });
    expect(await driver.received()).toEqual([body]);
    expect(body.steps.at(-1).text).toMatch(/Ziel/);

    const second = await connect({ revision: 1 });
    expect(await second.received()).toEqual([body]);
    await second.socket.emitWithAck("unsubscribe", second.answer);
    await clock("08:01:30");
    driver.socket.close();
    await vi.waitUntil(() => api.traffic.dispatcher.leases.held === 0, { timeout: 30_000 });
    await clock("08:05");
    expect(await van()).toMatchObject({ status: "lost", arriveAt: iso("08:01:40") });
  });

  test.each([
    [{}, 'id: there is no trip "van"'],
    [{ trip: undefined, road: "High Street" }, "driver: goes only with trip"],
    [{ driver: undefined, revision: 1 }, "revision: goes only with driver"],
  ])("a driver's subscription with %j is refused", async (request, detail) => {
    expect((await connect(request)).answer.error.detail).toBe(detail);
  });
});

describe("arrival links", () => {
  test("one shows only what is ahead, survives a restart, and expires", async () => {
    await book();
    const { status, body } = await api.post("/v1/trips/van/shares", { expiresInS: 600 });
    expect([status, body.url, body.expiresAt]).toEqual([201, `/drive/arrival#${body.token}`, iso("08:10")]);
    await start("08:01:40");
    const shown = (await api.get(`/v1/shares/${body.token}`)).body;
    expect(SharedArrival.strict().parse(shown).status).toBe("driving");
    expect(shown.position[0]).toBeCloseTo(town.position("c")[0], 5);
    expect(Math.min(...shown.geometry.coordinates.map(([lon]) => lon))).toBe(shown.position[0]);

    await clock("08:09");
    const arrived = (await api.get(`/v1/shares/${body.token}`)).body;
    expect([arrived.status, arrived.position[0]]).toEqual(["arrived", expect.closeTo(town.position("E")[0], 5)]);
    await clock("08:10");
    expect(refusal(await api.get(`/v1/shares/${body.token}`))).toMatch(
      `410 token: the link expired at ${iso("08:10")}`,
    );
  });

  test("one can be revoked, and a trip has only so many", async () => {
    expect((await api.post("/v1/trips/van/shares")).status).toBe(404);
    await book();
    const made = [];
    for (let count = 0; count < 21; count++) made.push(await api.post("/v1/trips/van/shares"));
    expect(refusal(made[20])).toMatch(/^429 .* has 20 links/);
    expect(timeOfDay(made[0].body.expiresAt)).toBe("09:02:40");
    const [first, second] = made.map(({ body }) => `/v1/shares/${body.token}`);
    expect((await api.delete(first)).status).toBe(200);
    expect([(await api.get(first)).status, (await api.get(second)).status]).toEqual([404, 200]);
  });
});

describe("incident reports", () => {
  const all = "/v1/incident-reports";
  const closed = { id: "r1", kind: "closed", position: town.position("c"), heading: 90, note: "<b>tree</b> \0 🌳" };
  const listed = async (query) => (await api.get(`${all}?${query}`)).body.reports.map(({ id }) => id);
  const route = async () => (await van()).segments.map(({ id }) => lettersOf(id));

  test("a report changes no route until it is confirmed", async () => {
    await book({ departAt: iso("08:10") });
    const first = await api.post(all, closed);
    expect(IncidentReport.strict().parse(first.body)).toMatchObject({ ...closed, road: "High Street" });
    await start("08:01");
    expect([first.status, await api.post(all, closed)]).toMatchObject([201, { status: 200, body: first.body }]);
    expect((await api.post(all, { ...closed, kind: "jam" })).body.code).toBe("id-conflict");
    expect([await listed("status=pending"), await route()]).toEqual([["r1"], ["AB", "BC", "CD", "DE"]]);

    const [confirmed, again] = await Promise.all([1, 2].map(() => api.post(`${all}/r1/confirm`)));
    expect(again.body).toEqual(confirmed.body);
    const { incidents } = (await api.get("/v1/incidents")).body;
    expect(incidents).toMatchObject([{ id: confirmed.body.incident, effect: "closed", end: null }]);
    expect(incidents[0].segments.map(lettersOf)).toEqual(["CD"]);
    await clock("08:02");
    expect(await route()).not.toContain("CD");
    expect([await listed("status=pending"), await listed("status=confirmed")]).toEqual([[], ["r1"]]);
    expect(refusal(await api.post(`${all}/r1/dismiss`))).toMatch(/^409 .* already confirmed/);
  });

  test.each([
    [{}, { effect: "capacity", capacityShare: 0.5, end: iso("08:45"), description: "Accident" }],
    [
      { effect: "closed", end: null },
      { effect: "closed", end: null },
    ],
    [
      { road: "Rua de Camões", start: iso("09:00") },
      { roads: ["Rua de Camões"], end: iso("09:45") },
    ],
  ])("confirming an accident with %j", async (overrides, expected) => {
    const { id } = (await api.post(all, { kind: "accident", position: town.position("c") })).body;
    expect((await api.post(`${all}/${id}/confirm`, { effect: "lanes" })).status).toBe(400);
    const { incident } = (await api.post(`${all}/${id}/confirm`, overrides)).body;
    expect((await api.get(`/v1/incidents/${incident}`)).body).toMatchObject(expected);
  });

  test("dismissed ones make no incident, and the oldest of them are the ones dropped", async () => {
    for (const id of ["a", "b", "c"]) await api.post(all, { ...closed, id });
    for (const id of ["b", "c", "c"]) expect((await api.post(`${all}/${id}/dismiss`)).body.status).toBe("dismissed");
    expect((await api.post(`${all}/b/confirm`)).body.code).toBe("already-decided");
    expect(await listed(`after=${(await api.get(`${all}?limit=1`)).body.cursor}`)).toEqual(["b", "c"]);
    await driverStoresOf(stored.database).reports.keepDecided(1);
    expect([await listed(""), (await api.get("/v1/incidents")).body.incidents]).toEqual([["a", "c"], []]);
  });

  test("a report is refused off the map, from the future, and when too many wait", async () => {
    expect(refusal(await api.post(all, { ...closed, position: [100, 10] }))).toMatch(/^422 position: is \d+ km from/);
    expect(refusal(await api.post(all, { ...closed, at: at("09:00") }))).toMatch(/^422 at: /);
    await stored.database.pool.query(
      "INSERT INTO incident_reports (id, status, body) SELECT n, 'pending', '{}' FROM generate_series(1, 1000) AS n",
    );
    expect(refusal(await api.post(all, closed))).toMatch(/^429 1000 reports are waiting/);
  });
});
