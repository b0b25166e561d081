import { expect, test } from "vitest";
import { Intent, Policy } from "../../../backend/protocol/trips.ts";
import { driversOf, MINUTE_MS, RUSH_PERIOD_MS, tripsPerHour } from "../../../backend/simulation/demand.ts";
import { readStreets } from "../../../backend/simulation/streets.ts";
import { surveyTown } from "../../../backend/simulation/town.ts";
import { distanceM } from "../../../routing/graph/geo.ts";

const peakAt = Date.parse("2026-03-02T08:00:00Z");
const minute = peakAt / MINUTE_MS;

/** Streets that run east from each point of a square lattice, in degrees. */
function lattice(roadClass, [west, south], side, spacing) {
  return Array.from({ length: side * side }, (_, index) => {
    const [lon, lat] = [west + (index % side) * spacing, south + Math.floor(index / side) * spacing];
    return { roadClass, line: [lon, lat, lon + spacing, lat] };
  });
}

function townOf(...districts) {
  const roads = districts.flat();
  return surveyTown(
    readStreets({
      ids: roads.map((_, index) => `${index}:${index}:${index + 1}`),
      names: roads.map(() => ""),
      classes: roads.map(({ roadClass }) => roadClass),
      lines: roads.map(({ line }) => line),
      opposites: roads.map(() => -1),
    }),
  );
}

const suburbs = lattice("residential", [10, 0], 30, 0.003);
const downtown = lattice("secondary", [10.06, 0.06], 12, 0.0007);
const town = townOf(suburbs, downtown);
const intentsOf = (demand, minutes) =>
  Array.from({ length: minutes }, (_, later) => driversOf(demand, minute + later).map(({ intent }) => intent)).flat();

test("the centre is found where the roads are densest, and more trips end there than start there", () => {
  const middle = [10.064, 0.064];
  expect(distanceM(town.centres[0], middle)).toBeLessThan(600);

  const intents = intentsOf({ town, seed: 1, peakAt }, 20);
  const central = (end) => intents.filter((intent) => distanceM(intent[end], middle) < 1500).length;
  expect(central("destination")).toBeGreaterThan(2 * central("start"));
});

test("the rush builds, ebbs and comes round again", () => {
  const rate = (periods) => tripsPerHour({ town, seed: 1, peakAt }, peakAt + periods * RUSH_PERIOD_MS);
  expect(rate(-0.25)).toBeLessThan(rate(0));
  expect(rate(0.5)).toBeLessThan(rate(0) / 2);
  expect(rate(0.5)).toBeGreaterThan(0);
  expect(rate(10_000)).toBeCloseTo(rate(0));
});

test("demand grows with the map, up to a limit", () => {
  const peakOf = (side) =>
    tripsPerHour({ town: townOf(lattice("residential", [10, 0], side, 0.003)), seed: 1, peakAt }, peakAt);
  expect(peakOf(20)).toBeCloseTo(4 * peakOf(10), -1);
  expect(peakOf(120)).toBe(peakOf(100));
});

test("intents are valid, have ids of their own, and mix every policy and speed model", () => {
  const intents = intentsOf({ town, seed: 1, peakAt }, 10).map((intent) => Intent.parse(intent));
  expect(new Set(intents.map(({ id }) => id)).size).toBe(intents.length);
  expect(new Set(intents.map(({ policy }) => policy))).toEqual(new Set(Policy.options));
  expect(new Set(intents.map(({ speed }) => speed.model)).size).toBe(3);
});

test("a seed replays the same drivers, and an id keeps its intent when the peak moves", () => {
  const intents = intentsOf({ town, seed: 1, peakAt }, 1);
  expect(intentsOf({ town, seed: 1, peakAt }, 1)).toEqual(intents);
  expect(intentsOf({ town, seed: 2, peakAt }, 1)[0]).not.toEqual(intents[0]);

  const offPeak = intentsOf({ town, seed: 1, peakAt: peakAt + RUSH_PERIOD_MS / 2 }, 1);
  expect(offPeak.length).toBeGreaterThan(0);
  expect(offPeak).toEqual(intents.slice(0, offPeak.length));
});

test("a map of one service road still has drivers", () => {
  const intents = intentsOf({ town: townOf(lattice("service", [10, 0], 1, 0.001)), seed: 1, peakAt }, 5);
  expect(intents.map((intent) => Intent.parse(intent)).length).toBeGreaterThan(0);
});

test("a crowd takes its drivers from the town's, and goes its own way", () => {
  const crowd = { starts: [[10, 0]], destinations: [[10.01, 0]], peakVph: 600, lagMs: 0 };
  const intents = intentsOf({ town, seed: 1, peakAt, crowds: [crowd] }, 1);
  expect(intents.filter(({ destination }) => destination === crowd.destinations[0])).toHaveLength(10);
  expect(new Set(intents.map(({ id }) => id)).size).toBe(intentsOf({ town, seed: 1, peakAt }, 1).length);
});
