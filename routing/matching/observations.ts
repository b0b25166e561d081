import { distanceM } from "../graph/geo.ts";
import type { Fix, MatchOptions } from "./matches.ts";
import { BEST_ACCURACY_M, DEFAULT_ACCURACY_M, type Observation } from "./model.ts";

const GAP_MS = 60_000;
const GAP_INTERVALS = 5;
/** Fixes nearer to each other than this many deviations show noise, and not which way the vehicle went. */
const REPEAT_DEVIATIONS = 2;

function usualIntervalMs(times: number[]): number {
  const intervals = times.flatMap((at, i) => (at > times[i - 1] ? at - times[i - 1] : [])).sort((a, b) => a - b);
  return intervals[(intervals.length - 1) >> 1] ?? 0;
}

/** The fixes in order of time, thinned, and in one list for each run between gaps. */
export function observationsOf(fixes: readonly Fix[], options: MatchOptions): Observation[][] {
  const timed = fixes.every(({ at }) => Number.isFinite(at));
  const all = fixes
    .map((fix, index): Observation => {
      const at = timed ? Math.round(fix.at!) : undefined;
      const statedM = fix.accuracyM! >= 0 ? fix.accuracyM! : (options.accuracyM ?? DEFAULT_ACCURACY_M);
      const heading = fix.heading! >= 0 ? fix.heading : undefined;
      return { ...fix, index, at, leftAt: at, heading, accuracyM: Math.max(statedM, BEST_ACCURACY_M), repeats: [] };
    })
    .filter(({ position }) => position.every(Number.isFinite));
  if (timed) all.sort((a, b) => a.at! - b.at!);
  const times = all.map(({ at = 0 }) => at);
  const { maxGapMs = Math.max(GAP_MS, GAP_INTERVALS * usualIntervalMs(times)) } = options;
  const beginsRun = (i: number) => i === 0 || i === all.length || times[i] - times[i - 1] > maxGapMs;

  const runs: Observation[][] = [];
  all.forEach((next, i) => {
    if (beginsRun(i)) return void runs.push([next]);
    const run = runs[runs.length - 1];
    const last = run[run.length - 1];
    const near = distanceM(last.position, next.position) < REPEAT_DEVIATIONS * Math.min(last.accuracyM, next.accuracyM);
    if (!near || beginsRun(i + 1)) return void run.push(next);
    last.repeats.push(next.index);
    last.leftAt = next.at;
  });
  return runs;
}
