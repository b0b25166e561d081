import { expect, test } from "vitest";
import { explain } from "../../../../backend/traffic/forecast/explain.ts";
import { Knowledge, TURN_SHARE } from "../../../../backend/traffic/forecast/knowledge.ts";
import { DAY_MS, HOUR_MS } from "../../../../backend/trips/trip.ts";
import { openCity } from "../../../support/city.ts";
import { at } from "../../../support/times.ts";
import { drawBypass } from "./bypass.ts";

const map = await drawBypass();

function documentsInMemory() {
  const held = new Map();
  return { readAll: () => held, write: async (key, body) => void held.set(key, JSON.parse(JSON.stringify(body))) };
}

/** One vehicle after another drives between two points, and takes this long. */
async function drive(city, ends, count, seconds, fields) {
  for (let index = 0; index < count; index++) {
    const { id, plan } = await city.book(ends, fields);
    await city.goTo(plan.departAt + seconds * 1000);
    await city.report(id, "arrived");
  }
}

async function heldUp() {
  const city = await openCity(map);
  const { id } = await city.book("ST");
  await city.goTo("08:04");
  await city.report(id, "progress", "b");
  return city;
}

test("a late report warns the next driver at once, and the warning fades", async () => {
  const city = await heldUp();

  expect(city.delayS("BC", "08:04")).toBeGreaterThan(30);
  expect(city.routeOf(city.suggest("ST"))).toBe("SAEFDT");
  expect(city.routeOf(city.suggest("ST", { departAt: "08:20" }))).toBe("SABCDT");
});

test("vehicles that pass in silence take the warning back sooner", async () => {
  const [unvisited, visited] = [await heldUp(), await heldUp()];
  await visited.stream("BD", 6, 6, { departAt: "08:04:01", speed: { model: "free-flow" } });
  for (const city of [unvisited, visited]) await city.goTo("08:06:10");

  const holdUpS = (city) => city.lookout.forecast.knowledge.holdUpMs(map.index("BC"), at("08:06:10")) / 1000;
  expect(holdUpS(unvisited)).toBeGreaterThan(10);
  expect(holdUpS(visited)).toBeLessThan(holdUpS(unvisited) / 2);
});

test("a late departure, a break and a tractor say nothing about the road", async () => {
  const city = await openCity(map);
  const [late, resting] = [await city.book("ST"), await city.book("ST", { departAt: "08:00:30" })];
  await city.goTo("08:01:20");
  await city.report(resting.id, "stopped", "a");
  await city.goTo("08:06");
  await city.report(resting.id, "resumed");
  await city.report(late.id, "progress", "s");
  await drive(city, "EF", 3, 900, { speed: { model: "constant", kmh: 5 } });

  for (const letters of ["SA", "AB", "EF"]) expect(city.delayS(letters, "08:06")).toBeLessThan(1);
});

test("a road that is always slow is learned, most for that hour of the week, and is remembered", async () => {
  const documents = documentsInMemory();
  const city = await openCity(map, { documents });
  const freeS = city.secondsOf(city.suggest("EF"));
  await drive(city, "EF", 20, freeS + 40);
  await city.lookout.save();

  const restarted = await openCity(map, { documents, time: "10:00" });
  const [sameHour, otherHour] = [at("08:30") + 7 * DAY_MS, at("14:30") + 7 * DAY_MS].map(
    (departAt) => restarted.secondsOf(restarted.suggest("EF", { departAt })) - freeS,
  );
  expect(sameHour).toBeGreaterThan(30);
  expect(sameHour).toBeLessThan(45);
  expect(otherHour).toBeLessThan(sameHour - 5);
  expect(restarted.delayS("AB", "10:00")).toBeLessThan(3);
});

test("an hour that is over is packed, reads as before, and can be learned again a week later", () => {
  const graph = {
    segmentCount: 200,
    segmentRoom: 200,
    localMs: (time) => time,
    freeFlowMsOf: () => 0,
    hasSignal: () => false,
  };
  const knowledge = new Knowledge(graph);
  const timeOf = (hour) => at("00:30") + hour * HOUR_MS;
  const readAll = (hour) =>
    Array.from({ length: 200 }, (_, segment) => [
      knowledge.typicalMs(segment, timeOf(hour)),
      knowledge.serviceFactor(segment, timeOf(hour)),
    ]);
  const learned = Array.from({ length: 168 }, (_, hour) => {
    const { extraMs, service } = knowledge.typicalOf(knowledge.weekHourOf(timeOf(hour)));
    for (let segment = hour % 32; segment < 30 + hour; segment += 1 + (hour % 5)) {
      extraMs[segment] = segment % 3 ? 1000 + segment + hour : -500;
      service[segment] = (segment % 4) / 8;
    }
    const read = readAll(hour);
    knowledge.packAt(timeOf(hour));
    return read;
  });
  expect(knowledge.data.typical.filter(Boolean)).toHaveLength(3);
  expect(learned.map((_, hour) => readAll(hour))).toEqual(learned);

  const copy = new Knowledge(graph, knowledge.copyAt(timeOf(167)));
  knowledge.typicalOf(knowledge.weekHourOf(timeOf(168 + 40))).extraMs[199] = 7000;
  expect(readAll(40)).toEqual([...learned[40].slice(0, -1), [7000, 1]]);
  expect(copy.typicalMs(199, timeOf(40))).toBe(0);
});

test("an exit that serves fewer than the map suggests gets a lower capacity", async () => {
  const city = await openCity(map);
  const trips = await city.stream("BD", 60, 5, { departAt: "08:01" });
  for (const [index, { id }] of trips.entries()) {
    await city.goTo(at("08:02:15") + index * 8000);
    await city.report(id, "arrived");
  }

  const factorOf = (letters) => city.lookout.forecast.knowledge.serviceFactor(map.index(letters), at("08:10"));
  expect(factorOf("BC")).toBeGreaterThan(1.1);
  expect(factorOf("AB")).toBe(1);
});

test("the score is the error against what then happened", async () => {
  const city = await openCity(map);
  const { id, plan } = await city.book("ST", { departAt: "08:14" });
  await city.goTo("08:05"); // Noted: nothing for five minutes on, which this trip is not.
  await city.goTo("08:10");
  await city.goTo(plan.arriveAt + 25_000);
  await city.report(id, "arrived");
  await city.goTo("08:30");

  const [five, fifteen] = city.lookout.scorer.total(at("08:00"), at("09:00"));
  expect(five).toMatchObject({ arrivals: 1, arrivalErrorMs: 25_000, passages: 4 });
  expect(five.errorMs).toBeLessThan(10);
  expect(fifteen).toMatchObject({ arrivals: 0, passages: 0 });
});

test("turns that are learned to be quick do not hide a route's delay", async () => {
  const city = await openCity(map);
  const { forecast } = city.lookout;
  forecast.knowledge.data.city[TURN_SHARE] = -0.7;
  await city.incident("AE", { effect: "speed", kmh: 30 });

  const { delayMs, delays } = explain(city.suggest("SF"), forecast, city.dispatcher.situation());
  expect(delays[0]).toMatchObject({ segment: map.index("AE"), cause: "incident" });
  expect(delayMs).toBeGreaterThanOrEqual(delays[0].delayMs);
});
