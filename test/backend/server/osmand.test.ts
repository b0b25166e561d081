import { once } from "node:events";
import { pino } from "pino";
import { afterEach, beforeAll, describe, expect, test } from "vitest";
import { createApp } from "../../../backend/server/app.ts";
import { Devices } from "../../../backend/traffic/devices/devices.ts";
import { openCity } from "../../bench/tracking/city.ts";
import { httpClient } from "../../support/server.ts";
import { at } from "../../support/times.ts";
import { drawTown, lettersOf, STEADY } from "../../support/town.ts";

const START = at("08:00");
let town;
const servers = [];
beforeAll(async () => (town = await drawTown()));
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

/** A fix every five seconds of a drive through junctions that takes `stepS` from each to the next. */
function drive(letters, stepS = 40) {
  return Array.from({ length: ((letters.length - 1) * stepS) / 5 + 1 }, (_, n) => {
    const step = (n * 5) / stepS;
    const [from, to] = [Math.floor(step), Math.ceil(step)].map((index) => town.position(letters[index]));
    const [lon, lat] = from.map((degrees, axis) => degrees + (to[axis] - degrees) * (step % 1));
    return { lat, lon, timestamp: START / 1000 + n * 5 };
  });
}

async function open() {
  const { traffic, time } = await openCity(town, START);
  const app = createApp({ traffic, router: town.router, label: { name: "town" }, log: pino({ enabled: false }) });
  const server = app.listen(0, "127.0.0.1");
  servers.push(server);
  await once(server, "listening");
  const api = httpClient(`http://127.0.0.1:${server.address().port}`);
  const reasons = [];
  traffic.journal.on("committed", (group) => reasons.push(...group.flatMap(({ record }) => record.trip?.reason ?? [])));
  const send = (fix) => api.get(`/osmand?${new URLSearchParams({ id: "van", ...fix })}`);
  const setClock = (s) => ((time.now = START + s * 1000), traffic.dispatcher.tick());
  return {
    ...{ api, traffic, reasons, send, setClock },
    book: (fields) =>
      api.post("/v1/trips", {
        ...{ id: "t", vehicle: { id: "van" }, speed: STEADY, policy: "free-flow" },
        ...{ start: town.position("A"), destination: town.position("E"), ...fields },
      }),
    async live(fixes) {
      for (const fix of fixes) {
        await setClock(fix.timestamp - START / 1000);
        await send(fix);
      }
    },
    trip: async () => (await api.get("/v1/trips/t")).body,
    observed: async (query = "") => (await api.get(`/v1/observed${query}`)).body,
  };
}

describe("a vehicle with a trip", () => {
  test("revises nothing while it is on plan, keeps its lease, and arrives", async () => {
    const city = await open();
    await city.book({ leaseS: 30 });
    await city.live(drive("ABCDE").slice(0, -1));
    expect((await city.observed()).vehicles).toEqual([]);
    await city.live(drive("ABCDE").slice(-1));
    expect(city.reasons).toEqual(["declared", "arrived"]);
  });

  test("that was lost is revived by its next fix", async () => {
    const city = await open();
    await city.book({ leaseS: 30 });
    await city.live(drive("ABCDE").filter((_, n) => n < 2 || n === 12));
    expect(city.reasons).toEqual(["declared", "lost", "progress"]);
    expect(await city.trip()).toMatchObject({ status: "driving", distanceM: expect.closeTo(1600, -1) });
  });

  const asJson = ({ lat, lon, timestamp }) => ({
    timestamp: new Date(timestamp * 1000).toISOString(),
    coords: { latitude: lat, longitude: lon, speed: -1, heading: -1, accuracy: 5 },
  });
  const each = (arrange) => async (city, fixes) => {
    for (const fix of arrange(fixes)) await city.send(fix);
  };
  const list = (city, fixes) => city.api.post("/osmand", { device_id: "van", location: fixes.map(asJson).reverse() });
  test.each([
    ["newest first", 6, each((fixes) => fixes.toReversed())],
    ["newest first, from the very start", 0, each((fixes) => fixes.toReversed())],
    ["twice", 6, each((fixes) => [...fixes, ...fixes])],
    ["newest first and each twice", 6, each((fixes) => fixes.toReversed().flatMap((fix) => [fix, fix]))],
    ["in one list", 6, list],
  ])("has the same wrong turn from a buffer sent %s", async (_, sentLive, deliver) => {
    const fixes = drive("ABGH").slice(0, -3);
    const trips = [];
    for (const way of [each((same) => same), deliver]) {
      const city = await open();
      await city.book();
      await city.live(fixes.slice(0, sentLive));
      await city.setClock(110);
      await way(city, fixes.slice(sentLive));
      expect(city.reasons).toContain("off-route");
      trips.push(await city.trip());
    }
    expect(trips[1]).toEqual(trips[0]);
    expect(trips[0].segments.slice(0, 3).map(({ id }) => lettersOf(id))).toEqual(["AB", "BG", "GH"]);
  });

  test("has a fix after a gap taken once nothing older has come", async () => {
    const city = await open();
    await city.book();
    await city.live(drive("ABCDE").filter((_, n) => n < 6 || n === 32));
    await expect.poll(() => city.reasons, { timeout: 10_000 }).toEqual(["declared", "arrived"]);
  });
});

