import { inflateRawSync } from "node:zlib";
import { VectorTile } from "@mapbox/vector-tile";
import { PbfReader } from "pbf";
import { io } from "socket.io-client";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { readFrame } from "../../../backend/protocol/view-frame.ts";
import { RULES } from "../../../backend/server/access/rules.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { startServer } from "../../support/server.ts";
import { iso } from "../../support/times.ts";
import { drawTown } from "../../support/town.ts";

const town = await drawTown();
const [BUSY, QUIET] = ["High Street", "Rua de Camões"];
const [AT, RANGE] = [iso("08:12"), `from=${iso("08:00")}&to=${iso("08:30")}`];
const road = (name) => `road=${encodeURIComponent(name)}`;

let server, viewer;
const corridors = {};

/** At a crawl, so that they make a jam and have a speed to give away. They leave at 08:10. */
const book = (prefix, count, from, to, departAt = Date.parse(iso("08:10"))) =>
  server.post("/v1/trips/batch", {
    trips: Array.from({ length: count }, (_, index) => ({
      id: `${prefix}${index}`,
      start: town.position(from),
      destination: town.position(to),
      departAt: departAt + 1000 * index,
      speed: { model: "constant", kmh: 18 },
      policy: "shortest",
    })),
  });

beforeAll(async () => {
  server = await startServer(["--map", mapFileOf(town), "--clock", iso("08:00"), "--retention-days", "1"]);
  viewer = (await server.post("/v1/keys", { name: "Press", role: "viewer" })).body.key;
  for (const [name, ends] of Object.entries({ [BUSY]: "AE", [QUIET]: "FGHIJ" })) {
    const points = [...ends].map((letter) => town.position(letter));
    corridors[name] = (await server.post("/v1/corridors", { name, points })).body.id;
  }
  await book("busy", 8, "A", "E");
});
afterAll(() => server.stop());

function connect(key) {
  const socket = io(server.url, { transports: ["websocket"], forceNew: true, auth: { key } });
  onTestFinished(() => void socket.close());
  return socket;
}

async function read(path, key) {
  const response = await fetch(server.url + path, { headers: key ? { authorization: `Bearer ${key}` } : {} });
  expect([response.status, response.headers.get("forelane-least-count")], path).toEqual([200, key ? "5" : null]);
  if (path.includes(".csv")) return response.text();
  if (path.includes(".mvt")) {
    const { roads } = new VectorTile(new PbfReader(await response.arrayBuffer())).layers;
    return Array.from({ length: roads.length }, (_, index) => ({ ...roads.feature(index).properties }));
  }
  const { leastCount, ...answer } = await response.json();
  if (!path.includes(".geojson")) expect(leastCount, path).toBe(key ? 5 : undefined);
  return answer;
}

async function frameOf(measure, key) {
  const socket = connect(key);
  socket.emit("view", { at: AT, measure, vehicles: 100 });
  const body = await new Promise((resolve) => socket.once("frame", (_, body) => resolve(body)));
  return readFrame(inflateRawSync(body));
}

/** The whole map's count at a whole minute, by each way of asking for it. */
async function totalsAt(at, key) {
  const [before, after] = [-90, 1].map((minutes) => new Date(Date.parse(at) + minutes * 60_000).toISOString());
  const { driving, stopped } = await read(`/v1/fleet?at=${at}`, key);
  const { counts } = await read(`/v1/occupancy/volume?from=${at}&to=${after}`, key);
  const { intervals } = await read(`/v1/occupancy/timeline?scope=map&from=${before}&to=${after}`, key);
  const socket = connect(key);
  socket.emit("view", { at });
  const { vehicles } = await new Promise((resolve) => socket.once("frame", resolve));
  socket.close();
  return [
    driving + stopped,
    counts[0],
    intervals.find(({ start, end }) => start <= at && at < end)?.count ?? 0,
    vehicles,
  ];
}

/** Folds a road's events into `rows`, which may be what an earlier subscription has left. */
async function follow(name, key, { rows = new Map(), cursor } = {}) {
  const socket = connect(key);
  const followed = { rows, socket, cursor: undefined };
  socket.on("events", (message) => {
    followed.cursor = message.cursor;
    for (const { kind, id, start, end, newEnd, payload } of message.events) {
      if (kind === "insert") rows.set(id, { start, end, count: payload.count });
      if (kind !== "retract") continue;
      expect(rows.get(id).end).toBe(end);
      if (newEnd === start) rows.delete(id);
      else rows.get(id).end = newEnd;
    }
  });
  await socket.emitWithAck("subscribe", { road: name, after: cursor });
  await vi.waitFor(() => expect(followed.cursor).toBeDefined(), { timeout: 5000 });
  return followed;
}
const foldOf = ({ rows }) => [...rows.values()].sort((a, b) => a.start.localeCompare(b.start));

