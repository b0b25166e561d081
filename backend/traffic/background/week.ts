import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { MOST_PROFILES, type TimeProfile } from "./model.ts";

const DAY_MIN = 1440;
const WEEK_MIN = 7 * DAY_MIN;
const EVERY_DAY = [0, 1, 2, 3, 4, 5, 6];
/** 1 January 1970 was a Thursday. */
const FIRST_MONDAY_MS = 4 * DAY_MS;
const ALL_DAY: TimeProfile = { id: "", periods: [{ fromMin: 0, toMin: DAY_MIN, share: 24 }] };

/** For each profile, the share of a cell that has left by each minute of the local week. */
export type Week = Float64Array[];

export function weekOf(profiles: readonly TimeProfile[]): Week {
  return (profiles.length > 0 ? profiles.slice(0, MOST_PROFILES) : [ALL_DAY]).map(({ periods }) => {
    const left = new Float64Array(WEEK_MIN + 1);
    for (const { fromMin, toMin, share, days = EVERY_DAY } of periods) {
      for (let minute = Math.floor(fromMin); minute < toMin; minute++) {
        const part = (Math.min(toMin, minute + 1) - Math.max(fromMin, minute)) / (toMin - fromMin);
        for (const day of days) left[day * DAY_MIN + minute + 1] += share * part;
      }
    }
    for (let minute = 0; minute < WEEK_MIN; minute++) left[minute + 1] += left[minute];
    return left;
  });
}

function leftBy(left: Float64Array, localMs: number): number {
  const minutes = (localMs - FIRST_MONDAY_MS) / MINUTE_MS;
  const weeks = Math.floor(minutes / WEEK_MIN);
  const minute = Math.floor(minutes) - weeks * WEEK_MIN;
  return weeks * left[WEEK_MIN] + left[minute] + (left[minute + 1] - left[minute]) * (minutes - Math.floor(minutes));
}

/** By profile, the share of a cell that leaves during `[from, to)`. */
export function sharesDuring(week: Week, graph: RoadGraph, from: number, to: number): number[] {
  const localMs = graph.localMs(from);
  return week.map((left) => Math.max(0, leftBy(left, localMs + (to - from)) - leftBy(left, localMs)));
}

/** By profile, the share that leaves in the hour of the week in which most vehicles do. */
export function busiestShares(week: Week, vehicles: readonly number[]): number[] {
  let busiest = { total: -1, shares: [0] };
  for (let localMs = 0; localMs < 7 * DAY_MS; localMs += HOUR_MS / 4) {
    const shares = week.map((left) => leftBy(left, localMs + HOUR_MS) - leftBy(left, localMs));
    const total = shares.reduce((sum, share, profile) => sum + share * vehicles[profile], 0);
    if (total > busiest.total) busiest = { total, shares };
  }
  return busiest.shares;
}
