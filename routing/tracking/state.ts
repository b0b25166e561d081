/** What the tracker remembers, and how that is carried over to a new plan. */
import { distanceM, type Position } from "../graph/geo.ts";
import type { Fix, Trail } from "./fixes.ts";
import { placeAnywhere, type Mark } from "./place.ts";
import type { Rest } from "./rest.ts";
import { plannedAlongM, pointAt, type TrackedRoute } from "./route.ts";
import type { Tolerances } from "./tolerances.ts";

export type TrackerReport =
  | { kind: "off-route" | "progress" | "stopped" | "resumed"; at: number; position: Position; heading?: number }
  | { kind: "reached" | "done"; at: number; leg: number }
  | { kind: "arrived"; at: number };

/** Plain JSON, of a bounded size. */
export interface TrackerState {
  trail: Trail;
  rest?: Rest;
  /** Which way the vehicle last went, and from where that is next measured. */
  course?: { from: Position; heading?: number };
  /** The plan that `mark`, `offFixes` and `told` are about. */
  plan?: string;
  mark?: Mark & { position: Position };
  /** How many fixes in a row were off the route. */
  offFixes: number;
  /** What has been reported of this plan, and so is not said again. */
  told: ("off-route" | "progress")[];
  /** When the vehicle last reported where it was. */
  toldAt?: number;
  /** Where it last reported that it was off the route, and how many such reports it has made since it was on one. */
  astray?: { position: Position; reports: number };
  /** The stop that the server knows of. It is `noticed` if the tracker reported it, and not the driver. */
  stop?: { position?: Position; noticed: boolean };
  /** The planned stop that it is at: where and since when it stands, and when it was last seen there. */
  call?: { key: string; position: Position; since: number; seenAt: number; overstays?: boolean };
  /** The planned stops that it has left, until a plan says so. */
  left?: string[];
  arrived?: boolean;
}

/** The moment after a fix has been taken into the state. */
export interface Moment {
  route: TrackedRoute;
  state: TrackerState;
  fix: Fix;
  /** How far the fix is from the route ahead. */
  awayM: number;
  sinceLastMs: number;
  tolerances: Tolerances;
}

export function startTracking(): TrackerState {
  return { trail: {}, offFixes: 0, told: [] };
}

/** For when a report was refused or ignored, so that no new plan will come. It is made again, but not at once. */
export function afterRefusal(state: TrackerState): TrackerState {
  return { ...state, plan: undefined };
}

/** Where a plan had the vehicle when it was made, which is the last that the server knew. */
export const expectedAlongM = (route: TrackedRoute, at: number) => plannedAlongM(route, Math.min(at, route.knownAt));

function markOn(route: TrackedRoute, { mark, offFixes, trail: { last }, course }: TrackerState, withinM: number) {
  if (!last) return undefined;
  const pastStands = mark && distanceM(pointAt(route, mark.alongM).position, mark.position) < 1;
  if (pastStands && offFixes === 0 && mark.alongM >= route.marksM[0] && mark.alongM <= route.lengthM) return mark;
  const sighting = { ...last, heading: course?.heading };
  const { alongM, awayM } = placeAnywhere(route, expectedAlongM(route, last.at), sighting, withinM);
  return awayM <= withinM ? { alongM, at: last.at, position: pointAt(route, alongM).position } : undefined;
}

/** The state as it is on this plan, which may be another than it was made on. */
export function onPlan(route: TrackedRoute, state: TrackerState, withinM: number): TrackerState {
  if (state.plan === route.plan) return state;
  const mark = markOn(route, state, withinM);
  const next = { ...state, plan: route.plan, mark, offFixes: mark ? 0 : state.offFixes, told: [] };
  if (route.stoppedUntil !== undefined) return { ...next, stop: state.stop ?? { noticed: false } };
  // Any other plan may have been made before the tracker's own `stopped` got through.
  if (!state.stop || (state.stop.noticed && route.reason !== "resumed")) return next;
  return { ...next, stop: undefined, rest: undefined };
}
