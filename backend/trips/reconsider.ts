/** The revisions that nobody asked for: a trip is timed or routed again because the outlook has changed. */
import { Problem } from "../protocol/problem.ts";
import { blockerOf, closureMet, waitMsAt } from "./closures.ts";
import { harmOf } from "./cooperation.ts";
import { plansFor } from "./declare.ts";
import { ifRoutable } from "./detours.ts";
import { isNews, legsIn } from "./leg-changes.ts";
import { itineraries } from "./itinerary.ts";
import { countViasPassed, originAfter } from "./onward.ts";
import type { Plan } from "./plan.ts";
import { backOnRoadAt, isRound } from "./round.ts";
import type { Situation } from "./situation.ts";
import { sameRoute, splitAtTime, standing, endOf, type Stretch, type Waymarked } from "./stretches.ts";
import { arrivalOf, inTraffic, planOf, timed } from "./timing.ts";
import { compact, type Advice, type Trip } from "./trip.ts";

/** A trip is timed again when its arrival moves by more than this, and than this share of the time until then. */
const RETIME = { ms: 20_000, share: 0.07 };
/** It is routed again for a gain above both of these. */
const GAIN = { ms: 10_000, share: 0.04 };
/** A route that the driver picked is left only for a gain above the sum of these. */
const CHOSEN_GAIN = { ms: 120_000, share: 0.25 };
/** Each time that a trip is moved, until its driver next reports, it takes this many times the gain to move it again. */
const RELUCTANCE = 2.5;
/** A new route forks no nearer than this, since a silent vehicle may be ahead of its plan and its driver needs warning. */
const LEAD_MS = 20_000;

/** A trip divided at the point up to which its times stand. */
interface Division {
  fixed: Stretch[];
  open: Waymarked[];
  /** When the open part begins. */
  at: number;
}

/**
 * The forecast does not say how far along a queue a vehicle is, so the segment that it is on keeps its time. An
 * incident can change that too: the vehicle may be waiting there for a closure that has just been lifted.
 */
function divided({ plan, stop }: Trip, fromNow: boolean, { network, now }: Situation): Division {
  const drive = plan.driveWithStays(network);
  const from = Math.max(now, stop?.until ?? 0);
  const onRoadUntil = drive.find(({ enterAt, exitAt }) => enterAt < from && from < exitAt)?.exitAt;
  const at = backOnRoadAt(drive, Math.max(plan.departAt, fromNow ? from : (onRoadUntil ?? from)));
  const [fixed, open] = at > plan.departAt ? splitAtTime(drive, at) : [[], drive];
  // A vehicle at a junction is still on the segment before it, where it may have to wait or turn off.
  const atJunction = fromNow && fixed.length > 0 && open.at(0)?.fromM === 0;
  return { fixed, open: atJunction ? [standing(endOf(fixed), at, at), ...open] : open, at };
}

/** The best way on that keeps to the first `kept` spans of the open part. */
function forkingAfter(kept: number, trip: Trip, { fixed, open, at }: Division, situation: Situation) {
  const { controls } = trip;
  const [before, after] = [open.slice(0, kept), open.slice(kept)];
  const driven = [...fixed, ...before];
  const origin =
    driven.length > 0
      ? originAfter(driven, countViasPassed(trip, driven, after), situation.network)
      : { waypoint: { position: controls.start, heading: controls.heading }, field: "start", viasPassed: 0 };
  const leaveAt = kept > 0 ? arrivalOf(timed(before, at, controls, situation)) : at;
  return ifRoutable(() => [...before, ...itineraries(origin, leaveAt, controls, situation)[0]]);
}

/** Another route, from the first junction that the driver can still turn off at, and at the latest before a closure. */
function otherRoute(trip: Trip, division: Division, staying: Stretch[], closedAt: number, situation: Situation) {
  const reachableAt = situation.now + LEAD_MS;
  const reachable =
    division.at >= reachableAt ? 0 : staying.findIndex(({ exitAt }) => exitAt >= reachableAt) + 1 || Infinity;
  const kept = Math.min(reachable, closedAt);
  if (kept >= staying.length) return undefined;
  const found = forkingAfter(kept, trip, division, situation);
  // The last way round a closure may leave sooner than a driver would like to be told.
  return found ?? (closedAt < Infinity && kept > 1 ? forkingAfter(1, trip, division, situation) : undefined);
}

/** Whether another route is so much better that the driver should be troubled with it. */
function isWorthwhile(trip: Trip, { open, at }: Division, other: Waymarked[], situation: Situation): boolean {
  const [staying, moving] = [open, other].map((spans) => timed(spans, at, inTraffic(trip.controls), situation));
  if (!isRound(trip.controls)) return gainsEnough(trip, staying, moving, situation);
  // The gain on one leg is lost among the hours of a whole round, or in the wait for a stop to open.
  const legs = legsIn(moving);
  const gains = (leg: Stretch[], index: number) =>
    index < legs.length && gainsEnough(trip, leg, legs[index], situation);
  return arrivalOf(moving) <= arrivalOf(staying) && legsIn(staying).some(gains);
}

