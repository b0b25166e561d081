import { distanceM, headingOf } from "../../../routing/graph/geo.ts";
import { projectOnLine, sliceLine } from "../../../routing/graph/polyline.ts";
import { pointAt, type Progress, type TrackedRoute } from "../../../routing/tracking/tracker.ts";
import type { Drive } from "./drive.ts";
import { guidanceOf } from "./guidance.ts";

/** A trip that is due to leave within this is as good as under way. */
const ABOUT_TO_LEAVE_MS = 60_000;
const SET_OFF_M = 60;
/** One stray fix is not worth a warning. */
const ASTRAY_FIXES = 2;

/** The nearest point of the route ahead, as the crow flies. `turn` is in degrees to the right of the vehicle's heading. */
function wayBackOf(route: TrackedRoute, { alongM, position, heading }: Progress) {
  const fromM = Math.max(alongM, route.marksM[0]);
  const ahead = sliceLine(route.line, fromM - route.marksM[0], route.lengthM);
  const nearest = pointAt(route, fromM + (ahead.length > 1 ? projectOnLine(ahead, position).offsetM : 0)).position;
  return { awayM: distanceM(position, nearest), turn: (headingOf(position, nearest) - heading + 720) % 360 };
}

/** What the screen shows of a drive at a time. */
export function outlookOf({ trip, route, state, progress }: Drive, now: number) {
  // With no position, the last stop that the driver was at says most.
  const calledM = route.calls.findLast(({ reached }) => reached)?.alongM ?? 0;
  const alongM = progress?.alongM ?? Math.max(route.marksM[0], calledM);
  const remainingM = route.lengthM - alongM;
  const setOff = alongM > SET_OFF_M;
  const arriveAt = Math.max(now, route.arriveAt + (progress?.lateMs ?? 0));
  const waiting = !setOff && route.departAt - now > ABOUT_TO_LEAVE_MS;
  const phase =
    state.arrivedAt !== undefined
      ? "arrived"
      : state.breakUntil !== undefined
        ? "break"
        : waiting
          ? "waiting"
          : !progress?.onRoute && state.tracking.offFixes >= ASTRAY_FIXES && (setOff || state.tracking.astray)
            ? "astray"
            : "guiding";
  return {
    phase,
    alongM,
    remainingM,
    arriveAt,
    remainingS: (arriveAt - (waiting ? route.departAt : now)) / 1000,
    vehicle: progress ?? pointAt(route, alongM),
    speedMs: state.tracking.trail.last?.speedMs ?? state.tracking.trail.hopSpeedMs ?? 0,
    wayBack: phase === "astray" && progress ? wayBackOf(route, progress) : undefined,
    guidance: guidanceOf(trip, remainingM),
  } as const;
}

export type Outlook = ReturnType<typeof outlookOf>;
