import { UsageError } from "../../../backend/cli/flags.ts";
import { lottery, seededRandom } from "../../../backend/simulation/random.ts";
import { distanceM, headingOf } from "../../../routing/graph/geo.ts";
import { coreOf } from "./paths.ts";

/** Second 0 of a simulation: eight on a Monday morning. */
const START_MS = Date.parse("2026-03-02T08:00:00Z");
export const timeOf = (seconds) => START_MS + seconds * 1000;
export const secondsOf = (time) => (new Date(time).getTime() - START_MS) / 1000;

const SHORTEST_END_M = 40;
const SHORTEST_TRIP_M = 1000;
const MOST_DRAWS = 10_000;

/** What a receiver would give at a share of the way along an edge. */
export function fixOn({ line }, share) {
  const lengths = line.slice(1).map((position, index) => distanceM(line[index], position));
  let remainingM = share * lengths.reduce((sum, length) => sum + length);
  let piece = 0;
  while (piece < lengths.length - 1 && remainingM >= lengths[piece]) remainingM -= lengths[piece++];
  const [from, to, part] = [line[piece], line[piece + 1], remainingM / lengths[piece] || 0];
  return {
    position: [0, 1].map((axis) => from[axis] + part * (to[axis] - from[axis])),
    heading: Math.round(headingOf(from, to)) % 360,
  };
}

/** Trips at a steady rate between the middles of edges, which are drawn by their length of lane. */
export function drawTrips({ edges }, count, spanS, seed) {
  const core = coreOf(edges);
  const ends = edges.filter(
    (edge) => core.has(edge) && edge.lengthM >= SHORTEST_END_M && !/motorway/.test(edge.highway),
  );
  const [draw, random] = [lottery(ends.map((edge) => edge.lengthM * edge.carLanes.length)), seededRandom(seed)];
  return Array.from({ length: count }, (_, index) => {
    for (let draws = 0; draws < MOST_DRAWS && ends.length > 0; draws++) {
      const [origin, target] = [ends[draw(random)], ends[draw(random)]];
      if (distanceM(origin.from.position, target.to.position) >= SHORTEST_TRIP_M)
        return { id: `trip-${index}`, departS: Math.floor((index * spanS) / count), origin, target };
    }
    throw new UsageError(`The map or --bbox is too small: its roads allow no trip of ${SHORTEST_TRIP_M} m.`);
  });
}

/** Evenly spread over the departures. */
export function shareOf(trips, share) {
  return trips.filter((_, index) => Math.floor((index + 1) * share) > Math.floor(index * share));
}

/** The body that books a trip. */
export function intentOf({ id, departS, origin, target }) {
  const { position: start, heading } = fixOn(origin, 0.5);
  return { id, start, heading, destination: fixOn(target, 0.5).position, departAt: timeOf(departS) };
}

/** The same trip in SUMO's terms. */
export function vehicleOf({ id, departS, origin, target }) {
  const [departPos, arrivalPos] = [origin.lengthM / 2, target.lengthM / 2];
  return { id, depart: departS, departLane: "best", departPos, departSpeed: "max", arrivalPos };
}
