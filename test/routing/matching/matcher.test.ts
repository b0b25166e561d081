import { describe, expect, test } from "vitest";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { lengthOf } from "../../../routing/graph/measure.ts";
import { loadMap } from "../../../routing/load-map.ts";
import { Matcher } from "../../../routing/matching/matcher.ts";
import { isLegal, sharedM, simulatedTrace } from "../../bench/matching-truth.ts";
import { drawMap, MONDAY_NOON } from "../../support/draw-map.ts";

/** Cells are 20 m. A fix comes every 15 s, and each `.` lets that time pass without one. */
async function draw(picture, ways, options = {}) {
  const map = await drawMap(picture, ways, { metresPerCell: 20, ...options });
  const matcher = new Matcher(map.graph, map.router);
  const fixes = (points) =>
    [...points].flatMap((letter, i) =>
      letter === "." ? [] : { position: map.position(letter), at: MONDAY_NOON + i * 15_000 },
    );
  const match = (points, settings?) => matcher.match(typeof points === "string" ? fixes(points) : points, settings);
  const roads = (points, settings?) =>
    match(points, settings).matchings.map(({ spans }) => map.letters({ legs: [spans] }));
  return { ...map, fixes, match, roads };
}

const street = await draw(
  `A-1----2----B----3----4----C----5----6-D
   .           |
   .           |
   .           |
   .           |
   .           |    7
   .           |
   .           E                               8`,
  { ABCD: {}, BE: {} },
);

describe("the road", () => {
  test("is the one that the whole trace fits, and not the nearest to each fix", async () => {
    const map = await draw(
      `A-1--------------------3-B
       |                        |
       |           2            |
       C------------------------D`,
      { AB: {}, ACDB: {} },
    );
    expect(map.match("123").places.map(({ segment }) => segment)).toEqual(Array(3).fill(map.index("AB")));
  });

  test("is the carriageway that runs the vehicle's way", async () => {
    const map = await draw(
      `A--1-----2-----3--B
       C-----------------D`,
      { BA: { oneway: "yes" }, CD: { oneway: "yes" }, AC: {}, BD: {} },
    );
    expect(map.match("123").matchings[0].spans).toMatchObject([{ segment: map.index("CD") }]);
    expect(map.match("321").matchings[0].spans).toMatchObject([{ segment: map.index("BA") }]);
  });

  test.each([
    ["no restriction", [], "BCF"],
    ["one via a node", [{ from: "BC", via: "C", to: "CFG", restriction: "no_right_turn" }], "BCDF"],
    ["one via a way", [{ from: "AB", via: ["BC"], to: "CFG", restriction: "no_right_turn" }], "BCDF"],
  ])("obeys %s", async (_, restrictions, expected) => {
    const map = await draw(
      `A-1---2---B-3-C-D
       .             |/
       .             F
       .             |
       .             |
       .             4
       .             |
       .             |
       .             5
       .             G`,
      { AB: {}, BC: {}, CDF: { oneway: "yes" }, CFG: {} },
      { restrictions },
    );
    expect(map.roads("12345")).toEqual([expected]);
  });

  test("is driven back after turning round in its middle", () => {
    const [{ spans }] = street.match("1234321").matchings;
    expect(street.roads("1234321")).toEqual(["B"]);
    expect(lengthOf(spans)).toBeCloseTo(800, 0);
    expect(isLegal(street.graph, spans)).toBe(true);
  });

  test("follows the heading of a vehicle that stands", () => {
    const facing = (heading) => street.match(street.fixes("22").map((fix) => ({ ...fix, heading }))).places[0].segment;
    expect([facing(80), facing(260)]).toEqual([street.index("AB"), street.index("BA")]);
  });
});

