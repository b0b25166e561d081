import fc from "fast-check";
import { expect, test } from "vitest";
import { guideOf, pricesOf } from "../../../../backend/traffic/forecast/guide.ts";
import { DAY_MS } from "../../../../backend/trips/trip.ts";
import { openCity } from "../../../support/city.ts";
import { drawMap } from "../../../support/draw-map.ts";
import { at } from "../../../support/times.ts";
import { drawBypass } from "./bypass.ts";

const map = await drawBypass();
const MAIN_ONLY = { policy: "shortest" };
const FREE = { speed: { model: "free-flow" } };

test("a lone vehicle meets no delay, not even its own", async () => {
  const city = await openCity(map);
  const alone = await city.book("ST", { departAt: "08:05" });
  await city.goTo("08:01");

  expect(city.secondsOf(alone)).toBe(city.secondsOf(city.suggest("ST", FREE)));
  expect(city.secondsOf(city.suggest("ST", { departAt: "08:05" }))).toBe(city.secondsOf(alone));
  expect(city.trip(alone.id).revision).toBe(1);
});

test("a signal lets its capacity through, and the rest wait their turn", async () => {
  const city = await openCity(map);
  await city.stream("ST", 200, 3, MAIN_ONLY);
  const { arriveAt } = await city.lookout.forecast.pass(at("08:00"));

  const perHour = (199 * 3_600_000) / (Math.max(...arriveAt) - Math.min(...arriveAt));
  expect(perHour).toBeCloseTo(map.graph.describe(map.index("BC")).capacityVph, -1);
});

test("a full segment holds up the one before it, and the queue clears again", async () => {
  const city = await openCity(map);
  await city.stream("ST", 200, 3, MAIN_ONLY);
  await city.goTo("08:01");

  expect(city.delayS("BC", "08:08")).toBeGreaterThan(30);
  expect(city.delayS("AB", "08:07")).toBeLessThan(10);
  expect(city.delayS("AB", "08:14")).toBeGreaterThan(60);
  expect(city.delayS("BC", "08:30")).toBe(0);
});

test.each([
  ["right", "turning across it", "NS", true],
  ["right", "turning into the empty direction", "NW", false],
  ["left", "turning into the busy direction", "NE", true],
])("driving on the %s, whether a side street waits for a main road when %s", async (drivingSide, _, ends, waits) => {
  const crossing = await drawMap(
    `.   N
     .   |
     W---X---E
     .   |
     .   S`,
    { WXE: { highway: "primary", maxspeed: 50 }, NXS: {} },
    { drivingSide },
  );
  const city = await openCity(crossing);
  await city.stream("WE", 200, 3);
  await city.stream(ends, 10, 60, { departAt: "08:06" });
  await city.goTo("08:01");

  expect(city.delayS("NX", "08:10") > 5).toBe(waits);
  expect(city.delayS("WX", "08:10")).toBeLessThan(2);
});

test("a thousand trips in one batch share the two roads, with no pass in between", async () => {
  const city = await openCity(map);
  const trips = await city.stream("ST", 1000, 1.5);

  const onMain = trips.filter((trip) => city.routeOf(trip) === "SABCDT").length;
  // The signal carries 756 of the 2,556 vehicles an hour that the two carry together.
  expect(onMain).toBeGreaterThan(200);
  expect(onMain).toBeLessThan(450);
  expect(city.routeOf(trips[0])).toBe("SABCDT");
});

test("a trip for tomorrow sees tomorrow's bookings, before a pass and after, and today does not", async () => {
  const city = await openCity(map);
  await city.stream("ST", 200, 3, { ...MAIN_ONLY, departAt: at("08:05") + DAY_MS });

  for (const time of ["08:00", "08:01"]) {
    await city.goTo(time);
    expect(city.routeOf(city.suggest("ST", { departAt: at("08:12") + DAY_MS }))).toBe("SAEFDT");
    expect(city.routeOf(city.suggest("ST", { departAt: "08:12" }))).toBe("SABCDT");
  }
});

test("cancelled trips take their queue with them", async () => {
  const city = await openCity(map);
  const trips = await city.stream("ST", 200, 3, MAIN_ONLY);
  await city.goTo("08:01");
  for (const { id } of trips) await city.report(id, "cancelled");
  await city.goTo("08:02");

  expect(city.delayS("BC", "08:12")).toBe(0);
});

