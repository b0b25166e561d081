/** Where on its route a fix puts a vehicle. */
import { distanceM, wrapDegrees, type Position } from "../graph/geo.ts";
import { TOP_SPEED_M_PER_S } from "./fixes.ts";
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
/** Being this far along the route from where it was expected weighs as much as facing the wrong way. */
const SURPRISE_M = 100;
/** Room for the errors of two fixes. */
const LEEWAY_M = 60;

/** The likeliest of the feet that are near enough, or else the nearest. A vague expectation weighs less. */
function likeliest(feet: Foot[], { heading }: Sighting, withinM: number, expectedM: number, vagueM = 0): Foot {
  const near = feet.filter(({ awayM }) => awayM <= withinM);
  if (near.length === 0) return feet.reduce((best, foot) => (foot.awayM < best.awayM ? foot : best));
  const doubtOf = (foot: Foot) => {
    const turn = heading === undefined ? 0 : Math.abs(wrapDegrees(heading - foot.heading));
    const surprise = Math.abs(foot.alongM - expectedM) / (SURPRISE_M + vagueM);
    return foot.awayM + WRONG_WAY_M * (Math.max(0, turn / 90 - 1) + surprise);
  };
  return near.reduce((best, foot) => (doubtOf(foot) < doubtOf(best) ? foot : best));
}

/** Looks only at what lies ahead and within reach, so a vehicle that turns back draws away from its route. */
export function placeAfter(route: TrackedRoute, mark: Mark, sighting: Sighting, withinM: number): Foot {
  const reachM = LEEWAY_M + (TOP_SPEED_M_PER_S * (sighting.at - mark.at)) / 1000;
  const movedM = distanceM(pointAt(route, mark.alongM).position, sighting.position);
  const feet = feetOf(route, sighting.position, mark.alongM, mark.alongM + reachM);
  return likeliest(feet, sighting, withinM, mark.alongM + movedM, movedM);
}

/** For a vehicle that has not yet been seen on this plan. If it can be where it is expected, it is. */
export function placeAnywhere(route: TrackedRoute, expectedM: number, sighting: Sighting, withinM: number): Foot {
  const between = (fromM: number, toM: number) =>
    likeliest(feetOf(route, sighting.position, Math.max(route.marksM[0], fromM), toM), sighting, withinM, expectedM);
  const near = between(expectedM - 2 * withinM, expectedM + 2 * withinM);
  return near.awayM <= withinM && Math.abs(near.alongM - expectedM) < withinM ? near : between(0, Infinity);
}
