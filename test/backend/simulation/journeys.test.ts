import { expect, test } from "vitest";
import { Journeys } from "../../../backend/simulation/journeys.ts";
import { legsOf } from "../../../backend/simulation/legs.ts";
import { Motion } from "../../../backend/simulation/motion.ts";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { Roads } from "../../../backend/simulation/roads.ts";
import { vehicleOf } from "../../../backend/simulation/vehicle.ts";
import { METRES_PER_DEGREE } from "../../../routing/graph/geo.ts";

//  A---B---C---D---E     Each piece is 300 m, and takes 30 s at 36 km/h.
//      |   |
//      F---G
const GRID = { A: [0, 0], B: [1, 0], C: [2, 0], D: [3, 0], E: [4, 0], F: [1, -1], G: [2, -1] };
const pointOf = (name) => GRID[name].map((cells) => (cells * 300) / METRES_PER_DEGREE);
const idOf = (piece) => `${piece}:${piece[0]}:${piece[1]}`;
const PIECES = ["AB", "BC", "CD", "DE", "BF", "FG", "GC"];
const map = {
  ids: PIECES.map(idOf),
  classes: PIECES,
  lines: PIECES.map((piece) => [...piece].flatMap(pointOf)),
};
const BUILD = { lanes: 1, freeFlowKmh: 36, capacityVph: 1800 };
const speed = { model: "forecast" };
const START = Date.parse("2026-03-02T08:00:00Z");
const at = (seconds) => START + seconds * 1000;

function tripAlong(route, more = {}, lateS = 0) {
  const time = (pieces) => new Date(at(lateS + pieces * 30)).toISOString();
  const segments = [...route.slice(1)].map((to, index) => {
    return { id: idOf(route[index] + to), distanceM: 300, enterAt: time(index), exitAt: time(index + 1) };
  });
  const plan = { segments, distanceM: 300 * segments.length, unbrokenFrom: 0, departAt: time(0) };
  return { id: "demo-1-0", revision: 1, reason: "declared", speed, ...plan, ...more };
}

/** Sends a vehicle from A to E every four seconds, through a CD that lets out so many an hour. */
function rush(capacityVph) {
  const roads = new Roads(map);
  const legs = legsOf(tripAlong("ABCDE"), roads);
  roads.learn(PIECES.map((piece) => ({ id: idOf(piece), ...BUILD, ...(piece === "CD" && { capacityVph }) })));
  const motion = new Motion(START);
  for (let index = 0; index < 150; index++) {
    motion.put(vehicleOf(String(index), speed, seededRandom(index)), legs, { leg: 0, offsetM: 0 }, at(index * 4));
  }
  return { motion, counts: () => legs.map(({ road }) => motion.countOn(road)) };
}

test("a bottleneck builds a queue, which spills back and then clears", () => {
  const wide = rush(1800);
  wide.motion.advance(at(500));
  expect(Math.max(...wide.counts())).toBeLessThan(11);

  const { motion, counts } = rush(360);
  const early = motion.advance(at(500));
  const [, before, narrow, after] = counts();
  expect(narrow).toBeGreaterThanOrEqual(39);
  expect(narrow).toBeLessThanOrEqual(41);
  expect(before).toBeGreaterThan(25);
  expect(after).toBeLessThan(5);

  const arrivals = [...early, ...motion.advance(at(2000))];
  expect(arrivals).toHaveLength(150);
  expect((arrivals[149].at - arrivals[0].at) / 149 / 1000).toBeCloseTo(10, 0);
  expect(counts()).toEqual([0, 0, 0, 0]);
});

test("the traffic is the same however often the clock is read", () => {
  const [once, often] = [rush(360).motion, rush(360).motion];
  const times = (arrivals) => arrivals.map(({ vehicle, at }) => [vehicle.id, at]);
  const stepped = Array.from({ length: 300 }, (_, step) => often.advance(at((step + 1) * 7))).flat();
  expect(times(stepped)).toEqual(times(once.advance(at(2100))));
});

