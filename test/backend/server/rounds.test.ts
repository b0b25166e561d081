import { gunzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { Trip } from "../../../backend/protocol/trips.ts";
import { drawMap } from "../../support/draw-map.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { startServer } from "../../support/server.ts";
import { at, iso } from "../../support/times.ts";

const town = await drawMap(
  `A-a-B-b-C-c-D-d-E
   |               |
   F               G`,
  {
    AB: { name: "West Road" },
    BCD: { name: "High Street" },
    DE: { name: "East Road" },
    AF: { name: "Mill Lane" },
    EG: { name: "Mill Lane" },
  },
);
const server = await startServer(["--map", mapFileOf(town), "--clock", iso("08:00")]);
afterAll(() => server.stop());

const SHEET = [
  "Vehicle,Order,Name,Address,Dwell,Due by",
  "van,0,Depot,West Road,,",
  "van,1,Baker,High Street,10,",
  "van,2,Miller,Mill Lane,5,",
  `van,3,Sailor,"0.0001, 40.0001",5,`,
  "van,4,Grocer,East Road,5,",
].join("\n");
const upload = async (headers) => (await server.post("/v1/imports?name=monday", SHEET, headers)).body;
const stopsOf = async (id) =>
  Trip.parse((await server.get(`/v1/trips/${id}`)).body).legs.map(
    ({ name, state, arrival }) => `${name} ${state} ${arrival}`,
  );

test("a sheet becomes a round, a tracker reports its first stop, and a corrected address joins it on the way", async () => {
  const first = await upload();
  expect(first).toMatchObject({
    created: 1,
    stops: 2,
    rejections: [{ row: 4, id: "van", address: "Mill Lane" }, { row: 5 }],
  });
  expect(first.rejections[0].candidates.map(({ detail }) => detail).sort()).toEqual([
    "near East Road",
    "near West Road",
  ]);
  expect(await upload()).toMatchObject({ unchanged: 1, updated: 0 });

  await server.put("/v1/clock", { now: iso("08:02") });
  const [lon, lat] = (await server.get("/v1/trips/van")).body.legs[0].position;
  await fetch(`${server.url}/osmand?id=van&lat=${lat}&lon=${lon}&speed=0&timestamp=${at("08:02") / 1000}`);
  await expect.poll(() => stopsOf("van"), { timeout: 10_000 }).toEqual(["Baker at reported", "Grocer ahead expected"]);
  expect((await server.get(`/v1/occupancy?at=${iso("08:05")}`)).body.segments).toEqual([]);

  await server.post("/v1/addresses", { address: "mill lane", position: first.rejections[0].candidates[0].position });
  expect(await upload()).toMatchObject({ updated: 1, rejected: 1 });
  expect(await stopsOf("van")).toEqual(["Baker at reported", "Miller ahead expected", "Grocer ahead expected"]);
  expect(await upload()).toMatchObject({ unchanged: 1, updated: 0 });
});

test("a fleet has its own imports, rounds and addresses", async () => {
  const keyOf = async (fleet) => {
    const { body } = await server.post("/v1/keys", { name: fleet, role: "fleet", fleet });
    return { authorization: `Bearer ${body.key}` };
  };
  const [acme, other] = [await keyOf("acme"), await keyOf("other")];
  const { id, created, rejections } = await upload(acme);
  expect([created, rejections[0].address]).toEqual([1, "Mill Lane"]);
  expect((await server.get("/v1/trips/acme-van", acme)).body.fleet).toBe("acme");
  expect((await server.get("/v1/imports", acme)).body.imports.map((one) => one.id)).toEqual([id]);
  expect((await server.get("/v1/addresses", other)).body.addresses).toEqual([]);
  for (const name of [id, "monday"]) {
    expect((await server.delete(`/v1/imports/${encodeURIComponent(name)}`, undefined, other)).status).toBe(404);
  }
  const check = (await server.post("/v1/imports?name=monday&dryRun=true", SHEET, acme)).body;
  const asking = [acme, other].map((key) => server.get(`/v1/imports/${encodeURIComponent(check.id)}`, key));
  expect((await Promise.all(asking)).map(({ status }) => status)).toEqual([200, 404]);
  expect((await server.delete("/v1/imports/monday", undefined, acme)).body.removed).toBe(1);
});

test("a fleet's erasure reaches its own rejected rows, and a deleted address leaves the store", async () => {
  const { key } = (await server.post("/v1/keys", { name: "bikes", role: "fleet" })).body;
  const bikes = { authorization: `Bearer ${key}` };
  const stored = async () => gunzipSync(await (await fetch(`${server.url}/v1/backup`)).arrayBuffer()).toString();
  const address = { address: "Secret Corner 1", position: town.position("b") };
  const { id } = (await server.post("/v1/addresses", address, bikes)).body;
  const sheet = ["Vehicle,Address", "van,West Road", "van,Secret Corner 1", "van,Secret Close 2", "van,East Road 77"];
  const imported = (await server.post("/v1/imports?name=monday", sheet.join("\n"), bikes)).body;
  expect(imported).toMatchObject({ created: 1, rejections: [{ id: "bikes-van", address: "Secret Close 2" }] });
  expect(imported.warnings.join()).toMatch(/lacks the house of 1 address, first in row 5\./);

  expect((await server.delete("/v1/vehicles/van", undefined, bikes)).body).toMatchObject({ trips: 1, rejections: 1 });
  expect((await server.get("/v1/imports/monday")).body.rejections).toMatchObject([{ id: "van" }]);
  expect((await server.delete(`/v1/addresses/${id}`)).status).toBe(404);
  expect(await stored()).toMatch(/Secret Corner/);
  expect((await server.delete(`/v1/addresses/${id}`, undefined, bikes)).status).toBe(200);
  expect(await stored()).not.toMatch(/Secret C|East Road 77/);
});

test("tomorrow's sheet under the name of today's leaves today's rounds alone", async () => {
  const sheetOf = (date, vehicle) => `Date,Vehicle,Address,Due by\n${date},${vehicle},High Street,23:00`;
  const upload = async (...row) => (await server.post("/v1/imports?name=daily", sheetOf(...row))).body;
  expect(await upload("2026-03-02", "a")).toMatchObject({ created: 1 });
  expect(await upload("2026-03-03", "a")).toMatchObject({ created: 1, removed: 0 });
  expect(await upload("2026-03-03", "b")).toMatchObject({ created: 1, removed: 1 });
  const { status, legs } = (await server.get("/v1/trips/a-2026-03-02")).body;
  expect([status, legs[0].radiusM >= 100]).toEqual(["planned", true]);
  expect((await server.delete("/v1/imports/daily")).body.removed).toBe(2);
});
