import { describe, expect, test } from "vitest";
import { RouteError } from "../../../routing/search/routes.ts";
import { drawMap, MONDAY_NOON } from "../../support/draw-map.ts";

const oneWay = { oneway: "yes" };
const lengthOf = ({ legs }) => legs.flat().reduce((sum, { fromM, toM }) => sum + toM - fromM, 0);
const failure = (attempt) => {
  try {
    attempt();
  } catch (error) {
    expect(error).toBeInstanceOf(RouteError);
    return error;
  }
  throw new Error("It did not fail");
};

describe("snapping", () => {
  test("a trip starts and ends part of the way along a segment", async () => {
    const map = await drawMap(
      `.1..2
       A-------B`,
      { AB: {} },
    );
    const [[span], ...otherLegs] = map.router.route(map.request("21")).legs;

    expect(otherLegs).toEqual([]);
    expect(span).toEqual({ segment: map.index("BA"), fromM: expect.closeTo(400, 0), toM: expect.closeTo(700, 0) });
    expect(map.router.snap(map.position("1")).distanceM).toBeCloseTo(100, 0);
  });

  test("an island that reaches nothing gives way to the nearest road that connects", async () => {
    const map = await drawMap(
      `A---B---C---D

       ...E1F`,
      { ABCD: {}, EF: {} },
    );
    expect(map.route("1D")).toBe("BCD");
    expect(map.route("D1")).toBe("DCB");
    expect(map.route("EF")).toBe("EF");
    expect(map.router.snap(map.position("1")).distanceM).toBeCloseTo(200, 0);
  });

  test("a one-way road out of the map is a destination but no start", async () => {
    const map = await drawMap(
      `A-------B
               |
               1
       ........C`,
      { AB: {}, BC: oneWay },
    );
    expect(lengthOf(map.router.route(map.request("A1")))).toBeCloseTo(1000, 0);
    expect(map.route("1A")).toBe("BA");
  });

  test("two towns with no road between them have no route", async () => {
    const map = await drawMap("A---B  C---D", { AB: {}, CD: {} });
    expect(failure(() => map.route("ABD"))).toMatchObject({ code: "no-route", waypoint: 2 });
  });

  test("a heading picks the carriageway that runs its way", async () => {
    const map = await drawMap(
      `A---------B
       |    1    |
       |         |
       D---------C`,
      { AB: oneWay, BC: oneWay, CD: oneWay, DA: oneWay },
      { metresPerCell: 8 },
    );
    const snapped = (heading) => map.router.snap(map.position("1"), { heading }).segment;

    expect(snapped(undefined)).toBe(map.index("AB"));
    expect(snapped(80)).toBe(map.index("AB"));
    expect(snapped(265)).toBe(map.index("CD"));
    expect(map.route("1B", { heading: 270 })).toBe("DAB");
  });

  test("a heading that no road near by has is ignored", async () => {
    const map = await drawMap("A--1--B", { AB: oneWay });
    expect(map.route("1B", { heading: 270 })).toBe("B");
  });

  test("a place is taken as it is, direction included", async () => {
    const map = await drawMap("A----B", { AB: {} });
    const waypoints = [{ segment: map.index("AB"), offsetM: 100 }, { position: map.position("A") }];
    expect(map.letters(map.router.route({ ...map.request(""), waypoints }))).toBe("BA");
  });

  test("a place at the end of a segment adds no empty span", async () => {
    const map = await drawMap("A-B-C", { AB: {}, BC: {} });
    const waypoints = [{ segment: map.index("AB"), offsetM: 1e9 }, { position: map.position("C") }];
    const { legs } = map.router.route({ ...map.request(""), waypoints });
    expect(legs[0].map(({ segment }) => segment)).toEqual([map.index("BC")]);
  });

  test("off the map, the error gives the distance, and says if swapping would fit", async () => {
    const map = await drawMap("A---B", { AB: {} });
    const [lon, lat] = map.position("B");
    const routeTo = (position) => () =>
      map.router.route({ ...map.request(""), waypoints: [{ position: map.position("A") }, { position }] });

    expect(failure(routeTo([lon, lat + 0.108]))).toMatchObject({
      code: "off-map",
      waypoint: 1,
      message: "is 12 km from the nearest road",
    });
    expect(failure(routeTo([lat, lon])).message).toContain("swapping lon and lat would fit");
    expect(failure(routeTo([NaN, lat])).code).toBe("off-map");
    expect(failure(routeTo([0, 90])).code).toBe("off-map");
  });

  test("nearest lists each road once, nearest first", async () => {
    const map = await drawMap(
      `A---B
       ..1

       C---D`,
      { AB: {}, CD: oneWay },
    );
    const nearest = (options?) => map.router.nearest(map.position("1"), 5, options).map(({ segment }) => segment);

    expect(nearest()).toEqual([map.index("AB"), map.index("CD")]);
    expect(nearest({ radiusM: 150 })).toEqual([map.index("AB")]);
    expect(nearest({ heading: 270, headingRange: 20 })).toEqual([map.index("BA")]);
  });
});

