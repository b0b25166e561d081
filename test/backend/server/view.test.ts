import { once } from "node:events";
import { createServer } from "node:http";
import { inflateRawSync } from "node:zlib";
import { pino } from "pino";
import { io } from "socket.io-client";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { foldFrame, readFrame } from "../../../backend/protocol/view-frame.ts";
import { createApp } from "../../../backend/server/app.ts";
import { attachSockets } from "../../../backend/server/sockets.ts";
import { SqlArchive } from "../../../backend/storage/sql-archive.ts";
import { ImportDesk } from "../../../backend/traffic/imports/desk.ts";
import { visitVehicles } from "../../../frontend/map/whereabouts.ts";
import { useDatabase } from "../../support/databases.ts";
import { drawMap } from "../../support/draw-map.ts";
import { httpClient } from "../../support/server.ts";
import { at, iso } from "../../support/times.ts";
import { drawTown, lettersOf, STEADY } from "../../support/town.ts";

//   A-a-B-b-C-c-D-d-E
//   e   f   g   h   i
//   F-j-G-k-H-l-I-m-J
const town = await drawTown();
const stored = useDatabase();
const eventually = (holds) => vi.waitUntil(holds, { timeout: 20_000, interval: 2 });
let api, reads;

/** Starts, or restarts, the server in this process. */
async function start(map = town, time = "08:00") {
  let store;
  const traffic = await stored.start(map, { time, wrap: (opened) => (store = opened) });
  const imports = await ImportDesk.open({ ...traffic, store, archive: new SqlArchive(stored.database) });
  const log = pino({ level: "error" });
  const http = createServer(createApp({ traffic, router: map.router, imports, label: { name: "town" }, log }));
  const sockets = attachSockets(http, traffic, log, imports);
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    sockets.engine.close();
    http.close().closeAllConnections();
    await imports.close();
  });
  reads = vi.spyOn(store, "select");
  api = httpClient(`http://127.0.0.1:${http.address().port}`);
}
beforeEach(() => stored.clear().then(() => start()));

const read = async (path, query = {}) => (await api.get(`${path}?${new URLSearchParams(query)}`)).body;
const wait = (time) => api.put("/v1/clock", { now: iso(time) });
const book = async ([from, to], time, more) =>
  (
    await api.post("/v1/trips", {
      start: town.position(from),
      destination: town.position(to),
      departAt: at(time),
      speed: STEADY,
      ...more,
    })
  ).body;
const served = async (query) =>
  Object.fromEntries((await read("/v1/occupancy", query)).segments.map(({ id, count }) => [lettersOf(id), count]));

/** A socket that folds its frames. While `stalled`, it does not acknowledge them. */
async function watch() {
  const ids = [...(await read("/v1/map/segments")).ids, ...(await read("/v1/map/retired")).ids];
  const socket = io(api.url, { transports: ["websocket"], reconnection: false, forceNew: true });
  onTestFinished(() => void socket.close());
  const held = new Int16Array(ids.length);
  let id = 0;
  const viewer = {
    socket,
    ids,
    frames: [],
    get last() {
      return viewer.frames.at(-1);
    },
    get values() {
      return Object.fromEntries(
        [...held].flatMap((value, segment) => (value ? [[lettersOf(ids[segment]), value]] : [])),
      );
    },
    state: (view) => socket.emitWithAck("view", { ...view, id: ++id }),
    async look(view) {
      expect(await viewer.state(view)).toEqual({});
      await eventually(() => viewer.last?.view === id);
      return viewer.values;
    },
  };
  socket.on("frame", (header, packed, acknowledge) => {
    const body = packed && readFrame(inflateRawSync(packed));
    if (body) foldFrame(held, body);
    viewer.frames.push({ ...header, body, acknowledge });
    if (!viewer.stalled) acknowledge();
  });
  return viewer;
}

/** Trips all over the town from 08:01 to 08:40, of which one turns off at 08:11. */
async function morning() {
  const ends = ["ad", "da", "jm", "ei", "mA", "bl"];
  const trips = Array.from({ length: 60 }, (_, i) => ({
    start: town.position(ends[i % 6][0]),
    destination: town.position(ends[i % 6][1]),
    departAt: at("08:01") + i * 39_000,
    speed: { model: "constant", kmh: 9 + (i % 5) },
  }));
  await api.post("/v1/trips/batch", { trips });
  await book("AE", "08:10:30", { id: "van" });
  await wait("08:11");
  await api.post("/v1/trips/van/reports", { kind: "replan", destination: town.position("G") });
}
const TIMES = ["08:00", "08:05", "08:05:01", "08:11:30", "08:14:59.999", "08:15", "08:33", "08:12", "09:30"].map(at);

