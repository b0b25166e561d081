/** Where a vehicle that is off its route most likely left it, and by what way it went on. */
import { distanceM } from "../../routing/graph/geo.ts";
import { lengthOf, positionOf } from "../../routing/graph/measure.ts";
import type { Place, Span } from "../../routing/graph/roads.ts";
import { RouteError } from "../../routing/search/routes.ts";
import { GPS_ERROR_M, oppositePlace } from "./places.ts";
import type { Situation } from "./situation.ts";
import { endOf, isStanding, unbrokenFrom, type Stretch } from "./stretches.ts";

/** How many of the nearest forks are routed from. */
const FORKS_TRIED = 4;

/** What speaks against a fork, weighed in metres, so that it adds to the length of the way on from there. */
const DOUBT = {
  turnInRoad: 100,
  inFinalPast: 500,
  perSecondEarly: 10,
  /** For each metre of the drive to the last reported position that would have to be taken back. */
  perMetreDenied: 10,
};

export interface Fork {
  /** The vehicle left at the end of this stretch. */
  index: number;
  way: Span[];
  doubt: number;
}

/** The shortest way between two places. A driver may well have taken a turn that is not allowed. */
function wayBetween(from: Place, to: Place, departAt: number, { network, router }: Situation): Span[] | undefined {
  const toM = to.offsetM;
  if (from.segment === to.segment && from.offsetM <= toM + 1) {
    return [{ segment: to.segment, fromM: Math.min(from.offsetM, toM), toM }];
  }
  const atEnd = from.offsetM === network.lengthOf(from.segment);
  if (atEnd && network.adjoins(from.segment, to.segment) && network.oppositeOf(from.segment) !== to.segment) {
    return [{ segment: to.segment, fromM: 0, toM }];
  }
  try {
    return router.route({ waypoints: [from, to], policy: "shortest", departAt }).legs[0];
  } catch (error) {
    if (error instanceof RouteError) return undefined;
    throw error;
  }
}

/** Driving on from the end of a stretch, and turning round there. */
function waysOn(stretch: Stretch, to: Place, situation: Situation): Omit<Fork, "index">[] {
  const from = endOf([stretch]);
  const turned = oppositePlace(from, situation.network);
  const onward = wayBetween(from, to, stretch.exitAt, situation);
  const back = turned && wayBetween(turned, to, stretch.exitAt, situation);
  // A route leaves out a first span of no length, but here that span is the turn.
  if (back && back[0].segment !== turned.segment) {
    back.unshift({ segment: turned.segment, fromM: turned.offsetM, toM: turned.offsetM });
  }
  return [
    ...(onward ? [{ way: onward, doubt: lengthOf(onward) }] : []),
    ...(back ? [{ way: back, doubt: lengthOf(back) + DOUBT.turnInRoad }] : []),
  ];
}

/** The end of any stretch may be the fork. `sightedAt` is when the vehicle last reported a position. */
export function likeliestFork(drive: Stretch[], to: Place, at: number, sightedAt: number, situation: Situation) {
  const { network, cti } = situation;
  const position = positionOf(to, network);
  let deniedM = lengthOf(drive.filter(({ exitAt }) => exitAt <= sightedAt));
  let spareMs = 0;
  const candidates = drive.flatMap((stretch, index) => {
    deniedM -= lengthOf([stretch]);
    // A stop may have ended at any time since the vehicle was last heard from.
    if (isStanding(stretch)) spareMs += Math.max(0, stretch.exitAt - Math.max(stretch.enterAt, sightedAt, cti));
    if (network.isRetired(stretch.segment)) return [];
    const doubt =
      (Math.max(0, stretch.exitAt - spareMs - at) / 1000) * DOUBT.perSecondEarly +
      Math.max(0, deniedM - GPS_ERROR_M) * DOUBT.perMetreDenied +
      (stretch.exitAt < cti ? DOUBT.inFinalPast : 0);
    return { index, doubt, least: doubt + distanceM(positionOf(endOf([stretch]), network), position) };
  });

  const first = unbrokenFrom(drive);
  const nearest = candidates
    .filter(({ index }) => index >= first)
    .sort((a, b) => a.least - b.least || b.index - a.index);
  let best: Fork | undefined;
  for (const { index, doubt, least } of nearest.slice(0, FORKS_TRIED)) {
    if (best && best.doubt <= least) break;
    for (const onward of waysOn(drive[index], to, situation)) {
      if (!best || doubt + onward.doubt < best.doubt) best = { index, way: onward.way, doubt: doubt + onward.doubt };
    }
  }
  return best;
}
