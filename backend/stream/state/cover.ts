import type { Interval } from "../operator.ts";
import { firstWhere } from "./sorted.ts";

/** Times that are added in any order, kept as the longest intervals. */
export class Cover {
  readonly intervals: Interval[] = [];

  add(from: number, to: number): void {
    const { intervals } = this;
    const first = firstWhere(intervals, (interval) => interval[1] >= from);
    let last = first;
    for (; last < intervals.length && intervals[last][0] <= to; last++) {
      from = Math.min(from, intervals[last][0]);
      to = Math.max(to, intervals[last][1]);
    }
    intervals.splice(first, last - first, [from, to]);
  }

  /** The first time from this one on that is not covered. */
  openFrom(time: number): number {
    // Times are mostly added in order.
    const last = this.intervals.length - 1;
    if (last < 0 || this.intervals[last][0] <= time) return last < 0 ? time : Math.max(time, this.intervals[last][1]);
    const next = this.intervals.at(firstWhere(this.intervals, (interval) => interval[1] > time));
    return next && next[0] <= time ? next[1] : time;
  }

  /** The end of the last time before this one that is not covered. */
  openUntil(time: number): number {
    const last = this.intervals.length - 1;
    if (last < 0 || this.intervals[last][1] < time) return time;
    const next = this.intervals.at(firstWhere(this.intervals, (interval) => interval[1] >= time));
    return next && next[0] < time ? next[0] : time;
  }
}