function gainsEnough(trip: Trip, staying: Stretch[], moving: Stretch[], situation: Situation): boolean {
  const leftMs = arrivalOf(staying) - staying[0].enterAt;
  let gainMs = leftMs - (arrivalOf(moving) - moving[0].enterAt);
  if (trip.controls.policy === "cooperative") {
    // Each detour for others' sake would be within the bound, but not their sum.
    if (gainMs < 0) return false;
    gainMs += harmOf(staying, situation) - harmOf(moving, situation);
  }
  if (trip.controls.chosen) return gainMs > CHOSEN_GAIN.ms + CHOSEN_GAIN.share * leftMs;
  return gainMs > Math.max(GAIN.ms, GAIN.share * leftMs) * RELUCTANCE ** (trip.advice?.moves ?? 0);
}

/** A trip that is to arrive by a time leaves earlier or later instead, for as long as that can still be done. */
function leavingInTime({ controls, plan, stop }: Trip, situation: Situation): Plan | undefined {
  if (controls.arriveBy === undefined || stop || controls.chosen || plan.departAt < situation.now + LEAD_MS)
    return undefined;
  const leavingNow = () => plansFor({ ...controls, arriveBy: undefined }, situation.now + LEAD_MS, situation)[0];
  const soonest = ifRoutable(leavingNow);
  return soonest && soonest.arriveAt < controls.arriveBy ? plansFor(controls, 0, situation)[0] : soonest;
}

function betterPlan(trip: Trip, incident: string | undefined, situation: Situation) {
  const { controls, plan } = trip;
  const { network, now } = situation;
  const disturbed = (incident ?? trip.blockedBy ?? blockerOf(plan, situation)) !== undefined;
  const division = divided(trip, disturbed, situation);
  const { fixed, open, at } = division;
  if (open.length === 0 || open.some(({ segment }) => network.isRetired(segment))) return undefined;

  const staying = timed(open, at, controls, situation);
  // Timing a round adds spans, and forks are counted in those.
  if (isRound(controls)) division.open = staying;
  const met = closureMet(staying, now, situation);
  const keepsItsRoute = controls.policy === "shortest" || controls.policy === "free-flow";
  const other =
    met || !keepsItsRoute ? otherRoute(trip, division, staying, met?.index ?? Infinity, situation) : undefined;
  const moving = other && !sameRoute(other, open) ? timed(other, at, controls, situation) : undefined;
  const rerouted =
    other !== undefined &&
    moving !== undefined &&
    (met !== undefined || isWorthwhile(trip, division, other, situation));

  const drive = rerouted ? moving : staying;
  const movedMs = Math.abs(arrivalOf(drive) - plan.arriveAt);
  const toleranceMs = Math.max(RETIME.ms, RETIME.share * (plan.arriveAt - Math.max(now, plan.departAt)));
  const retimed = isRound(controls) ? isNews(drive, trip, RETIME) : movedMs > toleranceMs;
  if (!rerouted && !retimed && met?.closure.id === trip.blockedBy) return undefined;

  const noEnd = met && waitMsAt(staying[met.index].segment, staying[met.index].enterAt, situation) === Infinity;
  const advice: Omit<Advice, "laterS" | "moves"> = {
    rerouted,
    savedS: rerouted && !noEnd ? Math.round((arrivalOf(staying) - arrivalOf(drive)) / 1000) : undefined,
    incident: met?.closure.id ?? incident ?? trip.blockedBy,
  };
  const inTime = leavingInTime(trip, situation);
  if (!inTime) return { plan: planOf([...fixed, ...drive], situation), advice };
  return { plan: inTime, advice: { ...advice, rerouted: !sameRoute(inTime.drive(network), open) } };
}

/**
 * The trip's next revision, or the trip itself if its plan is still good enough. `incident` names the incident that
 * has just changed on its way, if that is why it is looked at.
 */
export function reconsider(trip: Trip, situation: Situation, incident?: string): Trip {
  const { now } = situation;
  if (trip.ended || trip.plan.arriveAt <= now) return trip;
  let better;
  try {
    better = betterPlan(trip, incident, situation);
  } catch (error) {
    // There is nobody to refuse: a trip whose new plan would be too long, say, keeps the one that it has.
    if (!(error instanceof Problem)) throw error;
  }
  if (!better) return trip;
  const { plan, advice } = better;
  return compact({
    ...trip,
    revision: trip.revision + 1,
    reason: advice.incident === undefined ? "forecast" : "incident",
    knownAt: now,
    effectiveAt: Math.max(now, Math.min(trip.plan.departAt, plan.departAt)),
    plan,
    advice: {
      ...advice,
      moves: (trip.advice?.moves ?? 0) + Number(advice.rerouted && advice.incident === undefined),
      laterS: Math.round((plan.arriveAt - trip.plan.arriveAt) / 1000),
    },
    blockedBy: blockerOf(plan, situation),
  });
}
