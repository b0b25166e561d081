import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { countLifetimes, countSteps, type CountRow } from "../stream/count.ts";
import type { Plan } from "../trips/plan.ts";
import { HOUR_MS } from "../trips/trip.ts";
import { Stays } from "./stays.ts";

type VisitPlans = (from: number, to: number, visit: (plan: Plan) => void) => Promise<void>;

/** How many vehicles are on segments whose counts are suppressed. */
async function hiddenDuring(from: number, to: number, visitPlans: VisitPlans, leastCount: number): Promise<CountRow[]> {
  const bySegment = new Map<SegmentIndex, Stays>();
  await visitPlans(from, to, (plan) => {
    for (const booking of plan.bookings()) {
      const stays = bySegment.get(booking.segment) ?? new Stays(from, to);
      bySegment.set(booking.segment, stays);
      stays.add([booking]);
    }
  });
  const [starts, ends]: number[][] = [[], []];
  for (const stays of bySegment.values()) {
    for (const { start, end, payload } of stays.count()) {
      for (let left = payload.count < leastCount ? payload.count : 0; left > 0; left--) {
        starts.push(start);
        ends.push(end);
      }
    }
  }
  return countLifetimes(starts, ends);
}

/** What `shownTotal` makes of the whole map's `exact` timeline. It holds the bookings of one hour at a time. */
export async function shownTimeline(
  exact: readonly CountRow[],
  visitPlans: VisitPlans,
  leastCount: number,
): Promise<CountRow[]> {
  const steps = new Map<number, number>();
  const add = ({ start, end, payload }: CountRow, sign: number) => {
    steps.set(start, (steps.get(start) ?? 0) + sign * payload.count);
    steps.set(end, (steps.get(end) ?? 0) - sign * payload.count);
  };
  const last = exact.at(-1)?.end ?? 0;
  let reached = -Infinity;
  for (const row of exact) {
    add(row, 1);
    while (reached < row.end) {
      const from = Math.max(reached, row.start);
      reached = Math.min(last, from + HOUR_MS);
      for (const hidden of await hiddenDuring(from, reached, visitPlans, leastCount))
        if (hidden.payload.count < leastCount) add(hidden, -1);
    }
  }
  return countSteps(steps);
}
