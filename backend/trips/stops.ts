/** Stops with no stated end, which are booked a little at a time until the vehicle is given up as lost. */
import type { Situation } from "./situation.ts";
import { endOf, parked, shifted, splitAtTime, standing } from "./stretches.ts";
import { LONGEST_TRIP_MS, planOf } from "./timing.ts";
import { compact, HOUR_MS, MINUTE_MS, type Trip } from "./trip.ts";

export const STOP_TERM_MS = 5 * MINUTE_MS;
const LONGEST_STOP_MS = 2 * HOUR_MS;

/** When the trip next needs a revision although nothing was reported, if ever. */
export function dueAt({ stop }: Trip): number | undefined {
  return stop?.open ? stop.until : undefined;
}

/** The revision that falls due at `dueAt`. */
export function prolongStop(trip: Trip, situation: Situation): Trip {
  const { stop, plan } = trip;
  if (!stop) throw new Error(`Trip ${trip.id} has no stop to prolong`);
  const [behind, ahead] = splitAtTime(plan.driveWithStays(situation.network), stop.until);
  const next = {
    ...trip,
    revision: trip.revision + 1,
    knownAt: situation.now,
    effectiveAt: stop.until,
    advice: undefined,
  };
  const termMs = Math.min(STOP_TERM_MS, stop.since + LONGEST_STOP_MS - stop.until);
  if (termMs <= 0 || plan.arriveAt + termMs - plan.departAt > LONGEST_TRIP_MS) {
    return compact({ ...next, reason: "lost", ended: "lost", stop: undefined, plan: planOf(behind, situation) });
  }
  const until = stop.until + termMs;
  const waiting = behind.findLast(({ enterAt, exitAt }) => enterAt < exitAt)?.parked ? parked : standing;
  const drive = [...behind, waiting(endOf(behind), stop.until, until), ...shifted(ahead, termMs)];
  return compact({ ...next, reason: "still-stopped", stop: { ...stop, until }, plan: planOf(drive, situation) });
}
