import type { Interval } from "./operator.ts";

export const ALWAYS: readonly Interval[] = [[-Infinity, Infinity]];

/** The longest intervals that some cover together, in order. */
export function merged(intervals: readonly Interval[]): Interval[] {
  const result: [number, number][] = [];
  for (const [start, end] of intervals.toSorted(([a], [b]) => a - b)) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (start < end) result.push([start, end]);
  }
  return result;
}

/** What intervals that are in order and apart leave of `[from, to)`. */
export function gaps(intervals: readonly Interval[], from = -Infinity, to = Infinity): Interval[] {
  const edges = [from, ...intervals.flat(), to];
  return Array.from({ length: intervals.length + 1 }, (_, gap): Interval => {
    return [Math.max(from, edges[2 * gap]), Math.min(to, edges[2 * gap + 1])];
  }).filter(([start, end]) => start < end);
}
