import type { MapSegments } from "../../../backend/protocol/map.ts";
import type { Trip } from "../../../backend/protocol/trips.ts";
import type { Position } from "../../../routing/graph/geo.ts";
import { projectOnLine, sliceLine } from "../../../routing/graph/polyline.ts";
import type { TrackedRoute } from "../../../routing/tracking/tracker.ts";

/** Well beyond the tracker's tolerance, so that the new plan comes while the vehicle is still moving. */
const AWAY_M = 150;
const MOST_SEGMENTS = 60;

/** A segment's id is `way:fromNode:toNode`. */
const nodesOf = (id: string) => id.split(":").slice(1);

/** The route from a distance along it to the next junction with a road that leads away, and then that road. */
export function wrongTurnOf(
  { ids, lines }: Pick<MapSegments, "ids" | "lines">,
  { segments }: Pick<Trip, "segments">,
  route: TrackedRoute,
  alongM: number,
): Position[] | undefined {
  const leaving = new Map<string, number[]>();
  ids.forEach((id, segment) => leaving.set(nodesOf(id)[0], [...(leaving.get(nodesOf(id)[0]) ?? []), segment]));
  const lineOf = (segment: number) =>
    lines[segment].flatMap((lon, at, all): Position[] => (at % 2 ? [] : [[lon, all[at + 1]]]));
  const routeNodes = segments.flatMap(({ id }) => nodesOf(id));

  function wayOutOf(junction: string): Position[] | undefined {
    const seen = new Set(routeNodes);
    const ways = [{ node: junction, line: [] as Position[] }];
    for (const { node, line } of ways) {
      for (const segment of leaving.get(node) ?? []) {
        const [, next] = nodesOf(ids[segment]);
        if (seen.has(next) || ways.length > MOST_SEGMENTS) continue;
        const longer = [...line, ...lineOf(segment)];
        if (projectOnLine(route.line, longer[longer.length - 1]).distanceM >= AWAY_M) return longer;
        seen.add(next);
        ways.push({ node: next, line: longer });
      }
    }
    return undefined;
  }

  const [startM] = route.marksM;
  let junctionM = 0;
  for (const { id, distanceM } of segments.slice(0, -1)) {
    junctionM += distanceM;
    const wayOut = junctionM > alongM && wayOutOf(nodesOf(id)[1]);
    if (wayOut) return [...sliceLine(route.line, alongM - startM, junctionM - startM), ...wayOut];
  }
  return undefined;
}
