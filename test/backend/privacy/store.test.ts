import { once } from "node:events";
import { pino } from "pino";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { driverServices } from "../../../backend/cli/driver-services.ts";
import { insightServices } from "../../../backend/cli/insight-services.ts";
import { startPrivacy } from "../../../backend/cli/start-privacy.ts";
import { createApp } from "../../../backend/server/app.ts";
import { erasureEndpoints } from "../../../backend/server/erasure-endpoints.ts";
import { SqlArchive } from "../../../backend/storage/sql-archive.ts";
import { ImportDesk } from "../../../backend/traffic/imports/desk.ts";
import { cursorOf } from "../../../backend/traffic/log.ts";
import { Eraser } from "../../../backend/traffic/privacy/eraser.ts";
import { Retention } from "../../../backend/traffic/privacy/retention.ts";
import { useDatabase } from "../../support/databases.ts";
import { findProgram } from "../../support/programs.ts";
import { httpClient } from "../../support/server.ts";
import { at, iso } from "../../support/times.ts";
import { drawTown, STEADY } from "../../support/town.ts";

const town = await drawTown();
const initdb = findProgram("initdb");
const ROAD = "road=High%20Street";
const RANGE = `from=${iso("07:55")}&to=${iso("08:15")}`;
/** Beside the road, so that no shape of the map has these numbers. */
const HOME = town.position("a").map((degrees) => Number((degrees + 0.0000123).toFixed(7)));
const TELLING = new RegExp(`secret|${HOME.join("|").replaceAll(".", "\\.")}`);