describe("fixes", () => {
  test.each(["128456", "812345", "123458", "1288456"])("far from any road are left out: %s", (points) => {
    const { places, matchings } = street.match(points);
    expect(places.map(Boolean)).toEqual([...points].map((point) => point !== "8"));
    expect(matchings).toHaveLength(1);
  });

  test.each(["12D34", "D1234", "4321D"])("that jump farther than a vehicle can drive are left out: %s", (points) => {
    const quick = street.fixes(points).map((fix, i) => ({ ...fix, at: MONDAY_NOON + i * 3000 }));
    const { places, matchings } = street.match(quick);
    expect(places.map(Boolean)).toEqual([...points].map((point) => point !== "D"));
    expect(lengthOf(matchings[0].spans)).toBeCloseTo(400, 0);
  });

  test("sent newest first, or twice, give the same drive", () => {
    const fixes = street.fixes("12345");
    const { spans } = street.match(fixes).matchings[0];
    expect(street.match(fixes.toReversed()).matchings[0].spans).toEqual(spans);
    expect(street.match([...fixes, ...fixes]).matchings[0].spans).toEqual(spans);
  });

  test("that drift round a parked vehicle drive nowhere", () => {
    const [random, [lon, lat]] = [seededRandom(1), street.position("3")];
    const drift = () => (random() - 0.5) / 4000;
    const fixes = Array.from({ length: 300 }, (_, i) => ({ position: [lon + drift(), lat + drift()], at: i * 1000 }));
    const { matchings } = street.match(fixes);
    expect(matchings).toHaveLength(1);
    expect(lengthOf(matchings[0].spans)).toBeLessThan(20);
  });

  test("are split at a long silence, unless that is allowed", () => {
    expect(street.roads("123......456")).toEqual(["B", "C"]);
    expect(street.roads("123......456", { maxGapMs: Infinity })).toEqual(["BC"]);
  });

  test("are split where no road leads on", async () => {
    const map = await draw(`A-1----2----3-B          C-4----5----6-D`, { AB: {}, CD: {} });
    expect(map.match("123456").matchings.map(({ fixes }) => fixes)).toEqual([
      [0, 1, 2],
      [3, 4, 5],
    ]);
  });

  test("that are a scrap beside a longer drive are left out, and more than a scrap is kept", async () => {
    const map = await draw(`A-1----2----3------4-B          C-5----6----7-------8-D`, { AB: {}, CD: {} });
    const kept = (points) => map.match(points).matchings.map(({ fixes }) => fixes.map((i) => points[i]).join(""));
    expect([kept("1235678"), kept("1234567"), kept("12345678")]).toEqual([["5678"], ["1234"], ["1234", "5678"]]);
  });

  test.each(["", "1", "88"])("too few to match give no matching: '%s'", (points) => {
    expect(street.match(points)).toEqual({ matchings: [], places: [...points].map(() => undefined) });
  });
});

test("times are the fixes' own, and a wait counts for the segment stood on", () => {
  const [{ spans }] = street.match("12223").matchings;
  const seconds = spans.map(({ enterAt, exitAt }) => [enterAt, exitAt].map((at) => (at - MONDAY_NOON) / 1000));
  expect(seconds.flat().map((value) => Math.round(value * 10) / 10)).toEqual([0, 52.5, 52.5, 60]);
});

test("a trace that fits badly has less confidence", () => {
  const off = street.fixes("12345").map(({ position: [lon, lat], at }) => ({ position: [lon, lat + 0.0004], at }));
  expect(street.match("12345").matchings[0].confidence).toBeGreaterThan(0.9);
  expect(street.match(off).matchings[0].confidence).toBeLessThan(0.5);
});

test("noisy drives through the bundled city are legal, unbroken in time, and right for 97 % of their length", async () => {
  const map = await loadMap("data/gothenburg.geojson.gz");
  const [matcher, random] = [new Matcher(map.graph, map.router), seededRandom(1)];
  let [rightM, allM] = [0, 0];
  for (let i = 0; i < 30; i++) {
    const { truth, fixes } = simulatedTrace(map, random, { intervalS: i % 10 ? 15 : 2, noiseM: 10, vias: i % 2 });
    const { matchings } = matcher.match(fixes);
    for (const { spans } of matchings) {
      expect(isLegal(map.graph, spans)).toBe(true);
      expect(spans.slice(1).map(({ enterAt }) => enterAt)).toEqual(spans.slice(0, -1).map(({ exitAt }) => exitAt));
    }
    const spans = matchings.flatMap((matching) => matching.spans);
    rightM += sharedM(truth, spans);
    allM += Math.max(lengthOf(truth), lengthOf(spans));
  }
  expect(rightM / allM).toBeGreaterThan(0.97);
});
