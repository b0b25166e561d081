import { describe, expect, test } from "vitest";
import { WhatIfRequest } from "../../../../backend/protocol/what-if.ts";
import { LocalEngine } from "../../../../backend/traffic/forecast/pass.ts";
import { openCity } from "../../../support/city.ts";
import { drawMap } from "../../../support/draw-map.ts";
import { at } from "../../../support/times.ts";
import { drawBypass } from "../forecast/bypass.ts";

const MINUTE_MS = 60_000;
const ONE_WAY = { highway: "primary", maxspeed: 50, oneway: "yes" };
const bypass = await drawBypass();
/** The same choice, but the way round is so long that nobody takes it unless they must. */
const loop = await drawMap(
  `S-s-A-a-B-b-D-d-T
   .   |       |
   .   |       |
   .   |       |
   .   E-------F`,
  { SA: ONE_WAY, AB: ONE_WAY, BD: ONE_WAY, DT: ONE_WAY, AEFD: ONE_WAY },
);
/** Two roads that part, and one that nobody has a reason to use. */
const fork = await drawMap(
  `S-s-A---B-t-T
   .   |
   .   C-u-U     X---Y`,
  { SA: ONE_WAY, AB: ONE_WAY, BT: ONE_WAY, AC: ONE_WAY, CU: ONE_WAY, XY: ONE_WAY },
);

/** It holds no street, and so stands for the nearest. */
const speckAt = ([lon, lat]) => [
  [
    [
      [lon, lat + 1e-4],
      [lon + 1e-5, lat + 1e-4],
      [lon, lat + 2e-4],
      [lon, lat + 1e-4],
    ],
  ],
];

const demandOf = (map, cells, profiles = []) => ({
  zones: [...new Set(Object.keys(cells).join(""))].map((id) => ({ id, polygons: speckAt(map.position(id)) })),
  cells: Object.entries(cells).map(([[from, to], vehicles]) => ({ from, to, vehicles })),
  profiles,
});

async function cityWith(map, demand, options) {
  const city = await openCity(map, options);
  city.background.setDemand(demand);
  await city.goTo("08:00");
  const flow = async (letters, from = "08:15", to = "08:30") =>
    (await city.background.flows(...[from, to].map((time) => (typeof time === "number" ? time : at(time)))))(
      map.index(letters),
    );
  return {
    ...city,
    flow,
    vph: async (...question) => Math.round((await flow(...question)).backgroundVph),
    /** Gives readings of five minutes each, at so many vehicles an hour by segment, and makes a pass. */
    async count(rates, from = "07:00", to = "08:00", kmh = undefined) {
      city.background.setDetectors(Object.keys(rates).map((id) => ({ id, segment: map.index(id) })));
      for (let start = at(from); start < at(to); start += 5 * MINUTE_MS) {
        const end = start + 5 * MINUTE_MS;
        city.background.addReadings(
          Object.entries(rates).map(([detector, vph]) => ({ detector, start, end, count: vph / 12, kmh })),
        );
      }
      await city.goTo(city.dispatcher.now);
    },
  };
}

const near = (value, share = 0.1) => ({
  asymmetricMatch: (actual) => Math.abs(actual - value) <= share * value,
  toString: () => `about ${value}`,
});