/** One vehicle and its phone, against a server that the test speaks for. */
async function drive({ underWay = [] } = {}) {
  const server = { trip: tripAlong("ABCDE"), feed: [], incidents: [], reports: [], answer: () => server.trip };
  const client = {
    underWay: async () => ({ trips: underWay }),
    revisions: async () => ({ trips: server.feed.splice(0) }),
    segment: async (id) => ({ id, ...BUILD }),
    activeIncidents: async () => server.incidents,
    trip: async () => server.trip,
    report: async (_, report) => (server.reports.push(report), server.answer(report)),
  };
  const journeys = new Journeys(client, new Roads(map), 1, (error) => expect.unreachable(String(error)));
  let seconds = underWay.length > 0 ? 45 : 0;
  await journeys.drive(at(seconds));
  if (underWay.length === 0) journeys.expect(server.trip);
  return Object.assign(server, {
    journeys,
    kinds: () => server.reports.map(({ kind }) => kind),
    passed: () => journeys.whereabouts("demo-1-0").passed,
    revise: (trip) => server.feed.push((server.trip = trip)),
    async until(end) {
      while (seconds < end) {
        await journeys.drive(at(++seconds));
        await journeys.report(at(seconds));
      }
    },
  });
}

test("a lone vehicle is on time, and says only that it has arrived", async () => {
  const car = await drive();
  await car.until(300);
  expect(car.kinds()).toEqual(["arrived"]);
  expect(Math.abs(car.reports[0].at - at(120))).toBeLessThan(8000);
});

test("a late vehicle reports once", async () => {
  const car = await drive();
  car.answer = () => (car.trip = tripAlong("ABCDE", { revision: 2, reason: "progress" }, 30));
  await car.until(10);
  car.journeys.hold("demo-1-0", at(55));
  await car.until(38);
  expect(car.kinds()).toEqual([]);
  await car.until(300);
  expect(car.kinds()).toEqual(["progress", "arrived"]);
  expect(car.reports[0].position[0] * METRES_PER_DEGREE).toBeCloseTo(100, -1.3);
});

const DETOUR = tripAlong("ABFGCDE", { revision: 2, reason: "forecast" });

test("a new route is taken up silently before its fork", async () => {
  const car = await drive();
  await car.until(10);
  car.revise(DETOUR);
  await car.until(85);
  expect(car.passed()).toEqual(["AB", "BF"].map(idOf));
  expect(car.kinds()).toEqual([]);
});

test("past the fork of a new route, the vehicle reports that it is off it", async () => {
  const car = await drive();
  car.answer = () => (car.trip = tripAlong("ABCDE", { revision: 3, reason: "off-route" }));
  await car.until(40);
  car.revise(DETOUR);
  await car.until(100);
  expect(car.passed()).toEqual(["AB", "BC", "CD"].map(idOf));
  expect(car.kinds()).toEqual(["off-route"]);
});

test("a closure holds a vehicle, which asks for another way, and drives on when it is lifted", async () => {
  const car = await drive();
  car.incidents = [{ effect: "closed", segments: [idOf("CD")] }];
  await car.until(110);
  expect(car.passed()).toEqual([idOf("AB")]);
  expect(car.kinds()).toEqual(["replan"]);
  car.incidents = [];
  await car.until(200);
  expect(car.kinds().at(-1)).toBe("arrived");
});

test("a lower limit slows a vehicle", async () => {
  const car = await drive();
  car.incidents = [{ effect: "speed", kmh: 9, segments: [idOf("BC")] }];
  await car.until(300);
  expect(Math.abs(car.reports.at(-1).at - at(210))).toBeLessThan(14_000);
});

test("a trip that someone cancels leaves the road", async () => {
  const car = await drive();
  await car.until(10);
  car.revise(tripAlong("AB", { revision: 2, reason: "cancelled" }));
  await car.until(300);
  expect(car.kinds()).toEqual([]);
});

test("after a restart, the demo's own trips are driven on from where their plans have them", async () => {
  const car = await drive({ underWay: [tripAlong("ABCDE"), tripAlong("ABCDE", { id: "van-7" })] });
  expect(car.passed()).toEqual([idOf("AB")]);
  await car.until(300);
  expect(car.kinds()).toEqual(["arrived"]);
});
