import { DAY_MS, HOUR_MS } from "../../trips/trip.ts";

/** So that a shift that runs past midnight is seen whole. */
const LEAST_AHEAD_MS = 6 * HOUR_MS;

/** Midnight before a time, on a clock that may have been changed since. */
export function startOfDay(time: number, local: (time: number) => number): number {
  const onTheWall = local(time) - (local(time) % DAY_MS);
  const guess = onTheWall - (local(time) - time);
  return onTheWall - (local(guess) - guess);
}

export const endOfDay = (time: number, local: (time: number) => number) =>
  startOfDay(startOfDay(time, local) + 1.5 * DAY_MS, local);

export const endOfShift = (now: number, local: (time: number) => number) =>
  Math.max(endOfDay(now, local), now + LEAST_AHEAD_MS);
