import { createHash } from "node:crypto";
import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import { blockerOf } from "./closures.ts";
import { itineraries, type Origin } from "./itinerary.ts";
import type { Plan } from "./plan.ts";
import { leavesAt, stopOf, withCalls } from "./round.ts";
import type { Situation } from "./situation.ts";
import type { Waymarked } from "./stretches.ts";
import { planOf, timed } from "./timing.ts";
import { DAY_MS, kept, MINUTE_MS, type Controls, type OwnedIntent, type Trip } from "./trip.ts";

export const FURTHEST_DEPARTURE_MS = 30 * DAY_MS;
const MOST_ALTERNATIVES = 3;
const MOST_GUESSES = 12;

/** Equal for two requests that mean the same, however their keys were ordered or their times were written. */
export function digestOf(value: unknown): string {
  const sorted = (_: string, part: unknown) =>
    part && typeof part === "object" && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part;
  return createHash("sha256").update(JSON.stringify(value, sorted)).digest().toString("hex", 0, 10);
}

export function checkDeparture(departAt: number, field: string, { now, cti }: Situation): void {
  const departure = `${field}: a departure at ${writeTime(departAt)}`;
  if (departAt < cti) {
    throw new Problem("in-the-past", `${departure} is before ${writeTime(cti)}, up to which the past is final`);
  }
  if (departAt > now + FURTHEST_DEPARTURE_MS) {
    throw new Problem("too-far-ahead", `${departure} is over 30 days after the server's time, ${writeTime(now)}`);
  }
}

/** Refuses a plan that is too late although it waits for a stop to open, since leaving earlier would not help. */
function checkOpenings(plan: Plan, arriveBy: number, controls: Controls): Plan {
  for (const [number, arriveAt] of plan.arriveAt > arriveBy ? plan.arrivalsAtVias() : []) {
    const stop = stopOf(controls, number);
    if (arriveAt >= (stop.notBefore ?? 0)) continue;
    const leaves = `via[${number - 1}] is not left before ${writeTime(leavesAt(stop, arriveAt))}`;
    throw new Problem(
      "no-route",
      `arriveBy: the trip cannot arrive before ${writeTime(plan.arriveAt)}, since ${leaves}`,
    );
  }
  return plan;
}

/**
 * The plan that leaves last and still arrives in time. How long a trip takes depends on when it leaves, so each guess
 * is moved by what it missed by. Where a timed restriction makes that swing, the guesses close in by halves instead.
 */
function leavingLast(arriveBy: number, planAt: (departAt: number) => Plan): Plan {
  let inTime: Plan | undefined;
  let tooLate = Infinity;
  for (let guesses = 0, departAt = arriveBy; !inTime || guesses < MOST_GUESSES; guesses++) {
    const plan = planAt(departAt);
    const spareMs = arriveBy - plan.arriveAt;
    if (spareMs === 0) return plan;
    if (spareMs > 0) inTime = plan;
    else tooLate = departAt;
    departAt += spareMs - (guesses > MOST_GUESSES ? MINUTE_MS : 0);
    if (inTime && (departAt >= tooLate || departAt <= inTime.departAt)) {
      departAt = Math.floor((inTime.departAt + tooLate) / 2);
    }
  }
  return inTime;
}

/** The plans for a whole trip, best first. It leaves at `departAt` unless its controls have an `arriveBy`. */
export function plansFor(controls: Controls, departAt: number, situation: Situation, alternatives = 0): Plan[] {
  const { start, heading, arriveBy } = controls;
  const origin: Origin = { waypoint: { position: start, heading }, field: "start", viasPassed: 0 };
  const routes = (time: number, more: number) =>
    itineraries(origin, time, controls, situation, Math.min(more, MOST_ALTERNATIVES));
  const plan = (spans: Waymarked[], time: number) => planOf(timed(spans, time, controls, situation), situation);

  if (arriveBy === undefined) {
    checkDeparture(departAt, "departAt", situation);
    return routes(departAt, alternatives).map((spans) => plan(spans, departAt));
  }
  const best = leavingLast(arriveBy, (time) => checkOpenings(plan(routes(time, 0)[0], time), arriveBy, controls));
  checkDeparture(best.departAt, "arriveBy", situation);
  const others = (alternatives > 0 ? routes(best.departAt, alternatives).slice(1) : [])
    .map((spans) => leavingLast(arriveBy, (time) => plan(spans, time)))
    .filter((other) => other.departAt >= situation.cti);
  return [best, ...others];
}

/**
 * The first revision of a trip, and of the same trip on each alternative route that was asked for. `drafted` is its
 * plan, where that has been made already.
 */
export function declare(
  id: string,
  intent: OwnedIntent,
  situation: Situation,
  alternatives = 0,
  drafted?: Plan,
): Trip[] {
  const { now } = situation;
  const {
    vehicle,
    start,
    heading,
    destination,
    via,
    departAt = now,
    arriveBy,
    policy,
    speed,
    avoid,
    language,
  } = intent;
  const controls = { vehicle, start, heading, destination, via, arriveBy, policy, speed, avoid, language };
  // Only where it is given, since every field of a trip is paid for by all of them.
  if (intent.leaseS !== undefined) Object.assign(controls, { leaseS: intent.leaseS });
  if (intent.lastStop !== undefined) Object.assign(controls, { lastStop: intent.lastStop });
  if (intent.owner !== undefined) Object.assign(controls, { owner: intent.owner });
  const declaration = digestOf(intent);
  const wanted = intent.follow ? { ...controls, follow: intent.follow } : controls;
  return (drafted ? [drafted] : plansFor(wanted, departAt, situation, alternatives)).map((plan) => {
    return {
      id,
      revision: 1,
      reason: "declared",
      knownAt: now,
      effectiveAt: plan.departAt,
      declaration,
      controls: withCalls(intent.follow ? kept(wanted) : controls, plan),
      plan,
      blockedBy: blockerOf(plan, situation),
    };
  });
}
