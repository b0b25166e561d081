/** Which of a device's fixes can be believed. */
import { distanceM, type Position } from "../graph/geo.ts";

export interface Fix {
  at: number;
  position: Position;
  /** For this, the speed and the heading, a negative value means unknown, as devices send it. */
  accuracyM?: number;
  /** Metres a second. */
  speedMs?: number;
  heading?: number;
  /** The time by a clock that is trusted. With it, a date in the future is known at once for what it is. */
  receivedAt?: number;
}

export type DropReason = "invalid" | "null-island" | "future" | "too-old" | "inaccurate" | "repeated" | "jump";

const CLOCK_SKEW_MS = 60_000;
/** No trip lasts longer. */
export const OLDEST_MS = 48 * 3_600_000;
/** 250 km/h. */
export const TOP_SPEED_M_PER_S = 70;
/** How much faster than on its last hop a vehicle is believed to have gone, on the word of one fix. */
const SPEED_UP_M_PER_S = 20;
const JITTER_M = 100;
/** With no clock to check it by, a date this long after the last needs a second fix to bear it out. */
const LONG_GAP_MS = 3_600_000;

const known = (value?: number) => (typeof value === "number" && value >= 0 && value < Infinity ? value : undefined);

/** The fix with only what it knows. A device that stands still has no heading, whatever it says. */
export function cleaned({ at, position, accuracyM, speedMs, heading }: Fix): Fix {
  const fix: Fix = { at, position: [position[0], position[1]] };
  if (known(accuracyM) !== undefined) fix.accuracyM = accuracyM;
  if (known(speedMs) !== undefined) fix.speedMs = speedMs;
  if (known(heading) !== undefined && (fix.speedMs ?? 1) >= 1) fix.heading = heading! % 360;
  return fix;
}

/** What is wrong with a fix taken by itself, given the times between which it should have been made. */
export function faultOf(fix: Fix, from: number, to: number, worstAccuracyM: number): DropReason | undefined {
  const [lon, lat] = fix.position;
  if (!(Math.abs(lon) <= 180 && Math.abs(lat) <= 90 && Number.isFinite(fix.at))) return "invalid";
  if (Math.abs(lon) < 1e-4 && Math.abs(lat) < 1e-4) return "null-island";
  if (fix.at > to + CLOCK_SKEW_MS) return "future";
  if (fix.at < from) return "too-old";
  return (fix.accuracyM ?? 0) > worstAccuracyM ? "inaccurate" : undefined;
}

/** The last fix that was believed, and how fast the vehicle got there. */
export interface Trail {
  last?: Fix;
  hopSpeedMs?: number;
  /** A fix that was too far from `last`, and how many in a row have agreed with it. */
  doubted?: { fix: Fix; count: number };
}

const speedBetween = (from: Fix, to: Fix) =>
  (Math.max(0, distanceM(from.position, to.position) - JITTER_M) * 1000) / (to.at - from.at);

/**
 * Holds a fix against the one before. A leap is believed once the next fix bears it out, and an impossible one after
 * two more: then it was the fix before the leap that was wrong.
 */
export function follow(trail: Trail, fix: Fix, dateChecked: boolean): { trail: Trail; dropped?: DropReason } {
  const { last, doubted } = trail;
  if (!last) return { trail: { last: fix } };
  if (fix.at <= last.at || fix.at === doubted?.fix.at) return { trail, dropped: "repeated" };

  const speedMs = speedBetween(last, fix);
  const likelyMPerS = Math.max(trail.hopSpeedMs ?? SPEED_UP_M_PER_S, last.speedMs ?? 0) + SPEED_UP_M_PER_S;
  const leaps = speedMs > Math.min(TOP_SPEED_M_PER_S, likelyMPerS);
  const skips = !dateChecked && fix.at - last.at > LONG_GAP_MS;
  const agrees = doubted && fix.at > doubted.fix.at && speedBetween(doubted.fix, fix) <= TOP_SPEED_M_PER_S;
  const count = agrees ? doubted.count + 1 : 1;
  if ((leaps || skips) && count < (speedMs > TOP_SPEED_M_PER_S ? 3 : 2))
    return { trail: { ...trail, doubted: { fix, count } }, dropped: leaps ? "jump" : "future" };
  const from = leaps && doubted ? doubted.fix : last;
  return { trail: { last: fix, hopSpeedMs: (distanceM(from.position, fix.position) * 1000) / (fix.at - from.at) } };
}
