import type { SegmentIndex } from "../graph/roads.ts";
import { TOLL, type GraphTables, type SegmentTables } from "../graph/tables.ts";
import { bitOf } from "../osm/access.ts";
import { ROAD_CLASSES } from "../osm/road-classes.ts";
import { customize, type ArcWeights, type Hierarchy } from "./hierarchy.ts";
import type { Profile } from "./profile.ts";
import type { Avoid, Policy } from "./routes.ts";

/** A metre of highway weighs a day, so `avoid-highways` takes any detour first, and only then looks at the time. */
export const HIGHWAY_MS_PER_M = 86_400_000;

/** What a policy and the kinds of road to avoid make of the map, before anything that is particular to one trip. */
export class Metric {
  /** The same for metrics whose costs are the same on empty roads. */
  readonly key: string;
  /** Whether it is the time of a car that avoids nothing. */
  readonly isPlain: boolean;
  /** What a millisecond costs: 1, or 0 where only distance counts. */
  readonly perMs: number;
  /** The least that a millisecond of the map's turn delays costs. It moves in tenths, so that bounds can be kept. */
  readonly perTurnMs: number;
  readonly #segments: SegmentTables;
  readonly #classBit: number;
  readonly #avoidedFlags: number;
  /** By road class: what a metre costs, which is infinite on a road to avoid. */
  readonly #perM: Float64Array;

  constructor(
    tables: GraphTables,
    profile: Profile,
    policy: Policy,
    { tolls, ferries, motorways }: Avoid = {},
    turnShare = 1,
  ) {
    const measure = policy === "free-flow" ? "fastest" : policy;
    const tenths = Math.floor(10 * turnShare);
    this.key = [
      profile.vehicleClass,
      measure,
      tolls && "tolls",
      ferries && "ferries",
      motorways && "motorways",
      tenths < 10 && `${tenths}/10`,
    ]
      .filter(Boolean)
      .join(" ");
    this.isPlain = profile.vehicleClass === "car" && measure === "fastest" && !tolls && !ferries && !motorways;
    this.perMs = policy === "shortest" ? 0 : 1;
    this.perTurnMs = (this.perMs * tenths) / 10;
    this.#segments = tables.segments;
    this.#classBit = bitOf(profile.vehicleClass);
    this.#avoidedFlags = tolls ? TOLL : 0;
    this.#perM = new Float64Array(ROAD_CLASSES.length).map((_, row) => {
      const { name } = ROAD_CLASSES[row];
      if ((ferries && name === "ferry") || (motorways && name.startsWith("motorway"))) return Infinity;
      if (policy === "avoid-highways" && (name.startsWith("motorway") || name.startsWith("trunk")))
        return HIGHWAY_MS_PER_M;
      return policy === "shortest" ? 1 : 0;
    });
  }

  /** What a whole segment costs apart from its time. Infinite if it may not be used. */
  fixedCost(segment: SegmentIndex): number {
    const segments = this.#segments;
    if (!(segments.classes[segment] & this.#classBit) || segments.flags[segment] & this.#avoidedFlags) return Infinity;
    const perM = this.#perM[segments.roadClass[segment]];
    // Whole metres, so that sums this large stay exact to the millisecond.
    return perM * (perM > 1 ? Math.ceil(segments.lengthM[segment]) : segments.lengthM[segment]);
  }
}

/** Lower bounds for a metric, given a time for each segment that no vehicle beats, and any surcharges that all pay. */
export function boundsOf(
  tables: GraphTables,
  hierarchy: Hierarchy,
  profile: Profile,
  metric: Metric,
  leastMs: ArrayLike<number> = profile.freeFlowMs,
  prices: Iterable<[SegmentIndex, number]> = [],
): ArcWeights {
  const weights = new Float64Array(leastMs.length);
  for (let segment = 0; segment < weights.length; segment++) {
    const drivingMs = leastMs[segment] > profile.freeFlowMs[segment] ? leastMs[segment] : profile.freeFlowMs[segment];
    const turningMs = profile.entryMs[segment] + profile.exitMs[segment];
    weights[segment] = metric.fixedCost(segment) + metric.perMs * drivingMs + metric.perTurnMs * turningMs;
  }
  for (const [segment, ms] of prices) weights[segment] += metric.perMs * ms;
  return customize(tables, hierarchy, weights);
}
