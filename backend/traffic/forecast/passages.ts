import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { sharedDelayMs } from "../../../routing/graph/turn-delay.ts";
import type { Plan } from "../../trips/plan.ts";
import type { Network } from "../../trips/situation.ts";
import type { Stretch } from "../../trips/stretches.ts";

/** One drive over the whole of a segment of the present map. */
export interface Passage {
  segment: SegmentIndex;
  enterAt: number;
  /** Without the turn at its end, like the forecast's own times. */
  travelMs: number;
}

/** A driver who spends longer than this on one segment has parked there, which says nothing about the road. */
export const PARKED_MS = 15 * 60_000;

/** The passages of a plan that begin during `[from, to)`. */
export function passagesOf(
  plan: Plan,
  from: number,
  to: number,
  graph: RoadGraph,
  network: Network,
  turnShare: number,
): Passage[] {
  const isWhole = ({ segment, fromM, toM }: Stretch) =>
    !network.isRetired(segment) && fromM === 0 && toM === graph.lengthOf(segment);
  return plan.visits(network).flatMap((visit, index, visits) => {
    const { segment, enterAt, exitAt } = visit;
    if (enterAt < from || enterAt >= to || !isWhole(visit)) return [];
    const turnMs =
      index + 1 < visits.length ? sharedDelayMs(network.turnDelayMs(segment, visits[index + 1].segment), turnShare) : 0;
    const travelMs = Math.max(1, exitAt - enterAt - turnMs);
    return travelMs > graph.freeFlowMsOf(segment) + PARKED_MS ? [] : { segment, enterAt, travelMs };
  });
}
