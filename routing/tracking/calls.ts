/** A vehicle at a planned stop: when it has reached one, and when it has left. In between it is no deviation. */
import { distanceM, type Position } from "../graph/geo.ts";
import { pointAt, type Call, type TrackedRoute } from "./route.ts";
import type { Moment, TrackerReport, TrackerState } from "./state.ts";

/** A vehicle that stands this near a stop, or near the road's point for it, is at it. */
const AT_M = 50;
/** It has left once it moves this far from there. */
const LEFT_M = 90;
/** A stop is the vehicle's next if it is no further than this behind it on the route. */
const OVERSHOT_M = 150;
/** A device that gives no speed, and fixes this far apart, may send just one from a stop. */
const SPARSE_MS = 10_000;
const WALKING_M_PER_S = 2;
/** To tell when a vehicle left, from how far it has come since. */
const TOWN_SPEED_M_PER_S = 8;
/** Staying this much longer than planned is a stop of its own. */
const OVERSTAY_MS = 60_000;

/** To stand for this long is more than a red light. */
const DELIVERING_MS = 90_000;
/** A vehicle that parks on the street of a stop further down its round than this is there for something else. */
const MOST_IN_TURN = 3;

type Said = { state: TrackerState; reports: TrackerReport[] };

const awayM = (route: TrackedRoute, { position, alongM }: Call, from: Position) =>
  Math.min(
    distanceM(position, from),
    alongM < route.marksM[0] ? Infinity : distanceM(pointAt(route, alongM).position, from),
  );

/** Whether the vehicle has parked where the door of a stop may be, of which only the street is known. */
export function isParkedWithin({ route, state: { rest }, fix }: Moment, position: Position, radiusM = 0): boolean {
  if (!rest?.standing || distanceM(rest.position, position) > radiusM) return false;
  return fix.at - Math.max(rest.since, route.departAt) >= DELIVERING_MS;
}

/** Standing at a later stop is most often waiting at a light outside it, so that takes as long as any other stop. */
function callReached(moment: Moment): Call | undefined {
  const { route, state, fix, sinceLastMs, tolerances } = moment;
  const { rest, mark, left = [] } = state;
  const open = route.calls.filter((call) => !call.left && !left.includes(call.key));
  const isSlow =
    fix.speedMs === undefined ? sinceLastMs === 0 || sinceLastMs >= SPARSE_MS : fix.speedMs < WALKING_M_PER_S;
  const withinM = rest?.standing ? AT_M : isSlow ? tolerances.arrivedM : -1;
  const near = open.filter((call) => awayM(route, call, rest?.standing ? rest.position : fix.position) <= withinM);
  const next = open.find(({ alongM, reached }) => !reached && alongM >= (mark?.alongM ?? 0) - OVERSHOT_M);
  const isParked = rest?.standing && fix.at - rest.since >= tolerances.stoppedS * 1000;
  const isDue = (call: Call) =>
    call === next || (mark && state.offFixes === 0 && Math.abs(call.alongM - mark.alongM) <= OVERSHOT_M);
  // Streets overlap, so the order of the round says more than which of them is nearest.
  const inTurn = route.calls
    .slice(route.calls.findLastIndex(({ reached }) => reached) + 1)
    .filter((call) => open.includes(call));
  const onStreet = inTurn
    .slice(0, MOST_IN_TURN)
    .find(({ position, radiusM }) => isParkedWithin(moment, position, radiusM));
  return near.find(isDue) ?? onStreet ?? near.find(({ reached }) => isParked && !reached);
}

function arriving({ state, fix }: Moment, call: Call, at: number): Said {
  const position = state.rest?.standing ? state.rest.position : fix.position;
  return {
    state: { ...state, call: { key: call.key, position, since: at, seenAt: fix.at }, offFixes: 0, toldAt: fix.at },
    reports: call.reached ? [] : [{ kind: "reached", at, leg: call.leg }],
  };
}

function leaving({ route, state }: Moment, calls: Call[], at: number): Said {
  // Once a plan says that a stop was left, there is no need to remember it.
  const unheard = (state.left ?? []).filter((key) => route.calls.some((call) => call.key === key && !call.left));
  const left = [...unheard, ...calls.map(({ key }) => key)];
  return {
    state: { ...state, call: undefined, stop: undefined, left, toldAt: at },
    reports: calls.map(({ leg }) => ({ kind: "done", at, leg })),
  };
}

/** What there is to say of a planned stop. Undefined while the vehicle is at none. */
export function callingOf(moment: Moment): Said | undefined {
  const { route, state, fix, tolerances } = moment;
  const index = route.calls.findIndex(({ key, left }) => key === state.call?.key && !left);
  if (!state.call || index < 0) {
    const call = fix.at >= route.departAt || state.mark?.alongM ? callReached(moment) : undefined;
    return call && arriving(moment, call, Math.max(state.rest?.since ?? fix.at, state.toldAt ?? 0));
  }
  const call = route.calls[index];
  const { position, since, seenAt, overstays } = state.call;
  // The stops that follow at the same door are served without driving.
  const later = route.calls.slice(index + 1);
  const apart = later.findIndex(
    (next) => next.alongM - call.alongM > OVERSHOT_M || awayM(route, next, position) > AT_M,
  );
  const neighbours = (apart < 0 ? later : later.slice(0, apart)).filter(({ left }) => !left);

  const goneM = Math.min(distanceM(position, fix.position), awayM(route, call, fix.position));
  if (goneM > LEFT_M && state.rest?.strayed !== true) {
    return leaving(
      moment,
      [call, ...neighbours],
      Math.max(seenAt, Math.round(fix.at - (1000 * goneM) / TOWN_SPEED_M_PER_S)),
    );
  }
  const leaveAt = Math.max(call.departAt, since + call.dwellMs);
  if (fix.at >= leaveAt && neighbours.length > 0) {
    const done = leaving(moment, [call], fix.at);
    const next = arriving({ ...moment, state: done.state }, neighbours[0], fix.at);
    return { state: next.state, reports: [...done.reports, ...next.reports] };
  }
  if (fix.at >= leaveAt && route.lengthM - call.alongM <= tolerances.arrivedM) {
    return { state: { ...state, arrived: true }, reports: [{ kind: "arrived", at: fix.at }] };
  }
  const staysOn = !overstays && route.stoppedUntil === undefined && fix.at > leaveAt + OVERSTAY_MS;
  return {
    state: { ...state, call: { ...state.call, seenAt: fix.at, overstays: overstays || staysOn }, offFixes: 0 },
    reports: staysOn ? [{ kind: "stopped", at: fix.at, position: call.position }] : [],
  };
}
