/** What a vehicle makes of its plan, and when it speaks up. */
import { secondsOf } from "./demand.ts";

const LEAST_TOLERANCE_S = 30;
const TOLERATED_SHARE = 0.1;

/** A trip of the API in SUMO's terms. Forelane may cut a way into several segments, which are one visit here. */
export function planOf({ revision, arriveAt, segments, unbrokenFrom }, edgeOfSegment) {
  const visits = [];
  for (const { id, enterAt, exitAt } of segments.slice(unbrokenFrom)) {
    const edge = edgeOfSegment(id);
    if (visits.at(-1)?.edge !== edge) visits.push({ edge, enterS: secondsOf(enterAt) });
    visits.at(-1).exitS = secondsOf(exitAt);
  }
  return { revision, arriveS: secondsOf(arriveAt), visits };
}

/** The visits from `edge` on, or none. A plan begins with the part driven, so of two visits the later is meant. */
export function visitsFrom({ visits }, edge) {
  const index = visits.findLastIndex((visit) => visit.edge === edge);
  return index < 0 ? [] : visits.slice(index);
}

/** The kind of report that a vehicle on `edge` owes, if any. It is on time for as long as it is booked on the edge. */
export function reportDue(plan, edge, nowS) {
  const [visit] = visitsFrom(plan, edge);
  if (!visit) return "off-route";
  const toleranceS = Math.max(LEAST_TOLERANCE_S, TOLERATED_SHARE * (plan.arriveS - nowS));
  return nowS < visit.enterS - toleranceS || nowS > visit.exitS + toleranceS ? "progress" : undefined;
}
