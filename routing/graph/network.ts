import { wrapDegrees } from "./geo.ts";
import type { SegmentIndex } from "./roads.ts";
import type { JunctionIndex, Network } from "./tables.ts";

export function segmentsLeaving({ junctions }: Network, junction: JunctionIndex): SegmentIndex[] {
  return [...junctions.leaving.subarray(junctions.firstLeaving[junction], junctions.firstLeaving[junction + 1])];
}

export function segmentsEntering({ junctions }: Network, junction: JunctionIndex): SegmentIndex[] {
  return [...junctions.entering.subarray(junctions.firstEntering[junction], junctions.firstEntering[junction + 1])];
}

/** A direction that an edit has opened does not lie beside the other in the arrays. */
export function segmentsOfStretch({ stretches, segments }: Network, stretch: number): SegmentIndex[] {
  const first = stretches.firstSegment[stretch];
  return segments.opposite[first] < 0 ? [first] : [first, segments.opposite[first]];
}

export function segmentsOfWay(network: Network, wayId: number): SegmentIndex[] {
  const { stretches } = network;
  const { byWay } = stretches;
  let [low, high] = [0, byWay.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (stretches.wayId[byWay[middle]] < wayId) low = middle + 1;
    else high = middle;
  }
  const segments: SegmentIndex[] = [];
  for (let i = low; i < byWay.length && stretches.wayId[byWay[i]] === wayId; i++) {
    segments.push(...segmentsOfStretch(network, byWay[i]));
  }
  return segments;
}

export function wayIdOf({ stretches, segments }: Network, segment: SegmentIndex): number {
  return stretches.wayId[segments.stretch[segment]];
}

/** Degrees from -180 to 180: zero is straight on, and right is positive. */
export function turnAngle({ segments }: Network, from: SegmentIndex, to: SegmentIndex): number {
  return wrapDegrees(segments.startHeading[to] - segments.endHeading[from]);
}
