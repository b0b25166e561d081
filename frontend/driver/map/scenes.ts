import type { Position } from "../../../backend/protocol/values.ts";
import { sliceLine } from "../../../routing/graph/polyline.ts";
import type { Drive } from "../drive/drive.ts";
import { NOTABLE_S } from "../screens/plan.tsx";
import type { Proposal } from "../screens/use-proposal.ts";
import type { Round } from "../shift/shift.ts";
import { isOpen, type Stop } from "../shift/stops.ts";
import { duration } from "../wording/phone-locale.ts";
import type { Scene } from "./street-map.ts";

const DELAYS_SHOWN = 3;

export function proposalScene({ intent, routes = [], chosen, choose }: Proposal): Scene {
  const route = routes.at(chosen);
  return {
    start: intent?.start,
    destination: intent?.destination,
    route: route?.geometry.coordinates,
    alternatives: routes.flatMap(({ geometry }, index) =>
      index === chosen ? [] : { line: geometry.coordinates, choose: () => choose(index) },
    ),
    delays: route?.delays
      .filter(({ delayS }) => delayS >= NOTABLE_S)
      .slice(0, DELAYS_SHOWN)
      .map(({ position, delayS }) => ({ position, label: `+${duration(delayS)}` })),
  };
}

/** A round's whole way, or the part that is `ahead`, with the stops that are left. */
export function roundScene(round: Round, stops: Stop[], ahead?: Position[]): Scene {
  return {
    route: ahead ?? ("geometry" in round ? round.geometry.coordinates : undefined),
    stops: stops.filter(isOpen).map(({ position, leg, lateS }) => ({ position, label: `${leg + 1}`, late: lateS > 0 })),
  };
}

/** The line begins a little behind the last fix, since the map takes a second to glide there. */
export function driveScene({ route, trip }: Drive, alongM: number, speedMs: number): Scene & { route: Position[] } {
  const fromM = Math.max(0, alongM - route.marksM[0] - speedMs);
  return { route: sliceLine(route.line, fromM, route.lengthM), destination: trip.destination };
}
