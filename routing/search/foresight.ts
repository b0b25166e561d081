import type { GraphTables } from "../graph/tables.ts";
import type { ArcWeights, Hierarchy } from "./hierarchy.ts";
import { boundsOf, type Metric } from "./metric.ts";
import type { Profile } from "./profile.ts";
import type { Jam } from "./routes.ts";

/** Bounds for the part of a route that is driven from some time after its departure. They are made when first needed. */
export interface LaterBounds {
  fromMs: number;
  bounds(): ArcWeights;
}

/** Bounds in order of time. All hold for any route that costs less than `mostCost`, since a cost is at least a time. */
export interface Prospect {
  mostCost: number;
  later: LaterBounds[];
}

/** The bounds that follow from a forecast's jams, for cars that avoid nothing. */
export class Foresight {
  readonly #tables: GraphTables;
  readonly #hierarchy: Hierarchy;
  readonly #jams: readonly Jam[];
  readonly #made = new Map<Jam, { key: string; bounds: ArcWeights }>();

  constructor(tables: GraphTables, hierarchy: Hierarchy, jams: readonly Jam[]) {
    this.#tables = tables;
    this.#hierarchy = hierarchy;
    this.#jams = jams;
  }

  /** From the last jam that has begun by the departure, unless too little of it is left to be likely to cover a trip. */
  prospectOf(departAt: number, profile: Profile, metric: Metric): Prospect | undefined {
    if (!metric.isPlain) return undefined;
    const begun = this.#jams.findLastIndex(({ from }) => from <= departAt);
    const jams = this.#jams.slice(Math.max(0, begun)).filter(({ from, until }) => departAt < (from + until) / 2);
    if (jams.length === 0) return undefined;
    return {
      mostCost: Math.min(...jams.map(({ until }) => until)) - departAt,
      later: jams.map((jam) => ({ fromMs: jam.from - departAt, bounds: () => this.#boundsOf(jam, profile, metric) })),
    };
  }

  #boundsOf(jam: Jam, profile: Profile, metric: Metric): ArcWeights {
    const made = this.#made.get(jam);
    if (made?.key === metric.key) return made.bounds;
    const leastMs = new Float64Array(profile.freeFlowMs.length);
    for (const [segment, ms] of jam.leastMs) leastMs[segment] = ms;
    const bounds = boundsOf(this.#tables, this.#hierarchy, profile, metric, leastMs);
    this.#made.set(jam, { key: metric.key, bounds });
    return bounds;
  }
}
