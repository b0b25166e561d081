import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Fleet } from "../../protocol/insight.ts";
import { writeTime } from "../../protocol/values.ts";
import { OFF_ROAD } from "../../trips/plan.ts";
import { HOUR_MS, type Trip } from "../../trips/trip.ts";
import { isShown, shownCount, shownTotal } from "../suppression.ts";
import type { Viewpoint } from "./viewpoint.ts";

/** A plan may stand for less than this only to turn. */
const SHORTEST_STOP_MS = 30_000;
const MOST_ROADS = 10;

type Counted = Pick<Trip, "stop" | "plan" | "effectiveAt">;

/** A revision keeps only its last stop, so an earlier one is told by the standing that it has left in the plan. */
function isStopped({ stop, plan, effectiveAt }: Counted, at: number): boolean {
  if (stop && stop.since <= at) return at < stop.until;
  if (at >= effectiveAt) return false;
  for (let cut = 0; cut < plan.cuts.length; cut += 4) {
    const [entry, fromM, toM] = plan.cuts.slice(cut, cut + 3);
    const [enterAt, exitAt] = [plan.enterAt(entry), plan.exitAt(entry)];
    if (enterAt <= at && at < exitAt) return fromM === toM && exitAt - enterAt >= SHORTEST_STOP_MS;
  }
  return false;
}

function busiestOf(bySegment: Map<SegmentIndex, number>, { atlas, leastCount }: Viewpoint): Fleet["busiest"] {
  const byRoad = new Map<string, number[]>();
  for (const [segment, count] of bySegment) {
    const road = atlas.nameOf(segment);
    if (road && !byRoad.get(road)?.push(count)) byRoad.set(road, [count]);
  }
  return [...byRoad]
    .map(([road, counts]) => [road, shownTotal(counts, leastCount)] as const)
    .filter(([, vehicles]) => vehicles > 0)
    .sort(([oneRoad, one], [otherRoad, other]) => other - one || (oneRoad < otherRoad ? -1 : 1))
    .slice(0, MOST_ROADS)
    .map(([road, vehicles]) => ({ road, vehicles }));
}

/** Those driving and those stopped add up to the occupancy of the whole map. */
export async function fleetAt(at: number, view: Viewpoint): Promise<Fleet> {
  const stoppedOn: SegmentIndex[] = [];
  const bySegment = new Map<SegmentIndex, number>();
  const count = (trip: Counted) => {
    const segment = trip.plan.segmentAt(at);
    if (segment === OFF_ROAD) return;
    if (isStopped(trip, at)) stoppedOn.push(segment);
    bySegment.set(segment, (bySegment.get(segment) ?? 0) + 1);
  };
  const [{ lost }, { departures }] = await Promise.all([
    view.census(Math.max(0, at + 1 - HOUR_MS), at + 1),
    view.census(at + 1, at + 1 + HOUR_MS),
    view.visitTrips(at, at + 1, undefined, count, (plan) => count({ plan, effectiveAt: Infinity })),
  ]);
  const { leastCount } = view;
  const total = shownTotal(bySegment.values(), leastCount);
  const hasAll = total === [...bySegment.values()].reduce((sum, count) => sum + count, 0);
  const standing = stoppedOn.filter((segment) => hasAll || isShown(bySegment.get(segment) ?? 0, leastCount)).length;
  // Where either kind is too few, the total less the other would tell it, so all pass for the commoner kind.
  const isSplit = isShown(Math.min(standing, total - standing), leastCount);
  const stopped = isSplit ? standing : 2 * standing > total ? total : 0;
  return {
    leastCount,
    at: writeTime(at),
    certainty: view.certaintyOf(at),
    driving: total - stopped,
    stopped,
    lost: shownCount(lost, leastCount),
    planned: shownCount(departures, leastCount),
    segments: [...bySegment.values()].filter((count) => isShown(count, leastCount)).length,
    busiest: busiestOf(bySegment, view),
  };
}
