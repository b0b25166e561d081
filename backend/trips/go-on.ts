/** The plan after a report from a vehicle that has set off and is going on. */
import { distanceM } from "../../routing/graph/geo.ts";
import type { Report } from "../protocol/trips.ts";
import { closureMet } from "./closures.ts";
import type { Fix } from "./itinerary.ts";
import { countViasPassed, routeOn } from "./onward.ts";
import { drivenBy, keepingFinal, steadied } from "./past.ts";
import { OFF_ROUTE_M } from "./places.ts";
import { positionOf } from "../../routing/graph/measure.ts";
import type { Network, Situation } from "./situation.ts";
import { STOP_TERM_MS } from "./stops.ts";
import { endOf, splitAtTime, standing, startOf, type Stretch, type Waymarked } from "./stretches.ts";
import { planOf, timed } from "./timing.ts";
import type { Controls, Stop, Trip } from "./trip.ts";
import { locate } from "./whereabouts.ts";

export type Onward = Exclude<Report, { kind: "arrived" | "cancelled" }>;
export type Outcome = Pick<Trip, "plan" | "controls" | "stop" | "ended" | "sightedAt">;

/** Where the report puts the vehicle. One that resumes with no position does so from where it stood. */
function fixOf({ stop }: Trip, report: Onward): Fix | undefined {
  if (report.position) return { position: report.position, heading: report.heading };
  return report.kind === "resumed" && stop ? { position: stop.position } : undefined;
}

/** The stop that the vehicle is in after the report. Changing plans while parked does not end one. */
function stopAfter({ stop }: Trip, report: Onward, at: number): Stop | undefined {
  if (report.kind === "stopped") {
    const until = Math.max(at, report.until ?? at + STOP_TERM_MS);
    return { position: report.position, since: at, until, open: report.until === undefined };
  }
  if (report.kind !== "replan" || !stop || (!stop.open && stop.until <= at)) return undefined;
  if (report.position && distanceM(report.position, stop.position) > OFF_ROUTE_M) return undefined;
  return { ...stop, until: Math.max(at, stop.until) };
}

/** What the vehicle has driven by `at`, what was ahead of it on the plan, and whether it is still on that. */
function progressOf(trip: Trip, drive: Stretch[], report: Onward, at: number, situation: Situation) {
  const fix = fixOf(trip, report);
  const found = fix && locate(trip, drive, { ...fix, at, offRoute: report.kind === "off-route" }, situation);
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
function takesEffectAt({ plan }: Trip, drive: Stretch[], { position }: Onward, at: number, network: Network): number {
  const atStart = !position || distanceM(position, positionOf(startOf(drive), network)) <= OFF_ROUTE_M;
  return atStart ? Math.max(at, plan.departAt) : at;
}

/** Corrects the past, books any stop, and times or routes the rest of the trip, by `wanted`, from where the vehicle is. */
export function goOn(trip: Trip, wanted: Controls, report: Onward, reportedAt: number, situation: Situation): Outcome {
  const { network } = situation;
  const believed = trip.plan.drive(network);
  const at = takesEffectAt(trip, believed, report, reportedAt, network);
  const { behind, ahead, onRoute } = progressOf(trip, believed, report, at, situation);
  const newStart = !onRoute && at <= trip.plan.departAt ? report.position : undefined;
  const controls = newStart ? { ...wanted, start: newStart, heading: report.heading } : wanted;
  const stop = stopAfter(trip, report, at);
  const leaveAt = stop?.until ?? at;
  const here = endOf(behind);

  const newVias = controls.via !== trip.controls.via;
  const wantsRoute = report.kind === "replan" || report.kind === "off-route";
  const routeStands = onRoute && !wantsRoute && !trip.ended && !ahead.some(({ segment }) => network.isRetired(segment));
  const viasPassed = newVias ? 0 : countViasPassed(trip, behind, ahead);
  // Beginning at `here` keeps the delay of the first turn, for a vehicle that is at the very end of its segment.
  const onFromHere = (spans: Waymarked[]) =>
    timed([standing(here, at, at), ...spans], leaveAt, controls, situation).filter(
      ({ enterAt, exitAt }, index) => index > 0 || enterAt < exitAt,
    );
  const asPlanned = routeStands ? onFromHere(ahead) : undefined;
  const rest =
    asPlanned && closureMet(asPlanned, at, situation) === undefined
      ? asPlanned
      : onFromHere(routeOn(behind, viasPassed, leaveAt, controls, situation));

  const known = steadied([...behind, ...(stop ? [standing(here, at, leaveAt)] : []), ...rest], believed);
  const drive = keepingFinal(believed, known, situation).map((stretch) =>
    newVias && stretch.exitAt <= at ? { ...stretch, via: undefined } : stretch,
  );
  return { controls, stop, plan: planOf(drive, situation), sightedAt: fixOf(trip, report) ? at : trip.sightedAt };
}
