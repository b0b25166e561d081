import { segmentsLeaving } from "../../../routing/graph/network.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { RoadCause } from "../../protocol/insight.ts";
import { writeTime } from "../../protocol/values.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { JAMMED_MS } from "../forecast/bottlenecks.ts";
import { causeOf } from "../forecast/explain.ts";
import { minuteOf, SERVICE_MS } from "../forecast/timetable.ts";
import type { Viewpoint } from "./viewpoint.ts";

const AROUND_MS = 5 * MINUTE_MS;

/** The facts that explain why a segment is slow. The extent is the forms of its id, the newest first. */
export async function roadCause(extent: Set<SegmentIndex>, at: number, view: Viewpoint): Promise<RoadCause> {
  const { atlas, forecast } = view;
  const { roads } = atlas;
  const [segment] = extent;
  const [from, to] = [Math.max(0, at - AROUND_MS), at + AROUND_MS];
  let entered = 0;
  const [incidents] = await Promise.all([
    view.incidents(at, at + 1),
    view.visitPlans(from, to, extent, (plan) => {
      entered += plan.bookings(extent).filter(({ enterAt }) => enterAt >= from && enterAt < to).length;
    }),
  ]);

  const isPresent = !atlas.isRetired(segment);
  const ends = isPresent ? [roads.tailOf(segment), roads.headOf(segment)] : [];
  const near = new Set([...extent, ...ends.flatMap((junction) => [...segmentsLeaving(roads.tables, junction)])]);
  const isForecast = isPresent && view.isForecast(at);
  const { timetable } = forecast;
  const serviceMs = isForecast ? timetable.values[timetable.find(segment, minuteOf(at)) + SERVICE_MS] : 0;
  const jammedAhead = (isForecast ? roads.leavingEndOf(segment) : []).find(
    (next) => next !== roads.oppositeOf(segment) && forecast.delayMs(next, at) > JAMMED_MS,
  );
  const { lanes, capacityVph } = atlas.describe(segment);
  return {
    at: writeTime(at),
    certainty: view.certaintyOf(at),
    cause: isForecast && forecast.delayMs(segment, at) >= 1000 ? causeOf(segment, at, forecast).cause : undefined,
    heldUpBy: jammedAhead === undefined ? undefined : roads.nameOf(jammedAhead),
    enteringVph: Math.round((entered * forecast.conditions.weight * HOUR_MS) / (to - from)),
    capacityVph: Math.round(serviceMs > 0 ? HOUR_MS / serviceMs : capacityVph),
    lanes,
    signal: isPresent && roads.hasSignal(segment),
    incidents: incidents
      .filter(({ segments, unmapped = [] }) => [...segments, ...unmapped].some((one) => near.has(one)))
      .map(({ id, effect, description }) => ({ id, effect, description })),
  };
}
