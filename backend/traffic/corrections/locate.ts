/** Where the roads that the log names are on the present map. */
import { distanceM } from "../../../routing/graph/geo.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Fit } from "../../protocol/corrections.ts";
import { coveredBy, wellCovered } from "../incidents/alongside.ts";
import type { Correction, Shape } from "./correction.ts";

/** A segment whose ends have both moved farther than this is another road, whatever its id. */
const MOST_MOVED_M = 100;

export interface Placement {
  fit: Fit;
  /** For a banned turn, its two segments or none. */
  segments: SegmentIndex[];
  unmapped: Shape[];
}

export function byId({ id, line }: Shape, roads: RoadGraph): SegmentIndex | undefined {
  const segment = roads.indexOf(id);
  if (segment === undefined) return undefined;
  const present = roads.lineOf(segment);
  const movedM = Math.min(distanceM(present[0], line[0]), distanceM(present.at(-1)!, line.at(-1)!));
  return movedM <= MOST_MOVED_M ? segment : undefined;
}

/** In driving order. A road that is gone may have run beside another for a few metres, which is not its successor. */
export function byShape({ line }: Shape, roads: RoadGraph): SegmentIndex[] {
  const covered = coveredBy(line, roads);
  const successors = wellCovered(covered, roads);
  const coveredM = successors.reduce((sum, segment) => sum + (covered.get(segment) ?? 0), 0);
  const lengthM = line.slice(1).reduce((sum, position, index) => sum + distanceM(line[index], position), 0);
  return coveredM >= lengthM / 2 ? successors : [];
}

export function placementOf({ shapes, bansTurn }: Correction, roads: RoadGraph): Placement {
  const same = shapes.map((shape) => byId(shape, roads));
  const found = same.map((segment, index) => (segment === undefined ? byShape(shapes[index], roads) : [segment]));
  const fit = same.includes(undefined) ? "moved" : "exact";
  if (bansTurn) {
    const [from, to] = [found[0].at(-1), found[1].at(0)];
    const meet = from !== undefined && to !== undefined && roads.adjoins(from, to);
    return meet ? { fit, segments: [from, to], unmapped: [] } : { fit: "lost", segments: [], unmapped: shapes };
  }
  const unmapped = shapes.filter((_, index) => found[index].length === 0);
  const segments = [...new Set(found.flat())];
  return { fit: segments.length === 0 ? "lost" : unmapped.length > 0 ? "partial" : fit, segments, unmapped };
}
