import { expect, test } from "vitest";
import { rebook } from "../../../../backend/traffic/forecast/fresh-bookings.ts";
import { floorOf, jamsOf } from "../../../../backend/traffic/forecast/jams.ts";
import { MINUTE_MS } from "../../../../backend/trips/trip.ts";
import { openCity } from "../../../support/city.ts";
import { at } from "../../../support/times.ts";
import { drawBypass } from "./bypass.ts";

const map = await drawBypass();

test("the forecast never beats its jams, after cancellations and with the roads learned to be quick", async () => {
  const city = await openCity(map);
  const trips = await city.stream("BD", 2400, 3, { departAt: "08:01", policy: "free-flow" });
  await city.goTo("08:00:30");
  const { forecast } = city.lookout;
  const jams = jamsOf(forecast.timetable, map.graph, at("08:00:30"));
  const isKept = () =>
    jams.every(({ from, until, leastMs }) =>
      [...leastMs].every(([segment, ms]) => {
        for (let time = from; time <= until; time += MINUTE_MS / 2)
          if (forecast.travelTime(segment, time) < ms) return false;
        return true;
      }),
    );
  expect(jams.some(({ leastMs }) => leastMs.get(map.index("BC")) > 15 * MINUTE_MS)).toBe(true);
  expect(isKept()).toBe(true);

  const drive = trips[0].plan.drive(city.atlas);
  for (let lesson = 0; lesson < 600; lesson++) city.lookout.observed(drive, at("08:00"), at("08:00") + 1);
  expect(forecast.knowledge.typicalMs(map.index("BC"), at("08:30"))).toBeLessThan(-1000);
  const cancelAll = (floor) => {
    for (const { plan } of trips) rebook(forecast.timetable, forecast.conditions, 0, plan, undefined, floor);
  };
  const before = forecast.timetable.copy();
  cancelAll(floorOf(jams, map.graph));
  expect(isKept()).toBe(true);
  forecast.timetable = before;
  cancelAll();
  expect(isKept()).toBe(false);
});
