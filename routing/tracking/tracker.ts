/** Compares a vehicle's fixes with its plan, and says when the plan has stopped being true. It is pure. */
import { distanceM, headingOf, type Position } from "../graph/geo.ts";
import { cleaned, faultOf, follow, OLDEST_MS, type DropReason, type Fix } from "./fixes.ts";
import { placeAfter, placeAnywhere } from "./place.ts";
import { reportOf } from "./reports.ts";
import { restAfter } from "./rest.ts";
import { lateMsAt, pointAt, type TrackedRoute } from "./route.ts";
import { expectedAlongM, onPlan, type TrackerReport, type TrackerState } from "./state.ts";
import { DEFAULT_TOLERANCES, type Tolerances } from "./tolerances.ts";

export type { DropReason, Fix } from "./fixes.ts";
export { plannedAlongM, pointAt, routeOf, type PublicTrip, type TrackedRoute } from "./route.ts";
export { afterRefusal, startTracking, type TrackerReport, type TrackerState } from "./state.ts";
export { DEFAULT_TOLERANCES, type Tolerances } from "./tolerances.ts";

export interface Tracked {
  state: TrackerState;
  reports: TrackerReport[];
  dropped?: DropReason;
}

export interface Progress {
  /** From the start of the whole trip. Off the route, it is where the vehicle left it. */
  alongM: number;
  /** On the route, the point of it; off the route, the fix. */
  position: Position;
  heading: number;
  onRoute: boolean;
  remainingM: number;
  /** How long after its booking of that segment the vehicle is there; negative if before. */
  lateMs: number;
}

/** Over less than this, the way from one fix to another says more of their errors than of the vehicle. */
const COURSE_M = 30;

function courseAfter({ course }: TrackerState, { position, heading }: Fix): TrackerState["course"] {
  if (heading !== undefined || !course) return { from: position, heading };
  if (distanceM(course.from, position) < COURSE_M) return course;
  return { from: position, heading: headingOf(course.from, position) };
}

/** Moves the vehicle to a fix that is believed, and says how far that is from the route ahead. */
function moved(route: TrackedRoute, before: TrackerState, fix: Fix, { offRouteM }: Tolerances) {
  const rest = restAfter(before.rest, fix);
  const { mark } = before;
  if (rest.standing && before.rest?.standing && mark && before.offFixes === 0)
    return { state: { ...before, rest, mark: { ...mark, at: fix.at } }, awayM: 0 };
  const course = rest.standing ? before.course : courseAfter(before, fix);
  const sighting = { at: fix.at, position: rest.standing ? rest.position : fix.position, heading: course?.heading };
  const withinM = Math.max(offRouteM, 2 * (fix.accuracyM ?? 0));
  const { alongM, awayM } = mark
    ? placeAfter(route, mark, sighting, withinM)
    : placeAnywhere(route, expectedAlongM(route, fix.at), sighting, withinM);
  if (awayM > withinM) return { state: { ...before, rest, course, offFixes: before.offFixes + 1 }, awayM };
  const reached = { alongM, at: fix.at, position: pointAt(route, alongM).position };
  return { state: { ...before, rest, course, mark: reached, offFixes: 0, astray: undefined }, awayM };
}

/** Takes in one fix. The route may be a later revision than the state was made on. */
export function track(route: TrackedRoute, state: TrackerState, given: Fix, wanted?: Partial<Tolerances>): Tracked {
  const tolerances = { ...DEFAULT_TOLERANCES, ...wanted };
  const { receivedAt } = given;
  const from = (receivedAt ?? Math.min(route.knownAt, route.departAt)) - OLDEST_MS;
  const fault = faultOf(given, from, receivedAt ?? route.arriveAt + OLDEST_MS, tolerances.worstAccuracyM);
  if (fault) return { state, reports: [], dropped: fault };
  const fix = cleaned(given);
  const { trail, dropped } = follow(state.trail, fix, receivedAt !== undefined);
  if (dropped) return { state: { ...state, trail }, reports: [], dropped };

  const { state: now, awayM } = moved(route, { ...onPlan(route, state, tolerances.offRouteM), trail }, fix, tolerances);
  if (now.arrived || route.ended) return { state: now, reports: [] };
  const sinceLastMs = fix.at - (state.trail.last?.at ?? fix.at);
  return reportOf({ route, state: now, fix, awayM, sinceLastMs, tolerances });
}

/** Where the vehicle is on a plan, as of its last good fix. Undefined before the first. */
export function progressOf(route: TrackedRoute, state: TrackerState): Progress | undefined {
  const { mark, offFixes, trail, course } = onPlan(route, state, DEFAULT_TOLERANCES.offRouteM);
  const { last } = trail;
  if (!last) return undefined;
  const alongM = mark?.alongM ?? expectedAlongM(route, last.at);
  const onRoute = mark !== undefined && offFixes === 0;
  const point = pointAt(route, alongM);
  const lateMs = lateMsAt(route, alongM, last.at, 0);
  const waiting = lateMs < 0 && alongM - route.marksM[0] < DEFAULT_TOLERANCES.offRouteM;
  return {
    alongM,
    ...(onRoute ? point : { position: last.position, heading: course?.heading ?? point.heading }),
    onRoute,
    remainingM: Math.max(0, route.lengthM - alongM),
    lateMs: waiting ? 0 : lateMs,
  };
}
