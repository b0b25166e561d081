/** A phone that keeps to its plan is silent, and so is a dead one. A lease tells them apart. */
import type { Situation } from "./situation.ts";
import { splitAtTime } from "./stretches.ts";
import { planOf } from "./timing.ts";
import { compact, type Trip } from "./trip.ts";

export function isLeased({ controls, ended }: Trip): boolean {
  return controls.leaseS !== undefined && !ended;
}

/** When the trip is lost unless there is another sign of life. Never, if it is presumed to have arrived by then. */
export function lapsesAt(trip: Trip, heardAt: number): number {
  const { controls, plan, stop } = trip;
  if (!isLeased(trip)) return Infinity;
  const at = Math.max(plan.departAt, heardAt) + (controls.leaseS ?? Infinity) * 1000;
  return at < plan.arriveAt || stop?.open ? at : Infinity;
}

/** The revision of a trip whose lease ran out at a time. What it had driven by then stands, and the rest is freed. */
export function lapsed(trip: Trip, at: number, situation: Situation): Trip {
  const effectiveAt = Math.max(at, situation.cti);
  const [behind] = splitAtTime(trip.plan.driveWithStays(situation.network), effectiveAt);
  return compact({
    ...trip,
    revision: trip.revision + 1,
    reason: "lost",
    knownAt: situation.now,
    effectiveAt,
    plan: planOf(behind, situation),
    ended: "lost",
    stop: undefined,
    advice: undefined,
    blockedBy: undefined,
    noRoute: undefined,
  });
}
