import { booleanPointInPolygon } from "@turf/boolean-point-in-polygon";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PlannedMotion } from "../../../backend/space/motion.ts";
import { merged } from "../../../backend/stream/intervals.ts";
import { Plan } from "../../../backend/trips/plan.ts";
import { splitAtTime, startOf } from "../../../backend/trips/stretches.ts";
import { distanceM, wrapDegrees } from "../../../routing/graph/geo.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import { projectOnLine } from "../../../routing/graph/polyline.ts";
import { BERLIN, drawBorough, FIJI, START } from "./places.ts";

//   . p   q r   s
//   .   1     2
//   A---B---C---D
//   |   3   | 4 |
//   | t   u |v  |w
//   |       |   |
//   E---F---G---H
//   .      k    x
const boroughs = { Berlin: await drawBorough(BERLIN), Fiji: await drawBorough(FIJI) };

describe.each(Object.entries(boroughs))("in %s", (_, borough) => {
  const { book, call, drive, graph, index, line, motionOf, nearness, network } = borough;
  const { point, polygon, polygons, position, report, when } = borough;
  const stretch = (letters, fromS, toS, more) => {
    const segment = typeof letters === "string" ? index(letters) : letters;
    const [enterAt, exitAt] = [START + fromS * 1000, START + toS * 1000];
    return { segment, fromM: 0, toM: network.lengthOf(segment), enterAt, exitAt, ...more };
  };
  const motionAlong = (...stretches) => new PlannedMotion(Plan.of(stretches, network), network);

  describe("in a straight line", () => {
    test("two vehicles that meet are near for as long as they close and part", () => {
      expect(when("ST_DWithin", drive("AD"), drive("DA"), 200)).toEqual([[50, 70]]);
      expect(when("ST_DWithin", drive("AD"), drive("DA", 200), 200)).toEqual([]);
    });

    test("one that follows another is near for as long as both drive, or never", () => {
      expect(when("ST_DWithin", drive("AD"), drive("AD", 10), 101)).toEqual([[10, 120]]);
      expect(when("ST_DWithin", drive("AD"), drive("AD", 10), 99)).toEqual([]);
    });

    test("a point, a line and a polygon have round ends", () => {
      expect(when("ST_DWithin", drive("AD"), point("u"), 250)).toEqual([[45, 75]]);
      expect(when("ST_DWithin", line("tu"), drive("AD"), 250)).toEqual([[5, 75]]);
      expect(when("ST_DWithin", drive("AD"), polygon("pqut"), 50)).toEqual([[15, 65]]);
    });

    test("a vehicle is in a zone but not in its hole, and in each part of one", () => {
      expect(when("ST_Within", drive("AD"), polygon("pqut"))).toEqual([[20, 60]]);
      expect(when("ST_Contains", polygon("pAExws", "1243"), drive("BD"))).toEqual([[60, 80]]);
      expect(when("ST_Within", drive("AD"), polygons("pqut", "2sw4"))).toEqual([
        [20, 60],
        [100, 120],
      ]);
      expect(when("ST_Within", polygon("pqut"), drive("AD"))).toEqual([]);
    });

    test("one that drives along an outline meets the zone and is not within it", () => {
      expect(when("ST_Intersects", drive("AD"), polygon("BCGF"))).toEqual([[40, 80]]);
      expect(when("ST_Within", drive("AD"), polygon("BCGF"))).toEqual([]);
    });

    test("crossing a line takes one millisecond", () => {
      const [[start, end], ...more] = nearness("ST_Intersects", drive("AD"), line("qu")).during(
        drive("AD"),
        line("qu"),
      );
      expect([Math.round((start - START) / 100), end - start, more]).toEqual([600, 1, []]);
    });

    test("a stop in a zone keeps the vehicle there", () => {
      const stopped = report(book("AD"), 40, { kind: "stopped", position: position("B"), until: START + 340_000 });
      expect(when("ST_Within", motionOf(stopped), polygon("pqut"))).toEqual([[20, 360]]);
      expect(when("ST_DWithin", motionOf(stopped), drive("DA", 100), 100)).toEqual([[170, 190]]);
    });

    test("in a gap a vehicle is nowhere", () => {
      const gapped = motionAlong(stretch("AC", 0, 80), stretch("CD", 200, 240, { broken: true }));
      const always = [
        [0, 80],
        [200, 240],
      ];
      expect(when("ST_DWithin", gapped, point("C"), 5000)).toEqual(always);
      expect(when("ST_DWithin", gapped, gapped, 0)).toEqual(always);
      expect(when("ST_RoadDWithin", gapped, point("C"), 5000)).toEqual(always);
      expect(call("ST_At", gapped, START + 100_000)).toBeNull();
      expect(distanceM(gapped.at(START + 100_000), position("C"))).toBeLessThan(0.01);
      expect(call("ST_Path", gapped).type).toBe("MultiLineString");
    });

    test("a segment that the map has lost is driven as it was drawn", () => {
      const details = { ...graph.describe(0), id: "9:9:9", line: line("tu").coordinates, lengthM: 400 };
      const lost = network.retire(details);
      const [one, other] = [motionAlong(stretch(lost, 0, 40)), motionAlong(stretch(lost, 10, 50))];
      expect(when("ST_DWithin", one, point("u"), 100)).toEqual([[30, 40]]);
      expect(when("ST_RoadDWithin", other, one, 150)).toEqual([[10, 40]]);
    });

    test("a distance below zero is refused", () => {
      expect(() => when("ST_DWithin", drive("AD"), point("u"), -1)).toThrow("metres: a distance must be 0 or more");
    });
  });

  describe("by road", () => {
    test("a vehicle on the next street is far", () => {
      expect(when("ST_DWithin", drive("AD"), drive("EH"), 450)).toEqual([[0, 120]]);
      expect(when("ST_RoadDWithin", drive("AC"), drive("EG"), 500)).toEqual([
        [0, 5],
        [75, 80],
      ]);
    });

    test("the drive is from the first to the second, so a one-way street counts one way", () => {
      expect(when("ST_RoadDWithin", drive("DH"), point("w"), 100)).toEqual([[10, 20]]);
      expect(when("ST_RoadDWithin", point("w"), drive("DH"), 100)).toEqual([[20, 30]]);
      expect(when("ST_RoadDWithin", drive("DH", 5), drive("DH"), 100)).toEqual([[5, 40]]);
      expect(when("ST_RoadDWithin", drive("DH"), drive("DH", 5), 100)).toEqual([]);
    });

    test("a zone is reached where a road enters it", () => {
      expect(when("ST_RoadDWithin", drive("EAD"), polygon("pqut"), 300)).toEqual([[30, 130]]);
      expect(when("ST_RoadDWithin", drive("AD"), polygon("3tu"), 5000)).toEqual([]);
    });
  });

  describe("on random trips", () => {
    const junction = fc.constantFrom(..."ABCDEFGHk");
    const spot = fc.constantFrom(..."ABCDEFGHkpqrstuvwx1234");
    const motions = fc
      .record({
        route: fc.uniqueArray(junction, { minLength: 2, maxLength: 3 }),
        leaveS: fc.integer({ min: 0, max: 60 }),
        kmh: fc.integer({ min: 25, max: 90 }),
        stop: fc.option(fc.tuple(junction, fc.integer({ min: 1, max: 100 }), fc.boolean())),
      })
      .map(({ route, leaveS, kmh, stop }) => {
        const trip = book(route.join(""), leaveS, { speed: { model: "constant", kmh } });
        if (!stop) return motionOf(trip);
        const [where, afterS, isFinal] = stop;
        const nowS = leaveS + afterS;
        const body = { kind: "stopped", position: position(where), until: START + (nowS + 20) * 1000 };
        return motionOf(report(trip, nowS, body, isFinal ? nowS - 1 : 0));
      });
    const corners = (count) => fc.uniqueArray(spot, { minLength: count, maxLength: count }).map((all) => all.join(""));
    const zones = fc.oneof(
      corners(3).map(polygon),
      fc.constantFrom(polygon("pAExws", "1243"), polygons("pqut", "2sw4"), call("ST_Buffer", line("tvx"), 170)),
    );
    const fixed = fc.oneof(spot.map(point), corners(3).map(line), zones);
    const radii = fc.integer({ min: 1, max: 900 });

    /** The slow way to a position, which shares nothing with the pieces. */
    function sampled({ plan }, time) {
      if (plan.segmentAt(time) < 0) return undefined;
      return positionOf(startOf(splitAtTime(plan.drive(network), time)[1]), network);
    }
    const ringsOf = ({ type, coordinates }) =>
      ({ Point: [[coordinates, coordinates]], LineString: [coordinates], Polygon: coordinates })[type] ??
      coordinates.flat();
    const outlineM = (here, geometry) =>
      Math.min(...ringsOf(geometry).map((one) => projectOnLine(one, here).distanceM));
    const centred = (part) =>
      typeof part[0] === "number" ? [wrapDegrees(part[0] - position("A")[0]), part[1]] : part.map(centred);
    const encloses = ({ type, coordinates }, here) =>
      type.endsWith("Polygon") && booleanPointInPolygon(centred(here), { type, coordinates: centred(coordinates) });

    /** Looking only where stays say to, a part at a time, finds all the intervals to the millisecond. */
    function checkParts({ staysOf, between }, values, intervals) {
      const [narrow, wide] = [0, 1].map((i) => staysOf(values[i], i === 1, values.slice(2), -Infinity, Infinity));
      const parts = narrow.flatMap((one) =>
        wide.flatMap((other) => {
          const [from, to] = [Math.max(one.start, other.start), Math.min(one.end, other.end)];
          if (one.key !== other.key || from >= to) return [];
          return between(from, to, ...values).map(([start, end]) => [Math.max(start, from), Math.min(end, to)]);
        }),
      );
      expect(merged(parts.filter(([start, end]) => start < end))).toEqual(intervals);
    }

    /** `spareM` says by how much the condition holds at a time. Close to zero, either answer will do. */
    function check(name, values, spareM, stepMs = 613) {
      const { during, keysOf, moving } = nearness(name, ...values);
      const intervals = during(...values);
      const bounds = intervals.flat();
      expect(bounds.every((time, i) => Number.isInteger(time) && (i === 0 || bounds[i - 1] < time))).toBe(true);
      const times = bounds.flatMap((time) => [time - 20, time + 20]);
      for (let time = START - stepMs; time < START + 400_000; time += stepMs) times.push(time);
      for (const time of times) {
        const holds = intervals.some(([start, end]) => start <= time && time < end);
        const differs = (spare) => Math.abs(spare) > 0.12 && holds !== spare > 0;
        // Ends are rounded, and a plan that a report has hurried can go a long way in a millisecond.
        if ([time, time - 1, time + 1].every((near) => differs(spareM(near)))) {
          expect.fail(`At ${time - START} ms it is ${spareM(time)} m within`);
        }
      }
      if (moving) checkParts(moving, values, intervals);
      if (intervals.length === 0) return;
      const keys = new Set(keysOf(0, values[0], values.slice(2)));
      expect(keysOf(1, values[1], values.slice(2)).some((key) => keys.has(key))).toBe(true);
    }
    const holds = (...parts) => fc.assert(fc.property(...parts), { numRuns: 40 });

    test("two vehicles are near when samples say so", () => {
      holds(motions, motions, radii, (one, other, metres) =>
        check("ST_DWithin", [one, other, metres], (time) => {
          const [a, b] = [sampled(one, time), sampled(other, time)];
          return a && b ? metres - distanceM(a, b) : -Infinity;
        }),
      );
    });

    test("a vehicle is near a geometry when samples say so", () => {
      holds(motions, fixed, radii, (motion, geometry, metres) =>
        check("ST_DWithin", [motion, geometry, metres], (time) => {
          const here = sampled(motion, time);
          return !here ? -Infinity : encloses(geometry, here) ? metres : metres - outlineM(here, geometry);
        }),
      );
    });

    test("a vehicle is in a zone when samples say so", () => {
      holds(motions, zones, (motion, zone) =>
        check("ST_Within", [motion, zone], (time) => {
          const here = sampled(motion, time);
          return here ? outlineM(here, zone) * (encloses(zone, here) ? 1 : -1) : -Infinity;
        }),
      );
    });

    test("things are near by road when the router says so", () => {
      const things = fc.oneof(motions, motions, spot.map(point));
      const junctions = [..."ACDEFGH"].map(position);
      const placeOf = (thing, time) => (thing.type === "Point" ? thing.coordinates : sampled(thing, time));
      holds(things, things, radii, (one, other, metres) => {
        fc.pre(one.type === "Motion" || other.type === "Motion");
        const spareM = (time) => {
          const ends = [placeOf(one, time), placeOf(other, time)];
          if (!ends[0] || !ends[1]) return -Infinity;
          // The router takes a vehicle at a junction to be on all its roads, and one beside another to be with it.
          const isAt = (end, place) => distanceM(end, place) < 0.1;
          const moving = ends.filter((_, i) => [one, other][i].type === "Motion");
          if (isAt(...ends) || moving.some((end) => junctions.some((place) => isAt(end, place)))) return 0;
          return metres - call("ST_RoadDistance", ...ends.map((end) => call("ST_Point", ...end)));
        };
        check("ST_RoadDWithin", [one, other, metres], spareM, 3701);
      });
    });

    test("a track passes through the positions at its times", () => {
      holds(motions, fc.integer({ min: -10, max: 300 }), (motion, fromS) => {
        const from = START + fromS * 1000;
        const { coordinates, times } = motion.track(from);
        expect(times[0]).toBeGreaterThanOrEqual(Math.min(from, motion.plan.arriveAt));
        expect(times).toEqual(times.toSorted((a, b) => a - b));
        for (let i = 1; i < times.length; i++) {
          const middle = (times[i - 1] + times[i]) / 2;
          const here = times[i] - times[i - 1] > 100 && sampled(motion, middle);
          if (!here) continue;
          expect(distanceM(motion.at(middle), here)).toBeLessThan(0.001);
          expect(projectOnLine(coordinates.slice(i - 1, i + 1), here).distanceM).toBeLessThan(0.05);
        }
      });
    });
  });

  test("keys are few, even for a zone as large as the world, and tell places and times apart", () => {
    const keysOf = (thing, other, ...rest) => nearness("ST_DWithin", thing, other).keysOf(0, thing, rest);
    const share = (one, other, metres) =>
      keysOf(one, other, metres).some((key) => keysOf(other, one, metres).includes(key));
    const world = call("ST_MakeEnvelope", -180, -90, 180, 90);
    expect(keysOf(world, point("A"), 0).length).toBeLessThan(5000);
    expect(keysOf(drive("AD"), point("A"), 5000).length).toBeLessThanOrEqual(4);
    expect(share(world, drive("AD"), 0)).toBe(true);
    expect(share(drive("AD"), drive("AD", 900), 100)).toBe(false);
    expect(share(point("A"), call("ST_Point", position("A")[0] + 0.03, position("A")[1]), 100)).toBe(false);
  });

  test("points anywhere share a key if they are near", () => {
    const number = (min, max) => fc.double({ min, max, noNaN: true });
    const lons = fc.oneof(
      number(-180, 180),
      number(-0.1, 0.1).map((lon) => wrapDegrees(position("A")[0] + 180 + lon)),
    );
    fc.assert(
      fc.property(lons, number(-85, 85), number(-0.2, 0.2), number(-0.2, 0.2), (lon, lat, east, north) => {
        const [one, other] = [call("ST_Point", lon, lat), call("ST_Point", lon + east, lat + north)];
        const rest = [call("ST_Distance", one, other)];
        const { keysOf } = nearness("ST_DWithin", one, other);
        expect(keysOf(0, one, rest).some((key) => keysOf(1, other, rest).includes(key))).toBe(true);
      }),
    );
  });
});