describe("a matrix", () => {
  test("puts its vehicles on their routes and turns, and leaves other roads unknown", async () => {
    const city = await cityWith(fork, demandOf(fork, { st: 300, su: 100 }));
    expect([await city.vph("AB"), await city.vph("AC")]).toEqual([300, 100]);
    expect(await city.flow("AB")).toMatchObject({ declaredVph: 0, basis: "model" });
    expect(await city.flow("XY")).toEqual({ backgroundVph: 0, declaredVph: 0, basis: "none" });

    const turns = await city.background.turns(fork.graph.headOf(fork.index("SA")), at("08:00"), at("09:00"));
    expect(Object.fromEntries(turns.map(({ to, backgroundVph }) => [to, Math.round(backgroundVph)]))).toEqual({
      [fork.index("AB")]: 300,
      [fork.index("AC")]: 100,
    });
  });

  test("follows its profile by the map's clock and day, and loses no vehicle in a queue", async () => {
    const periods = [{ fromMin: 600, toMin: 720, share: 0.5, days: [0] }];
    const city = await cityWith(fork, demandOf(fork, { st: 6000 }, [{ id: "monday", periods }]));
    const days = (count, time) => at(time) + count * 1440 * MINUTE_MS;
    expect(await city.vph("AB", "08:00", "09:00")).toBe(0);
    expect(await city.vph("AB", "09:05", "10:00")).toBeLessThan(1450);
    expect(await city.vph("AB", "08:00", "14:00")).toBe(3000 / 6);
    expect(await city.vph("AB", days(1, "08:00"), days(1, "14:00"))).toBe(0);
    expect(await city.vph("AB", days(7, "08:00"), days(7, "14:00"))).toBe(3000 / 6);
  });

  test("lets fewer through in the wake of a jam than the same flow would on its own", async () => {
    const vphAfter = async (share) => {
      const periods = [
        { fromMin: 600, toMin: 620, share },
        { fromMin: 620, toMin: 660, share: 0.2 },
      ];
      const city = await cityWith(fork, demandOf(fork, { st: 1000 }, [{ id: "rush", periods }]));
      return city.vph("BT", "09:21", "09:41");
    };
    expect(await vphAfter(0.1)).toEqual(near(300, 0.03));
    expect(await vphAfter(1)).toBeLessThan(200);
  });

  test("tells how much of it has no route", async () => {
    const city = await cityWith(fork, demandOf(fork, { st: 300, ts: 100 }));
    expect(city.background.fit.unroutedShare).toBeCloseTo(0.25);
  });

  test("spreads a point's trips over the streets up to halfway to the next zone", async () => {
    const demand = demandOf(loop, { sF: 300 });
    demand.zones[1] = { id: "F", point: loop.position("D") };
    const city = await cityWith(loop, demand);
    expect(await city.vph("AB")).toBe(300);
    expect(await city.vph("DT")).toEqual(near(150));
  });

  test("spreads a polygon's trips over the streets in it", async () => {
    const [[west, north], [east, south]] = [fork.position("A"), fork.position("U")];
    const [left, right, top, bottom] = [west + 0.001, east + 0.01, north + 0.001, south - 0.001];
    const ring = [
      [left, top],
      [right, top],
      [right, bottom],
      [left, bottom],
      [left, top],
    ];
    const demand = demandOf(fork, { st: 300 });
    demand.zones[1] = { id: "t", polygons: [[ring]] };
    const city = await cityWith(fork, demand);
    const [upper, lower] = [await city.vph("AB"), await city.vph("AC")];
    expect([upper + lower, upper / lower]).toEqual([near(300, 0.01), near(2)]);
  });

  test("makes queues that a declared trip goes round, and is never counted", async () => {
    const city = await openCity(bypass);
    expect(city.routeOf(city.suggest("ST"))).toBe("SABCDT");
    city.background.setDemand(demandOf(bypass, { ac: 900 }));
    await city.goTo("08:00");
    expect(city.delayS("BC", "08:10")).toBeGreaterThan(60);
    expect(city.routeOf(city.suggest("ST"))).toBe("SAEFDT");
    expect(city.routeOf(city.suggest("ST", { departAt: at("08:00") + 3 * 1440 * MINUTE_MS }))).toBe("SAEFDT");
    expect(Math.max(...(await city.occupancy.at(at("08:10"), undefined, city.journal.live.mark)))).toBe(0);

    city.background.setDemand(undefined);
    await city.goTo("08:00");
    expect([city.delayS("BC", "08:10"), city.background.fit]).toEqual([0, undefined]);
  });

  test("never lets one who leaves later arrive earlier, however suddenly it ends", async () => {
    const periods = [{ fromMin: 550, toMin: 560, share: 1 }];
    const city = await cityWith(bypass, demandOf(bypass, { ac: 5000 }, [{ id: "burst", periods }]));
    const exits = Array.from({ length: 200 }, (_, step) => at("08:00") + step * 10_000).map(
      (time) => time + city.lookout.forecast.travelTime(bypass.index("BC"), time),
    );
    expect(exits).toEqual(exits.toSorted((a, b) => a - b));
    expect(city.delayS("BC", "08:15")).toBeGreaterThan(200);
  });

  test("takes the place of the declared share", async () => {
    const city = await cityWith(fork, demandOf(fork, { st: 300 }));
    await city.lookout.setDeclaredShare(0.25);
    expect(city.lookout.forecast.conditions.weight).toBe(1);
    city.background.setDemand(undefined);
    await city.goTo("08:00");
    expect(city.lookout.forecast.conditions.weight).toBe(4);
  });

  test("gives the same forecast from another thread's copy of the request and the result", async () => {
    const local = new LocalEngine(bypass.graph);
    const engine = { pass: (request) => structuredClone(local.pass(structuredClone(request))) };
    const cities = [];
    for (const options of [{}, { engine }]) {
      cities.push(await cityWith(bypass, demandOf(bypass, { sd: 900 }), options));
      await cities.at(-1).count({ AB: 500 });
    }
    expect(cities[0].delayS("BC", "08:10")).toBeGreaterThan(0);
    expect(cities[1].delayS("BC", "08:10")).toBe(cities[0].delayS("BC", "08:10"));
    expect(await cities[1].flow("AE")).toEqual(await cities[0].flow("AE"));
  });
});

