import { expect, test } from "vitest";
import { Forecast } from "../../../../backend/traffic/forecast/forecast.ts";
import { Knowledge } from "../../../../backend/traffic/forecast/knowledge.ts";
import { LocalEngine } from "../../../../backend/traffic/forecast/pass.ts";
import { Plan } from "../../../../backend/trips/plan.ts";
import { DAY_MS } from "../../../../backend/trips/trip.ts";
import { openCity } from "../../../support/city.ts";
import { at } from "../../../support/times.ts";
import { drawBypass } from "./bypass.ts";

const map = await drawBypass();
const city = await openCity(map);

function stream(ends, count, from, everyMs) {
  const trip = city.suggest(ends, { departAt: "09:00" });
  const { distanceM, entries, cuts } = trip.plan;
  return Array.from({ length: count }, (_, i) => {
    return { ...trip, id: `${from}-${i}`, plan: new Plan(from + i * everyMs, distanceM, entries, cuts) };
  });
}

function forecastOf(...streams) {
  const forecast = new Forecast(map.graph, new Knowledge(map.graph), new LocalEngine(map.graph));
  forecast.add(streams.flat());
  return forecast;
}

const morning = stream("ST", 200, at("09:00"), 2000);
/** More than a pass takes, out of everybody's way. */
const noon = stream("dT", 50_001, at("12:00"), 10);
const tomorrow = stream("ST", 200, at("09:00") + DAY_MS, 2000);
const delayOf = (forecast, time) => forecast.delayMs(map.index("BC"), time);

test("with a great many trips, a pass takes the next hours exactly as before, and the later ones in turn", async () => {
  const [few, many] = [forecastOf(morning, tomorrow), forecastOf(morning, noon, tomorrow)];
  expect((await few.pass(at("08:00"))).ids).toHaveLength(400);
  expect((await many.pass(at("08:00"))).ids).toHaveLength(200);
  expect(delayOf(few, at("09:05"))).toBeGreaterThan(60_000);
  expect(delayOf(many, at("09:05"))).toBe(delayOf(few, at("09:05")));

  await many.pass(at("08:01"));
  expect(delayOf(many, at("09:05") + DAY_MS)).toBeCloseTo(delayOf(few, at("09:05") + DAY_MS), -4);

  for (const trip of tomorrow) many.change(trip.id, trip, undefined, at("08:01"));
  await many.pass(at("08:02"));
  expect(delayOf(many, at("09:05") + DAY_MS)).toBe(0);
});

test("trips leave a pass's reach as others crowd in before them, and come back when those have gone", async () => {
  const forecast = forecastOf(morning, tomorrow);
  const simulated = async () => (await forecast.pass(at("08:00"))).ids.length;
  expect(await simulated()).toBe(400);
  forecast.add(noon);
  expect(await simulated()).toBe(200);
  for (const trip of noon) forecast.change(trip.id, trip, undefined, at("08:00"));
  expect(await simulated()).toBe(400);
});
