import { describe, expect, test } from "vitest";
import { DELAYS_MS } from "../../../routing/graph/turn-delay.ts";
import { drawMap } from "../../support/draw-map.ts";

const berlin = (time) => Date.parse(`2026-${time}`);

describe("turn restrictions", () => {
  const draw = (restriction) =>
    drawMap(
      `..C-E
       A-B-D
         F`,
      { AB: {}, BC: {}, BD: {}, BF: { oneway: "yes" }, DEC: {} },
      { restrictions: [{ from: "AB", via: "B", to: "BC", ...restriction }] },
    );

  test.each([
    [{ restriction: "no_left_turn" }, "car", "ABDEC"],
    [{ restriction: "only_straight_on", to: "BD" }, "car", "ABDEC"],
    [{ restriction: "only_left_turn" }, "car", "ABC"],
    [{ restriction: "no_left_turn", except: "bicycle;motorcar" }, "car", "ABC"],
    [{ restriction: "no_left_turn", except: "motorcar" }, "lorry", "ABDEC"],
    [{ restriction: "no_left_turn", except: "psv" }, "car", "ABDEC"],
    [{ restriction: "no_left_turn", except: "psv" }, "taxi", "ABC"],
    [{ "restriction:hgv": "no_left_turn" }, "car", "ABC"],
    [{ "restriction:hgv": "no_left_turn" }, "lorry", "ABDEC"],
    [{ type: "restriction:hgv", restriction: "no_left_turn" }, "car", "ABC"],
    [{ "restriction:bicycle": "no_left_turn" }, "car", "ABC"],
    [{ restriction: "no_left_turn_on_red" }, "car", "ABC"],
  ])("%j sends a %s along %s", async (restriction, vehicleClass, letters) => {
    expect((await draw(restriction)).route("AC", { vehicle: { class: vehicleClass } })).toBe(letters);
  });

  test("a restriction binds one approach only", async () => {
    const map = await draw({ restriction: "no_left_turn" });
    expect(map.route("CA")).toBe("CBA");
    expect(map.graph.isTurnLegal(map.index("AB"), map.index("BC"))).toBe(false);
    expect(map.graph.isTurnLegal(map.index("DB"), map.index("BC"))).toBe(true);
  });

  test.each([
    [{ "restriction:conditional": "no_left_turn @ (Mo-Fr 07:00-09:00)" }, "ABDEC", "ABC"],
    [{ restriction: "no_left_turn", hour_on: "07:00", hour_off: "09:00" }, "ABDEC", "ABC"],
    [{ restriction: "no_left_turn", "restriction:conditional": "none @ (07:00-09:00)" }, "ABC", "ABDEC"],
  ])("%j gives %s at eight and %s at ten", async (restriction, atEight, atTen) => {
    const map = await draw(restriction);
    expect(map.route("AC", { departAt: berlin("03-02T08:00+01:00") })).toBe(atEight);
    expect(map.route("AC", { departAt: berlin("03-02T10:00+01:00") })).toBe(atTen);
  });

  test("a broken restriction is counted and skipped", async () => {
    const map = await draw({ restriction: "only_straight_on", to: "DEC" });
    expect(map.route("AC")).toBe("ABC");
    expect(map.report.skipped.restrictions).toEqual({ "members do not join": 1 });
  });

  test("on ways that were not split at the junction, the arrow says which turn is meant", async () => {
    const map = await drawMap(
      `..C
       A-B
         F`,
      { AB: {}, CBF: {} },
      { restrictions: [{ from: "AB", via: "B", to: "CBF", restriction: "no_left_turn" }] },
    );
    expect(map.route("AF")).toBe("ABF");
    expect(map.route("AC")).toBe("ABFBC");
  });

  const carriageways = (restriction) =>
    drawMap(
      `..G
       A-B---C
         M-N |
       F-E---D`,
      { AB: { oneway: "yes" }, BCDE: { oneway: "yes" }, EF: { oneway: "yes" }, BME: {}, MN: {}, GB: {}, FA: {} },
      { restrictions: [{ from: "AB", via: ["BME"], to: "EF", restriction }] },
    );

  test("a ban via a way binds only those who drive all of it", async () => {
    const map = await carriageways("no_u_turn");
    const fromAB = (to) => {
      const waypoints = [
        { segment: map.index("AB"), offsetM: 0 },
        ...[...to].map((one) => ({ position: map.position(one) })),
      ];
      return map.letters(map.router.route({ ...map.request(""), waypoints, continueStraight: true }));
    };
    expect(fromAB("F")).toBe("ABGBMEF");
    expect(fromAB("N")).toBe("ABMN");
    expect(fromAB("MF")).not.toBe("ABMEF");
    expect(map.route("GF")).toBe("GBMEF");
  });

  test("an only-restriction via a way allows no turn off it", async () => {
    const map = await carriageways("only_u_turn");
    expect(() => map.route("AN")).toThrow("cannot be reached");
    expect(map.route("GN")).toBe("GBMN");
  });
});

