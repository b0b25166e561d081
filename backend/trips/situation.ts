import type { Roads, SegmentIndex } from "../../routing/graph/roads.ts";
import type { RouteFinder, RouteRequest, TravelTime } from "../../routing/search/routes.ts";
import type { Waymarked } from "./stretches.ts";

/** The segments that plans may name. Those of an earlier map can be drawn and measured, but not routed over. */
export interface Network extends Pick<Roads, "lengthOf" | "lineOf" | "oppositeOf" | "adjoins" | "turnDelayMs"> {
  isRetired(segment: SegmentIndex): boolean;
  /** Whether a correction to the map bars a segment, or the turn into it. */
  forbids?(from: SegmentIndex | undefined, to: SegmentIndex): boolean;
  idOf?(segment: SegmentIndex): string;
}

/** An incident that lets no vehicle enter its segments during `[start, end)`. */
export interface Closure {
  id: string;
  start: number;
  end: number;
}

/** What the forecast tells a decision. */
export interface Outlook {
  travelTime: TravelTime;
  /** The share of the map's turn delays that drivers really lose. */
  turnShare: number;
  /** The milliseconds that one more vehicle, entering a segment at a time, costs all the others. */
  harmMs: (segment: SegmentIndex, enterAt: number) => number;
  /** Each segment's closures, in order of start. */
  closures: ReadonlyMap<SegmentIndex, readonly Closure[]>;
}

/** All that a decision may depend on, besides the trip itself. */
export interface Situation {
  network: Network;
  router: RouteFinder;
  now: number;
  /** Nothing before it may change. */
  cti: number;
  /** Without it the roads are empty and open. */
  outlook?: Outlook;
}

/** Searches for one trip's best route and any alternatives, under more conditions than the trip's own. */
export type Finder = (
  conditions: Pick<RouteRequest, "surcharge" | "priceShare" | "wait">,
  alternatives: number,
) => Waymarked[][];