describe("folded frames equal the occupancy", () => {
  test("live, as trips are booked and the clock moves", async () => {
    const viewer = await watch();
    expect(await viewer.look({})).toEqual({});
    await book("ad", "08:00");
    await wait("08:00:30");
    await eventually(() => viewer.last.at === at("08:00:30"));
    expect(viewer.values).toEqual({ BC: 1 });
    expect(viewer.last).toMatchObject({ vehicles: 1, finalUntil: Date.parse((await read("/v1/clock")).finalUntil) });
  });

  test.each([
    ["from memory, past and future", "08:20", {}],
    ["from the store", "12:00", {}],
    ["across the edge of memory", "09:18", {}],
    ["as believed", "12:00", { knownAt: at("08:10") }],
  ])("%s", async (_, now, source) => {
    await morning();
    await wait(now);
    const viewer = await watch();
    for (const time of TIMES)
      expect(await viewer.look({ at: time, ...source })).toEqual(await served({ at: time, ...source }));
    expect(Math.max(...viewer.frames.map(({ vehicles }) => vehicles))).toBeGreaterThan(8);

    const { counts } = await read("/v1/occupancy/volume", {
      from: at("07:56") - 1,
      to: at("09:04"),
      stepS: 240,
      ...source,
    });
    const totals = [];
    for (let time = at("07:56"); time <= at("09:04"); time += 240_000) {
      totals.push(Object.values(await served({ at: time, ...source })).reduce((sum, count) => sum + count, 0));
    }
    expect(counts).toEqual(totals);
  });

  test("as a difference between what happened and what was believed", async () => {
    await morning();
    await wait("12:00");
    const viewer = await watch();
    expect(await viewer.look({ at: at("08:11:30"), knownAt: at("08:10"), difference: true })).toEqual({
      BC: -1,
      BG: 1,
    });
  });

  test("of a data set, also once it is imported again", async () => {
    const record = (letters) => {
      const rows = [...letters].map((letter, i) => ["one", town.position(letter), at("06:00") + 20_000 * i].join());
      return api.post("/v1/imports?name=old", ["vehicle,lon,lat,time", ...rows].join("\n"));
    };
    const view = { dataset: "old", at: at("06:00:30") };
    const viewer = await watch();
    await record("aBbCc");
    expect([await viewer.look(view), await served(view)]).toEqual([{ BC: 1 }, { BC: 1 }]);
    await record("aBfG");
    expect([await viewer.look(view), await served(view)]).toEqual([{ BG: 1 }, { BG: 1 }]);
  });

  test("of history recorded on an older map, whose lost roads have their shapes", async () => {
    await morning();
    await wait("12:00");
    await start(await drawMap("A---B---C", { ABC: { highway: "primary", name: "High Street" } }), "12:00");
    const viewer = await watch();
    for (const measure of ["load", "delay", "count"]) {
      const shown = await viewer.look({ at: at("08:20"), measure, vehicles: 100 });
      expect(Object.keys(shown).sort()).toEqual(Object.keys(await served({ at: at("08:20") })).sort());
    }
    expect(viewer.values).toEqual(await served({ at: at("08:20") }));

    const { ids, lines, opposites } = await read("/v1/map/retired");
    const lost = ids.indexOf(town.segment("CD"));
    expect(lines[lost].slice(-2)).toEqual(town.position("D").map((degrees) => expect.closeTo(degrees, 5)));
    expect(viewer.ids[opposites[lost]]).toBe(town.segment("DC"));
  });
});

test("only the changes within the view travel", async () => {
  for (const ends of ["ad", "eF", "eF", "iJ"])
    await book(ends, "08:00", ends === "ad" ? {} : { speed: { model: "constant", kmh: 3 } });
  const [[west, south], [east, north]] = [town.position("F"), town.position("b")];
  const bbox = [west - 0.001, south - 0.001, east, north + 0.001];
  const viewer = await watch();
  expect(await viewer.look({ bbox, at: at("08:00:10") })).toEqual({ AB: 1, AF: 2 });
  expect(await viewer.look({ bbox, at: at("08:00:11") })).toEqual({ AB: 1, AF: 2 });
  expect(viewer.last.body.segments).toEqual([]);
  expect(await viewer.look({ at: at("08:00:11") })).toEqual({ AB: 1, AF: 2, EJ: 1 });
  expect(viewer.last.body.values).toEqual([1]);
  expect(await viewer.look({ bbox, at: at("08:01:10") })).toEqual({ AF: 2 });
});

