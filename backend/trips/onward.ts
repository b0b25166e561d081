/** Routing on from the end of what a vehicle has driven, or is bound to drive. */
import { headingOf } from "../../routing/graph/geo.ts";
import type { Place } from "../../routing/graph/roads.ts";
import { positionOf } from "../../routing/graph/measure.ts";
import { closureMet } from "./closures.ts";
import { despiteClosures } from "./detours.ts";
import { itineraries, type Origin } from "./itinerary.ts";
import type { Network, Situation } from "./situation.ts";
import { endOf, isStanding, standing, type Stretch, type Waymarked } from "./stretches.ts";
import { timed } from "./timing.ts";
import type { Controls, Trip } from "./trip.ts";

export function countViasPassed({ controls, ended }: Trip, behind: Waymarked[], ahead: Waymarked[]): number {
  const next = ahead.find(({ via }) => via)?.via;
  if (next) return next - 1;
  // The plan of a lost trip stops short, so there it is the part driven that tells.
  return ended ? (behind.findLast(({ via }) => via)?.via ?? 0) : controls.via.length;
}

function headingAt({ segment, offsetM }: Place, network: Network): number {
  const [from, to] = [Math.max(0, offsetM - 1), Math.min(network.lengthOf(segment), offsetM + 1)];
  return headingOf(positionOf({ segment, offsetM: from }, network), positionOf({ segment, offsetM: to }, network));
}

export function originAfter(behind: Waymarked[], viasPassed: number, network: Network): Origin {
  const here = endOf(behind);
  const driven = behind.map(({ segment }) => segment).filter((segment, index, all) => segment !== all[index - 1]);
  const waypoint = network.isRetired(here.segment)
    ? { position: positionOf(here, network), heading: headingAt(here, network) }
    : { ...here, cameBy: driven.slice(0, -1).filter((segment) => !network.isRetired(segment)) };
  const atVia = Boolean(behind.findLast((span) => span.via || !isStanding(span))?.via);
  return { waypoint, field: "position", viasPassed, atVia };
}

/** A vehicle that is on the road always gets a plan: if closures leave it no way, one that runs into them. */
export function routeOn(
  behind: Waymarked[],
  viasPassed: number,
  leaveAt: number,
  controls: Controls,
  situation: Situation,
): Waymarked[] {
  const origin = originAfter(behind, viasPassed, situation.network);
  return despiteClosures((within) => itineraries(origin, leaveAt, controls, within)[0], situation);
}

interface Setting {
  behind: Stretch[];
  /** The way on, if that is to be kept while it can be. */
  ahead?: Stretch[];
  viasPassed: number;
  at: number;
  leaveAt: number;
}

/** The rest of a trip that is at the end of `behind` at a time, timed from when it leaves there. */
export function restOf({ behind, ahead, viasPassed, at, leaveAt }: Setting, controls: Controls, situation: Situation) {
  // Beginning where it is keeps the delay of the first turn, for a vehicle that is at the very end of its segment.
  const onFromHere = (spans: Waymarked[]) =>
    timed([standing(endOf(behind), at, at), ...spans], leaveAt, controls, situation).filter(
      ({ enterAt, exitAt }, index) => index > 0 || enterAt < exitAt,
    );
  const asPlanned = ahead?.every(({ segment }) => !situation.network.isRetired(segment)) && onFromHere(ahead);
  return asPlanned && closureMet(asPlanned, at, situation) === undefined
    ? asPlanned
    : onFromHere(routeOn(behind, viasPassed, leaveAt, controls, situation));
}
