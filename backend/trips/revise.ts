import { distanceM } from "../../routing/graph/geo.ts";
import { Problem } from "../protocol/problem.ts";
import type { Report } from "../protocol/trips.ts";
import { writeTime } from "../protocol/values.ts";
import { plansFor } from "./declare.ts";
import { itineraries, snapFix, type Fix } from "./itinerary.ts";
import { drivenBy, keepingFinal } from "./past.ts";
import type { Situation } from "./situation.ts";
import { STOP_TERM_MS } from "./stops.ts";
import { endOf, splitAtTime, standing, startOf, type Stretch } from "./stretches.ts";
import { planOf, timed } from "./timing.ts";
import { compact, HOUR_MS, MINUTE_MS, statusAt, type Controls, type Stop, type Trip } from "./trip.ts";
import { locate, OFF_ROUTE_M, positionOf } from "./whereabouts.ts";

/** How long after its presumed arrival a late vehicle's report still revives its trip. */
export const REVIVAL_MS = HOUR_MS;
/** How far a device's clock may run ahead of ours. */
const CLOCK_SKEW_MS = MINUTE_MS;

type Replan = Extract<Report, { kind: "replan" }>;
type Ending = Extract<Report, { kind: "arrived" | "cancelled" }>;
type Outcome = Pick<Trip, "plan" | "controls" | "stop" | "ended">;

/** The trip's next revision, or the trip itself if the report is a repeat, is overtaken, or changes nothing. */
export function revise(trip: Trip, report: Report, situation: Situation): Trip {
  const { now, cti } = situation;
  if (report.seq !== undefined && report.seq <= (trip.seq ?? -1)) return trip;
  if ((report.at ?? now) > now + CLOCK_SKEW_MS) {
    throw new Problem("in-the-future", `at: is over a minute ahead of the server's time, ${writeTime(now)}`);
  }
  if (trip.ended === "arrived" || trip.ended === "cancelled") {
    throw new Problem("trip-ended", `trip "${trip.id}" has already reported that it ${endings[trip.ended]}`);
  }
  if (!trip.ended && now >= trip.plan.arriveAt + REVIVAL_MS) {
    if (report.kind === "arrived") return trip;
    throw new Problem("trip-ended", `trip "${trip.id}" arrived over an hour ago, at ${writeTime(trip.plan.arriveAt)}`);
  }

  // A wish that was overtaken on its way is still the driver's wish, but an overtaken position is just old.
  const isWish = report.kind === "replan" || report.kind === "arrived" || report.kind === "cancelled";
  const statedAt = Math.min(report.at ?? now, now);
  const overtaken = statedAt < (trip.reportedAt ?? 0);
  if (overtaken && !isWish && report.seq === undefined) return trip;
  if (report.kind === "resumed" && !report.position && !trip.stop && !trip.ended) return trip;
  if (report.kind === "stopped" && report.until !== undefined && report.until <= statedAt) {
    throw new Problem("in-the-past", `until: must be after the stop began, at ${writeTime(statedAt)}`);
  }

  const reportedAt = Math.max(statedAt, trip.reportedAt ?? 0);
  const at = Math.max(reportedAt, cti);
  const seq = report.seq ?? trip.seq;
  const next = { revision: trip.revision + 1, reason: report.kind, knownAt: now, effectiveAt: at, seq, reportedAt };
  return compact({ ...trip, stop: undefined, ended: undefined, ...next, ...outcomeOf(trip, report, at, situation) });
}

const endings = { arrived: "arrived", cancelled: "was cancelled" };

function outcomeOf(trip: Trip, report: Report, at: number, situation: Situation): Outcome {
  if (report.kind === "arrived" || report.kind === "cancelled") return end(trip, report, at, situation);
  if (report.kind === "replan" && at <= trip.plan.departAt && !trip.stop) return replanWhole(trip, report, situation);
  if (report.kind === "replan" && report.departAt !== undefined && report.departAt !== trip.plan.departAt) {
    const departed = `the trip departed at ${writeTime(trip.plan.departAt)}`;
    throw new Problem("already-departed", `departAt: ${departed}; to wait, report "stopped" with "until"`);
  }
  return goOn(trip, report, at, situation);
}

function end({ plan, controls }: Trip, { kind }: Ending, at: number, situation: Situation): Outcome {
  const drive = plan.drive(situation.network);
  const driven =
    at > plan.departAt ? splitAtTime(drive, at)[0] : [standing(startOf(drive), plan.departAt, plan.departAt)];
  return { controls, ended: kind, plan: planOf(driven, situation) };
}

function changed(controls: Controls, report: Replan): Controls {
  const { destination = controls.destination, via = controls.via } = report;
  return {
    ...controls,
    destination,
    via,
    policy: report.policy ?? controls.policy,
    speed: report.speed ?? controls.speed,
  };
}

