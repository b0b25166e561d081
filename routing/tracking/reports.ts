/** What there is to say after a fix, if anything. */
import { distanceM } from "../graph/geo.ts";
import { callingOf, isParkedWithin } from "./calls.ts";
import { lateMsAt, pointAt } from "./route.ts";
import type { Moment, TrackerReport, TrackerState } from "./state.ts";

/** Fixes this far apart do not share their errors, so fewer of them are proof. */
const SPARSE_MS = 10_000;
/** After a longer gap, a wild fix looks like a drive, so one alone proves nothing. */
const GAP_MS = 20_000;
/** How far along the route a fix may be wrong. */
const DOUBT_M = 15;
/** A vehicle has left a place, such as its start or its stop, once it is this far from it. */
const LEFT_M = 60;
/** One that parks this near its destination has arrived. */
const PARKED_M = 100;
/** Where the map has no road, each report waits for twice the distance of the last, from this up to 16 times this. */
const UNMAPPED_M = 200;

function standingMs({ route, state: { rest }, fix }: Moment): number {
  const leftAt = route.calls.findLast(({ reached, departAt }) => reached && departAt <= fix.at)?.departAt ?? 0;
  return rest?.standing ? fix.at - Math.max(rest.since, route.departAt, leftAt) : 0;
}

function hasSetOff({ route, state: { mark } }: Moment): boolean {
  return mark !== undefined && mark.alongM > LEFT_M && mark.alongM >= route.marksM[0];
}

function hasArrived(moment: Moment): boolean {
  const { route, state, fix, tolerances } = moment;
  if (fix.at < route.departAt && !hasSetOff(moment)) return false;
  const remainingM = route.lengthM - (state.mark?.alongM ?? 0);
  if (state.mark && state.offFixes === 0 && remainingM <= tolerances.arrivedM) return true;
  const isLastLeg = route.calls.slice(-1).every(({ left, key }) => left || state.left?.includes(key));
  if (isLastLeg && hasSetOff(moment) && isParkedWithin(moment, route.destination, route.destinationRadiusM))
    return true;
  // A round trip begins at its destination, and may pass it.
  if (route.hasVias && remainingM > 2 * PARKED_M) return false;
  const ends = [route.destination, route.line[route.line.length - 1]];
  const awayM = Math.min(...ends.map((end) => distanceM(end, fix.position)));
  const cameAnotherWay = state.offFixes > 0 && awayM <= tolerances.arrivedM;
  const parked = awayM <= PARKED_M && standingMs(moment) >= tolerances.stoppedS * 1000;
  return hasSetOff(moment) && (cameAnotherWay || parked);
}

function isOffRoute(moment: Moment): boolean {
  const { route, state, fix, awayM, sinceLastMs, tolerances } = moment;
  const { mark, astray, offFixes } = state;
  if (!hasSetOff(moment)) {
    // Until it is due to leave it may be anywhere, and then it has to get from its yard to the road.
    const yardM = distanceM(route.start, route.line[0]);
    if (fix.at < route.departAt || distanceM(route.start, fix.position) <= yardM + tolerances.offRouteM) return false;
  }
  // The plan that answered the last report does not pass where that was made, and nor would another.
  if (astray && !mark && distanceM(astray.position, fix.position) < UNMAPPED_M * 2 ** Math.min(4, astray.reports - 1))
    return false;
  if (sinceLastMs < SPARSE_MS) return offFixes >= tolerances.offRouteFixes;
  const clear = sinceLastMs <= GAP_MS && awayM > 2 * Math.max(tolerances.offRouteM, 2 * (fix.accuracyM ?? 0));
  return offFixes >= tolerances.offRouteFixes - (clear ? 2 : 1) && (clear || offFixes > 1);
}

function isOffSchedule(moment: Moment): boolean {
  const { route, state, fix, tolerances } = moment;
  if (!state.mark || fix.at - (state.toldAt ?? -Infinity) < tolerances.offScheduleS * 1000) return false;
  const lateMs = lateMsAt(route, state.mark.alongM, fix.at, DOUBT_M);
  if (lateMs < 0 && !hasSetOff(moment)) return false;
  const plannedAt = fix.at - lateMs;
  const leftMs =
    (route.calls.find(({ arriveAt, left }) => !left && arriveAt >= plannedAt) ?? route).arriveAt - plannedAt;
  return Math.abs(lateMs) > Math.max(tolerances.offScheduleS * 1000, tolerances.offScheduleShare * leftMs);
}

export function reportOf(moment: Moment): { state: TrackerState; reports: TrackerReport[] } {
  const { route, fix, tolerances } = moment;
  const calling = route.calls.length > 0 && !route.lost ? callingOf(moment) : undefined;
  if (calling) return calling;
  const state = moment.state.call ? { ...moment.state, call: undefined } : moment.state;
  const { mark, stop, rest, told } = state;
  const { at } = fix;
  const position = rest?.standing ? rest.position : fix.position;
  const say = (kind: Extract<TrackerReport, { position: unknown }>["kind"], changes: Partial<TrackerState>) => {
    // The server would take a fix that errs towards another road for a turn into it. A stop has the mean of many.
    const onRoute = mark && state.offFixes === 0 && kind !== "stopped" && !route.lost;
    const seen = onRoute ? pointAt(route, mark.alongM) : { position, heading: state.course?.heading };
    const facing = seen.heading !== undefined && { heading: Math.round(seen.heading) };
    return { state: { ...state, ...changes, toldAt: at }, reports: [{ kind, at, position: seen.position, ...facing }] };
  };
  const silence = { state, reports: [] };

  if (route.lost && !stop) return told.includes("progress") ? silence : say("progress", { told: ["progress"] });
  if (!route.lost && hasArrived(moment))
    return { state: { ...state, arrived: true }, reports: [{ kind: "arrived", at }] };
  if (stop) {
    if (!stop.position) return { state: { ...state, stop: { ...stop, position } }, reports: [] };
    if (!rest?.standing && distanceM(stop.position, position) > LEFT_M) return say("resumed", { stop: undefined });
    const overstays = !stop.noticed && at > (route.stoppedUntil ?? Infinity) + tolerances.offScheduleS * 1000;
    return overstays ? say("stopped", { stop: { position, noticed: true } }) : silence;
  }
  if (standingMs(moment) >= tolerances.stoppedS * 1000) return say("stopped", { stop: { position, noticed: true } });
  if (state.offFixes > 0) {
    if (told.includes("off-route") || !isOffRoute(moment)) return silence;
    const astray = { position, reports: (state.astray?.reports ?? 0) + 1 };
    return say("off-route", { told: [...told, "off-route"], astray });
  }
  if (told.includes("progress") || !isOffSchedule(moment)) return silence;
  return say("progress", { told: [...told, "progress"] });
}
