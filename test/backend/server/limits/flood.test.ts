import { describe, expect, test } from "vitest";
import { incidentReportEndpoints } from "../../../../backend/server/incident-report-endpoints.ts";
import { DRIVER } from "../../../../backend/server/limits/allowances.ts";
import { ONE_PAIR, Witnesses } from "../../../../backend/traffic/forecast/witnesses.ts";
import { MOST_PENDING_OF_DRIVER, ReportInbox } from "../../../../backend/traffic/incidents/report-inbox.ts";
import { at, iso } from "../../../support/times.ts";
import { drawBypass } from "../../traffic/forecast/bypass.ts";
import { inTurn, serveCity } from "./rig.ts";

const map = await drawBypass();
const [MAIN, BYPASS] = ["SABCDT", "SAEFDT"];
const alongMain = (id, departAt) => ({
  id,
  start: map.position("B"),
  destination: map.position("D"),
  policy: "shortest",
  departAt: new Date(departAt).toISOString(),
});
const count = (answers, status) => answers.filter((answer) => answer.status === status).length;

describe.each([
  ["driver", MAIN],
  ["operator", BYPASS],
])("from one %s's key, others are left on %s by", (role, route) => {
  test("as many trips down Main Street as a driver may book", async () => {
    const { city, as } = await serveCity(map);
    const other = await city.book("ST", { departAt: "08:09" });
    const flooder = await as(role);
    const book = (i) => flooder.post("/v1/trips", alongMain(`made-up-${i}`, at("08:07") + i * 1000));
    expect(count(await inTurn(DRIVER.unfinishedTrips, book), 201)).toBe(DRIVER.unfinishedTrips);
    expect((await book(DRIVER.unfinishedTrips)).status).toBe(role === "driver" ? 429 : 201);
    expect((await book(0)).status).toBe(200);

    expect(city.routeOf(city.suggest("ST", { departAt: "08:09" }))).toBe(route);
    await city.goTo("08:01");
    expect(city.routeOf(city.suggest("ST", { departAt: "08:09" }))).toBe(route);
    expect(city.routeOf(city.trip(other.id))).toBe(route);
  });

  test("reports of being held up there", async () => {
    const { city, as } = await serveCity(map);
    const flooder = await as(role);
    await inTurn(20, (i) => flooder.post("/v1/trips", alongMain(`late-${i}`, at("08:00") + i * 5000)));
    await city.goTo("08:04:30");
    const report = (i) =>
      flooder.post(`/v1/trips/late-${i}/reports`, { kind: "progress", position: map.position("c") });
    expect(count(await inTurn(20, report), 200)).toBe(20);
    expect(city.lookout.forecast.knowledge.holdUpMs(map.index("CD"), at("08:04:30")) > 0).toBe(role === "operator");
    expect(city.routeOf(city.suggest("ST"))).toBe(route);
    await city.goTo("08:05");
    expect(city.routeOf(city.suggest("ST"))).toBe(route);
  });

  test("trips that claim to stop there", async () => {
    const { city, as } = await serveCity(map);
    const flooder = await as(role);
    await inTurn(60, (i) => flooder.post("/v1/trips", alongMain(`parked-${i}`, at("08:00") + i)));
    await city.goTo("08:00:10");
    const stop = { kind: "stopped", position: map.position("b"), until: iso("08:20") };
    expect(count(await inTurn(60, (i) => flooder.post(`/v1/trips/parked-${i}/reports`, stop)), 200)).toBe(60);
    await city.goTo("08:19");
    expect(city.routeOf(city.suggest("ST", { departAt: "08:21" }))).toBe(route);
  });
});

test("a hold-up is believed once a second driver has reported it", async () => {
  const { city, as } = await serveCity(map);
  const drivers = [await as("driver"), await as("driver")];
  await inTurn(2, (i) => drivers[i].post("/v1/trips", alongMain(`late-${i}`, at("08:00"))));
  await city.goTo("08:04:30");
  const routes = await inTurn(2, async (i) => {
    await drivers[i].post(`/v1/trips/late-${i}/reports`, { kind: "progress", position: map.position("c") });
    return city.routeOf(city.suggest("ST"));
  });
  expect(routes).toEqual([MAIN, BYPASS]);
});

test("the same two drivers bear each other out only a few times, and a third still can", () => {
  const witnesses = new Witnesses();
  const agree = (segment, drivers, time = "08:00") =>
    drivers.map((driver) => witnesses.hear(segment, { driver, lostMs: 60_000, at: at(time) })).at(-1) > 0;
  const believed = Array.from({ length: 20 }, (_, segment) => agree(segment, segment % 2 ? ["a", "b"] : ["b", "a"]));
  expect(believed.filter(Boolean)).toHaveLength(ONE_PAIR.burst);
  expect([agree(20, ["a", "b", "c"]), agree(21, [undefined, "a"]), agree(22, ["a", "b"], "09:01")]).not.toContain(
    false,
  );
});

test("many drivers with a trip each weigh as much as trips with no owner", async () => {
  const delays = await inTurn(2, async (owned) => {
    const { city } = await serveCity(map);
    const intentOf = (i) => city.intentOf("BD", { id: `t${i}`, policy: "shortest", departAt: at("08:07") + i * 1000 });
    await city.dispatcher.bookAll(
      Array.from({ length: 100 }, (_, i) => ({ ...intentOf(i), ...(owned && { owner: `key:${i}` }) })),
    );
    await city.goTo("08:01");
    return city.delayS("BC", "08:09");
  });
  expect(delays[0]).toBeGreaterThan(60);
  expect(delays[1]).toBe(delays[0]);
});

test("booking and cancelling over and over runs into the booking rate, and foretells no traffic", async () => {
  const { city, as } = await serveCity(map);
  const driver = await as("driver");
  const answers = await inTurn(DRIVER.bookings.burst + 1, async (i) => {
    const answer = await driver.post("/v1/trips", alongMain(`brief-${i}`, city.dispatcher.now));
    await city.goTo(city.dispatcher.now + 2000);
    if (answer.status === 201) await city.report(`brief-${i}`, "cancelled");
    return answer;
  });
  expect(count(answers, 201)).toBe(DRIVER.bookings.burst);
  expect(answers.at(-1).body).toMatchObject({ code: "too-many", retryAfterS: 10 });
  expect(city.routeOf(city.suggest("ST", { departAt: "08:08" }))).toBe(MAIN);
});

test("one driver's incident reports leave room for others'", async () => {
  const saved = new Map();
  const store = {
    save: async (report) => saved.set(report.id, report),
    find: async (id) => saved.get(id),
    countPending: async () => saved.size,
    keepDecided: async () => {},
  };
  const { as, local } = await serveCity(map, { more: (city) => incidentReportEndpoints(new ReportInbox(store, city)) });
  const [flooder, other] = [await as("driver"), await as("driver")];
  const tell = (driver, id) =>
    driver.post("/v1/incident-reports", { id, kind: "accident", position: map.position("b") });
  const answers = await inTurn(MOST_PENDING_OF_DRIVER + 2, (i) => tell(flooder, `r${i}`));
  expect([count(answers, 201), count(answers, 429)]).toEqual([MOST_PENDING_OF_DRIVER, 2]);
  expect((await tell(other, "true")).status).toBe(201);
  await local.post("/v1/incident-reports/r0/dismiss");
  expect((await tell(flooder, "again")).status).toBe(201);
});
