import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { roadSeries } from "../../../backend/traffic/insight/road-series.ts";
import { Steps } from "../../../backend/traffic/insight/steps.ts";
import { lookingAt } from "../../../backend/traffic/insight/viewpoint.ts";
import { openCity } from "../../support/city.ts";
import { drawMap } from "../../support/draw-map.ts";
import { scratchFolder } from "../../support/folders.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { startServer } from "../../support/server.ts";
import { at, iso, timeOfDay } from "../../support/times.ts";

// Capitals are 400 m apart, which takes 40 s at free flow: nine tenths of the limit.
const PICTURE = `A-a-B-b-C-c-D-d-E
                 .   |       |
                 .   |       |
                 .   |       |
                 .   F-f-G-g-H`;
const road = (name) => ({ highway: "primary", maxspeed: 40, name });
const around = {
  AB: road("West Road"),
  DE: road("East Road"),
  BF: road("Mill Lane"),
  FGH: road("Quay"),
  HD: road("Hill"),
};
const town = await drawMap(PICTURE, { ...around, BC: road("High Street"), CD: road("High Street") });
/** High Street has become one way with one segment, so neither of its ids is left. */
const newerTown = await drawMap(PICTURE, { ...around, BD: road("New Street") });
const [townFile, newerFile] = [mapFileOf(town), mapFileOf(newerTown)];

const folder = scratchFolder();
const start = (map) => startServer(["--map", map, "--data", folder.path, "--clock", iso("08:00")]);
let api, corridor;
const get = async (path, query = {}) => (await api.get(`${path}?${new URLSearchParams(query)}`)).body;
const clock = (time) => api.put("/v1/clock", { now: iso(time) });
const report = (id, body) => api.post(`/v1/trips/${id}/reports`, body);
const during = (from, to) => ({ from: iso(from), to: iso(to) });
const column = (rows, name) => rows.map((row) => row[name]);
const near = (value) => expect.closeTo(value, 0);
const trip = (id, [from, to], departAt, kmh, more) => ({
  id,
  start: town.position(from),
  destination: town.position(to),
  departAt: iso(departAt),
  policy: "shortest",
  speed: { model: "constant", kmh },
  ...more,
});

beforeAll(async () => {
  api = await start(townFile);
  await api.post("/v1/trips/batch", {
    trips: [
      trip("quick", "aE", "08:00:40", 36), // On High Street from 08:01:00 to 08:02:20.
      trip("slow", "aE", "08:03:20", 18), // From 08:04:00 to 08:06:40.
      trip("fickle", "aE", "08:10", 36),
      trip("parker", "fg", "08:10", 36),
      trip("silent", "aE", "08:20", 3.6, { leaseS: 120 }),
      trip("local", "fc", "08:30", 36),
    ],
  });
  corridor = (await api.post("/v1/corridors", { points: [town.position("B"), town.position("D")] })).body;
  await clock("08:10:10");
  await report("fickle", { kind: "replan", via: [town.position("G")] });
  await clock("08:10:20");
  await report("parker", { kind: "stopped", position: town.position("G"), until: iso("08:15") });
  await clock("08:11");
});
afterAll(async () => {
  await api.stop();
  folder.remove();
});

const highStreet = { road: "High Street", ...during("08:00", "08:08") };

describe("forecast against outcome", () => {
  const question = during("08:10", "08:20");
  const both = (forecast, outcome) => ({ forecast, outcome });

  test("a detour and a stop are set beside the plans from before them", async () => {
    const { totals, trips, roads, steps, knownAt, final } = await get("/v1/forecast/outcome", question);
    expect([knownAt, final]).toEqual([iso("08:10"), false]);
    // One takes 220 s for 140, and the other 320 s for 40.
    expect(totals).toMatchObject({ trips: both(2, 2), meanTripS: both(90, 270), slowTripS: both(140, 320) });
    expect(trips).toEqual({
      compared: 2,
      reported: 2,
      rerouted: 1,
      onTime: 2,
      medianErrorS: 80,
      unforeseen: 0,
      dropped: 0,
    });
    expect(column(steps, "vehicles").slice(3, 7)).toEqual([both(0, 1.7), both(0, 1), both(0, 0.3), both(0, 0)]);
    expect(roads[0]).toMatchObject({ name: "Quay", vehicles: both(1, 2), lostVehicleS: both(0, near(280)) });
    expect(roads[0].jam.forecast).toBeNull();
    expect(roads.find(({ name }) => name === "High Street").vehicles).toEqual(both(1, 0));
  });

  test("trips that were booked after the forecast are told apart", async () => {
    const { totals, trips } = await get("/v1/forecast/outcome", { ...question, knownAt: iso("07:00") });
    expect([totals.trips, totals.meanTripS, trips.unforeseen]).toEqual([both(0, 2), both(null, null), 2]);
  });

  test("the file has the same figures, and a wrong question is refused", async () => {
    const search = new URLSearchParams({ ...question, decimal: "comma" });
    const rows = (await (await fetch(`${api.url}/v1/exports/outcome.csv?${search}`)).text()).split("\r\n");
    expect(rows).toContain("totals;;mean_trip_s;90;270;180");
    expect(rows.filter((row) => row.startsWith("step"))[3]).toMatch(/;vehicles;0;1,7;1,7$/);
    expect(await get("/v1/forecast/outcome", { crowd: "none" })).toMatchObject({ code: "not-found" });
    expect((await get("/v1/forecast/outcome", during("08:10", "08:00"))).detail).toMatch(/^to: must be after from/);
  });
});

