import { expect, onTestFinished, test } from "vitest";
import { CorrectionRequest } from "../../../../backend/protocol/corrections.ts";
import { WhatIfRequest } from "../../../../backend/protocol/what-if.ts";
import { RoutingPool } from "../../../../backend/traffic/drafts/routing-pool.ts";
import { WorkerEngine } from "../../../../backend/traffic/forecast/worker-engine.ts";
import { splitAtTime } from "../../../../backend/trips/stretches.ts";
import { openCity } from "../../../support/city.ts";
import { at } from "../../../support/times.ts";
import { drawMap } from "../../../support/draw-map.ts";
import { drawBlock, PICTURE, WAYS } from "./block.ts";

async function openBlock(partsOf = () => ({})) {
  const map = await drawBlock();
  const city = await openCity(map, partsOf(map));
  const correct = async (letters, fields) => {
    const where = letters && { segments: letters.split(" ").map(map.segment) };
    return (await city.corrections.make(CorrectionRequest.parse({ ...where, ...fields }))).correction;
  };
  const way = (ends, fields) => city.routeOf(city.suggest(ends, fields));
  return { ...city, map, correct, way };
}

const squareAround = ([lon, lat]) =>
  [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
    [-1, -1],
  ].map(([east, north]) => [lon + east / 300, lat + north / 1000]);

const POLICIES = ["fastest", "free-flow", "shortest", "avoid-highways", "cooperative"];

test("every policy keeps to the directions and turns that corrections leave, until they are withdrawn", async () => {
  const { map, correct, corrections, way } = await openBlock();
  const ways = (ends) => [...new Set(POLICIES.map((policy) => way(ends, { policy })))];
  const oneWay = await correct("CBA", { direction: "one-way" });
  expect([ways("ST"), ways("TS")]).toEqual([["SADGHFCT"], ["TCBAS"]]);

  const opened = await correct("FED", { direction: "two-way" });
  expect(ways("ST")).toEqual(["SADEFCT"]);
  expect(["FED", "DEF"].map((letters) => map.graph.lanesOf(map.index(letters)))).toEqual([2, 1]);

  const ban = await correct(undefined, { bannedTurn: { from: map.segment("AD"), to: map.segment("DEF") } });
  expect(ways("ST")).toEqual(["SADGHFCT"]);

  for (const { id } of [oneWay, opened, ban]) await corrections.withdraw(id);
  expect([ways("ST"), way("DF")]).toEqual([["SABCT"], "DABCF"]);
  expect(map.graph.lanesOf(map.index("FED"))).toBe(3);
});

test("a faster road draws routes, and a reversed one is driven the other way only", async () => {
  const { correct, way } = await openBlock();
  await correct("GH", { kmh: 200 });
  await correct("ABC", { kmh: 25 });
  expect(way("ST", { policy: "free-flow" })).toBe("SADGHFCT");
  await correct("FED", { direction: "reversed", kmh: 200 });
  expect([way("ST"), way("FD")]).toEqual(["SADEFCT", "FCBAD"]);
});

test("the next move of the clock revises the trips that a correction forbids or slows, and leaves their past", async () => {
  const city = await openBlock();
  const book = (id, fields) => city.book("ST", { id, ...fields });
  const first = await book("on it", { departAt: "08:00" });
  await book("before it", { departAt: "08:01" });
  await book("later", { departAt: "09:00", policy: "shortest" });
  await city.book("TS", { id: "back", departAt: "09:00" });
  await city.goTo("08:01:10");
  const drivenOf = ({ plan }) => splitAtTime(plan.drive(city.atlas), at("08:01:10"))[0].at(-1).toM;
  const drivenM = drivenOf(city.trip("before it"));

  const { id } = await city.correct("CBA", { direction: "one-way", kmh: 20 });
  expect(city.trip("later").revision).toBe(1);
  await city.goTo("08:01:11");
  expect(city.trip("on it").plan).toBe(first.plan);
  for (const name of ["before it", "later"]) {
    expect(city.routeOf(city.trip(name))).toBe("SADGHFCT");
    expect(city.trip(name)).toMatchObject({ reason: "map", advice: { rerouted: true } });
  }
  expect(drivenOf(city.trip("before it"))).toBeCloseTo(drivenM, 1);
  expect(city.trip("back").reason).toBe("map");
  expect(city.trip("back").advice.laterS).toBeGreaterThan(20);

  await city.corrections.withdraw(id);
  await city.goTo("08:02");
  expect(city.routeOf(city.trip("later"))).toBe("SABCT");
});

test("a trip with no legal way keeps its plan and is flagged, until there is one again", async () => {
  const city = await openBlock();
  await city.book("ST", { id: "van", departAt: "08:00" });
  await city.goTo("08:00:05");
  const bans = [];
  for (const to of ["ABC", "AD"])
    bans.push(
      await city.correct(undefined, { bannedTurn: { from: city.map.segment("SA"), to: city.map.segment(to) } }),
    );
  await city.goTo("08:00:06");
  expect(city.trip("van").noRoute).toBe(true);
  await city.corrections.withdraw(bans[1].id);
  await city.goTo("08:00:07");
  expect([city.trip("van").noRoute, city.routeOf(city.trip("van"))]).toEqual([undefined, "SADGHFCT"]);
});

