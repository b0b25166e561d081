import { describe, expect, test } from "vitest";
import { openCity } from "../../../support/city.ts";
import { at, timeOfDay } from "../../../support/times.ts";
import { STEADY } from "../../../support/town.ts";
import { drawBypass } from "./bypass.ts";

const map = await drawBypass();
const [MAIN, BYPASS] = ["SABCDT", "SAEFDT"];
const POLICIES = ["fastest", "avoid-highways", "cooperative", "shortest", "free-flow"];
const jam = (city) => city.stream("BD", 120, 1, { policy: "shortest", departAt: "08:07" });

describe("a jam that is booked after a trip", () => {
  test.each([
    ["fastest", BYPASS],
    ["avoid-highways", BYPASS],
    ["cooperative", BYPASS],
    ["shortest", MAIN],
    ["free-flow", MAIN],
  ])("leaves a %s trip on %s, and later than it was", async (policy, route) => {
    const city = await openCity(map);
    const booked = await city.book("ST", { policy, departAt: "08:09" });
    await jam(city);
    await city.goTo("08:01");

    const revised = city.trip(booked.id);
    expect(city.routeOf(revised)).toBe(route);
    expect(revised).toMatchObject({ reason: "forecast", advice: { rerouted: route === BYPASS } });
    expect(revised.advice.laterS).toBeGreaterThan(10);
    expect(revised.plan.departAt).toBe(booked.plan.departAt);
  });

  test("does not change a constant speed", async () => {
    const city = await openCity(map);
    const [kept, moved] = await Promise.all(
      ["shortest", "fastest"].map((policy) => city.book("ST", { policy, speed: STEADY, departAt: "08:08" })),
    );
    await jam(city);
    await city.goTo("08:01");

    expect(city.trip(kept.id).revision).toBe(1);
    expect(city.routeOf(city.trip(moved.id))).toBe(BYPASS);
    expect(city.secondsOf(city.trip(moved.id))).toBeCloseTo(city.trip(moved.id).plan.distanceM / 10, 1);
  });

  test("makes a trip that must arrive by a time leave earlier", async () => {
    const city = await openCity(map);
    const booked = await city.book("ST", { policy: "shortest", arriveBy: "08:13" });
    await jam(city);
    await city.goTo("08:01");

    expect(city.trip(booked.id).plan.departAt).toBeLessThan(booked.plan.departAt - 60_000);
    expect(city.trip(booked.id).plan.arriveAt).toBeLessThanOrEqual(at("08:13"));
  });

  test("does not move a driver off the route that they picked, for a small gain", async () => {
    const city = await openCity(map);
    const picked = await city.book("ST", { departAt: "08:09", follow: ["SA", "AE", "DT"].map(map.segment) });
    await city.goTo("08:02");

    expect(city.routeOf(city.trip(picked.id))).toBe(BYPASS);
    expect(picked.controls).toMatchObject({ chosen: true });
    await expect(city.book("ST", { follow: [map.segment("SA")] })).rejects.toThrow(/^follow: /);
  });
});

test("a rush hour settles: trips stop being moved, and what has been driven stays as it was", async () => {
  const city = await openCity(map);
  const trips = await city.stream("ST", 300, 2);
  const revisions = [];
  city.journal.on("committed", (group) => revisions.push(...group.filter(({ record }) => record.trip)));
  for (let time = at("08:00:30"); time < at("08:12"); time += 30_000) await city.goTo(time);

  const moves = revisions.map(({ record }) => record.trip).filter(({ advice }) => advice.rerouted);
  expect(Math.max(...moves.map(({ advice }) => advice.moves))).toBeLessThanOrEqual(3);
  expect(moves.length).toBeLessThan(trips.length);
  expect(moves.filter(({ knownAt }) => knownAt > at("08:06")).length).toBeLessThan(moves.length / 3);
  const pastOf = (which) =>
    revisions.map((applied) =>
      applied[which].trip.plan.bookings().filter(({ exitAt }) => exitAt <= applied.record.knownAt),
    );
  expect(pastOf("record")).toEqual(pastOf("replaced"));
});

test("cooperative drivers give way at a bottleneck sooner, for at most a tenth of their own time", async () => {
  const city = await openCity(map);
  const detours = [];
  for (let index = 0; index < 200; index++) {
    const departAt = at("08:05") + index * 4000;
    const selfish = city.suggest("ST", { departAt });
    const trip = await city.book("ST", { departAt, policy: "cooperative" });
    detours.push(city.secondsOf(trip) / city.secondsOf(selfish));
  }

  expect(Math.max(...detours)).toBeGreaterThan(1.01);
  expect(Math.max(...detours)).toBeLessThanOrEqual(1.1);
});