describe.each([["the embedded database"], ...(initdb ? [["PostgreSQL", initdb]] : [])])("in %s", (_, program) => {
  const stored = useDatabase(program);
  let [server, stop] = [];

  async function restart() {
    await stop?.();
    let store;
    const traffic = await stored.start(town, { wrap: (opened) => (store = opened) });
    const imports = await ImportDesk.open({ ...traffic, store, archive: new SqlArchive(stored.database) });
    const parts = { ...traffic, imports, remnants: store.remnants };
    const retention = new Retention(parts, 1);
    traffic.dispatcher.afterClockSet = () => retention.sweep();
    const more = [
      ...erasureEndpoints(new Eraser(parts)),
      ...driverServices(traffic, stored.database),
      ...insightServices(traffic, stored.database, store),
    ];
    const [label, log] = [{ name: "town", demo: false }, pino({ enabled: false })];
    const http = createApp({ traffic, router: town.router, imports, label, log, more }).listen(0, "127.0.0.1");
    await once(http, "listening");
    stop = async () => {
      stop = undefined;
      http.close().closeAllConnections();
      await traffic.journal.close();
    };
    server = { ...httpClient(`http://127.0.0.1:${http.address().port}`), traffic, store, retention };
  }
  beforeEach(() => stored.empty().then(restart));
  afterEach(() => stop());

  async function ok(answering) {
    const { status, body } = await answering;
    expect(status, body.detail).toBeLessThan(300);
    return body;
  }
  async function text(path) {
    const response = await fetch(server.url + path);
    const body = Buffer.from(await response.arrayBuffer()).toString("latin1");
    expect(response.status, `${path} ${body}`).toBeLessThan(300);
    return body;
  }
  const goTo = (time) => ok(server.put("/v1/clock", { now: iso(time) }));
  const book = (id, to, more) =>
    ok(server.post("/v1/trips", { id, start: HOME, destination: town.position(to), speed: STEADY, ...more }));
  const report = (id, kind, more) => ok(server.post(`/v1/trips/${id}/reports`, { kind, ...more }));
  const sql = async (query) => (await stored.database.pool.query(query)).rows;

  async function everyTable() {
    const tables = await sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
    const rows = [];
    for (const { tablename } of tables) rows.push(await sql(`SELECT one::text FROM "${tablename}" AS one`));
    return JSON.stringify(rows);
  }

  /** Trips that stop, turn off, are put off and are called off, with all that can name them. */
  async function morning() {
    const vehicle = { id: "secret-van" };
    await book("secret-1", "E", { vehicle });
    await book("secret-2", "d");
    await book("secret-3", "E", { vehicle, departAt: iso("08:04") });
    await book("secret-4", "J", { departAt: iso("08:05") });
    await report("secret-4", "replan", { departAt: iso("08:06") });
    await ok(server.post("/v1/trips/secret-1/shares", {}));
    await ok(server.post("/v1/incident-reports", { kind: "jam", position: HOME, trip: "secret-1", note: "a\u0000" }));
    await goTo("08:00:35");
    await report("secret-1", "stopped", { position: town.position("b"), until: iso("08:02") });
    await goTo("08:01");
    await report("secret-2", "replan", { destination: town.position("l") });
    await report("secret-4", "cancelled");
    await goTo("08:03");
  }

  async function counts(knownAts = ["08:00", "08:00:40", "08:01", "08:03"]) {
    const answers = {};
    for (const known of knownAts.map((time) => `knownAt=${iso(time)}`)) {
      const paths = [
        ...["08:00:20", "08:01:30", "08:06:30"].map((time) => `/v1/occupancy?at=${iso(time)}&${known}`),
        `/v1/occupancy/timeline?${ROAD}&${RANGE}&${known}`,
        `/v1/occupancy/volume?${RANGE}&${known}`,
        `/v1/exports/segments.csv?${RANGE}&intervalS=60&${known}`,
        `/v1/tiles/0/0/0.mvt?at=${iso("08:01:30")}&${known}`,
      ];
      for (const path of paths) answers[path] = await text(path);
      const { driving, stopped } = await ok(server.get(`/v1/fleet?at=${iso("08:01:30")}&${known}`));
      answers[`fleet ${known}`] = driving + stopped;
    }
    answers.series = (await ok(server.get(`/v1/roads/series?${ROAD}&${RANGE}&knownAt=${iso("08:03")}`))).steps;
    return answers;
  }

  async function tripLevelAnswers() {
    const paths = ["/v1/trips?detail=full", "/v1/revisions?detail=full", "/v1/deviations", "/v1/incident-reports"];
    paths.push(`/v1/exports/trips.geojson?${RANGE}`, `/v1/roads/trips?${ROAD}&${RANGE}`, "/v1/observed");
    return (await Promise.all(paths.map(text))).join();
  }

  test("retention leaves the counts as they were known, and nothing that names a trip", async () => {
    await morning();
    await goTo("31:00");
    const before = await counts();
    expect(before[`fleet knownAt=${iso("08:03")}`]).toBe(2);
    expect(await everyTable()).toMatch(TELLING);
    const marks = await sql("SELECT position, known_at, cti FROM log ORDER BY position");

    await goTo("34:00");
    expect(await counts()).toEqual(before);
    expect(await everyTable()).not.toMatch(TELLING);
    expect(await tripLevelAnswers()).not.toMatch(TELLING);
    expect((await sql("SELECT position, known_at, cti FROM log ORDER BY position")).slice(0, -1)).toEqual(marks);
    expect(await sql("SELECT max(cardinality(segments)) AS most FROM counts")).toEqual([
      { most: expect.toBeOneOf([1, 2]) },
    ]);
    expect(await server.retention.sweep()).toBe(0);

    await restart();
    expect(before).toMatchObject(await counts(["08:00:40"]));
    for (const path of ["secret-1", "secret-4/revisions", `secret-2?knownAt=${iso("08:00")}`]) {
      expect((await server.get(`/v1/trips/${path}`)).body).toMatchObject({ status: 410, code: "trip-gone" });
    }
    expect((await server.post("/v1/trips/secret-1/reports", { kind: "cancelled" })).status).toBe(410);
    expect((await server.get("/v1/trips/never")).status).toBe(404);
    await book("secret-1", "B");
    expect(await ok(server.get("/v1/trips/secret-1"))).toMatchObject({ revision: 1 });
  });

  test("erasing cancels what is under way, and leaves what was counted, in memory and after a restart", async () => {
    await morning();
    const { traffic } = server;
    const cursor = cursorOf(traffic.journal.committed);
    await goTo("08:03:01");
    const before = await counts();
    const past = `/v1/occupancy/timeline?${ROAD}&from=${iso("07:55")}&to=${iso("08:03")}`;
    const instant = `/v1/occupancy?at=${iso("08:01:30")}`;
    const present = async () => [await text(past), await text(instant)];
    const counted = await present();
    await text(`/osmand?id=secret-van&lon=${HOME[0]}&lat=${HOME[1]}&timestamp=${at("07:40")}`);

    expect(await ok(server.delete("/v1/vehicles/secret-van"))).toMatchObject({ trips: 2 });
    for (const id of ["secret-2", "secret-4"]) await ok(server.delete(`/v1/trips/${id}`));
    expect(await counts()).toEqual(before);
    expect(await present()).toEqual(counted);
    expect((await ok(server.get(`/v1/occupancy?at=${iso("08:04:30")}`))).segments).toEqual([]);
    expect(await everyTable()).not.toMatch(TELLING);
    expect(await tripLevelAnswers()).not.toMatch(TELLING);
    expect(await text("/metrics")).toMatch(/^forelane_trackers 0$/m);
    expect(traffic.journal.live.size).toBe(0);
    expect((await server.delete("/v1/trips/secret-2")).status).toBe(410);
    expect((await server.delete("/v1/trips/never")).status).toBe(404);

    // A subscriber that was away learns only that the planned trip is off.
    const subscription = await traffic.subscribe({ road: "High Street", after: cursor });
    const deliver = vi.fn();
    subscription.start(deliver);
    subscription.end();
    const [[{ reset, events }]] = deliver.mock.calls;
    expect(reset).toBeUndefined();
    expect(events.filter(({ kind }) => kind === "retract").at(-1)).toMatchObject({ newEnd: at("08:04") });

    await restart();
    expect(await present()).toEqual(counted);
  });

  test("erasing reaches imports and data sets, and retention their keys and rejected rows", async () => {
    const csv = (name, lines) =>
      ok(server.post(`/v1/imports?name=${name}`, lines.join("\n"), { "content-type": "text/csv" }));
    const fixes = (id, vehicle) =>
      ["A", "a", "B", "b"].map(
        (letter, step) => `${id},${vehicle},${iso(`07:00:${15 * step}`)},${town.position(letter)}`,
      );
    await csv("traces", ["trip_id,vehicle,time,lon,lat", ...fixes("secret-t", "secret-van"), ...fixes("kept", "bus")]);
    const row = (id, start) => `${id},${start},${town.position("E")}`;
    const rows = [
      row("secret-1", HOME),
      row("secret-2", "50.123,50.123"),
      row("old", HOME),
      row("off", "51.987,51.987"),
    ];
    expect(await csv("plans", ["id,start_lon,start_lat,destination_lon,destination_lat", ...rows])).toMatchObject({
      created: 2,
      rejected: 2,
    });

    expect(await ok(server.delete("/v1/vehicles/secret-van"))).toEqual({ trips: 0, recordedTrips: 1, rejections: 0 });
    expect(await ok(server.delete("/v1/trips/secret-1"))).toMatchObject({ trips: 1 });
    expect(await ok(server.delete("/v1/trips/secret-2"))).toMatchObject({ rejections: 1 });
    expect(await everyTable()).not.toMatch(/secret|50\.123/);
    expect(await ok(server.get("/v1/datasets/traces"))).toMatchObject({ trips: 1 });
    expect((await ok(server.get("/v1/imports/plans"))).rejections).toMatchObject([{ id: "off" }]);

    await goTo("34:00");
    expect(await sql("SELECT FROM imported_trips")).toHaveLength(0);
    expect((await ok(server.get("/v1/imports/plans"))).rejections).toEqual([]);
    expect((await ok(server.get("/v1/datasets/traces/trips"))).trips).toMatchObject([{ id: "kept" }]);
  });

  test("a count that is being read is not disturbed, and commits go on meanwhile", async () => {
    await morning();
    await goTo("10:00");
    const path = `/v1/occupancy/timeline?${ROAD}&${RANGE}&knownAt=${iso("09:00")}`;
    const before = await text(path);
    const { remnants } = server.store;
    const pieces = remnants.pieces.bind(remnants);
    let goOn;
    vi.spyOn(remnants, "pieces").mockImplementationOnce(async function* (selection) {
      await new Promise((resolve) => (goOn = resolve));
      yield* pieces(selection);
    });
    const rewrite = vi.spyOn(remnants.lock, "rewrite");

    const reading = text(path);
    await vi.waitUntil(() => goOn, { timeout: 20_000 });
    const erasing = ok(server.delete("/v1/trips/secret-1"));
    await vi.waitUntil(() => rewrite.mock.calls.length > 0, { timeout: 20_000 });
    await book("meanwhile", "B");
    expect(await sql("SELECT FROM counts")).toHaveLength(0);
    goOn();
    expect(await reading).toBe(before);
    await erasing;
    expect(await text(path)).toBe(before);
  });

  test("on a running clock a timer reduces what is due, and goes on after a failure", async () => {
    await book("old", "E");
    await goTo("10:00");
    const { traffic, store } = server;
    traffic.clock.run(() => at("34:00"));
    const log = { info: vi.fn(), error: vi.fn() };
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    vi.spyOn(console, "log").mockImplementation(() => {});
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
    let close;
    await startPrivacy({ traffic, store }, { retentionDays: 1 }, log, (step) => (close = step));
    expect(warn).toHaveBeenCalledWith(expect.stringContaining("in a minute"));

    const looking = vi.spyOn(store.remnants, "endedBefore").mockRejectedValueOnce(new Error("The connection was lost"));
    await vi.advanceTimersByTimeAsync(59_999);
    expect(looking).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(1);
    expect([log.error.mock.calls.length, await traffic.trips.isGone("old")]).toEqual([1, false]);
    const reduced = new Promise((resolve) => log.info.mockImplementation(resolve));
    await vi.advanceTimersByTimeAsync(600_000);
    expect([await reduced, await traffic.trips.isGone("old")]).toEqual([{ trips: 1 }, true]);
    await close();
  });

  test.each(["before", "after"])(
    "a failure %s the store has done its part is made good by asking again",
    async (when) => {
      await morning();
      await report("secret-1", "cancelled");
      const path = `/v1/occupancy/timeline?${ROAD}&${RANGE}`;
      const before = await text(path);
      const { remnants } = server.store;
      const replace = remnants.replace.bind(remnants);
      vi.spyOn(remnants, "replace").mockImplementationOnce(async (...values) => {
        if (when === "after") await replace(...values);
        throw new Error("The connection was lost");
      });
      expect((await server.delete("/v1/trips/secret-1")).status).toBe(500);
      await server.delete("/v1/trips/secret-1");
      expect((await server.get("/v1/trips/secret-1")).status).toBe(410);
      expect(await text(path)).toBe(before);
      await restart();
      expect(await text(path)).toBe(before);
    },
  );
});