test.each([
  [{ capacityVph: 600 }, true],
  [{ greenShare: 0.2 }, true],
  [{ greenShare: 0.9 }, false],
])("with %j, the forecast has a queue: %s", async (fields, queues) => {
  const city = await openBlock();
  await city.stream("ST", 150, 4, { policy: "shortest" });
  await city.goTo("08:01");
  expect(city.delayS("ABC", "08:12")).toBeLessThan(5);
  await city.correct("ABC", fields);
  await city.goTo("08:01:01");
  expect(city.delayS("ABC", "08:12") > 60).toBe(queues);
});

test("a green share for a road goes to its signals alone", async () => {
  const map = await drawMap(PICTURE, WAYS, { nodes: { C: { highway: "traffic_signals" } } });
  const { corrections } = await openCity(map);
  await corrections.make(CorrectionRequest.parse({ road: "Main Street", greenShare: 0.7 }));
  expect(["ABC", "CBA", "FC"].map((letters) => map.graph.greenShareOf(map.index(letters)))).toEqual([0.7, 1, 0.42]);
});

test("the forecast's thread and the routing threads go by the corrections", async () => {
  class PatientPool extends RoutingPool {
    order(...parts) {
      const ticket = super.order(...parts);
      while (!("draft" in ticket)) {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        this.collect();
      }
      return ticket;
    }
  }
  let used = 0;
  const city = await openBlock(({ buffer }) => {
    const [engine, pool] = [new WorkerEngine(buffer), new PatientPool(buffer, 1)];
    onTestFinished(() => Promise.all([engine.close(), pool.close()]));
    return { engine, pool: pool.on("draft", (outcome) => (used += Number(outcome === "used"))) };
  });
  await city.correct("CBA", { direction: "one-way" });
  await city.correct("FED", { direction: "reversed", capacityVph: 300 });
  const trips = await city.stream("ST", 100, 6, { policy: "shortest", speed: { model: "free-flow" } });
  expect([used > 0, ...new Set(trips.map(city.routeOf))]).toEqual([true, "SADEFCT"]);
  await city.goTo("08:01");
  expect(city.delayS("DEF", "08:12")).toBeGreaterThan(60);
});

test("the background follows corrections, and in a what-if keeps the scale that the detectors gave it", async () => {
  const city = await openBlock();
  const { background, map } = city;
  const zones = ["S", "T"].map((id) => ({ id, polygons: [[squareAround(map.position(id))]] }));
  background.setDemand({ zones, cells: [{ from: "S", to: "T", vehicles: 200 }], profiles: [] });
  background.setDetectors([{ id: "loop", segment: map.index("ABC") }]);
  background.addReadings([{ detector: "loop", start: at("07:00"), end: at("08:00"), count: 400 }]);
  await city.goTo("08:01");
  const request = { segments: [map.segment("CBA")], direction: "one-way" };
  const { roads } = await city.laboratory.try(WhatIfRequest.parse({ corrections: [request] }));
  const [main, long] = ["Main Street", "Long Way"].map((road) => roads.find(({ name }) => name === road).vehicles);
  expect(main.before).toBeGreaterThan(350);
  expect(main.after).toBe(0);
  expect(long.after).toBeCloseTo(main.before, -1);

  await city.correct(undefined, request);
  await city.goTo("08:02");
  const flowOf = await background.flows(at("08:10"), at("08:20"));
  expect(flowOf(map.index("ABC")).backgroundVph).toBe(0);
  expect(flowOf(map.index("GH")).backgroundVph).toBeGreaterThan(150);
});

test("a what-if tries corrections on top of the live ones, and leaves the live map alone", async () => {
  const city = await openBlock();
  await city.correct("CBA", { id: "live", direction: "one-way" });
  await city.stream("ST", 10, 30);
  const { tables } = city.map.graph;
  const tried = (correction) => city.laboratory.try(WhatIfRequest.parse({ corrections: [correction] }));

  const { summary, roads } = await tried({ road: "Back Street", direction: "two-way" });
  expect(summary.rerouted).toBe(10);
  expect(summary.laterS).toBeLessThan(0);
  expect(roads.find(({ name }) => name === "Back Street").vehicles).toEqual({ before: 0, after: 10 });
  const replaced = await tried({ id: "live", road: "Main Street", lanes: 2 });
  expect(replaced.roads.find(({ name }) => name === "Main Street").vehicles).toEqual({ before: 0, after: 10 });
  await expect(tried({ road: "Main Street" })).rejects.toThrow("corrections[0]");
  expect(city.map.graph.tables).toBe(tables);
  expect(city.way("ST")).toBe("SADGHFCT");
});
