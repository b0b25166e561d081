/** The revision that a correction to the map calls for, on a trip's way or where it had sent the trip another way. */
import { Problem } from "../protocol/problem.ts";
import { reconsider } from "./reconsider.ts";
import { firstForbidden, planOnThisMap, remap, remapped } from "./remap.ts";
import type { Plan } from "./plan.ts";
import { backOnRoadAt } from "./round.ts";
import type { Situation } from "./situation.ts";
import { sameRoute, splitAtTime, type Stretch } from "./stretches.ts";
import { compact, type Trip } from "./trip.ts";

/** A driver needs this much warning of a new route, if the correction leaves time for it. */
const LEAD_MS = 20_000;

/** The best plan by the trip's policy, forking as late as the driver's warning asks, and before anything forbidden. */
function replanned(trip: Trip, drive: Stretch[], forbidden: number, situation: Situation): Plan | undefined {
  const from = Math.max(situation.now, trip.stop?.until ?? 0);
  const junctions = drive
    .slice(0, forbidden < 0 ? -1 : forbidden)
    .flatMap(({ exitAt }) => (exitAt >= from ? backOnRoadAt(drive, exitAt) : []));
  const warned = junctions.find((at) => at >= situation.now + LEAD_MS) ?? junctions.at(-1);
  const isWaiting = trip.plan.departAt >= from;
  for (const at of new Set(isWaiting ? [trip.plan.departAt] : [warned, junctions.at(0)])) {
    try {
      if (at !== undefined) return planOnThisMap(trip, splitAtTime(drive, at), at, situation);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
    }
  }
  return undefined;
}

/** Its next revision, or the trip itself if its plan still holds. With no legal way it keeps its plan, and is flagged. */
export function heedCorrections(trip: Trip, situation: Situation): Trip {
  const { network, now } = situation;
  if (trip.ended || trip.plan.arriveAt <= now) return trip;
  const drive = trip.plan.driveWithStays(network);
  const forbidden = firstForbidden(drive, now, situation);
  if (forbidden >= 0) return remapped(trip, replanned(trip, drive, forbidden, situation), situation);
  if (trip.noRoute) return remap(trip, situation);

  // The forecast never moves these, but the best way on empty roads may now be another.
  const { policy, chosen } = trip.controls;
  const plan = (policy === "shortest" || policy === "free-flow") && !chosen && replanned(trip, drive, -1, situation);
  if (plan && !sameRoute(plan.drive(network), drive)) return remapped(trip, plan, situation);
  const revised = reconsider(trip, situation);
  return revised !== trip && revised.reason === "forecast" ? compact({ ...revised, reason: "map" }) : revised;
}