describe("ends and vias", () => {
  const block = `A-1-2-B
                 |     |
                 D-----C`;

  test("a destination behind the start on a one-way road is reached round the block", async () => {
    const map = await drawMap(block, { AB: oneWay, BCDA: {} });
    expect(map.route("21")).toBe("BCDA");
    expect(lengthOf(map.router.route(map.request("12")))).toBeCloseTo(200, 0);
  });

  test.each(["11", "AA", "111"])("%s, with its start at its destination, has no length", async (points) => {
    const map = await drawMap(block, { AB: oneWay, BCDA: oneWay });
    const { legs } = map.router.route(map.request(points));
    expect(legs.map((leg) => leg.length)).toEqual(Array(points.length - 1).fill(1));
    expect(lengthOf({ legs })).toBe(0);
  });

  test("a via on a two-way road is left the way that suits, unless the request forbids turning", async () => {
    const map = await drawMap(block, { AB: {}, BCDA: {} });
    const { legs } = map.router.route(map.request("A1D"));

    expect(legs.map((leg) => map.letters({ legs: [leg] }))).toEqual(["A", "AD"]);
    expect(map.route("A1D", { continueStraight: true })).toBe("ABCD");
  });

  test("a via is approached from the side that suits the next leg", async () => {
    const map = await drawMap(
      `..S
       A-+1B-------E
       |
       F`,
      { SA: oneWay, SB: oneWay, AB: {}, BE: {}, AF: {} },
    );
    expect(map.route("S1E", { continueStraight: true })).toBe("SABE");
    expect(map.route("S1F", { continueStraight: true })).toBe("SBAF");
  });

  test("a via at a junction does not lift the junction's restriction", async () => {
    const map = await drawMap(
      `..C
       A-B-D`,
      { AB: {}, BC: {}, BD: {} },
      { restrictions: [{ from: "AB", via: "B", to: "BC", restriction: "no_left_turn" }] },
    );
    expect(map.route("ABC")).toBe("ABDBC");
  });
});

