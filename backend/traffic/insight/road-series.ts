import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { RoadSeries } from "../../protocol/insight.ts";
import { writeTime } from "../../protocol/values.ts";
import type { Plan } from "../../trips/plan.ts";
import { Stays } from "../stays.ts";
import { isShown, Witnesses } from "../suppression.ts";
import { crossingsOf, entriesOn, forecastMsOf, freeFlowMsOf } from "./crossings.ts";
import { rounded, writeRange, type Steps } from "./steps.ts";
import type { Viewpoint } from "./viewpoint.ts";

/** Count and speed over time. A step's speed is all the distance driven in it over all the time that this took. */
export async function roadSeries(extent: Set<SegmentIndex>, steps: Steps, view: Viewpoint): Promise<RoadSeries> {
  const { atlas, leastCount } = view;
  const timed = new Witnesses(steps.count);
  const stays = new Stays(steps.from, steps.to);
  const [metres, travelMs, vehicleMs, peaks] = [0, 0, 0, 0].map(() => new Float64Array(steps.count));
  const driven = { metres: 0, freeMs: 0 };
  const measure = (plan: Plan, isPiece = false) => {
    const entries = entriesOn(plan, extent, atlas);
    stays.add(entries);
    timed.nextVehicle(isPiece ? plan.segmentOf(0) : undefined);
    for (const { segment, toM, enterAt, exitAt, travelMs: plannedMs } of crossingsOf(plan, entries, view)) {
      driven.metres += atlas.lengthOf(segment);
      driven.freeMs += freeFlowMsOf(segment, atlas);
      steps.spread(enterAt, exitAt, (step, ms) => {
        const [share, middle] = [ms / (exitAt - enterAt), steps.middleOf(step)];
        const isForecast = view.isForecast(middle) && !atlas.isRetired(segment);
        timed.add(step);
        metres[step] += share * toM;
        travelMs[step] += share * (isForecast ? forecastMsOf(segment, middle, view) : plannedMs);
      });
    }
  };
  await view.visitTrips(
    steps.from,
    steps.to,
    extent,
    ({ plan }) => measure(plan),
    (piece) => measure(piece, true),
  );
  for (const { start, end, payload } of stays.count()) {
    if (!isShown(payload.count, leastCount)) continue;
    steps.spread(start, end, (step, ms) => {
      vehicleMs[step] += payload.count * ms;
      peaks[step] = Math.max(peaks[step], payload.count);
    });
  }

  const present = [...extent].filter((segment) => !atlas.isRetired(segment));
  const speedOver = (segments: SegmentIndex[], msOf: (segment: SegmentIndex) => number) => {
    const lengthM = segments.reduce((sum, segment) => sum + atlas.lengthOf(segment), 0);
    return rounded((lengthM * 3600) / (segments.reduce((sum, segment) => sum + msOf(segment), 0) || 1), 1);
  };
  const kmhOf = (step: number) => {
    if (!isShown(Math.min(timed.of(step), peaks[step]), leastCount)) return null;
    if (travelMs[step] > 0) return rounded((metres[step] * 3600) / travelMs[step], 1);
    const middle = steps.middleOf(step);
    if (!view.isForecast(middle)) return null;
    const isOpen = (segment: SegmentIndex) =>
      !view.forecast.closures.get(segment)?.some(({ start, end }) => start <= middle && middle < end);
    const open = present.filter(isOpen);
    return open.length > 0 ? speedOver(open, (segment) => forecastMsOf(segment, middle, view)) : null;
  };
  return {
    ...writeRange(steps, view),
    leastCount,
    stepS: steps.stepMs / 1000,
    // Weighed as the speeds are, or a slow side lane that nobody uses would put them above it. That tells of few vehicles.
    freeFlowKmh:
      driven.freeMs > 0 && !leastCount
        ? rounded((driven.metres * 3600) / driven.freeMs, 1)
        : speedOver(present.length > 0 ? present : [...extent], (segment) => freeFlowMsOf(segment, atlas)),
    steps: steps.map((step) => ({
      start: writeTime(steps.startOf(step)),
      certainty: view.certaintyOf(steps.endOf(step) - 1),
      vehicles: rounded(vehicleMs[step] / (steps.endOf(step) - steps.startOf(step)), 2),
      peak: peaks[step],
      kmh: kmhOf(step),
    })),
  };
}
