import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { sharedDelayMs } from "../../../routing/graph/turn-delay.ts";
import { OFF_ROAD, type Lengths, type Plan } from "../../trips/plan.ts";
import type { Stretch } from "../../trips/stretches.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import type { Viewpoint } from "./viewpoint.ts";

type Wanted = Pick<ReadonlySet<SegmentIndex>, "has">;

/** A stretch, with its place among the entries of its plan. */
export interface Entry extends Stretch {
  entry: number;
}

/** One drive over the whole of a segment, retired or not. */
export interface Crossing extends Stretch {
  /** Without the turn at its end, like the forecast's own times. */
  travelMs: number;
}

/** As in the forecast: a driver who loses more than this on one segment has parked there. */
const PARKED_MS = 15 * MINUTE_MS;

export function freeFlowMsOf(segment: SegmentIndex, atlas: Atlas): number {
  if (!atlas.isRetired(segment)) return atlas.roads.freeFlowMsOf(segment);
  const { lengthM, freeFlowKmh } = atlas.describe(segment);
  return (lengthM * 3600) / freeFlowKmh;
}

/** What the forecast expects of a segment of the present map. */
export function forecastMsOf(segment: SegmentIndex, enterAt: number, { atlas, forecast }: Viewpoint): number {
  return atlas.roads.freeFlowMsOf(segment) + forecast.delayMs(segment, enterAt);
}

/** The part of `plan.drive` that is on some segments. A road is a small part of most plans, so the rest is not made. */
export function entriesOn(plan: Plan, wanted: Wanted, lengths: Lengths): Entry[] {
  const { cuts } = plan;
  const found: Entry[] = [];
  for (let entry = 0, cut = 0; entry < plan.size; entry++) {
    const segment = plan.segmentOf(entry);
    const isCut = cuts[cut] === entry;
    if (wanted.has(segment)) {
      const [fromM, toM] = isCut ? [cuts[cut + 1], cuts[cut + 2]] : [0, lengths.lengthOf(segment)];
      found.push({ entry, segment, fromM, toM, enterAt: plan.enterAt(entry), exitAt: plan.exitAt(entry) });
    }
    if (isCut) cut += 4;
  }
  return found;
}

export function crossingsOf(plan: Plan, entries: readonly Entry[], { atlas, forecast }: Viewpoint): Crossing[] {
  const crossings: Crossing[] = [];
  let first: Entry | undefined;
  for (const last of entries) {
    const { entry, segment, toM, exitAt } = last;
    const { fromM, enterAt } = (first ??= last);
    const next = entry + 1 < plan.size ? plan.segmentOf(entry + 1) : OFF_ROAD;
    if (next === segment) continue;
    first = undefined;
    const [tookMs, freeMs] = [exitAt - enterAt, freeFlowMsOf(segment, atlas)];
    if (fromM > 0 || toM < atlas.lengthOf(segment) || tookMs <= 0 || tookMs > freeMs + PARKED_MS) continue;
    const turnMs = next === OFF_ROAD ? 0 : sharedDelayMs(atlas.turnDelayMs(segment, next), forecast.turnShare);
    const signalMs = atlas.isRetired(segment) ? 0 : forecast.knowledge.signalMs(segment);
    // A vehicle that met a green light lost less at the junction than is usual, and did not drive faster for it.
    const travelMs = Math.max(Math.min(tookMs, freeMs), tookMs - Math.max(0, turnMs + signalMs));
    crossings.push({ segment, fromM, toM, enterAt, exitAt, travelMs });
  }
  return crossings;
}
