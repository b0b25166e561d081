import type { Position } from "../../../backend/protocol/values.ts";
import { distanceM } from "../../../routing/graph/geo.ts";

const MOST_RECENTS = 8;
const SAME_PLACE_M = 30;

export interface Spot {
  position: Position;
  /** Absent for a point on the map that has no address near it. */
  name?: string;
  detail?: string;
}

export function withRecent(recents: Spot[], { position, name, detail }: Spot): Spot[] {
  const others = recents.filter((spot) => spot.name !== name || distanceM(spot.position, position) > SAME_PLACE_M);
  return [{ position, name, detail }, ...others].slice(0, MOST_RECENTS);
}