test("load is the share of the lanes filled, and delay the time lost", async () => {
  for (let car = 0; car < 10; car++) await book("FH", "08:00", { speed: { model: "constant", kmh: 12 } });
  await wait("08:01");
  const viewer = await watch();
  // Ten vehicles take 90 of 400 m, and take 120 s over it.
  expect(await viewer.look({ measure: "load" })).toEqual({ FG: 25 });
  const { freeFlowKmh } = await read(`/v1/segments/${town.segment("FG")}`);
  const { FG } = await viewer.look({ measure: "delay", at: at("08:00:30") });
  expect(Math.abs(FG - 1 - (120 - 1440 / freeFlowKmh))).toBeLessThan(5);

  const [ahead] = (await read("/v1/forecast", { at: at("08:03"), segment: town.segment("GH") })).segments;
  expect(await viewer.look({ measure: "delay", at: at("08:03") })).toEqual({ GH: 1 + Math.round(ahead.delayS) });
});

test("a vehicle's legs carry it on between frames, and a crowd is thinned", async () => {
  await book("ad", "08:00");
  const viewer = await watch();
  await viewer.look({ at: at("08:00:10"), rate: 10, vehicles: 50 });
  const placeAfter = (ms) => {
    let place;
    visitVehicles(
      viewer.last.body,
      ms,
      (segment, share) => (place = `${lettersOf(viewer.ids[segment])} ${share.toFixed(1)}`),
    );
    return place;
  };
  expect([2000, 6000, 18_000].map(placeAfter)).toEqual(["AB 0.8", "AB 0.9", "BC 0.2"]);

  const trip = (i) => ({
    start: town.position("j"),
    destination: town.position("m"),
    departAt: at("08:05") + i * 97,
    speed: STEADY,
  });
  await api.post("/v1/trips/batch", { trips: Array.from({ length: 200 }, (_, i) => trip(i)) });
  await viewer.look({ at: at("08:06"), vehicles: 60 });
  expect(viewer.last.body.oneIn).toBe(4);
  expect(viewer.last.body.legCounts.length).toBeGreaterThan(30);
  expect(viewer.last.body.legCounts.length).toBeLessThanOrEqual(60);
});

test("a slow viewer is sent nothing until it has taken its frame, and then only the latest", async () => {
  await morning();
  const [slow, quick] = [await watch(), await watch()];
  slow.stalled = true;
  await slow.look({ at: TIMES[1] });
  for (const time of TIMES.slice(2, -1)) await Promise.all([slow.state({ at: time }), quick.look({ at: time })]);
  expect(slow.frames).toHaveLength(1);

  slow.last.acknowledge();
  await eventually(() => slow.frames.length === 2);
  expect(slow.values).toEqual(await served({ at: TIMES.at(-2) }));
});

test("playing reads each window of the store once for all viewers, and the next before it is needed", async () => {
  await morning();
  await wait("12:00");
  const viewers = [await watch(), await watch()];
  reads.mockClear();
  for (let time = at("08:00"); time < at("08:30"); time += 120_000) {
    await Promise.all(viewers.map((viewer) => viewer.look({ at: time, rate: 600 })));
    // The live log moves on meanwhile, which changes nothing that is final.
    await book("ad", "12:30");
  }
  await eventually(() => reads.mock.calls.length >= 3);
  expect(reads.mock.calls.map(([{ from }]) => from)).toEqual(["08:00", "08:15", "08:30"].map(at));
});

test("a bad view is refused by its field, and one that cannot be shown says why", async () => {
  const viewer = await watch();
  for (const [view, field] of [
    [{ measure: "speed" }, "measure"],
    [{ bbox: [0, 1, 1, 0] }, "bbox"],
    [{ difference: true }, "difference"],
    [{ dataset: "old", knownAt: at("08:00") }, "knownAt"],
    [{ rate: 601 }, "rate"],
  ]) {
    expect((await viewer.state(view)).error).toMatchObject({
      code: "invalid-request",
      detail: expect.stringContaining(field),
    });
  }
  const failed = new Promise((resolve) => viewer.socket.once("view-failed", resolve));
  await viewer.state({ dataset: "none" });
  expect((await failed).error).toMatchObject({ code: "not-found", detail: expect.stringContaining('"none"') });
  expect(await viewer.look({})).toEqual({});
});

test("a large answer is gzipped for a client that takes it, and a small one never", async () => {
  const ask = (days, encoding) =>
    api.get(`/v1/occupancy/volume?from=${at("08:00")}&to=${at("08:00") + days * 86_400_000}`, {
      "accept-encoding": encoding,
    });
  const answers = [await ask(2, "gzip"), await ask(2, "identity"), await ask(0, "gzip")];
  expect(answers.map(({ headers }) => headers.get("content-encoding"))).toEqual(["gzip", null, null]);
  expect(answers.map(({ body }) => body.counts.length)).toEqual([2881, 2881, 1]);
  expect(answers[0].headers.get("content-type")).toContain("application/json");
  expect((await ask(8, "gzip")).body).toMatchObject({ status: 400, detail: expect.stringContaining("7 days") });
});
