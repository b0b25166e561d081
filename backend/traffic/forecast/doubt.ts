import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";

/** How far each figure is expected to be from what was assumed, as a standard deviation. */
export const DOUBT = {
  cruiseShare: 0.02,
  signalMs: 1500,
  turnShare: 0.25,
  /** Of one segment: at a signal, at any other junction, and as a share of its free-flow time. */
  atSignalMs: 4000,
  atJunctionMs: 700,
  share: 0.08,
  service: 0.08,
};
export const LEAST_SIGNAL_MS = -3000;

export const doubtMsOf = (graph: RoadGraph, segment: SegmentIndex) =>
  (graph.hasSignal(segment) ? DOUBT.atSignalMs : DOUBT.atJunctionMs) + DOUBT.share * graph.freeFlowMsOf(segment);

/** The quickest that a segment can ever be learned to be, with its figures for any hour and for one both at their least. */
export function leastDriveMs(graph: RoadGraph, segment: SegmentIndex): number {
  const signalMs = graph.hasSignal(segment) ? LEAST_SIGNAL_MS : 0;
  return Math.max(0, graph.freeFlowMsOf(segment) - 2 * doubtMsOf(graph, segment) + signalMs);
}