describe("a closure", () => {
  test("sends the background round for as long as it lasts", async () => {
    const city = await cityWith(loop, demandOf(loop, { sd: 200 }));
    await city.incident("BD", { start: "08:30", end: "09:00" });
    await city.goTo("08:00");
    const onRoads = async (...span) => Promise.all(["AB", "AE", "DT"].map((letters) => city.vph(letters, ...span)));
    expect(await onRoads("08:00", "08:30")).toEqual([200, 0, 200]);
    expect(await onRoads("08:30", "09:00")).toEqual([0, 200, 200]);
    expect(await onRoads("09:00", "09:30")).toEqual([200, 0, 200]);
  });

  test("diverts a route once, though another lies on it too", async () => {
    const city = await cityWith(loop, demandOf(loop, { sd: 200 }));
    for (const letters of ["AB", "BD"]) await city.incident(letters);
    await city.goTo("08:00");
    expect([await city.vph("AE"), await city.vph("DT")]).toEqual([200, 200]);
  });

  test("with no way round ends the routes at it", async () => {
    const city = await cityWith(fork, demandOf(fork, { st: 300, su: 100 }));
    await city.incident("BT");
    await city.goTo("08:00");
    expect([await city.vph("BT"), await city.vph("AC")]).toEqual([0, 100]);
  });

  test("does not make its empty road's count scale the matrix down", async () => {
    const city = await cityWith(loop, demandOf(loop, { sd: 200 }));
    await city.incident("BD", { end: "09:00" });
    await city.goTo("08:30");
    await city.count({ BD: 0 }, "08:00", "08:30");
    expect(await city.vph("BD", "09:00", "09:30")).toBe(200);
  });

  test.each([
    ["closed", { incidents: [{ segments: [loop.segment("BD")], effect: "closed", start: at("15:00") }] }, 200],
    ["slow by a correction", { corrections: [{ segments: [loop.segment("BD")], kmh: 5 }] }, 400],
  ])("in a what-if, a road that is %s loses its vehicles, scaled as they are live", async (_, change, vehicles) => {
    const city = await cityWith(loop, demandOf(loop, { sd: 200 }));
    await city.count({ BD: 400 });
    const { segments } = await city.laboratory.try(WhatIfRequest.parse(change));
    const of = (letters) => segments.find(({ id }) => id === loop.segment(letters)).vehicles;
    expect(of("AE").before).toBe(0);
    expect(of("BD").before).toEqual(near(vehicles));
    expect(of("AE").after).toBeGreaterThan(0.7 * vehicles);
    expect(of("AE").after).toEqual(near(of("BD").before - of("BD").after, 0.01));
    expect(await city.vph("AE")).toBe(0);
  });
});

