import fc from "fast-check";
import { expect, test } from "vitest";
import { between, seededRandom } from "../../../backend/simulation/random.ts";
import { startTracking, track } from "../../../routing/tracking/tracker.ts";
import { fix, fixes, phone, place, plan, timeOf } from "./drives.ts";
import { runs, SEED } from "../../support/chance.ts";

const RUNS = { numRuns: runs(60), seed: SEED };
const BLOCK_M = 200;

/** Walks on a grid, which cross themselves, go round blocks again and turn back. */
const routes = fc
  .array(fc.constantFrom([1, 0], [0, 1], [-1, 0], [0, -1]), { minLength: 3, maxLength: 10 })
  .map((moves) => {
    const corners = [[0, 0]];
    for (const [x, y] of moves) corners.push([corners.at(-1)[0] + x * BLOCK_M, corners.at(-1)[1] + y * BLOCK_M]);
    return corners;
  });
const through = (corners, fields) => plan(corners, { via: [place(corners[1])], ...fields });

function noisy(pointAt, seed, metres = 15) {
  const random = seededRandom(seed);
  return (s) => pointAt(s).map((part) => part + between(random, -metres, metres));
}

test("a driver on plan is followed, never on a later pass, and says only that it has arrived", () => {
  fc.assert(
    fc.property(routes, fc.nat(), fc.constantFrom(1, 2, 5), (corners, seed, everyS) => {
      const route = through(corners);
      const driver = phone(route);
      for (const one of fixes(0, route.durationS + 5, noisy(route.point, seed), { everyS })) {
        const trueM = Math.min(route.lengthM, (one.at - timeOf(0)) / 100);
        expect(Math.abs(driver.feed(one).progress().alongM - trueM)).toBeLessThan(100);
      }
      expect(driver.kinds()).toEqual(["arrived"]);
    }),
    RUNS,
  );
});

test("repeats, faulty fixes and plans that change nothing make no difference to a drive with a wrong turn", () => {
  const faults = fc.constantFrom(
    (one) => one,
    (one) => ({ ...one, at: one.at - 5000 }),
    (one) => ({ ...one, at: one.at + 1, position: [0, 0] }),
    (one) => ({ ...one, at: one.at + 1, position: place([9000, 9000]) }),
    (one) => ({ ...one, at: one.at + 1, position: place([300, 300]), accuracyM: 400 }),
    (one) => ({ ...one, at: one.at - 1024 * 7 * 86_400_000 }),
    (one) => ({ ...one, at: one.at + 86_400_000 }),
  );
  fc.assert(
    fc.property(routes, fc.nat(), fc.dictionary(fc.nat(70).map(String), faults), (corners, seed, faultAt) => {
      const route = through(corners);
      const astray = (s) => route.point(Math.min(s, 45)).map((part) => part + Math.max(0, s - 45) * 7);
      const clean = fixes(0, 70, noisy(astray, seed));
      const troubled = phone(route);
      clean.forEach((one, n) => {
        troubled.feed(one, faultAt[n]?.(one) ?? []);
        if (faultAt[n] && n < 45 && troubled.progress().onRoute) troubled.route = through(corners, { revision: n + 2 });
      });
      expect(troubled.reports).toEqual(phone(route).feed(clean).reports);
    }),
    RUNS,
  );
});

test("a parallel road 20 m away is one deviation at most", () => {
  const route = through([
    [0, 0],
    [3000, 0],
  ]);
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const driver = phone(route).feed(
        fixes(
          0,
          280,
          noisy((s) => [s * 10, 20], seed, 32),
        ),
      );
      expect([[], ["off-route"]]).toContainEqual(driver.kinds());
    }),
    RUNS,
  );
});

test("whatever a device sends, one plan gets reports in order, none twice, and none after the arrival", () => {
  const metres = fc.integer({ min: -150, max: 150 });
  const measure = fc.option(fc.double(), { nil: undefined });
  const hops = fc.array(fc.tuple(fc.integer({ min: -20, max: 250 }), metres, metres, measure, measure), {
    maxLength: 80,
    size: "max",
  });
  fc.assert(
    fc.property(routes, hops, (corners, list) => {
      const route = through(corners);
      let [state, s, x, y] = [startTracking(), 0, 0, 0];
      const reports = list.flatMap(([seconds, east, north, speedMs, heading]) => {
        const before = JSON.stringify(state);
        const tracked = track(route, state, fix((s += seconds), [(x += east), (y += north)], { speedMs, heading }));
        expect(JSON.stringify(state)).toBe(before);
        expect(JSON.stringify(tracked)).not.toContain("null");
        state = tracked.state;
        return tracked.reports;
      });
      expect(reports.every(({ at }, n) => n === 0 || at > reports[n - 1].at)).toBe(true);
      const letters = reports.map(({ kind }) => kind[0]).join("");
      expect(letters).not.toMatch(/o.*o|p.*p|a.|s[^ra]|(^|[^s])r/);
    }),
    RUNS,
  );
});