describe("the protocol", () => {
  const b = () => town.position("b");
  const form = { "content-type": "application/x-www-form-urlencoded" };
  test.each([
    [
      "a query in seconds",
      (api, [lon, lat]) =>
        api.get(`/osmand?id=7&lat=${lat}&lon=${lon}&timestamp=${START / 1000}&speed=10&bearing=270&batt=50`),
    ],
    [
      "a posted query in milliseconds",
      (api, [lon, lat]) =>
        api.post(`/osmand?deviceid=7&location=${lat},${lon}&timestamp=${START}&speed=10&heading=270&accuracy=`),
    ],
    [
      "a form with a date",
      (api, [lon, lat]) =>
        api.post("/osmand", `id=7&lat=${lat}&lon=${lon}&timestamp=2026-03-02+08:00:00&speed=10,0&bearing=270`, form),
    ],
    [
      "a query with an offset",
      (api, [lon, lat]) =>
        api.get(`/osmand/?id=7&lat=${lat}&lon=${lon}&timestamp=2026-03-02T09:00:00+01:00&speed=10&bearing=270`),
    ],
    [
      "JSON",
      (api, [longitude, latitude]) =>
        api.post("/osmand", {
          device_id: 7,
          location: { is_moving: true, coords: { latitude, longitude, speed: 5.14, heading: 270 } },
        }),
    ],
  ])("is read as %s", async (_, send) => {
    const city = await open();
    expect((await send(city.api, b())).body).toEqual({ received: 1, dropped: {} });
    expect((await city.observed()).vehicles).toMatchObject([
      { id: "7", seenAt: new Date(START).toISOString(), segment: town.segment("CB"), heading: 270, kmh: 18.5 },
    ]);
  });

  test("answers 200 to a fix that it drops, so that it is not sent again, and counts it", async () => {
    const city = await open();
    const [good] = drive("AB");
    await city.send({ ...good, timestamp: good.timestamp - 1 });
    for (const [reason, fields] of Object.entries({
      "null-island": { lat: 0, lon: 0 },
      future: { timestamp: good.timestamp + 3600 },
      "too-old": { timestamp: good.timestamp - 1024 * 7 * 86_400 },
      inaccurate: { accuracy: 900 },
      invalid: { valid: false },
      repeated: { timestamp: good.timestamp - 1 },
      jump: { lat: good.lat + 0.018 },
    })) {
      expect(await city.send({ ...good, ...fields })).toMatchObject({
        status: 200,
        body: { dropped: { [reason]: 1 } },
      });
      const metrics = await (await fetch(`${city.api.url}/metrics`)).text();
      expect(metrics).toContain(`forelane_dropped_fixes_total{reason="${reason}"} 1`);
    }
  });

  test.each([
    ["lat=1&lon=1", "id: is required"],
    ["id=7&lon=1", "lat: is required"],
    ["id=7&lat={0}&lon=1", "lat: must be a number of degrees"],
    ["id=7&lat=91&lon=1", "lat: must be within ±90"],
    ["id=7&lat=1&lon=1&timestamp=noon", "timestamp: must be"],
    ['{"device_id":"7","location":{"coords":{"latitude":1}}}', "location.coords.longitude: is required"],
    ['{"device_id":', "body: is not valid JSON"],
  ])("refuses %s", async (body, detail) => {
    const answer = await (await open()).api.post("/osmand", body);
    expect([answer.status, answer.body.detail]).toEqual([400, expect.stringContaining(detail)]);
  });

  test("is in the OpenAPI document", async () => {
    const { paths } = (await (await open()).api.get("/openapi.json")).body;
    expect(Object.keys(paths["/osmand"])).toEqual(["get", "post"]);
  });
});

describe("a vehicle with no trip", () => {
  test("is observed on the side of the road that it drives, apart from the count, until it falls silent", async () => {
    const city = await open();
    await city.live(drive("EDC").slice(0, -3));
    expect((await city.observed()).segments).toEqual([{ id: town.segment("DC"), observed: 1 }]);
    expect((await city.observed("?road=Rua de Camões")).vehicles).toEqual([]);
    expect((await city.api.get("/v1/occupancy")).body.segments).toEqual([]);
    await city.setClock(200);
    expect((await city.observed()).vehicles).toEqual([]);
  });

  test("is not observed away from the roads", async () => {
    const city = await open();
    await city.send({ lat: 48, lon: 2 });
    expect((await city.observed()).vehicles).toEqual([]);
  });

  async function learnedFrom(fixes) {
    const city = await open();
    const expectedMs = () => city.traffic.lookout.forecast.travelTime(town.index("BC"), START + 3_600_000);
    const before = expectedMs();
    await city.live(fixes);
    await city.setClock(900);
    return expectedMs() - before;
  }

  test("teaches that a road is slow, but not by parking on it or by being carried along it", async () => {
    expect(await learnedFrom(drive("ABCD", 80))).toBeGreaterThan(1000);
    expect(await learnedFrom(drive("BC", 300))).toBe(0);
    const [lon, lat] = town.position("b");
    const parked = drive("BC", 250).map((fix) => ({ ...fix, lon, lat }));
    const leaving = drive("bC", 10).map((fix) => ({ ...fix, timestamp: fix.timestamp + 255 }));
    expect(await learnedFrom([...parked, ...leaving])).toBe(0);
  });

  test("is forgotten when there are too many, the longest silent first", async () => {
    const { traffic } = await openCity(town, START);
    const devices = new Devices({ traffic, router: town.router, mostDevices: 2 });
    for (const id of "abac") await devices.receive(id, [{ at: START, position: town.position("b") }]);
    expect((await devices.observed()).map(({ vehicle }) => vehicle)).toEqual(["a", "c"]);
  });
});