test("where a quarter declare, their trips load the roads four times over", async () => {
  const city = await openCity(map);
  await city.stream("ST", 50, 12, MAIN_ONLY);
  await city.goTo("08:01");
  expect(city.delayS("BC", "08:12")).toBeLessThan(2);

  await city.lookout.setDeclaredShare(0.25);
  await city.goTo("08:01:01");
  expect(city.delayS("BC", "08:12")).toBeGreaterThan(60);
});

test.each([
  ["a steady stream of trips declared as they leave is expected to go on", [60, 60, 60, 60, 60], true],
  ["one burst is not", [0, 0, 0, 300, 0], false],
])("%s", async (_, perMinute, expected) => {
  const city = await openCity(map);
  for (const [minute, count] of perMinute.entries()) {
    if (count > 0) await city.stream("EF", count, 50 / count, { departAt: `08:0${minute}` });
    await city.goTo(`08:0${minute + 1}`);
  }

  const { ids } = await city.lookout.forecast.pass(at("08:05"));
  expect(ids.includes("")).toBe(expected);
});

test("whatever is booked, reported, measured or closed, leaving later never arrives earlier", async () => {
  const minute = fc.integer({ min: 1, max: 12 }).map((m) => at("08:00") + m * 60_000 + 7000);
  const step = fc.oneof(
    fc.record({ kind: fc.constant("stream"), count: fc.integer({ min: 1, max: 80 }), everyS: fc.nat(3), time: minute }),
    fc.record({ kind: fc.constantFrom("cancel", "late", "clock", "measure", "limit"), time: minute }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
      const city = await openCity(map);
      const late = await city.book("ST");
      let trips = [];
      for (const { kind, count, everyS, time } of steps) {
        const { now } = city.dispatcher;
        if (kind === "stream") trips = await city.stream("ST", count, everyS, { departAt: Math.max(now, time) });
        if (kind === "cancel") for (const { id } of trips.splice(0, 40)) await city.report(id, "cancelled");
        if (kind === "late") await city.report(late.id, "progress", "b");
        if (kind === "clock") await city.goTo(Math.max(now, time));
        if (kind === "measure") await city.lookout.measure(new Map([[map.index("BC"), 400_000]]), now, now + 300_000);
        if (kind === "limit") await city.incident("BC", { effect: "speed", kmh: 3, start: time, end: at("08:15") });
      }
      const { travelTime } = city.lookout.forecast;
      for (let segment = 0; segment < map.graph.segmentCount; segment++) {
        for (let time = city.dispatcher.now; time < at("08:30"); time += 5000) {
          const gainedMs = travelTime(segment, time) - 5000 - travelTime(segment, time + 5000);
          if (gainedMs > 0.01) expect.fail(`Segment ${segment} is left ${gainedMs} ms sooner after ${time}`);
        }
      }
    }),
    { numRuns: 40 },
  );
});

test("on a large map a standing queue guides the searches that leave soon, and a passing one does not", async () => {
  const city = await openCity(map);
  await city.stream("ST", 400, 3, { ...MAIN_ONLY, departAt: "08:00" });
  await city.goTo("08:03");
  const { timetable, conditions } = city.lookout.forecast;
  const large = Object.create(conditions, { graph: { value: { segmentCount: 20_000, freeFlowMsOf: () => 0 } } });
  large.driveMs = () => 0;
  large.knowledge = { measuredMs: () => 0 };

  expect(guideOf(timetable, conditions, at("08:03"))).toBeUndefined();
  expect(guideOf(timetable, large, at("08:03"))[map.index("BC")]).toBeGreaterThan(60_000);
  expect(guideOf(timetable, large, at("08:28"))).toBeUndefined();

  const price = pricesOf(timetable, at("08:03")).get(map.index("BC"));
  const harms = Array.from({ length: 20 }, (_, minute) =>
    city.lookout.forecast.harmMs(map.index("BC"), at("08:03") + minute * 60_000),
  );
  expect(price).toBe(harms.sort((a, b) => a - b)[6]);
  expect(pricesOf(timetable, at("08:28")).size).toBe(0);
});
