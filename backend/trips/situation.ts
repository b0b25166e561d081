import type { Roads, SegmentIndex } from "../../routing/graph/roads.ts";
import type { RouteFinder } from "../../routing/search/routes.ts";

/** The segments that plans may name. Those of an earlier map can be drawn and measured, but not routed over. */
export interface Network extends Pick<Roads, "lengthOf" | "lineOf" | "oppositeOf" | "adjoins" | "turnDelayMs"> {
  isRetired(segment: SegmentIndex): boolean;
}

/** All that a decision may depend on, besides the trip itself. */
export interface Situation {
  network: Network;
  router: RouteFinder;
  now: number;
  /** Nothing before it may change. */
  cti: number;
}
