import type { Place } from "../../routing/graph/roads.ts";
import type { Network } from "./situation.ts";

/** A fix further than this from its route is off it. */
export const OFF_ROUTE_M = 50;
/** The error of an ordinary GPS. A fix is given to its route, and not to a road that is nearer by less than this. */
export const GPS_ERROR_M = 15;

/** The same point, facing the other way, if the road has another way. */
export function oppositePlace({ segment, offsetM }: Place, network: Network): Place | undefined {
  const opposite = network.oppositeOf(segment);
  if (opposite === undefined) return undefined;
  return { segment: opposite, offsetM: Math.max(0, network.lengthOf(opposite) - offsetM) };
}