function replanWhole(trip: Trip, report: Replan, situation: Situation): Outcome {
  const { position, heading, departAt = trip.plan.departAt } = report;
  if (position) snapFix({ position, heading }, trip.controls, situation); // So that an error names `position`.
  const controls = {
    ...changed(trip.controls, report),
    ...(position && { start: position, heading }),
    arriveBy: undefined,
  };
  return { controls, plan: plansFor(controls, departAt, situation)[0] };
}

/** Where the report puts the vehicle. One that resumes with no position does so from where it stood. */
function fixOf({ stop, ended, plan }: Trip, report: Exclude<Report, Ending>, { network }: Situation): Fix | undefined {
  if (report.position) return { position: report.position, heading: report.heading };
  if (report.kind !== "resumed") return undefined;
  if (stop) return { position: stop.position };
  return ended && { position: positionOf(endOf(plan.drive(network)), network) };
}

/** The stop that the vehicle is in after the report. Changing plans while parked does not end one. */
function stopAfter(trip: Trip, report: Exclude<Report, Ending>, at: number): Stop | undefined {
  if (report.kind === "stopped") {
    const until = Math.max(at, report.until ?? at + STOP_TERM_MS);
    return { position: report.position, since: at, until, open: report.until === undefined };
  }
  const { stop } = trip;
  if (report.kind !== "replan" || !stop || statusAt(trip, at) !== "stopped") return undefined;
  if (report.position && distanceM(report.position, stop.position) > OFF_ROUTE_M) return undefined;
  return { ...stop, until: Math.max(at, stop.until) };
}

/** What the vehicle has driven by `at`, and what was ahead of it on the plan. */
function progressOf(trip: Trip, drive: Stretch[], report: Exclude<Report, Ending>, at: number, situation: Situation) {
  const fix = fixOf(trip, report, situation);
  if (!fix) {
    const [behind, ahead] = splitAtTime(drive, at);
    // A vehicle whose plan had run out sets off again from where that ended.
    const gap = { ...standing(behind.length > 0 ? endOf(behind) : startOf(ahead), at, at), broken: behind.length > 0 };
    return { behind: behind.at(-1)?.exitAt === at ? behind : [...behind, gap], ahead, onRoute: true };
  }
  const found = locate(drive, { ...fix, at, offRoute: report.kind === "off-route" }, trip.controls, situation);
  if (found.followed.length === 0) {
    const [behind, ahead] = at > trip.plan.departAt ? splitAtTime(drive, at) : [[], drive];
    return { behind: [...behind, { ...found.detour[0], broken: behind.length > 0 }], ahead, onRoute: false };
  }
  const behind = drivenBy(found, at, trip.reportedAt ?? 0, situation.cti);
  return { behind, ahead: found.ahead, onRoute: found.detour.length === 0 };
}

/** Corrects the past, books any stop, and times or routes the rest of the trip from where the vehicle is. */
function goOn(trip: Trip, report: Exclude<Report, Ending>, at: number, situation: Situation): Outcome {
  const { network } = situation;
  const believed = trip.plan.drive(network);
  const { behind, ahead, onRoute } = progressOf(trip, believed, report, at, situation);
  const controls = report.kind === "replan" ? changed(trip.controls, report) : trip.controls;
  const stop = stopAfter(trip, report, at);
  const leaveAt = stop?.until ?? at;
  const here = endOf(behind);

  const newVias = controls.via !== trip.controls.via;
  const wantsRoute = report.kind === "replan" || report.kind === "off-route";
  const routeStands = onRoute && !wantsRoute && !trip.ended && !ahead.some(({ segment }) => network.isRetired(segment));
  const routeAgain = () => {
    const waypoint = network.isRetired(here.segment) ? { position: positionOf(here, network) } : here;
    const viasPassed = newVias ? 0 : countViasPassed(trip, behind, ahead);
    return itineraries({ waypoint, field: "position", viasPassed }, leaveAt, controls, situation)[0];
  };
  const spans = routeStands ? ahead : routeAgain();

  const known = [
    ...behind,
    ...(stop ? [standing(here, at, leaveAt)] : []),
    ...timed(spans, leaveAt, controls, situation),
  ];
  const drive = keepingFinal(believed, known, situation).map((stretch) =>
    newVias && stretch.exitAt <= at ? { ...stretch, via: undefined } : stretch,
  );
  return { controls, stop, plan: planOf(drive, situation) };
}

function countViasPassed({ controls, ended }: Trip, behind: Stretch[], ahead: Stretch[]): number {
  const next = ahead.find(({ via }) => via)?.via;
  if (next) return next - 1;
  // The plan of a lost trip stops short, so there it is the part driven that tells.
  return ended ? (behind.findLast(({ via }) => via)?.via ?? 0) : controls.via.length;
}