const both = (ask) => (key) => Promise.all([BUSY, QUIET].map((name) => ask(name, key)));
const ofRoads = (path) => both((name, key) => read(`${path}&${road(name)}`, key));
const of = (path) => (key) => read(path, key);

/** All that a viewer can ask about a place. */
const PLACED = {
  "GET /v1/occupancy": of(`/v1/occupancy?at=${AT}`),
  "GET /v1/occupancy/timeline": ofRoads(`/v1/occupancy/timeline?${RANGE}`),
  "GET /v1/forecast": ofRoads(`/v1/forecast?at=${AT}`),
  "GET /v1/forecast/bottlenecks": of(`/v1/forecast/bottlenecks?${RANGE}`),
  "GET /v1/roads/series": ofRoads(`/v1/roads/series?${RANGE}`),
  "GET /v1/exports/segments.csv": of(`/v1/exports/segments.csv?${RANGE}`),
  "GET /v1/exports/segments.geojson": of(`/v1/exports/segments.geojson?${RANGE}`),
  "GET /v1/tiles/:z/:x/:y.mvt": of(`/v1/tiles/0/0/0.mvt?at=${AT}`),
  "GET /v1/corridors/:id/travel-times": both((name, key) =>
    read(`/v1/corridors/${corridors[name]}/travel-times?${RANGE}`, key),
  ),
  "socket view": (key) => Promise.all(["count", "load", "delay"].map((measure) => frameOf(measure, key))),
};
const UNPLACED = ["/v1/occupancy/volume", "/v1/fleet", "/v1/forecast/score", "/v1/tiles.json"];

test("every action that tells viewers of vehicles is asked here", () => {
  const asked = [...Object.keys(PLACED), ...UNPLACED.map((path) => `GET ${path}`), "socket subscribe road"];
  expect([...RULES].flatMap(([action, { counts }]) => (counts ? action : [])).sort()).toEqual(asked.sort());
});

test("a viewer's events fold to the suppressed timeline, live and after a resume", async () => {
  const timeline = async (key) => (await read(`/v1/occupancy/timeline?${RANGE}&${road(BUSY)}`, key)).intervals;
  const [live, away, quiet] = [await follow(BUSY, viewer), await follow(BUSY, viewer), await follow(QUIET, viewer)];
  expect(foldOf(live).map(({ count }) => count)).toEqual([5, 6, 7, 8, 7, 6, 5]);
  away.socket.close();
  await book("late", 2, "A", "C");
  await book("quiet", 3, "F", "J");
  await vi.waitFor(async () => expect(foldOf(live)).toEqual(await timeline(viewer)), { timeout: 5000 });
  expect(foldOf(live)).toEqual((await timeline()).filter(({ count }) => count >= 5));
  expect(foldOf(await follow(BUSY, viewer, away))).toEqual(foldOf(live));
  expect([foldOf(quiet), foldOf(await follow(QUIET, viewer))]).toEqual([[], []]);
  for (const id of ["late0", "late1"]) await server.post(`/v1/trips/${id}/reports`, { kind: "cancelled" });
  await vi.waitFor(async () => expect(foldOf(live)).toEqual(await timeline(viewer)), { timeout: 5000 });
});

/** The operator asks first, so that whatever is cached has the three in it. */
async function askAll() {
  const answers = {};
  for (const [action, ask] of Object.entries(PLACED))
    answers[action] = { exact: await ask(), shown: await ask(viewer) };
  return answers;
}

