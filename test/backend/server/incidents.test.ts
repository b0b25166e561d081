import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { Incident } from "../../../backend/protocol/incidents.ts";
import { scratchFolder } from "../../support/folders.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { spawnForelane, startServer } from "../../support/server.ts";
import { at, iso } from "../../support/times.ts";
import { drawTown, lettersOf } from "../../support/town.ts";
import { feedOf, roadEvent } from "../../support/wzdx.ts";

//   A-a-B-b-C-c-D-d-E
//   e   f   g   h   i
//   F-j-G-k-H-l-I-m-J
const town = await drawTown();
const { position, segment } = town;
const file = mapFileOf(town);
let server;
let today = at("08:00");
let cursor;

beforeAll(async () => (server = await startServer(["--map", file, "--clock", iso("08:00")])));
afterAll(() => server.stop());
// Each test has a day to itself, and lists only the incidents that it made.
beforeEach(async () => {
  await server.put("/v1/clock", { now: (today += 86_400_000) });
  ({ cursor } = (await server.get("/v1/incidents?limit=1000")).body);
});

const hour = (hours) => new Date(today + hours * 3_600_000).toISOString();
const wait = (hours) => server.put("/v1/clock", { now: hour(hours) });
const open = (more) => server.post("/v1/incidents", { segments: [segment("BC")], effect: "closed", ...more });
const page = async (query) =>
  (await server.get(`/v1/incidents?${new URLSearchParams({ after: cursor, ...query })}`)).body;
const listed = async (query) => (await page(query)).incidents.map(({ id }) => id).join();
const read = async (id) => (await server.get(`/v1/incidents/${encodeURIComponent(id)}`)).body;
const event = (id, letters, more) =>
  roadEvent(id, [...letters].map(position), { start_date: hour(0), end_date: hour(9), ...more });

test("a closure is made, read back, and not made twice", async () => {
  const { status, headers, body } = await open({ start: hour(1), end: hour(2), description: "Marathon" });
  expect([status, Incident.parse(body)]).toEqual([201, body]);
  expect(body).toMatchObject({ status: "planned", end: hour(2), segments: [segment("BC")], roads: ["High Street"] });
  expect(body.geometry.coordinates).toEqual([town.graph.lineOf(town.index("BC"))]);
  expect((await server.get(headers.get("location"))).body).toEqual(body);

  const twice = await Promise.all([open({ id: "a/b" }), open({ id: "a/b" })]);
  expect(twice.map((one) => one.status).sort()).toEqual([200, 201]);
  expect(twice[0].body).toMatchObject({ revision: 1, status: "active", start: hour(0), end: null });
  expect((await open({ id: "a/b", end: hour(1) })).body).toMatchObject({ status: 409, code: "id-conflict" });
});

test("an edit changes only what it names, and what was believed before stays readable", async () => {
  await open({ id: "edit", start: hour(-1), end: hour(5), effect: "lanes", lanesLost: 1, description: "Crane" });
  const patch = async (edit) => (await server.patch("/v1/incidents/edit", edit)).body;
  await wait(1);
  expect(await patch({ end: null })).toMatchObject({ revision: 2, end: null, lanesLost: 1, description: "Crane" });
  expect(await patch({ lanesLost: 1 })).toMatchObject({ revision: 2 });
  const moved = await patch({ effect: "speed", kmh: 20, segments: [segment("GH")], description: null });
  expect(moved).toMatchObject({ revision: 3, kmh: 20, roads: ["Rua de Camões"] });
  expect([moved.lanesLost, moved.description]).toEqual([undefined, undefined]);
  expect((await patch({ end: hour(-2) })).detail).toMatch(/^end: .* is not after the start/);
  expect((await patch({ effect: "capacity" })).detail).toBe('capacityShare: is required with "capacity"');
  expect((await patch({ colour: "red" })).detail).toBe("colour: unknown field");

  expect((await server.get(`/v1/incidents/edit?knownAt=${hour(0.5)}`)).body).toMatchObject({ revision: 1 });
  expect((await server.get(`/v1/incidents/edit?knownAt=${hour(-1)}`)).status).toBe(404);
  expect((await server.patch("/v1/incidents/none", {})).status).toBe(404);
});

test("DELETE ends or withdraws, and the incident is still there once it has left memory", async () => {
  await open({ id: "begun" });
  await open({ id: "coming", start: hour(3) });
  await wait(1);
  const end = async (id) => (await server.delete(`/v1/incidents/${id}`)).body;
  expect(await end("begun")).toMatchObject({ status: "ended", end: hour(1), revision: 2 });
  expect(await end("coming")).toMatchObject({ status: "ended", withdrawn: true, end: hour(3) });
  await wait(9);
  expect(await end("begun")).toMatchObject({ end: hour(1), revision: 2 });
  expect((await open({ id: "begun" })).status).toBe(200);
  expect((await server.patch("/v1/incidents/begun", { start: hour(10), end: null })).body.status).toBe("planned");
  expect([await listed(), await listed({ at: hour(3) })]).toEqual(["begun,coming", ""]);
});

