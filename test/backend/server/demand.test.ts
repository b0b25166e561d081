import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { pino } from "pino";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startDemand } from "../../../backend/cli/start-demand.ts";
import { Forelane } from "../../../backend/client/index.ts";
import { Intent } from "../../../backend/protocol/trips.ts";
import { createApp } from "../../../backend/server/app.ts";
import { useDatabase } from "../../support/databases.ts";
import { drawMap } from "../../support/draw-map.ts";
import { at } from "../../support/times.ts";

const PICTURE = `
  A---a---B---b---C
          |
          c
          |
          D`;
const main = { highway: "primary", name: "High Street" };
const town = await drawMap(PICTURE, { ABC: main, BD: { name: "=Side", oneway: "yes" } });

const stored = useDatabase();
let [client, traffic, stop] = [];

async function restart(map = town) {
  await stop?.();
  let store;
  traffic = await stored.start(map, { wrap: (opened) => (store = opened) });
  const parts = { traffic, router: map.router, label: { name: "town", demo: false }, log: pino({ enabled: false }) };
  const http = createApp({ ...parts, more: await startDemand(traffic, store) }).listen(0, "127.0.0.1");
  await once(http, "listening");
  client = new Forelane(`http://127.0.0.1:${http.address().port}`, { retries: 0 });
  stop = () => (http.close().closeAllConnections(), traffic.journal.close());
}
beforeAll(() => restart());
afterAll(() => stop());

const register = (id, letter, bearing, more) =>
  client.detectors.register({ id, position: town.position(letter), bearing, ...more });
/** Quarters of an hour, from a time on. */
const send = (detector, time, counts, kmh) =>
  client.detectors.send(
    counts.map((count, i) => ({ detector, start: at(time) + i * 900_000, intervalS: 900, count, kmh })),
  );
const flowOn = async (letters, range) =>
  (await client.flows.during({ segment: town.segment(letters), ...range })).flows[0];
const statuses = async () => Object.fromEntries((await client.detectors.list()).map(({ id, status }) => [id, status]));
async function passes() {
  for (let pass = 0; pass < 3; pass++) await traffic.dispatcher.setClock(traffic.dispatcher.now + 1000);
}

// One story, since a store takes a second to start.
test("with no evidence a road is unknown, and not empty", async () => {
  expect(await flowOn("AB")).toMatchObject({ basis: "unknown", modelledVph: null, measuredVph: null, geh: null });
  expect(await client.flows.during({ only: "known" })).toMatchObject({ flows: [], bases: { unknown: 5 } });
});

test("a detector is put on the direction that its bearing says", async () => {
  expect(await register("east", "a", 80)).toMatchObject({
    segment: town.segment("AB"),
    road: "High Street",
    status: "new",
  });
  expect((await register("west", "a", 270)).segment).toBe(town.segment("BA"));
  expect(await register("turn", "B", 90, { exitBearing: 180 })).toMatchObject({
    segment: town.segment("AB"),
    exitSegment: town.segment("BD"),
  });
  const [lon, lat] = town.position("c");
  const file = await client.detectors.import(`id,lon,lat,bearing\nwrong-way,${lon},${lat},N\nside,${lon},${lat},S`);
  expect(file).toMatchObject({
    taken: 1,
    rejections: [{ row: 2, id: "wrong-way", cause: expect.stringMatching(/the nearest runs at 180°/) }],
  });
});

test("a bad reading is named and the rest is measured, with no matrix yet", async () => {
  expect(await send("east", "07:15", [148, 152, 150, 150], 42)).toMatchObject({
    taken: 3,
    rejections: [{ row: 4, cause: expect.stringMatching(/has not come/) }],
  });
  expect((await send("nobody", "07:15", [1])).rejections[0].cause).toBe('detector: "nobody" is not registered');
  expect(await flowOn("AB")).toMatchObject({ basis: "detector", modelledVph: null, measuredVph: 600, measuredKmh: 42 });
  const { position } = traffic.journal.committed;
  await send("east", "07:15", [148, 152], 42);
  expect(traffic.journal.committed.position).toBe(position);
});

test("the matrix loads the roads, and is scaled to the detector", async () => {
  await expect(client.demand.import("matrix", "from,to,trips\nA,C,1")).rejects.toThrow(/import them first/);
  await client.demand.import("zones", `id,lon,lat\n${["A", "C"].map((id) => `${id},${town.position(id)}`).join("\n")}`);
  await client.demand.import("profile", "from,to,share\n06:00,10:00,1");
  await client.demand.import("matrix", "zone,A,C\nA,0,9", { dryRun: true });
  expect((await client.demand.summary()).matrix).toBeNull();
  await client.demand.import("matrix", "a,b,c\nA,C,1600", { column: { from: "a", to: "b", vehicles: "c" } });
  await passes();
  const { fit } = await client.demand.summary();
  expect(fit.detectors).toBe(1);
  expect(await client.demand.zones()).toMatchObject([{ leaving: 1600 }, { arriving: 1600 }]);
  const flow = await flowOn("AB");
  expect(flow.geh).toBeLessThan(5);
  expect(await flowOn("BC")).toMatchObject({ basis: "model", measuredVph: null, geh: null });
});

