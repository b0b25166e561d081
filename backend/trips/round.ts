/** A round is a trip with planned stops. They are numbered from 1, as the marks in its plan are; the last is its end. */
import type { PlannedStop, Via } from "../protocol/rounds.ts";
import type { Plan } from "./plan.ts";
import type { Stretch, Waymarked } from "./stretches.ts";
import type { Call, Controls } from "./trip.ts";

export function isRound({ calls, lastStop, via }: Controls): boolean {
  return calls !== undefined || lastStop !== undefined || via.some((one) => !Array.isArray(one));
}

export const asStop = (via: Via): PlannedStop => (Array.isArray(via) ? { position: via } : via);

export function stopOf({ via, lastStop, destination }: Controls, number: number): PlannedStop {
  return number > via.length ? { ...lastStop, position: destination } : asStop(via[number - 1]);
}

export const callOf = ({ calls }: Controls, number: number): Call => calls?.at(number - 1) ?? {};

/** Whether the driver has dealt with a stop, so that no route leads to it any more. */
export const isSettled = ({ reachedAt, skippedAt }: Call) => (reachedAt ?? skippedAt) !== undefined;

/** The numbers of the vias that are still to be driven to. */
export function viasAhead(controls: Controls, viasPassed: number): number[] {
  return controls.via.flatMap((_, index) =>
    index < viasPassed || isSettled(callOf(controls, index + 1)) ? [] : index + 1,
  );
}

export function leavesAt({ notBefore = 0, dwellS = 0 }: PlannedStop, arriveAt: number): number {
  return Math.max(arriveAt, notBefore) + Math.round(dwellS * 1000);
}

/** The same way with one parked span after each stop. The turn that follows a stop is made on the road, after it. */
export function withStays(spans: readonly Waymarked[]): Waymarked[] {
  return spans
    .filter(({ parked }) => !parked)
    .flatMap((span, index, driven) => {
      if (!span.via) return span;
      const here = { segment: span.segment, fromM: span.toM, toM: span.toM };
      const next = driven.at(index + 1);
      const turns = next && (next.segment !== span.segment || (next.fromM === 0 && next.toM > 0));
      return [span, { ...here, parked: true }, ...(turns ? [here] : [])];
    });
}

/** The first instant from a time on at which the vehicle is not parked. */
export function backOnRoadAt(drive: readonly Stretch[], time: number): number {
  return drive.reduce(
    (at, { parked, enterAt, exitAt }) => (parked && enterAt <= at && at < exitAt ? exitAt : at),
    time,
  );
}

/** Notes when each stop that is new to a round is planned for. Other trips keep their controls as they are. */
export function withCalls(controls: Controls, plan: Plan): Controls {
  if (!isRound(controls) || controls.calls?.every(({ plannedAt }) => plannedAt !== undefined)) return controls;
  const arrivals = plan.arrivalsAtVias();
  const calls = Array.from({ length: controls.via.length + 1 }, (_, index) => ({
    plannedAt: arrivals.get(index + 1) ?? plan.arriveAt,
    ...callOf(controls, index + 1),
  }));
  return { ...controls, calls };
}

export function noting(controls: Controls, number: number, news: Call): Controls {
  return {
    ...controls,
    calls: controls.calls?.map((call, index) => (index === number - 1 ? { ...call, ...news } : call)),
  };
}
