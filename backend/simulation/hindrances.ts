import type { Incident } from "../protocol/incidents.ts";
import type { Hindrance } from "./motion.ts";
import type { Build } from "./roads.ts";

/** What a driver notices of an incident. */
type Obstacle = Pick<Incident, "segments" | "effect" | "lanesLost" | "capacityShare" | "kmh">;

function narrowed(build: Build, { effect, lanesLost = 1, capacityShare = 1, kmh = Infinity }: Obstacle): Build {
  switch (effect) {
    case "closed":
      return { ...build, capacityVph: 0 };
    case "lanes": {
      // Where no whole lane is left, the traffic takes turns to get by.
      const left = Math.max(0.5, build.lanes - lanesLost);
      return { ...build, lanes: Math.ceil(left), capacityVph: (build.capacityVph * left) / build.lanes };
    }
    case "capacity":
      return { ...build, capacityVph: build.capacityVph * capacityShare };
    case "speed":
      return { ...build, freeFlowKmh: Math.min(build.freeFlowKmh, kmh) };
  }
}

/** By the id of the segment. Incidents on one segment add up. */
export function hindrancesOf(obstacles: Obstacle[]): Map<string, Hindrance> {
  const hindrances = new Map<string, Hindrance>();
  for (const obstacle of obstacles) {
    for (const id of obstacle.segments) {
      const earlier = hindrances.get(id);
      hindrances.set(id, (build) => narrowed(earlier?.(build) ?? build, obstacle));
    }
  }
  return hindrances;
}
