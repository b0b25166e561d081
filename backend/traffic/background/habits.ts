import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";

/** How some drivers choose their way. */
export interface Habit {
  /** By segment, what it seems to cost. Infinite where through traffic may not go. */
  driveMs: Float32Array;
  /** How much they mind the delays of turns, signs and signals. */
  turnShare: number;
  /** They disagree by up to this share about how long a road takes, which spreads them over routes that nearly tie. */
  disagreement: number;
}

/** The pace at which a driver who goes by distance takes every road to be driven: 40 km/h. */
const PLAIN_MS_A_METRE = 90;

/**
 * Nobody knows how a city's drivers choose, so the matrix is shared among these, and the detectors shift the shares:
 * the quickest way on empty roads; the same by the speed limits alone; a short way; and the quickest at the busiest
 * hour, whose delays come from the others' routes and so have to be last.
 */
export const HABITS = [
  { turnShare: 1, byDistance: 0, disagreement: 0.15, knowsQueues: false },
  { turnShare: 0, byDistance: 0, disagreement: 0.05, knowsQueues: false },
  { turnShare: 0.3, byDistance: 0.7, disagreement: 0.15, knowsQueues: false },
  { turnShare: 1, byDistance: 0, disagreement: 0.15, knowsQueues: true },
];

export function habitOf(index: number, graph: RoadGraph, delayMs?: (segment: SegmentIndex) => number): Habit {
  const { turnShare, byDistance, disagreement } = HABITS[index];
  const driveMs = new Float32Array(graph.segmentCount).map((_, segment) => {
    if (!graph.allows(segment) || graph.isLocalOnly(segment)) return Infinity;
    const plainMs = graph.lengthOf(segment) * PLAIN_MS_A_METRE;
    return (1 - byDistance) * graph.freeFlowMsOf(segment) + byDistance * plainMs + (delayMs?.(segment) ?? 0);
  });
  return { driveMs, turnShare, disagreement };
}