describe("turning round", () => {
  test("a route goes round the block rather than turn at a junction", async () => {
    const map = await drawMap(
      `A-1-B-C
           | |
       ....E-D`,
      { AB: {}, BCDEB: { oneway: "yes" } },
    );
    expect(map.route("1A", { heading: 90 })).toBe("BCDEBA");
    expect(map.route("1A", { heading: 90, policy: "shortest" })).toBe("BCDEBA");
  });

  test("it turns at a junction to save a very long way, unless a sign forbids it", async () => {
    const draw = (restrictions) => drawMap("A1B--------C", { AB: {}, BC: {} }, { metresPerCell: 1000, restrictions });
    const noUTurn = { from: "AB", via: "B", to: "AB", restriction: "no_u_turn" };
    expect((await draw([])).route("1A", { heading: 90 })).toBe("BA");
    expect((await draw([noUTurn])).route("1A", { heading: 90 })).toBe("BCBA");
  });

  test("it turns where only a private road goes on", async () => {
    const map = await drawMap("A-1-B-C", { AB: {}, BC: { access: "private" } });
    expect(map.route("1A", { heading: 90 })).toBe("BA");
    expect(map.graph.isTurnLegal(map.index("AB"), map.index("BA"))).toBe(true);
  });
});

describe("access", () => {
  const draw = (shortCut, barrier = {}) =>
    drawMap(
      `A-B-1-X-2-C-D
         |       |
       ..E-------F`,
      { AB: {}, CD: {}, BXC: shortCut, BEFC: {} },
      { nodes: { X: barrier } },
    );
  const [THROUGH, ROUND] = ["ABXCD", "ABEFCD"];

  test.each([
    [{ access: "destination" }, {}, ROUND],
    [{ access: "private" }, {}, ROUND],
    [{ access: "no", motorcar: "yes" }, {}, THROUGH],
    [{ access: "no", psv: "yes" }, {}, ROUND],
    [{ access: "no", psv: "yes" }, { class: "bus" }, THROUGH],
    [{ access: "private" }, { class: "emergency" }, THROUGH],
    [{ hgv: "no" }, {}, THROUGH],
    [{ hgv: "destination" }, { class: "lorry" }, ROUND],
    [{ oneway: "-1" }, {}, ROUND],
    [{ oneway: "-1", "oneway:bus": "no" }, { class: "bus" }, THROUGH],
    [{ oneway: "reversible" }, {}, ROUND],
    [{ maxheight: "3.5" }, { heightM: 3.5 }, THROUGH],
    [{ maxheight: "3.5" }, { heightM: 3.6 }, ROUND],
    [{ maxwidth: `6'6"` }, { widthM: 2.1 }, ROUND],
    [{ maxweight: "7.5" }, { weightT: 12 }, ROUND],
  ])("a short cut tagged %j sends %j along %s", async (tags, vehicle, letters) => {
    expect((await draw(tags)).route("AD", { vehicle })).toBe(letters);
  });

  test.each([
    [{ barrier: "bollard" }, {}, ROUND],
    [{ barrier: "bollard", emergency: "yes" }, { class: "emergency" }, THROUGH],
    [{ barrier: "gate" }, {}, THROUGH],
    [{ barrier: "gate", access: "no" }, {}, ROUND],
    [{ barrier: "gate", access: "private" }, {}, ROUND],
    [{ barrier: "gate", "access:conditional": "no @ (10:00-16:00)" }, {}, ROUND],
    [{ barrier: "gate", "access:conditional": "no @ (22:00-06:00)" }, {}, THROUGH],
    [{ barrier: "height_restrictor", maxheight: "2" }, { heightM: 2.5 }, ROUND],
    [{ barrier: "bus_trap" }, { class: "bus" }, THROUGH],
  ])("a barrier tagged %j sends %j along %s", async (tags, vehicle, letters) => {
    expect((await draw({}, tags)).route("AD", { vehicle })).toBe(letters);
  });

  test("each side of a bollard is reached from its own end", async () => {
    expect((await draw({}, { barrier: "bollard" })).route("12")).toBe("BEFC");
  });

  test("a trip may start or end on a private road, but not cut through it from its mouth", async () => {
    const map = await draw({ access: "private" });
    expect(map.route("A2")).toBe("ABX");
    expect(map.route("1D")).toBe("XCD");
    expect(map.route("B2")).toBe("BX");
    expect(map.route("BC")).toBe("BEFC");
  });

  test("untagged roads behind a private gate can be reached", async () => {
    const map = await drawMap(
      "A-------B-C-D-E",
      { AB: {}, BCD: {}, DE: {} },
      { nodes: { C: { barrier: "gate", access: "private" } } },
    );
    expect(map.route("AE")).toBe("ABCDE");
    expect(map.route("EA")).toBe("EDCBA");
  });

  test.each([
    ["03-02T07:30+01:00", ROUND],
    ["03-02T09:00+01:00", THROUGH],
    ["03-02T06:59:50+01:00", ROUND],
    ["03-07T07:30+01:00", THROUGH],
    ["03-30T07:30+02:00", ROUND],
    ["03-30T08:30+01:00", THROUGH],
  ])("a road closed on weekday mornings, by the map's clock: leaving at %s takes %s", async (time, letters) => {
    const map = await draw({ "motor_vehicle:conditional": "no @ (Mo-Fr 07:00-09:00)" });
    expect(map.route("AD", { departAt: berlin(time) })).toBe(letters);
  });

  test("a destination on a street that is closed for the day is met at its end", async () => {
    const map = await drawMap("A---B-1-C", { AB: {}, BC: { "motor_vehicle:conditional": "no @ (10:00-18:00)" } });
    const lastSegment = (time) =>
      map.router.route(map.request("A1", { departAt: berlin(time) })).legs[0].at(-1).segment;
    expect([lastSegment("03-02T06:00Z"), lastSegment("03-02T12:00Z")]).toEqual([map.index("BC"), map.index("AB")]);
  });

  test("a road can be one-way for part of the day", async () => {
    const map = await draw({ "oneway:conditional": "yes @ (07:00-20:00)" });
    expect(map.route("AD", { departAt: berlin("03-02T12:00Z") })).toBe(THROUGH);
    expect(map.route("DA", { departAt: berlin("03-02T12:00Z") })).toBe("DCFEBA");
    expect(map.route("DA", { departAt: berlin("03-02T22:00Z") })).toBe("DCXBA");
  });
});

