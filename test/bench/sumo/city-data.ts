/** All that the city of the case `background` knows: zones, a wrong matrix, a time profile and where its detectors are. */
import { seededRandom } from "../../../backend/simulation/random.ts";
import { fixOn } from "./demand.ts";
import { isMainRoad } from "./network.ts";

/** The share of the hour's trips that leave in each quarter of it. */
export const QUARTERS = [0.2, 0.3, 0.3, 0.2];
export const QUARTER_S = 900;
const ZONES_A_SIDE = 5;
const CELL_ERROR = 0.3;
export const ERRORS = ["mixed", "high", "low"];
const DETECTORS = 40;

/** Takes trips that leave evenly over the hour, and bunches them by `QUARTERS`. */
export function peaked(trips) {
  return trips.map((trip, index) => {
    let [share, quarter] = [index / trips.length, 0];
    while (share >= QUARTERS[quarter]) share -= QUARTERS[quarter++];
    return { ...trip, departS: Math.floor((quarter + share / QUARTERS[quarter]) * QUARTER_S) };
  });
}

/** A grid over the network, and the zone of an edge's middle. */
export function zonesOf({ junctions }) {
  const [lons, lats] = [0, 1].map((axis) => {
    const values = junctions.map(({ position }) => position[axis]);
    const [least, most] = [Math.min(...values) - 1e-4, Math.max(...values) + 1e-4];
    return Array.from({ length: ZONES_A_SIDE + 1 }, (_, line) => least + ((most - least) * line) / ZONES_A_SIDE);
  });
  const zones = lons.slice(1).flatMap((east, x) =>
    lats.slice(1).map((north, y) => {
      const [west, south] = [lons[x], lats[y]];
      const ring = [
        [west, south],
        [east, south],
        [east, north],
        [west, north],
        [west, south],
      ];
      return { id: `z${x}${y}`, polygons: [[ring]] };
    }),
  );
  const stripOf = (lines, value) => lines.slice(1, -1).filter((line) => line <= value).length;
  const zoneOf = (edge) => {
    const [lon, lat] = fixOn(edge, 0.5).position;
    return `z${stripOf(lons, lon)}${stripOf(lats, lat)}`;
  };
  return { zones, zoneOf };
}

/** Every cell is 30 % too high or too low: by the toss of a coin, or all the same way. */
export function wrongMatrix(trips, zoneOf, seed, error = "mixed") {
  const cells = new Map();
  for (const { origin, target } of trips) {
    const [from, to] = [zoneOf(origin), zoneOf(target)];
    cells.set(`${from} ${to}`, { from, to, vehicles: (cells.get(`${from} ${to}`)?.vehicles ?? 0) + 1 });
  }
  const random = seededRandom(seed, 1);
  const signOf = { mixed: () => (random() < 0.5 ? -1 : 1), high: () => 1, low: () => -1 }[error];
  return [...cells.values()].map((cell) => ({ ...cell, vehicles: cell.vehicles * (1 + CELL_ERROR * signOf()) }));
}

/**
 * A main road runs one way, from one place where main roads meet or part to the next. It is given as its longest edge,
 * so the edges just before and after a detector are not counted as roads without one.
 */
export function mainRoadsOf({ edges }) {
  const along = (edge, direction) =>
    [...edge[direction]].filter((other) => isMainRoad(other) && !(other.to === edge.from && other.from === edge.to));
  const sequel = (edge, direction, back) => {
    const [only, ...others] = along(edge, direction);
    return only && others.length === 0 && along(only, back).length === 1 ? only : undefined;
  };
  const starts = edges.filter((edge) => isMainRoad(edge) && !sequel(edge, "previous", "next"));
  return starts.map((start) => {
    let longest = start;
    for (let edge = start; edge; edge = sequel(edge, "next", "previous"))
      if (edge.lengthM > longest.lengthM) longest = edge;
    return longest;
  });
}

/** By lot, however busy the roads are. */
export function placeDetectors(roads, seed) {
  const random = seededRandom(seed, 2);
  const shuffled = roads.map((road) => ({ road, lot: random() })).sort((a, b) => a.lot - b.lot);
  const inOrder = shuffled.map(({ road }) => road);
  return { watched: inOrder.slice(0, DETECTORS), unwatched: inOrder.slice(DETECTORS) };
}

export function cityOf(network, trips, seed) {
  const { zones, zoneOf } = zonesOf(network);
  const roads = mainRoadsOf(network);
  const matrices = Object.fromEntries(ERRORS.map((error) => [error, wrongMatrix(trips, zoneOf, seed, error)]));
  return { zones, matrices, roads, ...placeDetectors(roads, seed) };
}
