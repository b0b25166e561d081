/** What a round's plan and its driver's reports say of each stop. */
import { lengthOf } from "../../routing/graph/measure.ts";
import type { Leg as ShownLeg, PlannedStop } from "../protocol/rounds.ts";
import type { Lengths } from "./plan.ts";
import { callOf, isRound, leavesAt, stopOf } from "./round.ts";
import type { Stretch } from "./stretches.ts";
import { statusAt, type Trip } from "./trip.ts";

export interface Leg extends PlannedStop, Pick<ShownLeg, "lateS" | "distanceM" | "state" | "arrival" | "departure"> {
  arriveAt: number;
  departAt: number;
  plannedArriveAt: number;
}

interface Visit {
  arriveAt: number;
  departAt: number;
  distanceM: number;
}

/** By the number of the stop; and how far it is from the last of them to the plan's end. */
function visitsOf(drive: readonly Stretch[]) {
  const visits = new Map<number, Visit>();
  let distanceM = 0;
  let last: { visit: Visit; mark: Stretch } | undefined;
  for (const stretch of drive) {
    distanceM += lengthOf([stretch]);
    if (stretch.via) {
      last = { visit: { arriveAt: stretch.exitAt, departAt: stretch.exitAt, distanceM }, mark: stretch };
      visits.set(stretch.via, last.visit);
      distanceM = 0;
    } else if (stretch.parked && last) {
      // The final past may hold a stay that never happened, at a stop that the vehicle turned out not to have reached.
      const isThere = stretch.segment === last.mark.segment && Math.abs(stretch.toM - last.mark.toM) < 1;
      if (isThere || stretch.enterAt === last.visit.departAt) last.visit.departAt = stretch.exitAt;
    }
  }
  return { visits, restM: distanceM };
}

function lastVisit({ plan, ended, controls, reportedAt }: Trip, distanceM: number): Visit | undefined {
  if (ended && ended !== "arrived") return undefined;
  const arriveAt = ended ? (reportedAt ?? plan.arriveAt) : plan.arriveAt;
  return { arriveAt, departAt: leavesAt(stopOf(controls, controls.via.length + 1), arriveAt), distanceM };
}

/** One for each via and one for the destination, as they stand at a time. Undefined for a trip with no stop. */
export function legsOf(trip: Trip, lengths: Lengths, now: number): Leg[] | undefined {
  const { controls, plan, ended } = trip;
  if (!isRound(controls)) return undefined;
  const { visits, restM } = visitsOf(plan.driveWithStays(lengths));
  return Array.from({ length: controls.via.length + 1 }, (_, index): Leg => {
    const isLast = index === controls.via.length;
    const stop = stopOf(controls, index + 1);
    const call = callOf(controls, index + 1);
    const { plannedAt: plannedArriveAt = plan.arriveAt, leftAt, skippedAt } = call;
    const visit = isLast ? lastVisit(trip, restM) : visits.get(index + 1);
    const reachedAt = isLast && ended === "arrived" ? visit?.arriveAt : call.reachedAt;
    const isSkipped = skippedAt !== undefined || (!visit && reachedAt === undefined && ended !== "lost");

    // A lost vehicle has no plan for what is ahead, and cannot be there before it is heard from.
    const unplannedAt = isSkipped ? plannedArriveAt : Math.max(plannedArriveAt, now);
    const arriveAt = reachedAt ?? visit?.arriveAt ?? unplannedAt;
    const departAt = Math.max(arriveAt, leftAt ?? visit?.departAt ?? arriveAt);
    const isDue = isLast ? statusAt(trip, now) === "arrived" : visit !== undefined && arriveAt <= now;
    const isReached = reachedAt !== undefined || (isDue && !isSkipped);
    const isLeft = isReached && (isLast || leftAt !== undefined || departAt <= now);
    const isMissed = isSkipped && reachedAt === undefined;
    return {
      ...stop,
      arriveAt,
      departAt,
      plannedArriveAt,
      lateS: isMissed ? 0 : Math.max(0, arriveAt - (stop.dueBy ?? Infinity)) / 1000,
      distanceM: visit?.distanceM ?? 0,
      state: isSkipped ? "skipped" : isLeft ? "done" : isReached ? "at" : "ahead",
      arrival: reachedAt !== undefined ? "reported" : isReached ? "presumed" : "expected",
      departure: leftAt !== undefined ? "reported" : isLeft ? "presumed" : "expected",
    };
  });
}