describe("delays", () => {
  const crossing = (options, main = {}) =>
    drawMap(
      `..N
       W-X-E
         S`,
      { WXE: main, NXS: {} },
      options,
    );
  const delay = (map, letters) => map.graph.turnDelayMs(map.index(letters.slice(0, 2)), map.index(letters.slice(1)));

  test.each([
    ["Berlin", [13.4, 52.5], "WXN", "WXS"],
    ["London", [-0.1, 51.5], "WXS", "WXN"],
  ])("in %s the turn across traffic is the dearer", async (_, origin, across, kerbside) => {
    const map = await crossing({ origin });
    expect([delay(map, "WXE"), delay(map, kerbside), delay(map, across)]).toEqual([
      0,
      DELAYS_MS.turn,
      DELAYS_MS.turnAcrossTraffic,
    ]);
  });

  test("a side road gives way, and a signal holds everyone", async () => {
    const priority = await crossing({}, { highway: "primary" });
    const signals = await crossing({ nodes: { X: { highway: "traffic_signals" } } }, { highway: "primary" });
    expect([delay(priority, "WXE"), delay(priority, "NXS")]).toEqual([0, DELAYS_MS.giveWay]);
    expect([delay(signals, "WXE"), delay(signals, "NXS")]).toEqual([DELAYS_MS.signal, DELAYS_MS.signal]);
  });

  test("a signal that faces one way holds only that way, and a bend costs nothing", async () => {
    const map = await drawMap(
      `A-S-B
       ....C`,
      { ASB: {}, BC: { highway: "primary" } },
      { nodes: { S: { highway: "traffic_signals", "traffic_signals:direction": "backward" } } },
    );
    expect(map.graph.turnDelayMs(map.index("SB"), map.index("BC"))).toBe(0);
    expect([map.graph.hasSignal(map.index("AS")), map.graph.hasSignal(map.index("SA"))]).toEqual([false, true]);
  });
});
