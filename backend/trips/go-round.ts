/** The plan after a report from a vehicle that is on a round. */
import { locateOnRound, progressTo, stopAt } from "./calling.ts";
import { plansFor } from "./declare.ts";
import { countViasPassed, restOf } from "./onward.ts";
import { keepingFinal, steadied } from "./past.ts";
import { fixOf, progressOf, stopAfter, takesEffectAt, type Onward, type Outcome, type Progress } from "./progress.ts";
import { rebooked } from "./rebook.ts";
import { backOnRoadAt, callOf, isSettled, leavesAt, noting, stopOf } from "./round.ts";
import type { Situation } from "./situation.ts";
import { endOf, parked, standing, startOf, type Stretch } from "./stretches.ts";
import { planOf } from "./timing.ts";
import type { Controls, Stop, Trip } from "./trip.ts";

/**
 * As `keepingFinal`, with each stop marked once. The final past may have passed a stop that is still ahead, or have
 * missed one that was served; it is the vehicle's whereabouts that are final, and not the marks.
 */
function keepingMarks(believed: Stretch[], known: Stretch[], situation: Situation): Stretch[] {
  const drive = keepingFinal(believed, known, situation);
  const missing = new Set(known.flatMap(({ via }) => via || []));
  const marked = drive
    .toReversed()
    .map((stretch) => (!stretch.via || missing.delete(stretch.via) ? stretch : { ...stretch, via: undefined }))
    .reverse();
  const index = marked.findIndex(({ enterAt }) => enterAt >= situation.cti);
  if (missing.size === 0 || index < 0) return marked;
  const { enterAt, broken } = marked[index];
  const here = standing(startOf([marked[index]]), enterAt, enterAt);
  const marks = [...missing].map((via, nth) => ({ ...here, via, broken: broken && nth === 0 }));
  return marked.toSpliced(index, 1, ...marks, { ...marked[index], broken: false });
}

/** The plan of a lost round stops short, so there it is the stops that were served that tell. */
function countPassed(trip: Trip, { behind, ahead }: Progress): number {
  const { controls } = trip;
  if (!trip.ended || ahead.some(({ via }) => via)) return countViasPassed(trip, behind, ahead);
  const served = new Set(behind.map(({ via }) => via));
  const next = controls.via.findIndex((_, index) => !served.has(index + 1) && !isSettled(callOf(controls, index + 1)));
  return next < 0 ? controls.via.length : next;
}

/** The controls with what the report says of a stop. `here` is the stop that the vehicle is at, since `arriveAt`. */
function noted(controls: Controls, report: Onward, here: number | undefined, arriveAt: number, statedAt: number) {
  const at = Math.min(statedAt, report.at ?? statedAt);
  if (report.kind === "skipped") return noting(controls, report.leg + 1, { skippedAt: at });
  if (here === undefined) return controls;
  const { reachedAt = at } = callOf(controls, here);
  if (report.kind === "reached") return noting(controls, here, { reachedAt, skippedAt: undefined });
  if (report.kind === "done") return noting(controls, here, { reachedAt, leftAt: at, skippedAt: undefined });
  return report.kind === "stopped" && arriveAt === statedAt ? noting(controls, here, { reachedAt }) : controls;
}

/** When a vehicle leaves the planned stop that it is at. It counts as stopped only if that is later than is planned. */
function staying(plannedAt: number, stop: Stop | undefined, report: Onward, at: number) {
  if (!stop || (report.kind === "stopped" && stop.open && plannedAt > at)) return { leaveAt: Math.max(at, plannedAt) };
  return { leaveAt: stop.until, stop };
}

/** Corrects the past, notes what was said of a stop, and times or routes the rest of the round, by `wanted`. */
export function goRound(
  trip: Trip,
  wanted: Controls,
  report: Onward,
  reportedAt: number,
  situation: Situation,
): Outcome {
  const { network } = situation;
  const believed = trip.plan.driveWithStays(network);
  const named = report.kind === "reached" || report.kind === "done" ? report.leg + 1 : undefined;
  const at = named ? reportedAt : takesEffectAt(trip, believed, report, reportedAt, network);
  const fix = fixOf(trip, report);
  const seenAt = named ?? (fix && stopAt(trip, believed, fix, report, at, situation));
  const sighting = fix && { ...fix, at, offRoute: report.kind === "off-route" };
  const progress = seenAt
    ? progressTo(seenAt, trip, believed, report, at, situation)
    : progressOf(trip, believed, sighting && locateOnRound(trip, believed, sighting, situation), at, situation);
  const { ahead, onRoute } = progress;

  const newStart = !onRoute && !named && at <= trip.plan.departAt ? report.position : undefined;
  const asked = newStart ? { ...wanted, start: newStart, heading: report.heading } : wanted;
  const { renumbered, viasPassed, ...round } = rebooked(trip.controls, asked, countPassed(trip, progress));
  const renumbering = (stretch: Stretch) =>
    !stretch.via || renumbered(stretch.via) === stretch.via ? stretch : { ...stretch, via: renumbered(stretch.via) };
  const behind = progress.behind.map(renumbering);
  const isParked = seenAt !== undefined || (onRoute && ahead.at(0)?.parked);
  const mark = isParked ? behind.findLast(({ via }) => via) : undefined;
  const controls = noted(round.controls, report, mark?.via, mark?.exitAt ?? at, at);

  // To skip a stop is a change of plans, which does not set a stopped vehicle going.
  let stop = stopAfter(trip, report.kind === "skipped" ? { ...report, kind: "replan" } : report, at);
  let leaveAt = stop?.until ?? (isParked ? backOnRoadAt(ahead, at) : at);
  if (mark?.via) {
    const { reachedAt = mark.exitAt, leftAt, skippedAt } = callOf(controls, mark.via);
    const isOver = (leftAt ?? skippedAt) !== undefined || report.kind === "resumed";
    const plannedAt = leavesAt(stopOf(controls, mark.via), reachedAt);
    ({ leaveAt, stop } = isOver ? { leaveAt: at, stop: undefined } : staying(plannedAt, stop, report, at));
  }
  const wait = isParked ? [parked(endOf(behind), at, leaveAt)] : stop ? [standing(endOf(behind), at, leaveAt)] : [];

  const wantsRoute = report.kind === "replan" || report.kind === "off-route" || report.kind === "skipped";
  const routeStands = onRoute && !wantsRoute && !trip.ended;
  const onward = { behind: [...behind, ...wait], ahead: routeStands ? ahead : undefined, viasPassed, at, leaveAt };
  const was = believed.map(renumbering);
  const known = steadied([...onward.behind, ...restOf(onward, controls, situation)], was);
  const plan = planOf(keepingMarks(was, known, situation), situation);
  return { controls, stop, plan, sightedAt: fix || named ? at : trip.sightedAt };
}

/** Whether all that says that the vehicle has left is its plan. */
export const isUnseen = ({ sightedAt, stop }: Trip) => sightedAt === undefined && !stop;

/** The plan of a round whose driver starts later than was booked. What is final of the presumed start stays. */
export function startedLate(trip: Trip, controls: Controls, departAt: number, situation: Situation) {
  const { network, cti } = situation;
  const drive = plansFor(controls, departAt, situation)[0].driveWithStays(network);
  // Where the plan has to begin in the final past, the vehicle waits at its start from then on.
  const known = trip.plan.departAt < cti ? [parked(startOf(drive), cti, departAt), ...drive] : drive;
  const believed = trip.plan.driveWithStays(network).map((stretch) => ({ ...stretch, via: undefined }));
  return planOf(keepingMarks(believed, known, situation), situation);
}
