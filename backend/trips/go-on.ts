/** The plan after a report from a vehicle that has set off and is going on. */
import { goRound } from "./go-round.ts";
import { countViasPassed, restOf } from "./onward.ts";
import { keepingFinal, steadied } from "./past.ts";
import { fixOf, progressOf, stopAfter, takesEffectAt, type Onward, type Outcome } from "./progress.ts";
import { isRound } from "./round.ts";
import type { Situation } from "./situation.ts";
import { endOf, standing } from "./stretches.ts";
import { planOf } from "./timing.ts";
import type { Controls, Trip } from "./trip.ts";
import { locate } from "./whereabouts.ts";

/** Corrects the past, books any stop, and times or routes the rest of the trip, by `wanted`, from where the vehicle is. */
export function goOn(trip: Trip, wanted: Controls, report: Onward, reportedAt: number, situation: Situation): Outcome {
  if (isRound(wanted)) return goRound(trip, wanted, report, reportedAt, situation);
  const { network } = situation;
  const believed = trip.plan.drive(network);
  const at = takesEffectAt(trip, believed, report, reportedAt, network);
  const fix = fixOf(trip, report);
  const found = fix && locate(trip, believed, { ...fix, at, offRoute: report.kind === "off-route" }, situation);
  const { behind, ahead, onRoute } = progressOf(trip, believed, found, at, situation);
  const newStart = !onRoute && at <= trip.plan.departAt ? report.position : undefined;
  const controls = newStart ? { ...wanted, start: newStart, heading: report.heading } : wanted;
  const stop = stopAfter(trip, report, at);
  const leaveAt = stop?.until ?? at;
  const here = endOf(behind);

  const newVias = controls.via !== trip.controls.via;
  const wantsRoute = report.kind === "replan" || report.kind === "off-route";
  const routeStands = onRoute && !wantsRoute && !trip.ended;
  const viasPassed = newVias ? 0 : countViasPassed(trip, behind, ahead);
  const rest = restOf({ behind, ahead: routeStands ? ahead : undefined, viasPassed, at, leaveAt }, controls, situation);

  const known = steadied([...behind, ...(stop ? [standing(here, at, leaveAt)] : []), ...rest], believed);
  const drive = keepingFinal(believed, known, situation).map((stretch) =>
    newVias && stretch.exitAt <= at ? { ...stretch, via: undefined } : stretch,
  );
  return { controls, stop, plan: planOf(drive, situation), sightedAt: fix ? at : trip.sightedAt };
}