describe("a closure", () => {
  test.each(POLICIES)("moves a %s trip that has not left, and books new ones round it", async (policy) => {
    const city = await openCity(map);
    const [hit, before, after] = await Promise.all(
      ["08:30", "08:05", "09:00"].map((departAt) => city.book("ST", { policy, departAt })),
    );
    const { id } = await city.incident("BC", { start: "08:20", end: "09:00" });
    expect(city.routeOf(city.suggest("ST", { policy, departAt: "08:30" }))).toBe(BYPASS);
    await city.goTo("08:00:01");

    expect(city.routeOf(city.trip(hit.id))).toBe(BYPASS);
    expect(city.trip(hit.id)).toMatchObject({ reason: "incident", advice: { incident: id }, blockedBy: undefined });
    expect([before, after].map((trip) => city.trip(trip.id).revision)).toEqual([1, 1]);
  });

  test("is met at the trip's own speed", async () => {
    const city = await openCity(map);
    await city.incident("BC", { start: "08:04", end: "09:00" });

    expect(city.routeOf(city.suggest("ST"))).toBe(MAIN);
    expect(city.routeOf(city.suggest("ST", { speed: { model: "constant", kmh: 6 } }))).toBe(BYPASS);
  });

  test("turns a driver off at the last junction before it, however near, and not one who is on it already", async () => {
    const city = await openCity(map);
    const near = await city.book("ST", { speed: STEADY, departAt: "08:01" });
    const on = await city.book("ST", { speed: STEADY });
    await city.goTo("08:01:35");
    await city.incident("BC");
    await city.goTo("08:10");

    expect(city.routeOf(city.trip(near.id))).toBe(BYPASS);
    expect(city.trip(near.id).knownAt).toBe(at("08:01:35") + 1);
    expect(city.trip(on.id).revision).toBe(1);
  });

  test("is waited for where that is quicker than the detour", async () => {
    const city = await openCity(map);
    await city.incident("BC", { end: "08:01:10" });
    const trip = city.suggest("ST");

    expect(city.routeOf(trip)).toBe(MAIN);
    expect(timeOfDay(trip.plan.bookings().find(({ segment }) => segment === map.index("BC")).enterAt)).toBe("08:01:10");
  });

  test("with no way round holds the trip before it, flagged, until it is lifted", async () => {
    const city = await openCity(map);
    const booked = await city.book("ST");
    const { id } = await city.incident("DT", { end: "09:00" });
    await city.goTo("08:10");
    expect(city.trip(booked.id)).toMatchObject({ blockedBy: id, reason: "incident", revision: 2 });
    expect(city.trip(booked.id).plan.segmentAt(at("08:59"))).toBe(map.index("CD"));

    await city.incidents.end(id);
    await city.goTo("08:10:01");
    expect(city.trip(booked.id).blockedBy).toBeUndefined();
    expect(city.trip(booked.id).plan.arriveAt).toBeLessThan(at("08:11:30"));
  });

  test("with no way round and no end flags the trip, takes its reports, and refuses new ones by name", async () => {
    const city = await openCity(map);
    const booked = await city.book("ST");
    await city.incident("DT", { id: "landslide" });
    await city.goTo("08:00:30");

    expect(city.trip(booked.id)).toMatchObject({ blockedBy: "landslide", revision: 2, ended: undefined });
    expect((await city.report(booked.id, "off-route", "e")).blockedBy).toBe("landslide");
    await expect(city.book("ST")).rejects.toThrow('every way there is closed, by incident "landslide"');
  });
});

test.each([
  [{ effect: "speed", kmh: 5 }, 0],
  [{ effect: "lanes", lanesLost: 1 }, 60],
  [{ effect: "capacity", capacityShare: 0.3 }, 60],
])("%o sends traffic round", async (effect, others) => {
  const city = await openCity(map);
  await city.stream("ST", others, 8, { policy: "shortest" });
  const booked = await city.book("ST", { departAt: "08:10" });
  await city.goTo("08:01");
  expect(city.routeOf(city.trip(booked.id))).toBe(MAIN);

  await city.incident("BC", effect);
  await city.goTo("08:01:01");
  expect(city.routeOf(city.trip(booked.id))).toBe(BYPASS);
});
