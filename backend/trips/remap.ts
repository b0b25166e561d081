/** The revision that a newer map calls for, where a trip's way on uses a segment that the map has lost or changed. */
import { Problem } from "../protocol/problem.ts";
import { blockerOf } from "./closures.ts";
import { plansFor } from "./declare.ts";
import { despiteClosures } from "./detours.ts";
import { countViasPassed, routeOn } from "./onward.ts";
import type { Plan } from "./plan.ts";
import { backOnRoadAt } from "./round.ts";
import type { Situation } from "./situation.ts";
import { endOf, isStanding, splitAtTime, standing, type Split, type Stretch } from "./stretches.ts";
import { planOf, timed } from "./timing.ts";
import { compact, type Trip } from "./trip.ts";

/** A quick first look, since every live trip gets one at each start. */
export function mayNeedRemapping({ ended, plan, noRoute }: Trip, { network }: Pick<Situation, "network">): boolean {
  if (ended) return false;
  if (noRoute) return true;
  for (let entry = 0; entry < plan.size; entry++) if (network.isRetired(plan.segmentOf(entry))) return true;
  return false;
}

export function planOnThisMap(trip: Trip, [behind, ahead]: Split, at: number, situation: Situation): Plan {
  const controls = { ...trip.controls, arriveBy: undefined };
  if (behind.length === 0) {
    return despiteClosures((within) => plansFor(controls, at, within)[0], situation);
  }
  const route = routeOn(behind, countViasPassed(trip, behind, ahead), at, controls, situation);
  const rest = timed([standing(endOf(behind), at, at), ...route], at, controls, situation);
  return planOf([...behind, ...rest.filter(({ enterAt, exitAt }, index) => index > 0 || enterAt < exitAt)], situation);
}

/** The first stretch from a time on that a correction forbids entering, or -1. A vehicle that is on one may leave it. */
export function firstForbidden(drive: readonly Stretch[], from: number, { network }: Situation): number {
  return drive.findIndex(({ segment, enterAt }, index) => {
    const before = index > 0 ? drive[index - 1].segment : undefined;
    return enterAt >= from && before !== segment && network.forbids?.(before, segment);
  });
}

function nextOf(trip: Trip, now: number): Trip {
  return {
    ...trip,
    revision: trip.revision + 1,
    reason: "map",
    knownAt: now,
    effectiveAt: Math.max(now, trip.plan.departAt),
    advice: undefined,
    noRoute: undefined,
  };
}

/** Its next revision, or the trip itself if that needs none. With no route any more it keeps its plan, and is flagged. */
export function remap(trip: Trip, situation: Situation): Trip {
  const { network, now } = situation;
  if (trip.ended || trip.plan.arriveAt <= now) return trip;
  const drive = trip.plan.driveWithStays(network);
  const at = backOnRoadAt(drive, Math.max(now, trip.plan.departAt, trip.stop?.until ?? 0));
  const split = splitAtTime(drive, at);
  if (!split[1].some(({ segment }) => network.isRetired(segment)))
    return trip.noRoute && firstForbidden(drive, now, situation) < 0 ? compact(nextOf(trip, now)) : trip;

  let plan: Plan | undefined;
  try {
    plan = planOnThisMap(trip, split, at, situation);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
  }
  return remapped(trip, plan, situation);
}

/** The trip with the plan that the map leaves it, if there is one. */
export function remapped(trip: Trip, plan: Plan | undefined, situation: Situation): Trip {
  const { network, now } = situation;
  const next = nextOf(trip, now);
  if (!plan) return trip.noRoute ? trip : compact({ ...next, noRoute: true });
  // A segment that was only renamed or redrawn keeps its id, and is no news to the driver.
  const roadsOf = (one: Plan) =>
    new Set(one.drive(network).flatMap((span) => (isStanding(span) ? [] : (network.idOf?.(span.segment) ?? ""))));
  const rerouted = [...roadsOf(plan)].join() !== [...roadsOf(trip.plan)].join();
  return compact({
    ...next,
    plan,
    controls: rerouted && trip.controls.chosen ? { ...trip.controls, chosen: undefined } : trip.controls,
    advice: {
      rerouted,
      moves: trip.advice?.moves ?? 0,
      laterS: Math.round((plan.arriveAt - trip.plan.arriveAt) / 1000),
    },
    blockedBy: blockerOf(plan, situation),
  });
}
