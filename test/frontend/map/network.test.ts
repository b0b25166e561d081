import { expect, test } from "vitest";
import { Network } from "../../../frontend/map/network.ts";

const twoWayRoad = (west, east) => ({
  ids: ["eastbound", "westbound"],
  names: ["High Street", "High Street"],
  classes: ["primary", "primary"],
  lines: [
    [west, 50, east, 50],
    [east, 50, west, 50],
  ],
  opposites: [1, 0],
});
const REACH = 1e-6;
const picked = (network, position) => network.ids[network.nearest(network.project(position), REACH)];

test.each([
  ["right", "eastbound", "westbound"],
  ["left", "westbound", "eastbound"],
])("where traffic keeps %s, the south side is %s and the north side %s", (side, south, north) => {
  const network = new Network(twoWayRoad(10, 10.01), side);
  expect(picked(network, [10.005, 49.9999])).toBe(south);
  expect(picked(network, [10.005, 50.0001])).toBe(north);
  expect(picked(network, [10.005, 50.01])).toBeUndefined();
});

test("a road across longitude 180 is one short piece", () => {
  const network = new Network(twoWayRoad(179.995, -179.995), "right");
  const [left, , right] = network.boxOf([0]);
  expect((right - left) * 360).toBeCloseTo(0.01);
  expect(Math.abs(network.middleOf([0])[0])).toBeCloseTo(180, 5);
  expect(network.headingOf(0)).toBe(90);
  expect(picked(network, [-179.998, 49.9999])).toBe("eastbound");
});

test("counts for segments of another map are left out", () => {
  const occupied = [
    { id: "westbound", count: 3 },
    { id: "demolished", count: 1 },
  ];
  expect([...new Network(twoWayRoad(10, 10.01), "right").countsOf(occupied)]).toEqual([0, 3]);
});
