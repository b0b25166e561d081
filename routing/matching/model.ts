/**
 * The hidden Markov model of Newson and Krumm (2009), with a few terms added. A cost is the negative logarithm of a
 * likelihood, so costs add up along a drive and the cheapest drive is the likeliest.
 */
import { distanceM, wrapDegrees } from "../graph/geo.ts";
import type { StateIndex } from "../graph/tables.ts";
import type { RoadPoint } from "../search/snap.ts";
import type { Fix } from "./matches.ts";

export const DEFAULT_ACCURACY_M = 10;
/** A road's line is itself no nearer than this to where vehicles drive. */
export const BEST_ACCURACY_M = 4;
/** Driving this much farther than the straight line between two fixes costs 1: the paper's β. */
export const DETOUR_M = 20;
export const COSTS = {
  /** Leaving a fix out. */
  outlier: 12,
  /** Turning round where the road goes on. */
  uTurn: 6,
  /** Between equally good drives, drivers take the one with fewer turns and signals, and on the public road. */
  perTurnMs: 1 / 6000,
  perBackRoadM: 1 / 50,
  /** Driving against a fix's heading. */
  heading: 4,
};
/** A drive that costs this much more than the best is given up. */
export const BEAM = 25;
/** So many fixes in a row may be left out before the trace is split instead. */
export const MAX_OUTLIERS = 8;
/** The costs are for fixes that are up to this far apart. */
const USUAL_INTERVAL_MS = 15_000;
const TOWN_M_PER_MS = 50 / 3600;
const TOP_M_PER_MS = 200 / 3600;
/** Beyond this many deviations, errors are as reflections from buildings make them: far likelier than a bell curve says. */
const BELL_DEVIATIONS = 2.5;

/** A fix that the model goes by. */
export interface Observation extends Fix {
  index: number;
  accuracyM: number;
  /** The fixes right after it that are too near to tell anything new. */
  repeats: number[];
  /** The time of the last of those, or its own. */
  leftAt?: number;
}

/** The likeliest drive that has the vehicle at one place for one observation. */
export interface Hypothesis {
  observation: Observation;
  point: RoadPoint;
  state: StateIndex;
  cost: number;
  previous?: Hypothesis;
  /** The last of the segments driven since `previous`. There is none if the vehicle kept to its segment. */
  trail?: Trail;
  alternatives: number;
}

export interface Trail {
  state: StateIndex;
  /** Where on its segment the drive began. */
  fromM: number;
  before?: Trail;
}

export const searchRadiusM = (accuracyM: number) => Math.min(200, 30 + 4 * accuracyM);

export function errorCost(errorM: number, accuracyM: number): number {
  const deviations = errorM / accuracyM;
  return deviations < BELL_DEVIATIONS ? deviations ** 2 / 2 : BELL_DEVIATIONS * (deviations - BELL_DEVIATIONS / 2);
}

export function emissionCost({ accuracyM, heading, headingRange = 180 }: Observation, point: RoadPoint): number {
  const off = heading === undefined ? 0 : Math.abs(wrapDegrees(point.heading - heading));
  if (off > headingRange) return Infinity;
  return errorCost(point.distanceM, accuracyM) + (COSTS.heading * (1 - Math.cos((off * Math.PI) / 180))) / 2;
}

/** What a transition's cost is multiplied by. The longer a vehicle goes unseen, the more bends and turns are normal. */
export function strictnessOf(from: Observation, to: Observation): number {
  const unseenMs = to.at === undefined ? distanceM(from.position, to.position) / TOWN_M_PER_MS : to.at - from.leftAt!;
  return Math.min(1, USUAL_INTERVAL_MS / unseenMs);
}

/** The longest drive between two observations that is worth a search. */
export function longestDriveM(from: Observation, to: Observation, straightM: number): number {
  const windingM = 2 * straightM + 1000;
  if (from.leftAt === undefined || to.at === undefined) return windingM;
  return Math.min(windingM, (to.at - from.leftAt) * TOP_M_PER_MS + 3 * (from.accuracyM + to.accuracyM));
}