test.each([
  ["ahead", "08:01"],
  ["in the past", "09:00"],
  ["once the trips are reduced", "34:00"],
])("%s, a viewer finds the eight on one road and no trace of the three on another", async (when, now) => {
  await server.put("/v1/clock", { now: iso(now) });
  expect((await server.get("/v1/trips/quiet0")).status).toBe(when.includes("reduced") ? 410 : 200);
  const answers = await askAll();
  const answer = (path) => answers[`GET /v1/${path}`];
  const { ids } = (await server.get("/v1/map/segments")).body;
  const [busy, quiet] = [town.segment("BC"), town.segment("GH")];

  const eight = { id: busy, count: 8 };
  expect(answer("occupancy").exact.segments).toContainEqual({ id: quiet, count: 3 });
  expect(answer("occupancy").shown.segments).toEqual([eight]);
  expect(answer("occupancy/timeline").shown[1].intervals).toEqual([]);
  expect(answer("forecast").shown.map(({ segments }) => segments)).toMatchObject([
    [{ ...eight, estimatedCount: 8 }],
    [],
  ]);

  const jams = (who) => answer("forecast/bottlenecks")[who].bottlenecks.map(({ name }) => name);
  expect(jams("shown")).not.toContain(QUIET);
  if (when !== "ahead")
    expect([jams("exact"), jams("shown")]).toEqual([expect.arrayContaining([QUIET]), expect.arrayContaining([BUSY])]);

  const [busySteps, quietSteps] = answer("roads/series").shown.map(({ steps }) => steps);
  expect(busySteps[12]).toMatchObject({ vehicles: 8, peak: 8, kmh: expect.any(Number) });
  expect(quietSteps).toMatchObject(quietSteps.map(() => ({ vehicles: 0, peak: 0, kmh: null })));
  const [busyTimes, quietTimes] = answer("corridors/:id/travel-times").shown.map(({ steps }) => steps);
  expect(busyTimes[10].travelS).toBeGreaterThan(0);
  expect(quietTimes).toMatchObject(quietTimes.map(() => ({ travelS: null, measuredShare: 0 })));

  for (const file of ["exports/segments.csv", "exports/segments.geojson"]) {
    const [exact, shown] = [JSON.stringify(answer(file).exact), JSON.stringify(answer(file).shown)];
    expect([exact.includes(QUIET), shown.includes(QUIET), shown.includes(BUSY)], file).toEqual([true, false, true]);
  }
  const tile = answer("tiles/:z/:x/:y.mvt");
  expect(tile.exact).toContainEqual(expect.objectContaining({ segment: quiet, count: 3 }));
  expect(tile.shown.filter((one) => one.count || one.load || "kmh" in one || one.road === QUIET)).toMatchObject([
    { segment: busy, count: 8 },
  ]);

  expect(answers["socket view"].exact[0].legCounts).toHaveLength(11);
  expect(answers["socket view"].shown[0].values).toEqual([8]);
  for (const frame of answers["socket view"].shown)
    expect(frame).toMatchObject({ segments: [ids.indexOf(busy)], legs: [] });

  expect([await totalsAt(AT), await totalsAt(AT, viewer)]).toEqual([Array(4).fill(11), Array(4).fill(8)]);
  expect(await totalsAt(iso("08:10"), viewer)).toEqual([0, 0, 0, 0]);
  expect(await read(`/v1/fleet?at=${AT}`, viewer)).toMatchObject({
    segments: 1,
    busiest: [{ road: BUSY, vehicles: 8 }],
  });
});

test("a total less the segments shown is never a small count, and enough hidden vehicles are counted", async () => {
  const start = Date.parse(iso("34:10"));
  await book("crowd", 6, "A", "E", start);
  await book("few", 3, "F", "J", start);
  await book("others", 3, "J", "F", start + 110_000);
  const rests = [];
  for (let at = start; at < start + 12 * 60_000; at += 60_000) {
    const time = new Date(at).toISOString();
    const { segments } = await read(`/v1/occupancy?at=${time}`, viewer);
    const shown = segments.reduce((sum, { count }) => sum + count, 0);
    const hidden = (await read(`/v1/fleet?at=${time}`)).driving - shown;
    expect(await totalsAt(time, viewer), time).toEqual(Array(4).fill(shown + (hidden < 5 ? 0 : hidden)));
    rests.push(hidden);
  }
  expect(rests).toEqual(expect.arrayContaining([3, 6]));
});

test("the other totals carry the mark", async () => {
  for (const path of ["/v1/forecast/score", "/v1/tiles.json"]) await read(path, viewer);
});

test("a viewer is refused earlier beliefs", async () => {
  for (const action of [...RULES.keys()].filter((one) => RULES.get(one).counts && one.startsWith("GET"))) {
    const path = `${action.slice(4).replace(/:\w+/g, "0")}?knownAt=${iso("08:00")}`;
    expect((await server.get(path, { authorization: `Bearer ${viewer}` })).status, action).toBe(403);
  }
  expect((await connect(viewer).emitWithAck("view", { knownAt: iso("08:00"), difference: true })).error.status).toBe(
    403,
  );
});
