import type { Vehicle } from "./vehicle.ts";

export const LEAST_TOLERANCE_MS = 30_000;
const SHARE_OF_TIME_LEFT = 0.1;

/**
 * How far a vehicle is behind or ahead of its plan. A plan does not say where on a segment its time is lost, so this is
 * the least that the difference can be: the rest of the segment, or the part behind, is taken at full speed.
 */
function offPlanMs({ legs, leg, offsetM }: Vehicle, now: number): number {
  const { road, fromM, toM, enterAt, exitAt } = legs[leg];
  const msPerMetre = Math.min(3600 / road.build.freeFlowKmh, (exitAt - enterAt) / Math.max(1, toM - fromM));
  const lateMs = now + (toM - offsetM) * msPerMetre - exitAt;
  const earlyMs = enterAt + (offsetM - fromM) * msPerMetre - now;
  return Math.max(0, lateMs, earlyMs);
}

/** Whether the phone has nothing to say. */
export function keepsToPlan(vehicle: Vehicle, now: number): boolean {
  const leftMs = vehicle.legs[vehicle.legs.length - 1].exitAt - now;
  return offPlanMs(vehicle, now) <= Math.max(LEAST_TOLERANCE_MS, SHARE_OF_TIME_LEFT * leftMs);
}