describe("policies", () => {
  const draw = () =>
    drawMap(
      `..E-----------F
       A-B-----------C-D
         G           H
         I-----------J`,
      {
        AB: {},
        CD: {},
        BC: { highway: "living_street" },
        BEFC: { highway: "trunk", toll: "yes" },
        BGIJHC: { highway: "secondary" },
      },
    );

  test.each([
    ["shortest", "ABCD"],
    ["free-flow", "ABEFCD"],
    ["fastest", "ABEFCD"],
    ["avoid-highways", "ABGIJHCD"],
  ])("%s takes %s", async (policy, letters) => {
    expect((await draw()).route("AD", { policy })).toBe(letters);
  });

  test("fastest goes by the time at which a road is reached, and free-flow ignores it", async () => {
    const map = await draw();
    const freeFlow = map.router.freeFlow();
    const opensAt = MONDAY_NOON + 3_600_000;
    const travelTime = (segment, enterMs) =>
      freeFlow(segment) + (segment === map.index("EF") ? Math.max(0, opensAt - enterMs) : 0);

    expect(map.route("AD", { travelTime })).toBe("ABGIJHCD");
    expect(map.route("AD", { travelTime, departAt: opensAt - 20_000 })).toBe("ABEFCD");
    expect(map.route("AD", { travelTime, policy: "free-flow" })).toBe("ABEFCD");
  });

  test("avoid-highways uses as little highway as it can where there is no other way", async () => {
    const map = await drawMap(
      `A-B---C-D
       | |
       E-F`,
      { AB: { highway: "trunk" }, BC: { highway: "trunk" }, CD: {}, AEFB: {} },
    );
    expect(map.route("AD", { policy: "avoid-highways" })).toBe("AEFBCD");
  });

  test("tolls and polygons can be avoided", async () => {
    const map = await draw();
    const [[west, north], [east]] = [map.position("G"), map.position("H")];
    const middle = (west + east) / 2;
    const acrossIJ = [
      [middle, north],
      [middle + 0.001, north],
      [middle, north - 0.01],
      [middle, north],
    ];
    expect(map.route("AD", { avoid: { tolls: true } })).toBe("ABGIJHCD");
    expect(map.route("AD", { avoid: { tolls: true, polygons: [[acrossIJ]] } })).toBe("ABCD");
  });

  test("ferries and motorways can be avoided, even if that leaves no route", async () => {
    const map = await drawMap(
      `A-B-C-D
         E-F`,
      { AB: {}, CD: {}, BC: { route: "ferry", motorcar: "yes" }, BEFC: { highway: "motorway" } },
    );
    expect(map.route("AD", { avoid: { motorways: true } })).toBe("ABCD");
    expect(map.route("AD", { policy: "shortest", avoid: { ferries: true } })).toBe("ABEFCD");
    expect(failure(() => map.route("AD", { avoid: { ferries: true, motorways: true } })).code).toBe("no-route");
  });

  test("a lorry's top speed slows it on a motorway", async () => {
    const map = await drawMap("A---------B", { AB: { highway: "motorway", maxspeed: 120 } });
    expect(map.router.freeFlow()(0, 0)).toBeCloseTo(33_333, -1);
    expect(map.router.freeFlow({ class: "lorry" })(0, 0)).toBeCloseTo(45_000, -1);
  });

  test("a tie breaks the same way whatever was asked before", async () => {
    const draw = () =>
      drawMap(
        `..B
         A-+-D
           C`,
        { ABD: {}, ACD: {} },
        { origin: [13, 0.0008993] },
      );
    const [fresh, used] = [await draw(), await draw()];
    for (const points of ["DA", "BC", "CD", "AB"]) used.route(points);
    expect(used.route("AD")).toBe(fresh.route("AD"));
  });
});

describe("alternatives", () => {
  test("they differ from the best route and are not much slower", async () => {
    const map = await drawMap(
      `..E-------------------F
       A-B-------------------C-D
         G-------------------H







         I-------------------J`,
      { AB: {}, BC: {}, CD: {}, BEFC: {}, BG: {}, GH: { maxspeed: 31 }, HC: {}, GIJH: {} },
    );
    const alternatives = (count) => map.router.alternatives(map.request("AD"), count).map(map.letters);

    expect(alternatives(3)).toEqual(["ABCD", "ABEFCD", "ABGHCD"]);
    expect(alternatives(1)).toEqual(["ABCD", "ABEFCD"]);
    expect(alternatives(0)).toEqual(["ABCD"]);
  });

  test("a short way round one block is no alternative", async () => {
    const map = await drawMap(
      `A-------------B-C-------------D
                     E-F`,
      { ABCD: {}, BEFC: {} },
    );
    expect(map.router.alternatives(map.request("AD"), 3).map(map.letters)).toEqual(["ABCD"]);
  });
});
