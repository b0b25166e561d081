/** What a report says of how far a vehicle has come, and of whether it is going on. */
import { distanceM } from "../../routing/graph/geo.ts";
import { positionOf } from "../../routing/graph/measure.ts";
import type { Report } from "../protocol/trips.ts";
import type { Fix } from "./itinerary.ts";
import { drivenBy } from "./past.ts";
import { OFF_ROUTE_M } from "./places.ts";
import type { Network, Situation } from "./situation.ts";
import { STOP_TERM_MS } from "./stops.ts";
import { endOf, splitAtTime, standing, startOf, type Stretch } from "./stretches.ts";
import type { Stop, Trip } from "./trip.ts";
import type { Whereabouts } from "./whereabouts.ts";

export type Onward = Exclude<Report, { kind: "arrived" | "cancelled" }>;
export type Outcome = Pick<Trip, "plan" | "controls" | "stop" | "ended" | "sightedAt">;

/** Where the report puts the vehicle. One that resumes with no position does so from where it stood. */
export function fixOf({ stop }: Trip, report: Onward): Fix | undefined {
  if (report.position) return { position: report.position, heading: report.heading };
  return report.kind === "resumed" && stop ? { position: stop.position } : undefined;
}

/** The stop that the vehicle is in after the report. Changing plans while parked does not end one. */
export function stopAfter({ stop }: Trip, report: Onward, at: number): Stop | undefined {
  if (report.kind === "stopped") {
    const until = Math.max(at, report.until ?? at + STOP_TERM_MS);
    return { position: report.position, since: at, until, open: report.until === undefined };
  }
  if (report.kind !== "replan" || !stop || (!stop.open && stop.until <= at)) return undefined;
  if (report.position && distanceM(report.position, stop.position) > OFF_ROUTE_M) return undefined;
  return { ...stop, until: Math.max(at, stop.until) };
}

/** What a vehicle has driven, what was ahead of it on the plan, and whether it is still on that. */
export interface Progress {
  behind: Stretch[];
  ahead: Stretch[];
  onRoute: boolean;
}

/** By `at`, when the vehicle was `found` somewhere or else is presumed to have kept to its plan. */
export function progressOf(
  trip: Trip,
  drive: Stretch[],
  found: Whereabouts | undefined,
  at: number,
  situation: Situation,
): Progress {
  if (found && found.followed.length > 0) {
    const behind = drivenBy(found, at, trip.sightedAt ?? 0, situation.cti);
    return { behind, ahead: found.ahead, onRoute: found.detour.length === 0 };
  }
  const [behind, ahead] = at > trip.plan.departAt ? splitAtTime(drive, at) : [[], drive];
  if (found) return { behind: [...behind, { ...found.detour[0], broken: behind.length > 0 }], ahead, onRoute: false };
  if (behind.at(-1)?.exitAt === at) return { behind, ahead, onRoute: true };
  // A vehicle whose plan has run out has been waiting where that ended.
  const [place, since] = behind.length > 0 ? [endOf(behind), behind[behind.length - 1].exitAt] : [startOf(ahead), at];
  return { behind: [...behind, standing(place, since, at)], ahead, onRoute: true };
}

/** A vehicle that is still at its start has not left early: what it reports holds from its departure. */
export function takesEffectAt(
  { plan }: Trip,
  drive: Stretch[],
  { position }: Onward,
  at: number,
  network: Network,
): number {
  const atStart = !position || distanceM(position, positionOf(startOf(drive), network)) <= OFF_ROUTE_M;
  return atStart ? Math.max(at, plan.departAt) : at;
}
