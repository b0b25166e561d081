import { distanceM } from "../../../routing/graph/geo.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Intent } from "../../protocol/trips.ts";
import type { Crowd } from "../../protocol/what-if.ts";

/** Stepping by the golden ratio spreads any run of picks evenly over a list, with no random numbers. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** The trips of a crowd, whose other ends are spread over the streets around. `field` is what an error calls it, if anything. */
export function tripsOf(crowd: Crowd, field: string, graph: RoadGraph, now: number): Intent[] {
  const { position, direction, count, start = now, overS, radiusM, parkingM = 0 } = crowd;
  const streets = Array.from({ length: graph.segmentCount }, (_, segment) => segment)
    .filter((segment) => graph.rankOf(segment) >= 2 && graph.rankOf(segment) <= 5 && graph.allows(segment))
    .map((segment) => positionOf({ segment, offsetM: graph.lengthOf(segment) / 2 }, graph));
  const [ends, parking] = [radiusM, parkingM].map((reachM) =>
    streets.filter((one) => distanceM(one, position) <= reachM),
  );
  if (ends.length === 0)
    throw new Problem("off-map", `${field && `${field}.`}position: has no street within ${radiusM} m`);
  return Array.from({ length: count }, (_, index) => {
    const end = ends[Math.floor(((index * GOLDEN) % 1) * ends.length)];
    const venue = parking.at(index % (parking.length || 1)) ?? position;
    return {
      start: direction === "to" ? end : venue,
      destination: direction === "to" ? venue : end,
      via: [],
      departAt: start + Math.round((overS * 1000 * index) / count),
      policy: "fastest",
      speed: { model: "forecast" },
    };
  });
}
