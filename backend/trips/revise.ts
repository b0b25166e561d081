/** Which reports a trip takes, and the revision that each makes. */
import { Problem } from "../protocol/problem.ts";
import type { Report } from "../protocol/trips.ts";
import { writeTime } from "../protocol/values.ts";
import { understood } from "./call-reports.ts";
import { blockerOf } from "./closures.ts";
import { plansFor } from "./declare.ts";
import { goOn } from "./go-on.ts";
import { isUnseen, startedLate } from "./go-round.ts";
import { snapFix } from "./itinerary.ts";
import type { Outcome } from "./progress.ts";
import { rebooked } from "./rebook.ts";
import { isRound, noting, withCalls } from "./round.ts";
import type { Situation } from "./situation.ts";
import { splitAtTime, standing, startOf } from "./stretches.ts";
import { planOf } from "./timing.ts";
import { compact, HOUR_MS, kept, MINUTE_MS, type Controls, type Trip } from "./trip.ts";

/** How long after its presumed arrival a late vehicle's report still revives its trip. */
export const REVIVAL_MS = HOUR_MS;
/** How far a device's clock may run ahead of ours. */
const CLOCK_SKEW_MS = MINUTE_MS;

const ENDINGS = { arrived: "arrived", cancelled: "was cancelled" };

/** The trip's next revision, or the trip itself if the report is a repeat or is overtaken. */
export function revise(trip: Trip, given: Report, situation: Situation): Trip {
  const { now, cti } = situation;
  if (given.seq !== undefined && given.seq <= (trip.seq ?? -1)) return trip;
  const report = understood(given, trip, now);
  if (!report || report.kind === trip.ended) return trip;
  if ((report.at ?? now) > now + CLOCK_SKEW_MS) {
    throw new Problem("in-the-future", `at: is over a minute ahead of the server's time, ${writeTime(now)}`);
  }
  if (trip.ended === "arrived" || trip.ended === "cancelled") {
    throw new Problem("trip-ended", `trip "${trip.id}" has already reported that it ${ENDINGS[trip.ended]}`);
  }
  if (!trip.ended && now >= trip.plan.arriveAt + REVIVAL_MS) {
    if (report.kind === "arrived") return trip;
    throw new Problem("trip-ended", `trip "${trip.id}" arrived over an hour ago, at ${writeTime(trip.plan.arriveAt)}`);
  }

  // A wish that was overtaken on its way is still the driver's wish, but an overtaken position is just old.
  const isWish =
    report.kind === "replan" || report.kind === "arrived" || report.kind === "cancelled" || "leg" in report;
  const statedAt = Math.min(report.at ?? now, now);
  if (statedAt < (trip.reportedAt ?? 0) && !isWish && report.seq === undefined) return trip;
  if (report.kind === "stopped" && report.until !== undefined && report.until <= statedAt) {
    throw new Problem("in-the-past", `until: must be after the stop began, at ${writeTime(statedAt)}`);
  }

  const reportedAt = Math.max(statedAt, trip.reportedAt ?? 0);
  const at = Math.max(reportedAt, cti);
  const seq = report.seq ?? trip.seq;
  const next = { revision: trip.revision + 1, reason: report.kind, knownAt: now, effectiveAt: at, seq, reportedAt };
  const outcome = outcomeOf(trip, report, at, situation);
  const controls = withCalls(outcome.controls.follow ? kept(outcome.controls) : outcome.controls, outcome.plan);
  const blockedBy = outcome.ended ? undefined : blockerOf(outcome.plan, situation);
  return compact({
    ...trip,
    stop: undefined,
    ended: undefined,
    advice: undefined,
    ...next,
    ...outcome,
    controls,
    blockedBy,
    noRoute: outcome.plan === trip.plan ? trip.noRoute : undefined,
  });
}

function outcomeOf(trip: Trip, report: Report, at: number, situation: Situation): Outcome {
  const { plan, controls } = trip;
  switch (report.kind) {
    case "arrived":
    case "cancelled": {
      const drive = plan.driveWithStays(situation.network);
      const neverLeft = [standing(startOf(drive), plan.departAt, plan.departAt)];
      const driven = at > plan.departAt ? splitAtTime(drive, at)[0] : neverLeft;
      return { controls, ended: report.kind, plan: planOf(driven, situation) };
    }
    case "replan":
      return replan(trip, report, at, situation);
    case "skipped":
      if (at > plan.departAt || trip.stop) return goOn(trip, controls, report, at, situation);
      return anew(noting(controls, report.leg + 1, { skippedAt: at }), plan.departAt, situation);
    case "reached":
    case "done":
      return goOn(trip, controls, report, at, situation);
    default: {
      // It is a revision all the same, so that the `stopped` that it has overtaken is known for what it is.
      const saysNothing = !report.position && !trip.stop && !trip.ended;
      return saysNothing ? { plan, controls } : goOn(trip, controls, report, at, situation);
    }
  }
}

/** The whole of a trip that has not left. */
function anew(wanted: Controls, departAt: number, situation: Situation): Outcome {
  const controls = { ...wanted, arriveBy: undefined };
  return { controls, plan: plansFor(controls, departAt, situation)[0], sightedAt: undefined };
}

function replan(trip: Trip, report: Extract<Report, { kind: "replan" }>, at: number, situation: Situation): Outcome {
  const { plan, controls } = trip;
  const {
    position,
    heading,
    departAt = plan.departAt,
    destination = controls.destination,
    via = controls.via,
  } = report;
  const { policy = controls.policy, speed = controls.speed } = report;
  const wanted = {
    ...controls,
    destination,
    via,
    policy,
    speed,
    ...(report.vehicle && { vehicle: report.vehicle }),
    // A name and a deadline belong to the place, and do not pass to another.
    ...((report.lastStop ?? (controls.lastStop && String(destination) !== String(controls.destination))) && {
      lastStop: report.lastStop,
    }),
    ...((report.follow ?? controls.chosen) && { follow: report.follow, chosen: undefined }),
  };

  const startsLate = isRound(controls) && at > plan.departAt && departAt !== plan.departAt && isUnseen(trip);
  if (startsLate || (at <= plan.departAt && (!trip.stop || departAt !== plan.departAt))) {
    if (position) snapFix({ position, heading }, controls, situation); // So that an error names `position`.
    const asked = { ...wanted, ...(position && { start: position, heading }), arriveBy: undefined };
    const whole = rebooked(controls, asked, 0).controls;
    return startsLate
      ? { controls: whole, plan: startedLate(trip, whole, departAt, situation) }
      : anew(whole, departAt, situation);
  }
  if (departAt !== plan.departAt) {
    const departed = `the trip departed at ${writeTime(plan.departAt)}`;
    throw new Problem("already-departed", `departAt: ${departed}; to wait, report "stopped" with "until"`);
  }
  return goOn(trip, wanted, report, at, situation);
}
