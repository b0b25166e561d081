import { expect, test } from "vitest";
import { spawnForelane } from "../../support/server.ts";
import { iso } from "../../support/times.ts";
import { STEADY } from "../../support/town.ts";
import { map, servedTown } from "../queries/town.ts";

const town = servedTown(() => ["--retention-days", "1"]);
const RANGE = { from: iso("07:59"), to: iso("08:20") };
const CARS = "SELECT count(*) AS cars FROM occupancy WHERE road = 'High Street'";
const SOURCES = ["occupancy", "vehicles", "trips", "reports"];

async function counted(cql, more) {
  const { rows, lifetimes } = await town.post("/v1/queries/run", { cql, ...RANGE, ...more });
  return rows.map((row, index) => JSON.stringify([lifetimes[index], row])).sort();
}
const history = () =>
  Promise.all([
    ...["08:00", "08:00:40", "08:01"].map((time) => counted(CARS, { knownAt: iso(time) })),
    counted("SELECT segment, count(*) AS cars FROM occupancy GROUP BY segment", {
      from: iso("08:02:30"),
      knownAt: iso("08:08"),
    }),
  ]);
const everyRow = async () =>
  JSON.stringify(await Promise.all(SOURCES.map((source) => town.run(`SELECT * FROM ${source}`, RANGE))));

let before;

test("erasing reaches what queries hold, and they count as before", async () => {
  await town.book("secret", "AE", { vehicle: { id: "secret-van" } });
  await town.book("other", "aE");
  await town.book("another", "EA");
  const stops = await town.register("SELECT trip, vehicle FROM reports");
  const cars = await town.register(CARS);
  await town.goTo("08:00:35");
  await town.report("secret", "stopped", { position: map.position("a"), until: iso("08:08") });
  await town.goTo("08:01");
  await town.report("other", "replan", { destination: map.position("H") });
  await town.goTo("08:07");
  await town.report("secret", "resumed", { position: map.position("a") });
  await town.goTo("08:08");
  await town.goTo("08:08:01");
  before = await history();
  expect(before[0].length).toBeGreaterThan(1);
  expect(await everyRow()).toMatch(/secret-van/);
  expect(await town.rows(stops, "08:07")).toMatchObject([{ trip: "secret" }]);

  const erasing = spawnForelane(["erase", "vehicle", "secret-van", "--url", town.server.url]);
  expect(await erasing.exited).toMatchObject({ code: 0, stdout: "Erased 1 trip.\n" });
  expect(await town.rows(stops, "08:07")).toEqual([]);
  expect(await town.rows(cars, "08:06")).toEqual([{ cars: 1 }]);
  expect(await town.rows(cars, "08:08:30")).toEqual([]);
  expect(await everyRow()).not.toMatch(/secret/);
  expect(await history()).toEqual(before);
});

test("a fleet, a driver and a token erase only their own, and each erasure is audited", async () => {
  const keyOf = async (name, role) => ({
    authorization: `Bearer ${(await town.post("/v1/keys", { name, role })).key}`,
  });
  const [fleet, rival, driver] = [await keyOf("a", "fleet"), await keyOf("b", "fleet"), await keyOf("c", "driver")];
  const trip = { start: map.position("F"), destination: map.position("J"), speed: STEADY, vehicle: { id: "7" } };
  const book = async (id, key) => (await town.server.post("/v1/trips", { id, ...trip }, key)).body.token;
  const erase = async (path, key) => (await town.server.delete(`/v1/${path}`, undefined, key)).body;
  await book("van", fleet);
  await book("lorry", rival);
  const token = { authorization: `Bearer ${await book("car", driver)}` };

  for (const key of [rival, driver, token]) expect(await erase("trips/van", key)).toMatchObject({ status: 404 });
  expect(await erase("vehicles/7?fleet=a", rival)).toMatchObject({ status: 403 });
  expect(await erase("vehicles/7", fleet)).toMatchObject({ trips: 1 });
  expect((await town.get("/v1/trips?vehicle=7")).trips).toMatchObject([{ id: "lorry" }, { id: "car" }]);
  expect(await erase("trips/car", token)).toMatchObject({ trips: 1 });
  expect((await town.server.get("/v1/trips/car", token)).body).toMatchObject({ code: "trip-gone" });
  await book("car", rival);
  expect((await town.server.get("/v1/trips/car", token)).status).toBe(404);

  const audited = town.server.output.stderr.split("\n").filter((line) => line.includes('"audit":"erase"'));
  expect(audited.map((line) => JSON.parse(line))).toMatchObject([
    { id: "secret-van", by: "this machine" },
    { id: "7", by: "a" },
    { id: "car", role: "trip" },
  ]);
});

test("retention is done when a manual clock has been set, and queries count as before", async () => {
  expect(town.server.output.stdout).toMatch(/^Retention: trips are reduced to counts 1 day after they end$/m);
  await town.goTo("34:00");
  // Three vehicles drove the road, in more pieces than a viewer's least count.
  const viewer = { authorization: `Bearer ${(await town.post("/v1/keys", { name: "v", role: "viewer" })).key}` };
  const series = `/v1/roads/series?road=High%20Street&from=${RANGE.from}&to=${RANGE.to}&stepS=1260`;
  expect((await town.get(series)).steps[0].kmh).toBeGreaterThan(0);
  expect((await town.server.get(series, viewer)).body.steps).toMatchObject([{ kmh: null }]);
  expect((await town.server.get("/v1/trips/other")).status).toBe(410);
  expect(await everyRow()).not.toMatch(/other|lorry/);
  expect(await history()).toEqual(before);
});
