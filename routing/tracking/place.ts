/** Where on its route a fix puts a vehicle. */
import { distanceM, wrapDegrees, type Position } from "../graph/geo.ts";
import { TOP_SPEED_MS } from "./fixes.ts";
import { feetOf, pointAt, type Foot, type TrackedRoute } from "./route.ts";

/** The last point of the route at which the vehicle was seen. */
export interface Mark {
  alongM: number;
  at: number;
}

export interface Sighting {
  at: number;
  position: Position;
  heading?: number;
}

/** Facing against the route weighs as much as being this far from it. */
const WRONG_WAY_M = 30;
/** The most that it weighs to be at another pass than the one expected. */
const OTHER_PASS_M = 40;
/** Room for the errors of two fixes. */
const LEEWAY_M = 60;

/** The likeliest of the feet that are near enough, or else the nearest. */
function likeliest(feet: Foot[], { heading }: Sighting, withinM: number, expectedM: number): Foot {
  const doubtOf = (foot: Foot) => {
    if (foot.awayM > withinM) return foot.awayM + WRONG_WAY_M + OTHER_PASS_M;
    const turn = heading === undefined ? 0 : Math.abs(wrapDegrees(heading - foot.heading));
    const surpriseM = Math.abs(foot.alongM - expectedM);
    return foot.awayM + WRONG_WAY_M * Math.max(0, turn / 90 - 1) + (OTHER_PASS_M * surpriseM) / (surpriseM + 100);
  };
  return feet.reduce((best, foot) => (doubtOf(foot) < doubtOf(best) ? foot : best));
}

/** Looks only at what lies ahead and within reach, so a vehicle that turns back draws away from its route. */
export function placeAfter(route: TrackedRoute, mark: Mark, sighting: Sighting, withinM: number): Foot {
  const reachM = LEEWAY_M + (TOP_SPEED_MS * (sighting.at - mark.at)) / 1000;
  const movedM = distanceM(pointAt(route, mark.alongM).position, sighting.position);
  const feet = feetOf(route, sighting.position, mark.alongM, mark.alongM + reachM);
  return likeliest(feet, sighting, withinM, mark.alongM + movedM);
}

/** For a vehicle that has not yet been seen on this plan. */
export function placeAnywhere(route: TrackedRoute, expectedM: number, sighting: Sighting, withinM: number): Foot {
  return likeliest(feetOf(route, sighting.position, route.marksM[0], Infinity), sighting, withinM, expectedM);
}