test("turns are modelled beside measured, and exported", async () => {
  await send("turn", "07:45", [25]);
  const { turns } = await client.flows.turns({ segment: town.segment("AB") });
  const fromWest = turns.filter(({ fromSegment }) => fromSegment === town.segment("AB"));
  expect(fromWest.map(({ turn, measuredVph }) => [turn, measuredVph]).sort()).toEqual([
    ["right", 100],
    ["straight", null],
  ]);
  const csv = await (
    await client.fetch("GET", "/v1/exports/turns.csv", { search: { only: "measured", decimal: "comma" } })
  ).text();
  expect(csv.trim().split("\r\n")).toEqual([
    expect.stringMatching(/^start;.*;geh$/),
    expect.stringMatching(/;High Street;.*;'=Side;right;90;detector;.*;100;/),
  ]);
  const { features } = await client.request("GET", "/v1/exports/flows.geojson", {
    search: { segment: town.segment("AB") },
  });
  const { intervals } = await client.flows.series({ segment: town.segment("AB") });
  expect(intervals.map(({ measuredVph }) => measuredVph)).toEqual([null, 592, 608, 600]);
  expect(features.map(({ properties }) => properties)).toMatchObject(intervals);
});

test("dead detectors are flagged, and what they said is taken back from the model", async () => {
  await send("side", "06:00", [20, 22]);
  await send("west", "06:30", [90, 90, 90]);
  await passes();
  expect((await client.demand.summary()).fit.detectors).toBeGreaterThan(1);
  await client.detectors.removeReadings("side", { from: at("06:00"), to: at("06:15") });
  expect((await client.detectors.readings("side")).map(({ count }) => count)).toEqual([22]);
  await send("west", "07:15", [90, 90, 90]);
  await send("turn", "07:45", [65535]);
  expect(await statuses()).toEqual({ east: "working", west: "stuck", turn: "impossible", side: "silent" });
  expect((await client.detectors.get("west")).cause).toBe("It has counted exactly 90 in every interval for 90 min.");
  expect((await flowOn("BA")).measuredVph).toBeNull();
  await client.detectors.remove("side");
  await passes();
  expect((await client.demand.summary()).fit.detectors).toBe(1);
  expect((await register("side", "c", 180)).latest).toBeNull();
});

test("a detector on a direction that a correction opens counts that direction", async () => {
  const body = { segments: [town.segment("BD")], direction: "two-way" };
  const { id } = await client.request("POST", "/v1/corrections", { body });
  expect(await register("contraflow", "c", 0)).toMatchObject({ road: "=Side", status: "new" });
  await send("contraflow", "07:45", [10]);
  expect(await client.flows.during({ road: "=Side", only: "measured" })).toMatchObject({
    flows: [{ measuredVph: 40 }],
  });
  await client.request("DELETE", `/v1/corrections/${id}`);
  await client.detectors.remove("contraflow");
  await passes();
});

test("lanes are added up, but only where each has a reading", async () => {
  for (const lane of ["1", "2"]) await register(`lane ${lane}`, "b", 90, { lane, checkOnly: true });
  await send("lane 1", "07:30", [80, 100], 30);
  await send("lane 2", "07:45", [50], 60);
  expect(await flowOn("BC")).toMatchObject({ measuredVph: 600, measuredKmh: 40 });
  expect((await flowOn("BC", { from: at("07:30") })).measuredVph).toBeNull();
  expect(await client.flows.during()).toMatchObject({ scaledTo: { compared: 1 }, checked: { compared: 1 } });
});

test("all of it outlives a restart on a newer map, old readings and a long file included", async () => {
  const lastWeek = at("08:00") - 7 * 86_400_000;
  await client.detectors.importReadings(`id,start,intervalS,count\neast,${lastWeek},900,77`);
  const far = Array.from({ length: 3000 }, (_, i) => `z${i},${town.position("C")},${randomBytes(100).toString("hex")}`);
  await client.demand.import("zones", `id,lon,lat,name\n${far.join("\n")}`);
  const newer = await drawMap(PICTURE, { CB: main, BA: main });
  await restart(newer);
  expect(newer.segment("AB")).not.toBe(town.segment("AB"));
  expect(await client.detectors.get("east")).toMatchObject({ segment: newer.segment("AB"), status: "working" });
  expect(await client.detectors.list({ status: "off-map" })).toMatchObject([{ id: "turn" }, { id: "side" }]);
  expect((await client.flows.during({ from: lastWeek, only: "measured" })).flows).toMatchObject([{ measuredVph: 308 }]);
  expect(await client.demand.summary()).toMatchObject({
    zones: { count: 3000 },
    warnings: [expect.stringMatching(/missing: "A", "C"/)],
  });
  expect(await client.demand.remove("matrix")).toMatchObject({ matrix: null, fit: null });
  expect(await client.request("DELETE", "/v1/detectors")).toEqual({ deleted: 6 });
});

test("readings that are older than memory leave to the background only what declared vehicles do not explain", async () => {
  await stop();
  await stored.clear();
  await restart();
  const zones = ["A", "C"].map((id) => `${id},${town.position(id).join()}`);
  await client.demand.import("zones", `id,lon,lat\n${zones.join("\n")}`);
  await client.demand.import("matrix", "from,to,vehicles\nA,C,100");
  await register("loop", "b", 90);
  const [start, destination] = [town.position("A"), town.position("C")];
  const intents = Array.from({ length: 30 }, (_, i) => ({ start, destination, departAt: at("08:00") + i * 20_000 }));
  await traffic.dispatcher.bookAll(intents.map((intent) => Intent.parse(intent)));
  await traffic.dispatcher.setClock(at("11:00"));
  await send("loop", "08:00", [55]);
  await restart();
  await passes();
  const flow = await traffic.background.flows(at("11:00"), at("11:15"));
  expect(flow(town.index("BC")).backgroundVph).toBeCloseTo(100, -1);
});
