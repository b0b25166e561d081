/** Tells the readings of a broken detector from those of a quiet road. Pure. */
import type { ReadingFault } from "../../protocol/detectors.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import type { Count } from "./reading-book.ts";

/** A vehicle every 1.2 s, which no lane keeps up. */
const MOST_LANE_VPH = 3000;
/** A few seconds can hold a tighter platoon than an hour can. */
const PLATOON = 5;
const MOST_KMH = 250;
const SHORTEST_RUN_MS = 30 * MINUTE_MS;
const LEAST_REPEATS = 6;
/** A run of one count is a fault once real traffic would give it less often than this. */
const CHANCE = 1e-6;
/** Nothing is a fault where the hour before promised this many. */
const LEAST_MISSED = 40;
const [DAWN_MS, DUSK_MS] = [7 * HOUR_MS, 21 * HOUR_MS];
const [MAIN_ROAD_IDLE_MS, OTHER_IDLE_MS] = [HOUR_MS, 4 * HOUR_MS];
/** The readings this far to either side of one can decide whether it is sound. */
export const CONTEXT_MS = 16 * HOUR_MS;

export interface Spot {
  /** The most that it can be counting. */
  lanes: number;
  /** It counts the whole of a road that is never empty for long by day. */
  isMain: boolean;
  localMs: (unixMs: number) => number;
}

export const vphOf = ({ count, start, end }: Count) => (count * HOUR_MS) / (end - start);

function isImpossible({ count, start, end, kmh = 0 }: Count, { lanes }: Spot): boolean {
  return count < 0 || count > (lanes * MOST_LANE_VPH * (end - start)) / HOUR_MS + PLATOON || kmh > MOST_KMH;
}

const lengthOf = (run: readonly Count[]) => run.reduce((ms, { start, end }) => ms + end - start, 0);

function isStuckAtZero(run: readonly Count[], before: readonly Count[], { isMain, localMs }: Spot): boolean {
  const ranMs = lengthOf(run);
  const passed = before.reduce((sum, { count }) => sum + count, 0);
  // Only for an hour, since the evening says nothing of the night.
  if (before.length > 0 && (passed / lengthOf(before)) * Math.min(ranMs, HOUR_MS) >= LEAST_MISSED) return true;
  const byDay = run.filter(({ start, end }) => {
    const middle = localMs((start + end) / 2) % DAY_MS;
    return DAWN_MS <= middle && middle < DUSK_MS;
  });
  return lengthOf(byDay) >= (isMain ? MAIN_ROAD_IDLE_MS : OTHER_IDLE_MS);
}

/** Arrivals are about Poisson, and so hit their own mean once in √(2π × mean) intervals. */
function isStuck(run: readonly Count[]): boolean {
  const once = 1 / Math.sqrt(2 * Math.PI * Math.max(1, run[0].count));
  return run.length >= LEAST_REPEATS && once ** (run.length - 1) < CHANCE;
}

/** The fault of each of a detector's readings, which are in order. A run that proves stuck is so from its beginning. */
export function faultsOf(counts: readonly Count[], spot: Spot): (ReadingFault | undefined)[] {
  const faults = counts.map((count): ReadingFault | undefined =>
    isImpossible(count, spot) ? "impossible" : undefined,
  );
  for (let first = 0, last = 1; first < counts.length; first = last++) {
    const { count, start } = counts[first];
    while (last < counts.length && counts[last].count === count) last++;
    if (faults[first] || counts[last - 1].end - start < SHORTEST_RUN_MS) continue;
    const run = counts.slice(first, last);
    if (count > 0) {
      if (isStuck(run)) faults.fill("stuck", first, last);
      continue;
    }
    const before = [];
    for (let i = first - 1; i >= 0 && counts[i].end > start - HOUR_MS; i--) if (!faults[i]) before.push(counts[i]);
    if (isStuckAtZero(run, before, spot)) faults.fill("stuck-at-zero", first, last);
  }
  return faults;
}
