/** A value for each segment, which is 0 where there is no vehicle. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { sharedDelayMs } from "../../../routing/graph/turn-delay.ts";
import { OFF_ROAD, type Plan } from "../../trips/plan.ts";
import type { Atlas } from "../atlas.ts";
import type { Forecast } from "../forecast/forecast.ts";
import { PARKED_MS } from "../forecast/passages.ts";
import type { Scene } from "./scene.ts";

/** The lane that a vehicle takes in a standing queue, as in the forecast. */
const VEHICLE_M = 9;
/** On a shorter segment, one passing vehicle would look like a jam. */
const LEAST_LANE_M = 100;
/** Coarser values change less often, and pack smaller. */
const LOAD_STEP = 5;
const MOST_DELAY_S = 3600;

/** The share of a segment's lanes that some vehicles would fill if they stood, up to 1. */
export function loadOf(segment: SegmentIndex, vehicles: number, atlas: Atlas): number {
  const lanes = atlas.isRetired(segment) ? atlas.describe(segment).lanes : atlas.roads.lanesOf(segment);
  return Math.min(1, (vehicles * VEHICLE_M) / Math.max(LEAST_LANE_M, lanes * atlas.lengthOf(segment)));
}

/** Each segment's load as a percentage, rounded up. */
export function loadsOf({ counts }: Scene, atlas: Atlas, forecast: Forecast): Int16Array {
  const { weight } = forecast.conditions;
  return counts.map((count, segment) => {
    if (count === 0) return 0;
    return Math.ceil((100 * loadOf(segment, count * weight, atlas)) / LOAD_STEP) * LOAD_STEP;
  });
}

/** A road with no declared vehicle is drawn if the background loses this much on it. */
const BACKGROUND_QUEUE_MS = 5000;

/** One more than the seconds lost, so that traffic that flows is told from none. */
const delayValue = (ms: number) => 1 + Math.min(MOST_DELAY_S, Math.round(ms / 1000));

export function forecastDelaysOf({ counts, at }: Scene, atlas: Atlas, forecast: Forecast): Int16Array {
  const { background } = forecast.conditions;
  return counts.map((count, segment) => {
    if (atlas.isRetired(segment)) return count === 0 ? 0 : delayValue(0);
    const hasQueue = (background?.delayMs(segment, at) ?? 0) >= BACKGROUND_QUEUE_MS;
    return count === 0 && !hasQueue ? 0 : delayValue(forecast.delayMs(segment, at));
  });
}

function usualMs(segment: SegmentIndex, next: SegmentIndex, atlas: Atlas, forecast: Forecast): number {
  if (atlas.isRetired(segment)) {
    const { lengthM, freeFlowKmh } = atlas.describe(segment);
    return (lengthM * 3600) / freeFlowKmh;
  }
  const turnMs = next === OFF_ROAD ? 0 : sharedDelayMs(atlas.turnDelayMs(segment, next), forecast.turnShare);
  return atlas.roads.freeFlowMsOf(segment) + forecast.knowledge.signalMs(segment) + turnMs;
}

/** A report cuts a visit into several entries. */
function lostMs(plan: Plan, entry: number, atlas: Atlas, forecast: Forecast): number {
  const segment = plan.segmentOf(entry);
  let [first, after] = [entry, entry + 1];
  while (first > 0 && plan.segmentOf(first - 1) === segment) first--;
  while (after < plan.size && plan.segmentOf(after) === segment) after++;
  const next = after < plan.size ? plan.segmentOf(after) : OFF_ROAD;
  const lost = plan.exitAt(after - 1) - plan.enterAt(first) - usualMs(segment, next, atlas, forecast);
  return lost > PARKED_MS ? 0 : Math.max(0, lost);
}

/** The mean of what the vehicles on each segment lose there, by their plans. */
export function plannedDelaysOf(
  { counts, plans, entries, segments }: Scene,
  atlas: Atlas,
  forecast: Forecast,
): Int16Array {
  const sums = new Float32Array(counts.length);
  plans.forEach((plan, index) => (sums[segments[index]] += lostMs(plan, entries[index], atlas, forecast)));
  return counts.map((count, segment) => (count === 0 ? 0 : delayValue(sums[segment] / count)));
}