describe("a road", () => {
  test("has a count and a speed in each step, which is final, provisional or forecast", async () => {
    const { steps } = await get("/v1/roads/series", { ...highStreet, to: iso("08:12") });

    expect(column(steps, "vehicles")).toEqual([0, 1, 0.33, 0, 1, 1, 0.67, 0, 0, 0, 0, 0]);
    expect(column(steps, "peak").slice(4, 8)).toEqual([1, 1, 1, 0]);
    expect(column(steps, "kmh").slice(1, 6)).toEqual([36, 36, null, 18, 18]);
    expect(column(steps, "certainty").slice(5)).toEqual(["final", ...Array(5).fill("provisional"), "forecast"]);
    expect(steps[11].kmh).toBe(
      (await get("/v1/forecast", { at: iso("08:11:30"), road: "High Street" })).segments[0].kmh,
    );
  });

  test("was believed to carry the trip that then went round", async () => {
    const question = { road: "High Street", ...during("08:10", "08:12"), stepS: 120 };
    const [happened] = (await get("/v1/roads/series", question)).steps;
    const [believed] = (await get("/v1/roads/series", { ...question, knownAt: iso("08:10") })).steps;

    expect(happened).toMatchObject({ vehicles: 0, peak: 0 });
    expect(believed).toMatchObject({ vehicles: 0.67, peak: 1, kmh: 36, certainty: "forecast" });
  });

  test("tells where its traffic comes from and goes, and who that is", async () => {
    const question = { road: "High Street", ...during("08:00", "09:00") };
    const { trips, upstream, downstream } = await get("/v1/roads/flows", question);
    const users = await get("/v1/roads/trips", { ...question, from: iso("08:05"), limit: 2 });

    expect(trips).toBe(4);
    expect(upstream.roads).toEqual([
      { name: "West Road", trips: 3, share: 0.75 },
      { name: "Mill Lane", trips: 1, share: 0.25 },
    ]);
    expect(upstream.segments[0]).toEqual({ id: town.segment("AB"), trips: 3, share: 0.75 });
    expect(column(downstream.roads, "name")).toEqual(["East Road", ""]);
    expect((await get("/v1/roads/flows", { ...question, leastShare: 0.5 })).upstream.segments).toHaveLength(1);
    expect(users.total).toBe(3);
    expect(users.trips.map(({ id, status, enterAt, towards }) => [id, status, timeOfDay(enterAt), towards])).toEqual([
      ["slow", "arrived", "08:04:00", "East Road"],
      ["silent", "planned", "08:23:20", "East Road"],
    ]);
  });

  test.each([
    [{}, "query: give either segment or road"],
    [{ road: "Nowhere" }, 'road: the map has no road named "Nowhere"'],
    [{ road: "Quay", ...during("09:00", "08:00") }, `to: must be after from, ${iso("09:00")}`],
    [{ road: "Quay", stepS: 1 }, "stepS: gives over 1440 steps; this range needs at least 3"],
  ])("refuses %j", async (question, detail) => {
    expect((await get("/v1/roads/series", question)).detail).toBe(detail);
  });
});

