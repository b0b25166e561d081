/** Which segments lie under a line, judged by shape alone. */
import { distanceM, headingOf, wrapDegrees, type Position } from "../../../routing/graph/geo.ts";
import { sliceLine } from "../../../routing/graph/polyline.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { pointsWithin } from "../../../routing/search/snap.ts";
import type { Atlas } from "../atlas.ts";
import type { Incident } from "./incident.ts";

const STEP_M = 5;
/** About how far a road moves when it is surveyed again. */
const REACH_M = 12;
const MOST_ANGLE = 30;
/** A line that overshoots a junction by less than this does not mean the segment beyond. */
const OVERSHOOT_M = 20;

/** Of the segments that a line covers so many metres of, those that it does more than brush. */
export function wellCovered(covered: ReadonlyMap<SegmentIndex, number>, roads: RoadGraph): SegmentIndex[] {
  const totalM = [...covered.values()].reduce((sum, metres) => sum + metres, 0);
  return [...covered]
    .filter(
      ([segment, metres]) => metres > 0 && metres >= Math.min(OVERSHOOT_M, roads.lengthOf(segment) / 2, totalM / 2),
    )
    .map(([segment]) => segment);
}

/** The metres of each segment that run close to a line and the same way. */
export function coveredBy(line: readonly Position[], roads: RoadGraph): Map<SegmentIndex, number> {
  const covered = new Map<SegmentIndex, number>();
  for (let i = 1; i < line.length; i++) {
    const piece = [line[i - 1], line[i]] as const;
    const [pieceM, heading] = [distanceM(...piece), headingOf(...piece)];
    const stepM = pieceM / Math.ceil(pieceM / STEP_M);
    for (let offsetM = stepM / 2; offsetM < pieceM; offsetM += stepM) {
      const [position] = sliceLine(piece, offsetM, offsetM);
      const near = pointsWithin(roads, position, REACH_M, () => true);
      // A line may run for hundreds of kilometres off the map, and is crossed there in strides.
      if (near.length === 0) offsetM += Math.max(0, roads.spatialIndex.roughDistanceM(position) / 2 - REACH_M);
      const nearest = near.find(
        (point) =>
          Math.abs(wrapDegrees(point.heading - heading)) <= MOST_ANGLE &&
          point.offsetM > 0 &&
          point.offsetM < roads.lengthOf(point.segment),
      );
      if (nearest) covered.set(nearest.segment, (covered.get(nearest.segment) ?? 0) + stepM);
    }
  }
  return covered;
}

/** Where stored segments are on the present map: a retired one is found by its id, or else by its shape. */
export function onPresentMap(stored: readonly SegmentIndex[], atlas: Atlas): Pick<Incident, "segments" | "unmapped"> {
  const { roads } = atlas;
  const found = stored.map((segment) => {
    const same = atlas.isRetired(segment) ? roads.indexOf(atlas.idOf(segment)) : segment;
    if (same !== undefined) return [same];
    const covered = coveredBy(atlas.lineOf(segment), roads);
    const successors = wellCovered(covered, roads);
    // A road that is gone may have run beside another for a few metres, which does not make that its successor.
    const coveredM = successors.reduce((sum, successor) => sum + (covered.get(successor) ?? 0), 0);
    return coveredM >= atlas.lengthOf(segment) / 2 ? successors : [];
  });
  const unmapped = stored.filter((_, index) => found[index].length === 0);
  return { segments: [...new Set(found.flat())], ...(unmapped.length > 0 && { unmapped }) };
}
