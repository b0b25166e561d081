import { afterAll, beforeAll, expect, test } from "vitest";
import { scratchFolder } from "../../support/folders.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { startServer } from "../../support/server.ts";
import { at, iso } from "../../support/times.ts";
import { drawBypass } from "../traffic/forecast/bypass.ts";

const map = await drawBypass();
const folder = scratchFolder();
const flags = ["--map", mapFileOf(map), "--data", folder.path, "--clock", iso("08:00")];
const ends = { start: map.position("S"), destination: map.position("T") };
const namesOf = ({ segments }) => [...new Set(segments.map(({ name }) => name))];
let api;

beforeAll(async () => {
  api = await startServer(flags);
  const trips = Array.from({ length: 150 }, (_, i) => ({
    ...ends,
    id: `t${i}`,
    policy: "shortest",
    departAt: at("08:10") + i * 3000,
  }));
  await api.post("/v1/trips/batch", { trips });
  await api.put("/v1/clock", { now: iso("08:01") });
});
afterAll(async () => {
  await api.stop();
  folder.remove();
});

test("a suggestion says how much it loses and where, and OSRM's interface agrees with it", async () => {
  const { body } = await api.post("/v1/routes", { ...ends, departAt: iso("08:12"), policy: "shortest" });
  const [{ delayS, delays, arrival, arriveAt }] = body.routes;
  expect(delayS).toBeGreaterThan(45);
  expect(delays).toMatchObject([{ name: "Main Street", segment: map.segment("BC"), cause: "queue", delayS }]);
  expect([arrival.latest, arriveAt, arrival.earliest].sort()).toEqual([arrival.earliest, arriveAt, arrival.latest]);

  const [fastest] = (await api.post("/v1/routes", { ...ends, departAt: iso("08:12") })).body.routes;
  const osrm = await api.get(`/route/v1/driving/${ends.start};${ends.destination}?depart_at=${iso("08:12")}`);
  expect(namesOf(fastest)).toContain("Bypass");
  expect(osrm.body.routes[0].duration).toBeCloseTo((Date.parse(fastest.arriveAt) - at("08:12")) / 1000, 0);
});

test("the best time to leave is the first at which the jam has cleared", async () => {
  const window = { ...ends, policy: "shortest", from: iso("08:12"), to: iso("08:40") };
  const { best, departures } = (await api.post("/v1/routes/departures", window)).body;

  expect(departures).toHaveLength(29);
  expect(best.delayS).toBeLessThanOrEqual(15);
  expect(best.departAt > iso("08:18") && best.departAt < iso("08:25")).toBe(true);
  expect((await api.post("/v1/routes/departures", { ...window, to: iso("08:11") })).body.detail).toMatch(
    /^to: is before/,
  );
});

test("the coming jam is one bottleneck, from the signal back", async () => {
  const { bottlenecks } = (await api.get("/v1/forecast/bottlenecks")).body;

  expect(bottlenecks).toMatchObject([{ name: "Main Street", segment: map.segment("BC") }]);
  expect(bottlenecks[0].segments).toContain(map.segment("AB"));
  expect((await api.get("/v1/forecast/bottlenecks?mostSegments=1")).body.bottlenecks).toMatchObject([
    { segments: [map.segment("BC")], lengthM: bottlenecks[0].lengthM },
  ]);
  expect((await api.get(`/v1/forecast/bottlenecks?knownAt=${iso("07:59")}`)).body.bottlenecks).toEqual([]);
  expect(bottlenecks[0].start > iso("08:10") && bottlenecks[0].end < iso("08:25")).toBe(true);
});

test("what if: a closure and a crowd are compared with the present, which stays as it is", async () => {
  const state = async () =>
    (
      await Promise.all(
        ["/v1/revisions?limit=1000", "/v1/incidents", `/v1/forecast?at=${iso("08:15")}`].map((path) => api.get(path)),
      )
    ).map(({ body }) => body);
  const before = await state();
  const closed = (await api.post("/v1/what-if", { incidents: [{ segments: [map.segment("BC")], effect: "closed" }] }))
    .body;
  const extra = Array.from({ length: 40 }, () => ({ ...ends, policy: "shortest", departAt: iso("08:10") }));
  const crowded = (await api.post("/v1/what-if", { trips: [...extra, { ...ends, start: [0, 0] }] })).body;

  expect(closed.summary).toMatchObject({ trips: 150, rerouted: 150, blocked: 0 });
  expect(closed.summary.laterS).toBeLessThan(0);
  expect(closed.roads.find(({ name }) => name === "Bypass").vehicles).toEqual({ before: 0, after: 150 });
  expect(crowded.summary).toMatchObject({ extraTrips: 40, refusedTrips: 1 });
  expect(crowded.trips[0].laterS).toBeGreaterThan(150);
  expect(crowded.refused).toMatchObject([{ field: "trips[40]", error: { code: "off-map" } }]);
  expect(await state()).toEqual(before);

  const unknown = await api.post("/v1/what-if", { incidents: [{ segments: ["1:2:3"], effect: "closed" }] });
  expect([unknown.status, unknown.body.detail]).toEqual([404, expect.stringMatching(/^incidents\[0\]\.segments/)]);
});

test("afterwards the jam is told from the plans, and the forecast has a score", async () => {
  for (const time of ["08:05", "08:10", "08:15", "08:20", "08:40"]) await api.put("/v1/clock", { now: iso(time) });

  const past = (await api.get(`/v1/forecast?at=${iso("08:15")}&segment=${map.segment("BC")}`)).body;
  expect(past.source).toBe("history");
  expect(past.segments[0].delayS).toBeGreaterThan(60);
  expect((await api.get(`/v1/forecast/bottlenecks?to=${iso("08:30")}`)).body.bottlenecks[0].name).toBe("Main Street");
  const believed = (await api.get(`/v1/forecast/bottlenecks?knownAt=${iso("08:05")}`)).body;
  expect(believed).toMatchObject({ from: iso("08:05"), bottlenecks: [{ name: "Main Street" }] });
  const [five] = (await api.get("/v1/forecast/score")).body.horizons;
  expect(five.passages).toBeGreaterThan(100);
  expect(five.travelTimeError).toBeLessThan(five.freeFlowError / 2);
});

test("live speeds and the declared share count at once, outlast a restart, and leave the count alone", async () => {
  const taken = await api.post("/v1/speeds/import?validS=600", "66,67,4\n1,2,50\n", { "content-type": "text/csv" });
  expect(taken.body).toMatchObject({ segments: 1, rows: 2, skippedRows: 1, until: iso("08:50") });
  await api.put("/v1/forecast/settings", { declaredShare: 0.25 });
  const trip = (await api.post("/v1/trips", ends)).body;
  expect(namesOf(trip)).toContain("Bypass");

  await api.stop();
  api = await startServer(flags);
  expect((await api.get("/v1/speeds")).body.speeds).toEqual([
    { segment: map.segment("BC"), kmh: 4, until: iso("08:50") },
  ]);
  expect((await api.get("/v1/forecast")).body.segments).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ id: map.segment("SA"), count: 1, estimatedCount: 4 }),
      expect.objectContaining({ id: map.segment("BC"), count: 0, kmh: 4 }),
    ]),
  );
  expect(namesOf((await api.post("/v1/routes", { ...ends, departAt: iso("08:50") })).body.routes[0])).toEqual([
    "Main Street",
  ]);
  expect((await api.get("/v1/forecast/score")).body.horizons[0].passages).toBeGreaterThan(100);
  expect((await api.delete("/v1/speeds")).body.speeds).toEqual([]);
});