test("a listing is filtered and paged", async () => {
  await open({ id: "past", end: hour(1) });
  await open({ id: "present", segments: [segment("IJ")] });
  await open({ id: "future", start: hour(4), end: hour(5) });
  await wait(2);
  const [lon, lat] = position("m");
  const filters = [
    [{ status: "active,planned" }, "present,future"],
    [{ status: "ended" }, "past"],
    [{ status: "active", knownAt: hour(0.5) }, "past,present"],
    [{ at: hour(1) }, "present"],
    [{ from: hour(0), to: hour(4) }, "past,present"],
    [{ segment: segment("BC") }, "past,future"],
    [{ road: "Rua de Camões" }, "present"],
    [{ bbox: [lon - 1e-4, lat - 1e-4, lon + 1e-4, lat + 1e-4].join() }, "present"],
    [{ after: (await page({ limit: 2 })).cursor }, "future"],
  ];
  for (const [query, ids] of filters) expect([query, await listed(query)]).toEqual([query, ids]);
});

test("importing again updates, ends what has left the feed, and leaves the rest alone", async () => {
  const send = async (features, query = "") =>
    (await server.post(`/v1/incidents/import${query}`, feedOf(features))).body;
  const slow = { vehicle_impact: "some-lanes-closed", reduced_speed_limit_kph: 30 };
  const first = [
    ...[event("1", "BD"), event("2", "HG", slow), event("3", "AF"), event("4", "EJ"), event("5", "CH")],
    event("6", "AB", { core: { event_type: "detour" } }),
    roadEvent("7", [[-93.6, 41.6]], { type: "MultiPoint", end_date: hour(9) }),
  ];
  const dry = await send(first, "?dryRun=true");
  expect(await listed()).toBe("");
  expect(await send(first)).toEqual({ ...dry, dryRun: false });
  expect(await listed({ source: "Town" })).toBe("Town:1,Town:2,Town:2~speed,Town:3,Town:4,Town:5");
  expect(dry.skipped).toEqual([
    { index: 5, id: "6", cause: expect.stringContaining("detour") },
    { index: 6, id: "7", cause: expect.stringMatching(/^geometry: is \d+ km from the nearest road/) },
  ]);
  expect((await read("Town:1")).segments.map(lettersOf)).toEqual(["BC", "CD"]);
  await send([event("1", "FG")], "?source=Other");
  await server.patch("/v1/incidents/Town:1", { end: hour(12) });

  await wait(1);
  const second = [
    event("1", "BD"),
    event("2", "HF", { vehicle_impact: "some-lanes-closed" }),
    event("4", "EJ", { event_status: "cancelled" }),
    event("5", "CH", { start_date: "soon" }),
  ];
  expect(await send(second)).toMatchObject({
    created: [],
    updated: ["Town:2"],
    unchanged: ["Town:1"],
    ended: ["Town:2~speed", "Town:3", "Town:4"],
  });
  expect([await listed({ status: "active" }), (await read("Town:1")).end]).toEqual([
    "Town:1,Town:2,Town:5,Other:1",
    hour(12),
  ]);
  await wait(4);
  expect((await send(first)).updated).toEqual(["Town:2", "Town:2~speed", "Town:3", "Town:4"]);
});

test("a feed comes as the file of a form, or by the command line", async () => {
  const bytes = gzipSync(Buffer.from(`\ufeff${JSON.stringify(feedOf([event("1", "AB"), {}], "Câmara"))}`, "utf16le"));
  const body = new FormData();
  body.set("feed", new Blob([bytes]), "feed.json.gz");
  const upload = async () =>
    (await fetch(`${server.url}/v1/incidents/import?dryRun=1`, { method: "POST", body })).json();
  expect((await upload()).created).toEqual(["Câmara:1"]);
  body.set("source", "x");
  expect((await upload()).detail).toMatch("options go in the URL");

  const folder = scratchFolder();
  onTestFinished(folder.remove);
  writeFileSync(join(folder.path, "feed.gz"), bytes);
  const run = (name) => spawnForelane(["import-incidents", join(folder.path, name), "--url", server.url]).exited;
  expect(await Promise.all([run("feed.gz"), run("none")])).toMatchObject([
    {
      code: 0,
      stdout: "Skipped feature 1: id: is required\nCâmara: 1 created, 0 updated, 0 unchanged, 0 ended, 1 skipped.\n",
    },
    { code: 1, stderr: expect.stringMatching(/none does not exist\.\n$/) },
  ]);
});

test("the OpenAPI document has the routes", async () => {
  const { paths } = (await server.get("/openapi.json")).body;
  expect(Object.keys(paths["/v1/incidents/{id}"])).toEqual(["get", "patch", "delete"]);
});
