import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { sharedDelayMs } from "../../routing/graph/turn-delay.ts";
import { Problem } from "../protocol/problem.ts";
import { waitMsAt } from "./closures.ts";
import { Plan } from "./plan.ts";
import { isRound, leavesAt, stopOf, withStays } from "./round.ts";
import type { Situation } from "./situation.ts";
import type { Stretch, Waymarked } from "./stretches.ts";
import { HOUR_MS, type Controls } from "./trip.ts";

export const LONGEST_TRIP_MS = 48 * HOUR_MS;

interface Pace {
  segmentMs(segment: SegmentIndex, enterAt: number): number;
  turnMs(from: SegmentIndex, to: SegmentIndex): number;
}

function paceOf({ speed, vehicle }: Controls, { network, router, outlook }: Situation): Pace {
  if (speed.model === "constant") {
    return { segmentMs: (segment) => (network.lengthOf(segment) * 3600) / speed.kmh, turnMs: () => 0 };
  }
  const freeFlow = router.freeFlow(vehicle);
  if (speed.model === "forecast" && outlook) {
    const { travelTime, turnShare } = outlook;
    return {
      segmentMs: (segment, enterAt) => Math.max(freeFlow(segment, enterAt), travelTime(segment, enterAt)),
      turnMs: (from, to) => sharedDelayMs(network.turnDelayMs(from, to), turnShare),
    };
  }
  const factor = (speed.model === "free-flow" && speed.factor) || 1;
  return {
    segmentMs: (segment, enterAt) => freeFlow(segment, enterAt) / factor,
    turnMs: (from, to) => network.turnDelayMs(from, to) / factor,
  };
}

/**
 * Times spans by the trip's speed model. Only the running total is rounded, so errors do not add up. The wait for a
 * closure to end is spent on the segment before it. A round gets a stay after each stop, in place of any that it had.
 */
export function timed(
  spans: readonly Waymarked[],
  departAt: number,
  controls: Controls,
  situation: Situation,
): Stretch[] {
  const pace = paceOf(controls, situation);
  let elapsedMs = 0;
  return (isRound(controls) ? withStays(spans) : spans).map(({ segment, fromM, toM, via, parked }, index, way) => {
    const enterAt = departAt + Math.round(elapsedMs);
    if (parked) {
      elapsedMs = leavesAt(stopOf(controls, way[index - 1].via!), enterAt) - departAt;
      return { segment, fromM, toM, enterAt, exitAt: departAt + elapsedMs, parked };
    }
    const next = way.at(index + 1);
    if (toM > fromM)
      elapsedMs += (pace.segmentMs(segment, enterAt) * (toM - fromM)) / situation.network.lengthOf(segment);
    if (next && next.segment !== segment) elapsedMs += pace.turnMs(segment, next.segment);
    if (next && next.fromM === 0 && next.toM > 0) {
      const reachAt = departAt + Math.round(elapsedMs);
      const waitMs = waitMsAt(next.segment, reachAt, situation);
      if (waitMs > 0 && waitMs < Infinity) elapsedMs = reachAt + waitMs - departAt;
    }
    return { segment, fromM, toM, enterAt, exitAt: departAt + Math.round(elapsedMs), via };
  });
}

/** The same trip as one that moves with the traffic. Routes are compared so, whatever times them afterwards. */
export function inTraffic(controls: Controls): Controls {
  return controls.speed.model === "forecast" ? controls : { ...controls, speed: { model: "forecast" } };
}

export function arrivalOf(drive: readonly Stretch[]): number {
  return drive[drive.length - 1].exitAt;
}

export function planOf(drive: readonly Stretch[], { network }: Situation): Plan {
  const durationMs = arrivalOf(drive) - drive[0].enterAt;
  if (!(durationMs <= LONGEST_TRIP_MS)) {
    const hours = (durationMs / HOUR_MS).toFixed(1);
    throw new Problem("too-long", `at this speed and with its stops the trip takes ${hours} hours; the limit is 48`);
  }
  return Plan.of(drive, network);
}
