/** Tells a vehicle that moves from one whose fixes only wander about it. */
import { distanceM, partWay, type Position } from "../graph/geo.ts";
import type { Fix } from "./fixes.ts";

/** The place that the latest fixes have kept to. */
export interface Rest {
  position: Position;
  since: number;
  fixes: number;
  standing: boolean;
  /** The last fix was outside, which may have been drift. */
  strayed: boolean;
}

const DRIFT_M = 40;
const STANDING_AFTER_MS = 15_000;
const STILL_M_PER_S = 0.5;
const ROLLING_M_PER_S = 2;
/** The mean of more would follow a vehicle that creeps. */
const FIXES_IN_MEAN = 20;

export function restAfter(rest: Rest | undefined, { at, position, speedMs, accuracyM = 0 }: Fix): Rest {
  const fresh = { position, since: at, fixes: 1, standing: false, strayed: false };
  if (!rest) return fresh;
  const still = speedMs !== undefined && speedMs < STILL_M_PER_S;
  if (!still && (speedMs ?? 0) >= ROLLING_M_PER_S) return fresh;

  const awayM = distanceM(rest.position, position);
  const driftM = Math.max(DRIFT_M, 2 * accuracyM) * (still ? 2 : 1);
  if (awayM > driftM) return rest.standing && !rest.strayed && awayM < 2 * driftM ? { ...rest, strayed: true } : fresh;

  const fixes = rest.fixes + 1;
  const weight = fixes <= FIXES_IN_MEAN ? 1 / fixes : 0;
  return {
    position: partWay(rest.position, position, weight),
    since: rest.since,
    fixes,
    standing: rest.standing || still || at - rest.since >= STANDING_AFTER_MS,
    strayed: false,
  };
}
