/** Comparing two drives of one round, leg by leg. */
import { stopOf } from "./round.ts";
import type { Stretch } from "./stretches.ts";
import type { Trip } from "./trip.ts";

/** A stop that becomes late, or ceases to be, is news if it has moved by more than this. */
const TELLING_MS = 1000;

/** The driving up to each stop, without the stays. */
export function legsIn(drive: readonly Stretch[]): Stretch[][] {
  const legs: Stretch[][] = [[]];
  for (const stretch of drive) {
    if (!stretch.parked) legs[legs.length - 1].push(stretch);
    if (stretch.via) legs.push([]);
  }
  return legs.filter((leg) => leg.length > 0);
}

/** Whether a drive reaches any stop so differently from the plan that the plan should be revised. */
export function isNews(drive: readonly Stretch[], { plan, controls }: Trip, tolerance: { ms: number; share: number }) {
  const planned = plan.arrivalsAtVias();
  let drivingMs = 0;
  return legsIn(drive).some((leg) => {
    const { via, exitAt } = leg[leg.length - 1];
    drivingMs += exitAt - leg[0].enterAt;
    const wasAt = planned.get(via ?? 0) ?? plan.arriveAt;
    const { dueBy = Infinity } = stopOf(controls, via || controls.via.length + 1);
    const turnsLate = exitAt > dueBy !== wasAt > dueBy;
    return Math.abs(exitAt - wasAt) > (turnsLate ? TELLING_MS : Math.max(tolerance.ms, tolerance.share * drivingMs));
  });
}