describe("detectors", () => {
  test.each([100, 600, 3000])(
    "bring a matrix of %i to their counts, also on roads that have none",
    async (vehicles) => {
      const city = await cityWith(fork, demandOf(fork, { st: vehicles, su: vehicles }));
      await city.count({ AB: 300 });
      expect([await city.vph("AB"), await city.vph("BT")]).toEqual([near(300), near(300)]);
      expect(Math.abs(Math.log((await city.vph("AC")) / 300))).toBeLessThan(Math.abs(Math.log(vehicles / 300)) / 2);
      expect([(await city.flow("AB")).basis, (await city.flow("BT")).basis]).toEqual(["detector", "model"]);
    },
  );

  test("correct two cells in opposite directions", async () => {
    const city = await cityWith(fork, demandOf(fork, { st: 300, su: 300 }));
    await city.count({ AB: 420, AC: 210 });
    expect([await city.vph("BT"), await city.vph("CU")]).toEqual([near(420), near(210)]);
  });

  test("count in the very pass that first loads the matrix", async () => {
    const city = await cityWith(fork, undefined);
    await city.count({ AB: 600 });
    city.background.setDemand(demandOf(fork, { st: 300 }));
    await city.goTo("08:00");
    expect(city.background.fit).toMatchObject({ detectors: 1, scale: near(2) });
  });

  test("of the last hour hold for today, and earlier ones for any day", async () => {
    const city = await cityWith(fork, demandOf(fork, { st: 300 }));
    await city.count({ AB: 450 }, "04:00", "07:00");
    await city.count({ AB: 150 });
    expect([await city.vph("AB"), await city.vph("AB", "20:00", "21:00")]).toEqual([near(150), near(450)]);
  });

  test("count only once they have ended, and a reading that is sent again replaces the first", async () => {
    const city = await cityWith(fork, demandOf(fork, { st: 300 }));
    await city.count({ AB: 900 }, "08:00", "08:30");
    expect(await city.vph("AB")).toBe(300);
    await city.count({ AB: 150 }, "08:00", "08:30");
    await city.goTo("08:30");
    expect(await city.vph("AB")).toEqual(near(150));
  });

  test("leave to the background only what declared vehicles do not explain", async () => {
    const city = await cityWith(fork, demandOf(fork, { st: 300 }));
    await city.stream("ST", 60, 30, { departAt: "08:00" });
    await city.goTo("08:30");
    await city.count({ AB: 420 }, "08:00", "08:30");
    expect(await city.flow("AB", "08:05", "08:30")).toMatchObject({ backgroundVph: near(300, 0.03), declaredVph: 120 });
  });

  test("that see a crawl slow their road, and their low count says less of the demand", async () => {
    const [free, jammed] = [
      await cityWith(fork, demandOf(fork, { st: 600 })),
      await cityWith(fork, demandOf(fork, { st: 600 })),
    ];
    await free.count({ AB: 240 }, "07:50", "08:00", 45);
    await jammed.count({ AB: 240 }, "07:50", "08:00", 8);
    expect(await jammed.vph("AB")).toBeGreaterThan(1.2 * (await free.vph("AB")));
    expect(free.delayS("AB", "08:00")).toBeLessThan(2);
    expect(jammed.delayS("AB", "08:00")).toEqual(near((400 * 3.6) / 8 - 32));
    expect(jammed.delayS("AB", "08:30")).toBeLessThan(2);
  });
});

describe("a standstill", () => {
  const delaysS = (city, time) => ["SA", "BT", "AC"].map((letters) => Math.round(city.delayS(letters, time)));

  test("at a detector is suspected to reach back, but neither ahead nor aside, and is forgotten", async () => {
    const city = await cityWith(fork, demandOf(fork, { st: 60 }));
    await city.count({ AB: 60 }, "07:55", "08:00", 3);
    // Half of the longest delay, at 400 m of the 750 that it reaches.
    expect(delaysS(city, "08:00")).toEqual([near(120 * (1 - 400 / 750)), 0, 0]);
    expect(delaysS(city, "08:15")).toEqual([near(60 * (1 - 400 / 750)), 0, 0]);
    expect(delaysS(city, "08:30")).toEqual([0, 0, 0]);
  });

  test("is more than slow traffic", async () => {
    const city = await cityWith(fork, demandOf(fork, { st: 60 }));
    await city.count({ AB: 60 }, "07:55", "08:00", 14);
    expect([city.delayS("AB", "08:00") > 60, ...delaysS(city, "08:00")]).toEqual([true, 0, 0, 0]);
  });

  test.each([
    ["reaches back where there is undeclared traffic", demandOf(loop, { sd: 60 }), true],
    ["does not without, since the pass then has the whole queue", undefined, false],
  ])("that a vehicle reports %s", async (_, demand, suspected) => {
    const city = await cityWith(loop, demand);
    const { id } = await city.book("ST");
    await city.goTo("08:06");
    await city.report(id, "progress", "a");
    await city.goTo("08:07");
    expect(city.delayS("SA", "08:07") > 20).toBe(suspected);
  });
});