describe("the fleet", () => {
  test("is counted by state, now and as it was believed", async () => {
    expect(await get("/v1/fleet")).toMatchObject({ driving: 1, stopped: 1, lost: 0, planned: 2 });
    expect((await get("/v1/fleet", { at: iso("08:10:50") })).busiest).toEqual([
      { road: "Mill Lane", vehicles: 1 },
      { road: "Quay", vehicles: 1 },
    ]);
    expect(await get("/v1/fleet", { at: iso("08:10:30"), knownAt: iso("08:00") })).toMatchObject({
      certainty: "forecast",
      driving: 2,
      stopped: 0,
      planned: 2,
    });
  });

  test("has a feed of deviations, newest first, with what each changed", async () => {
    const { deviations } = await get("/v1/deviations");
    const first = await get("/v1/deviations", { limit: 1 });
    const ids = async (query) => column((await get("/v1/deviations", query)).deviations, "id");

    expect(deviations).toMatchObject([
      { id: "parker", reason: "stopped", road: "Quay", change: { laterS: 280, left: [], joined: [] } },
      { id: "fickle", reason: "replan", road: "West Road", change: { laterS: 80, longerM: 800 } },
    ]);
    expect(deviations[1].change.left).toEqual([{ name: "High Street", distanceM: 800 }]);
    expect(column(deviations[1].change.joined, "name")).toEqual(["Mill Lane", "Quay", "Hill"]);
    expect(await ids({ before: first.cursor })).toEqual(["fickle"]);
    expect(await ids({ knownAt: iso("08:10:15") })).toEqual(["fickle"]);
    expect(await ids({ reason: "stopped,lost" })).toEqual(["parker"]);
  });

  test("keeps each revision of a trip", async () => {
    const { total, revisions } = await get("/v1/trips/fickle/revisions");

    expect([total, ...column(revisions, "reason")]).toEqual([2, "declared", "replan"]);
    expect(revisions[1].geometry.coordinates).toContainEqual(town.position("G"));
    expect((await get("/v1/trips/fickle/revisions", { after: 1 })).revisions).toEqual([revisions[1]]);
    expect((await get("/v1/trips/fickle/revisions", { knownAt: iso("08:05") })).revisions).toEqual([revisions[0]]);
    expect((await get("/v1/trips/nobody/revisions")).status).toBe(404);
  });

  test("sends fewer messages than trackers would", async () => {
    await api.post("/v1/trips/fickle/heartbeat");

    // The first two trips took 140 s and 280 s, and the next two have been out for 60 s each.
    expect(await get("/v1/fleet/messages", { fixEveryS: 10 })).toMatchObject({
      drivingS: 540,
      fixes: 54,
      bookings: 4,
      reports: 2,
      heartbeats: 1,
      sent: 7,
      savedShare: 0.87,
    });
    expect(await get("/v1/fleet/messages", { at: iso("08:10:15") })).toMatchObject({ reports: 1, heartbeats: 0 });
  });
});

const along = (what, query) => get(`/v1/corridors/${corridor.id}/${what}`, query);

