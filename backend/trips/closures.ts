/** Where closures meet a drive. A closure bars entering a segment; a vehicle that is on it already may leave. */
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import type { Plan } from "./plan.ts";
import type { Closure, Situation } from "./situation.ts";
import type { Stretch } from "./stretches.ts";
import { HOUR_MS } from "./trip.ts";

/** Nobody waits longer than this for a road to open. */
const LONGEST_WAIT_MS = 12 * HOUR_MS;

/** When a segment with these closures is next open. */
export function opensAt(closures: readonly Closure[], time: number): number {
  for (const { start, end } of closures) if (start <= time && time < end) time = end;
  return time;
}

/** How long a vehicle that reaches a segment at a time has to wait. Infinite if waiting is no use. */
export function waitMsAt(segment: SegmentIndex, reachAt: number, { outlook }: Pick<Situation, "outlook">): number {
  const closures = outlook?.closures.get(segment);
  const waitMs = closures ? opensAt(closures, reachAt) - reachAt : 0;
  return waitMs > LONGEST_WAIT_MS ? Infinity : waitMs;
}

/** The first closure that a drive enters or waits for from a time on, and the index of the stretch that does. */
export function closureMet(drive: readonly Stretch[], from: number, { outlook }: Situation) {
  if (!outlook?.closures.size) return undefined;
  for (const [index, { segment, fromM, toM, enterAt }] of drive.entries()) {
    if (enterAt < from || fromM > 0 || toM === 0) continue;
    // To enter at the very instant that it ends is to have waited for it.
    const meets = ({ start, end }: Closure) => start <= enterAt && (enterAt < end || (index > 0 && enterAt === end));
    const closure = outlook.closures.get(segment)?.find(meets);
    if (closure && closure.end > from) return { closure, index };
  }
  return undefined;
}

export function blockerOf(plan: Plan, situation: Situation): string | undefined {
  if (!situation.outlook?.closures.size) return undefined;
  return closureMet(plan.drive(situation.network), situation.now, situation)?.closure.id;
}
