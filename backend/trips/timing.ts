import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { Problem } from "../protocol/problem.ts";
import { Plan } from "./plan.ts";
import type { Situation } from "./situation.ts";
import type { Stretch, Waymarked } from "./stretches.ts";
import { HOUR_MS, type Controls } from "./trip.ts";

export const LONGEST_TRIP_MS = 48 * HOUR_MS;

interface Pace {
  segmentMs(segment: SegmentIndex, enterAt: number): number;
  turnMs(from: SegmentIndex, to: SegmentIndex): number;
}

function paceOf({ speed, vehicle }: Controls, { network, router }: Situation): Pace {
  if (speed.model === "constant") {
    return { segmentMs: (segment) => (network.lengthOf(segment) * 3600) / speed.kmh, turnMs: () => 0 };
  }
  const travelTime = router.freeFlow(vehicle);
  const factor = (speed.model === "free-flow" && speed.factor) || 1;
  return {
    segmentMs: (segment, enterAt) => travelTime(segment, enterAt) / factor,
    turnMs: (from, to) => network.turnDelayMs(from, to) / factor,
  };
}

/** Times spans by the trip's speed model. Only the running total is rounded, so errors do not add up. */
export function timed(
  spans: readonly Waymarked[],
  departAt: number,
  controls: Controls,
  situation: Situation,
): Stretch[] {
  const pace = paceOf(controls, situation);
  let elapsedMs = 0;
  return spans.map(({ segment, fromM, toM, via }, index) => {
    const enterAt = departAt + Math.round(elapsedMs);
    const next = spans.at(index + 1);
    if (toM > fromM)
      elapsedMs += (pace.segmentMs(segment, enterAt) * (toM - fromM)) / situation.network.lengthOf(segment);
    if (next && next.segment !== segment) elapsedMs += pace.turnMs(segment, next.segment);
    return { segment, fromM, toM, enterAt, exitAt: departAt + Math.round(elapsedMs), via };
  });
}

export function planOf(drive: readonly Stretch[], { network }: Situation): Plan {
  const durationMs = drive[drive.length - 1].exitAt - drive[0].enterAt;
  if (!(durationMs <= LONGEST_TRIP_MS)) {
    const hours = (durationMs / HOUR_MS).toFixed(1);
    throw new Problem("too-long", `at this speed and with its stops the trip takes ${hours} hours; the limit is 48`);
  }
  return Plan.of(drive, network);
}