describe("a corridor", () => {
  test("is routed through its points, and named after its roads", async () => {
    const points = [..."aGd"].map(town.position);
    const tried = await api.post("/v1/corridors?dryRun=true", { points });

    expect(corridor).toMatchObject({ name: "High Street", lengthM: 800, freeFlowS: near(80), unmappedM: 0 });
    expect(column(corridor.segments, "id")).toEqual([town.segment("BC"), town.segment("CD")]);
    expect(tried.body).toMatchObject({ id: "", name: "West Road to East Road", lengthM: 2400 });
    expect((await get("/v1/corridors")).corridors).toEqual([corridor]);
  });

  test.each([
    [{ points: [town.position("A")] }, 400, /^points: /],
    [{ points: [town.position("A"), [0, 0]] }, 422, /^points\[1\] /],
    [{ points: [town.position("a"), town.position("a")] }, 422, /^points: are too close/],
    [{ points: [..."AEAE"].map(town.position) }, 422, /^points: the route drives the same part of West Road twice/],
    [{ points: [..."AE"].map(town.position), name: " " }, 400, /^name: /],
  ])("refuses bad request %#", async (request, status, detail) => {
    expect((await api.post("/v1/corridors", request)).body).toMatchObject({
      status,
      detail: expect.stringMatching(detail),
    });
  });

  test("has a travel time where vehicles drove, and a diagram of them", async () => {
    const { steps } = await along("travel-times", during("08:00", "08:09"));
    const diagram = await along("diagram", during("08:00", "08:08"));

    expect([1, 4, 8].map((step) => steps[step].travelS)).toEqual([near(80), near(160), null]);
    expect(diagram.kmh[1].slice(1, 7)).toEqual([36, 36, null, null, 18, 18]);
    expect(diagram.trajectories).toEqual([
      { trip: "quick", lines: [[60, 100, 140].map((seconds, leg) => [near(seconds), 400 * leg])] },
      { trip: "slow", lines: [[240, 320, 400].map((seconds, leg) => [near(seconds), 400 * leg])] },
    ]);
    expect(await along("diagram", { ...during("08:00", "08:08"), trajectories: 1 })).toMatchObject({
      trips: 2,
      trajectories: { length: 1 },
    });
  });

  test("shows the incidents ahead, which are also the cause of a slow segment", async () => {
    const segment = town.segment("CD");
    await api.post("/v1/incidents", {
      segments: [segment],
      effect: "speed",
      kmh: 9,
      start: iso("09:00"),
      end: iso("09:10"),
    });
    await api.post("/v1/incidents", { segments: [segment], effect: "closed", start: iso("09:10"), end: iso("09:20") });
    const { steps } = await along("travel-times", { ...during("09:00", "09:30"), stepS: 300 });

    expect(steps[0]).toMatchObject({ certainty: "forecast", travelS: near(40 + 160) });
    expect(steps[2]).toMatchObject({ closed: true, travelS: null });
    expect(steps[5].travelS).toEqual(near(80));
    expect(await get("/v1/roads/cause", { segment, at: iso("09:05") })).toMatchObject({
      cause: "incident",
      incidents: [{ effect: "speed" }],
    });
    expect((await get("/v1/roads/cause", { segment: town.segment("BC"), at: iso("09:05") })).heldUpBy).toBe(
      "High Street",
    );
    expect(await get("/v1/roads/cause", { segment, at: iso("08:03") })).toMatchObject({
      enteringVph: 12,
      incidents: [],
    });
  });
});

test("hours later, on a newer map, the store gives the same answers", async () => {
  await clock("08:40");
  const questions = [
    ["/v1/roads/series", highStreet],
    ["/v1/roads/flows", highStreet],
    ["/v1/roads/trips", highStreet],
    ["/v1/fleet", { at: iso("08:12") }],
    ["/v1/fleet", { at: iso("08:31") }],
    ["/v1/fleet/messages", { at: iso("08:10:30") }],
    ["/v1/deviations", { knownAt: iso("08:40") }],
    ["/v1/trips/fickle/revisions", {}],
    [`/v1/corridors/${corridor.id}/travel-times`, during("08:00", "08:08")],
    [`/v1/corridors/${corridor.id}/diagram`, during("08:00", "08:08")],
  ];
  const askAll = async () =>
    (await Promise.all(questions.map(([path, query]) => get(path, query)))).map(
      ({ now, finalUntil, heartbeatsFrom, ...lasting }) => lasting,
    );
  const before = await askAll();
  expect(before[3]).toMatchObject({ driving: 1, stopped: 1 });
  expect(before[4]).toMatchObject({ driving: 1, lost: 1, planned: 0 });
  await api.patch(`/v1/corridors/${corridor.id}`, { name: "<b>O'Neil</b> 東" });
  await clock("12:00");
  await api.stop();
  api = await start(newerFile);

  expect(await askAll()).toEqual(before);
  expect((await get("/v1/corridors")).corridors).toMatchObject([{ name: "<b>O'Neil</b> 東", unmappedM: 0 }]);

  // The new segment measures the old corridor.
  await api.post("/v1/trips", trip("later", "aE", "12:00:20", 18));
  await clock("12:10");
  expect((await along("travel-times", during("12:01", "12:02"))).steps[0].travelS).toEqual(near(160));

  await api.delete(`/v1/corridors/${corridor.id}`);
  expect([(await get("/v1/corridors")).corridors, (await along("diagram")).status]).toEqual([[], 404]);
});

test("a road's free flow is that of the segments that are driven, as its speed is", async () => {
  const lanes = await drawMap("A-a-B\n\nC---D", {
    AB: road("Bridge"),
    BD: road("Link"),
    CD: { ...road("Bridge"), maxspeed: 10 },
  });
  const city = await openCity(lanes);
  const trip = await city.book("AB");
  const series = await lookingAt({ ...city, store: { select: () => [[{ trip }]] } })({ about: "test" }, (view) =>
    roadSeries(
      city.atlas.segmentsOf({ road: "Bridge" }),
      new Steps({ from: at("08:00"), to: at("08:01") }, 60_000),
      view,
    ),
  );
  expect(series.freeFlowKmh).toBe(36);
});
