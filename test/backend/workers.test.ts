import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { PlaceFinder } from "../../backend/places/place-finder.ts";
import { WhatIfRequest } from "../../backend/protocol/what-if.ts";
import { WorkerEngine } from "../../backend/traffic/forecast/worker-engine.ts";
import { openCity } from "../support/city.ts";
import { drawTown } from "../support/town.ts";

const town = await drawTown();
const nextWorker = () => once(process, "worker").then(([worker]) => worker);

test("a forecast's worker that ends between passes is replaced by one that knows every trip", async () => {
  const starting = nextWorker();
  const engine = new WorkerEngine(town.buffer);
  onTestFinished(() => engine.close());
  const [city, unharmed] = [await openCity(town, { engine }), await openCity(town)];
  for (const one of [city, unharmed]) {
    await one.stream("ad", 300, 0.5, { policy: "shortest" });
    await one.goTo("08:01");
  }
  // The first pass that has the revisions which the queue called for, after which nothing is left to send.
  for (const one of [city, unharmed]) await one.goTo("08:02");
  await (await starting).terminate();
  for (const one of [city, unharmed]) await one.goTo("08:03");
  const delaysOf = (one) => ["AB", "BC", "CD"].map((road) => one.delayS(road, "08:07"));
  expect(Math.max(...delaysOf(unharmed))).toBeGreaterThan(10);
  expect(delaysOf(city).map(Math.round)).toEqual(delaysOf(unharmed).map(Math.round));
});

test("a what-if run whose worker ends fails at once, and the next one runs", async () => {
  const { laboratory } = await openCity(town, { map: town.buffer });
  const request = WhatIfRequest.parse({ incidents: [{ road: "High Street", effect: "closed" }] });
  void nextWorker().then((worker) => worker.terminate());
  await expect(laboratory.try(request)).rejects.toThrow(/thread ended/);
  expect((await laboratory.try(request)).summary.trips).toBe(0);
});

test("so does a search for places", async () => {
  const finder = new PlaceFinder({ map: town.buffer, file: "gone.osm" }, () => {});
  onTestFinished(() => finder.close());
  void nextWorker().then((worker) => worker.terminate());
  await expect(finder.find({ q: "high" })).rejects.toMatchObject({ code: "unavailable" });
  expect((await finder.find({ q: "high" })).places[0].name).toBe("High Street");
});
