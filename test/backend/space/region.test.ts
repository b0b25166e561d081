import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Region } from "../../../backend/space/region.ts";
import { REVIVAL_MS } from "../../../backend/trips/revise.ts";
import { endOf, splitAtTime, startOf } from "../../../backend/trips/stretches.ts";
import { lengthOf, positionOf } from "../../../routing/graph/measure.ts";
import { drawMap } from "../../support/draw-map.ts";
import { FIJI, placesOn, START } from "./places.ts";

const drawValley = async (origin) =>
  placesOn(
    await drawMap(
      `
       .                    p  q
       A---B---C---D---E---F---G
       |   |   |   |   |   |r s|
       |   |   |   |   |   |   |
       |   |   |   |   |   |   |
       H---I---J---K---L---M---N`,
      { ABCDEFG: {}, HIJKLMN: {}, AH: {}, BI: {}, CJ: { oneway: "yes" }, DK: {}, EL: {}, FM: {}, GN: {} },
      { origin },
    ),
  );
const valleys = { Berlin: await drawValley(), Fiji: await drawValley(FIJI) };
/** 20 m/s. */
const TOP_KMH = 72;

describe.each(Object.entries(valleys))("in %s", (_, valley) => {
  const { book, drive, graph, index, network, polygon, position, report, router } = valley;
  const region = new Region(polygon("pqsr"), TOP_KMH, network);
  const finalS = (trips, ctiS, nowS) =>
    Math.round((region.finalUntil(trips, START + ctiS * 1000, START + nowS * 1000) - START) / 1000);

  test("a region has the whole of each segment that meets its area", () => {
    const all = Array.from({ length: graph.segmentCount }, (_, segment) => segment);
    expect(all.filter((segment) => region.touches(segment)).sort()).toEqual([index("FG"), index("GF")].sort());
    expect(region.during(drive("EG")).map((times) => times.map((time) => Math.round((time - START) / 1000)))).toEqual([
      [50, 75],
    ]);
  });

  test("with nobody about it is final up to now, and with somebody in it up to the CTI", () => {
    expect(finalS([], 0, 300)).toBe(300);
    expect(finalS([book("AB"), book("FG")], 10, 300)).toBe(10);
  });

  test("a vehicle could have raced there from the segment that it was on at the CTI, whatever its plan", () => {
    expect(finalS([book("DA")], 10, 300)).toBe(10 + 800 / 20);
    expect(finalS([book("DA")], 50, 300)).toBe(50 + 1200 / 20);
    expect(finalS([book("DA")], 50, 70)).toBe(70);
  });

  test("one that is to leave later may leave sooner", () => {
    expect(finalS([book("BA", 3600)], 0, 300)).toBe(1600 / 20);
  });

  test("one that is presumed to have arrived counts for as long as it can be revived, and one that said so does not", () => {
    const trip = book("AB");
    expect(finalS([trip], 100, 400)).toBe(100 + 1600 / 20);
    const overS = 41 + REVIVAL_MS / 1000;
    expect(finalS([trip], overS - 300, overS)).toBe(overS);
    expect(finalS([{ ...trip, ended: "lost" }], overS - 300, overS)).toBe(overS - 300 + 1600 / 20);
    expect(finalS([report(trip, 40, { kind: "arrived" })], 100, 400)).toBe(400);
  });

  test("a plan that is faster than the top speed is believed", () => {
    expect(finalS([book("AG", 0, { speed: { model: "constant", kmh: 144 } })], 0, 300)).toBe(1600 / 40);
  });

  test("a retired segment joins the region when it becomes known", () => {
    const line = [position("p"), position("s")];
    expect(region.touches(network.retire({ ...graph.describe(0), id: "9:9:9", line, lengthM: 283 }))).toBe(true);
  });

  test("bad input is refused", () => {
    expect(() => new Region(valley.line("pq"), 50, network)).toThrow("region: must be a Polygon or a MultiPolygon");
    expect(() => new Region(polygon("pqs"), 0, network)).toThrow("topSpeedKmh: must be above 0");
  });

  test("no report of a drive within the top speed changes what was promised", () => {
    const junction = fc.constantFrom(..."ABCDEFGHIJKLMN");
    const before = (time, { plan }) =>
      plan
        .bookings({ has: (segment) => region.touches(segment) })
        .filter(({ enterAt }) => enterAt < time)
        .map((booking) => ({ ...booking, exitAt: Math.min(time, booking.exitAt) }));
    let tried = 0;
    const cases = fc.record({
      route: fc.uniqueArray(junction, { minLength: 2, maxLength: 3 }),
      leaveS: fc.integer({ min: 0, max: 200 }),
      ctiS: fc.integer({ min: 0, max: 300 }),
      goal: junction,
      kmh: fc.integer({ min: 5, max: TOP_KMH }),
      sightings: fc.array(
        fc.tuple(fc.integer({ min: 1, max: 90 }), fc.constantFrom("progress", "off-route", "stopped")),
        {
          minLength: 1,
          maxLength: 4,
        },
      ),
    });
    fc.assert(
      fc.property(cases, ({ route, leaveS, ctiS, goal, kmh, sightings }) => {
        let trip = book(route.join(""), leaveS);
        const cti = START + ctiS * 1000;
        // From the CTI on, the driver really goes somewhere else, at another speed.
        const [behind, ahead] = splitAtTime(trip.plan.drive(network), cti);
        const waypoints = [behind.length > 0 ? endOf(behind) : startOf(ahead), { position: position(goal) }];
        const [way] = router.route({ waypoints, policy: "shortest", departAt: cti }).legs;
        const truth = way.map((span, i) => {
          const timeAt = (count) => cti + (lengthOf(way.slice(0, count)) * 3600) / kmh;
          return { ...span, enterAt: timeAt(i), exitAt: timeAt(i + 1) };
        });
        let afterS = 0;
        const promises = [];
        for (const [waitS, kind] of sightings) {
          afterS += waitS;
          const until = region.finalUntil([trip], cti, cti + 400_000);
          promises.push([until, before(until, trip)]);
          const here = positionOf(endOf(splitAtTime(truth, cti + afterS * 1000)[0]), network);
          trip = report(trip, ctiS + 400, { kind, position: here, at: cti + afterS * 1000 }, ctiS);
          // Where a report is explained by a fork in the final past, the vehicle jumps, and no speed is kept to.
          if (trip.plan.drive(network).some(({ broken }) => broken)) return;
          for (const [time, rows] of promises) expect(before(time, trip)).toEqual(rows);
          if (until > cti && before(Infinity, trip).some(({ enterAt }) => enterAt >= cti)) tried++;
        }
      }),
      { numRuns: 600 },
    );
    expect(tried).toBeGreaterThan(10);
  });
});
