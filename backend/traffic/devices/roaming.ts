/** A vehicle with no trip: where it is, and what its drive says of the roads. */
import { lengthOf } from "../../../routing/graph/measure.ts";
import type { Place } from "../../../routing/graph/roads.ts";
import type { Matcher, TimedSpan } from "../../../routing/matching/matcher.ts";
import { RouteError, type RouteFinder } from "../../../routing/search/routes.ts";
import { cleaned, follow, type Trail } from "../../../routing/tracking/fixes.ts";
import { restAfter, type Rest } from "../../../routing/tracking/rest.ts";
import { DEFAULT_TOLERANCES, type DropReason, type Fix } from "../../../routing/tracking/tracker.ts";
import { OFF_ROUTE_M } from "../../trips/places.ts";

/** A drive is learned from in parts of about this length. */
const LESSON_MS = 60_000;
/** Fixes that are closer in time add to the work of matching, and little to its result. */
const LEAST_INTERVAL_MS = 4000;
const MOST_FIXES = 100;
/** Enough to tell which way a vehicle is going. */
const FIXES_FOR_PLACE = 5;
const LEAST_CONFIDENCE = 0.5;
const LEAST_LESSON_M = 100;
/** A device that never goes faster may be in a pocket. */
const RUNNING_MS = 4;

export interface Roaming {
  trail: Trail;
  rest?: Rest;
  /** The latest fixes, up to the last that was believed. */
  fixes: readonly Fix[];
  /** Up to when they have been learned from. */
  learnedUntil: number;
}

export const NOT_SEEN: Roaming = { trail: {}, fixes: [], learnedUntil: -Infinity };

/** Takes in a fix. `lesson` is a part of the drive that is complete, and holds no time spent parked. */
export function roam(before: Roaming, given: Fix): { roaming: Roaming; dropped?: DropReason; lesson?: Fix[] } {
  const fix = cleaned(given);
  const { trail, dropped } = follow(before.trail, fix, true);
  if (dropped) return { roaming: { ...before, trail }, dropped };
  const rest = restAfter(before.rest, fix);
  const [older, last] = [before.fixes.at(-2), before.fixes.at(-1)];
  const crowded = older && last && last.at - older.at < LEAST_INTERVAL_MS && last.at > before.learnedUntil;
  const fixes = [...before.fixes.slice(-MOST_FIXES, crowded ? -1 : undefined), fix];

  const unlearned = fixes.filter(({ at }) => at >= before.learnedUntil);
  const parked = rest.standing && fix.at - rest.since >= DEFAULT_TOLERANCES.stoppedS * 1000;
  // Until a vehicle that stands has moved on, there is no telling a queue from a parking place.
  const complete = rest.since === fix.at && fix.at - unlearned[0].at >= LESSON_MS;
  if (!parked && !complete) return { roaming: { ...before, trail, rest, fixes } };
  const lesson = unlearned.filter(({ at }) => at <= rest.since);
  const roaming = { trail, rest, fixes: fixes.slice(-FIXES_FOR_PLACE), learnedUntil: parked ? fix.at + 1 : fix.at };
  return { roaming, lesson: lesson.length > 1 ? lesson : undefined };
}

const speedOf = (leg: TimedSpan[]) => (lengthOf(leg) * 1000) / (leg[leg.length - 1].exitAt - leg[0].enterAt);

/** The parts of a lesson that were surely driven, and surely on those roads. */
export function drivesIn(lesson: readonly Fix[], matcher: Matcher): TimedSpan[][] {
  return matcher
    .match(lesson)
    .matchings.filter(({ confidence, spans }) => confidence >= LEAST_CONFIDENCE && lengthOf(spans) >= LEAST_LESSON_M)
    .filter(({ legs }) => legs.some((leg) => speedOf(leg) > RUNNING_MS))
    .map(({ spans }) => spans);
}

/** Undefined away from the roads. */
export function placeOf({ fixes }: Roaming, matcher: Matcher, router: RouteFinder): Place | undefined {
  const { position, heading } = fixes[fixes.length - 1];
  try {
    const place = matcher.match(fixes.slice(-FIXES_FOR_PLACE)).places.at(-1) ?? router.snap(position, { heading });
    return place.distanceM <= OFF_ROUTE_M ? place : undefined;
  } catch (error) {
    if (error instanceof RouteError) return undefined;
    throw error;
  }
}
