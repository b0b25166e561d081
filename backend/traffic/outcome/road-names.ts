import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { roadLabel } from "../../protocol/road-label.ts";
import type { Atlas } from "../atlas.ts";

const MOST_SEARCHED = 30;

function nameAhead(segment: SegmentIndex, { roads }: Atlas): string | undefined {
  const reached = new Set([segment]);
  for (const next of reached) {
    if (roads.nameOf(next)) return roads.nameOf(next);
    if (reached.size < MOST_SEARCHED) roads.leavingEndOf(next).forEach((beyond) => reached.add(beyond));
  }
  return undefined;
}

/** Many queues stand on slip roads, which have no name, so a report calls them after the road that they lead to. */
export function roadNames(atlas: Atlas): (segment: SegmentIndex) => string {
  const names = new Map<SegmentIndex, string>();
  const find = (segment: SegmentIndex) => {
    const ahead = !atlas.isRetired(segment) && nameAhead(segment, atlas);
    return atlas.nameOf(segment) || (ahead ? `Towards ${roadLabel(ahead)}` : "Unnamed roads");
  };
  return (segment) => {
    let name = names.get(segment);
    if (name === undefined) names.set(segment, (name = find(segment)));
    return name;
  };
}
