import type { RoadGraph } from "../graph/road-graph.ts";
import type { Position } from "../graph/geo.ts";
import type { Place, SegmentIndex, Span } from "../graph/roads.ts";
import type { VehicleClass } from "../osm/access.ts";

export type Policy = "fastest" | "free-flow" | "shortest" | "avoid-highways";
export type { VehicleClass };

export interface Vehicle {
  /** Selects access rules and top speed. Default: a car. */
  class?: VehicleClass;
  heightM?: number;
  widthM?: number;
  weightT?: number;
}

/** What a route must not use. */
export interface Avoid {
  tolls?: boolean;
  ferries?: boolean;
  motorways?: boolean;
  /** Each is the rings of a GeoJSON polygon. */
  polygons?: Position[][][];
}

/**
 * Milliseconds to drive the whole of a segment that is entered at a Unix time, without the turn at its end.
 * Never less than the free-flow time, and entering later never means leaving earlier.
 */
export type TravelTime = (segment: SegmentIndex, enterMs: number) => number;

/**
 * A position that the router snaps to a road, or a place that it takes as it is, direction included. A start may give
 * the segments driven just before its own, in order, so that a restriction that spans them is still obeyed.
 */
export type Waypoint = { position: Position; heading?: number } | (Place & { cameBy?: SegmentIndex[] });

export interface RouteRequest {
  /** The start, any vias in order, and the destination. */
  waypoints: Waypoint[];
  policy: Policy;
  /** Unix milliseconds. */
  departAt: number;
  vehicle?: Vehicle;
  avoid?: Avoid;
  /** What `fastest` and `avoid-highways` go by. Default: free flow. */
  travelTime?: TravelTime;
  /** With `travelTime`: the share of the map's turn delays that drivers really lose, above 0 and up to 1. Default: 1. */
  turnShare?: number;
  /** A price in milliseconds for entering a segment at a time. It is weighed with the time, but takes none. */
  surcharge?: (segment: SegmentIndex, enterMs: number) => number;
  /** The share of the `prices` given to `tighten` that `surcharge` never falls below. Default: none. */
  priceShare?: number;
  /** How long a vehicle that reaches a segment at a time must wait to enter it. Infinite if it may not. */
  wait?: (segment: SegmentIndex, reachMs: number) => number;
}

export interface Route {
  /**
   * One list of spans for each pair of neighbouring waypoints, each beginning where the last one ended. A list is
   * never empty, and has a span of no length only as its single span, when both waypoints are at one place.
   */
  legs: Span[][];
}

export interface Snap extends Place {
  /** The point on the road, and its distance from the position asked for. */
  position: Position;
  distanceM: number;
}

/** For some segments, a time that a forecast never beats for any vehicle that enters during `[from, until]`. */
export interface Jam {
  from: number;
  until: number;
  leastMs: ReadonlyMap<SegmentIndex, number>;
}

/** For some segments, a surcharge in milliseconds. */
export type Prices = ReadonlyMap<SegmentIndex, number>;

/** Finds routes. The same request on the same map always has the same answer. */
export interface RouteFinder {
  /** @throws RouteError */
  route(request: RouteRequest): Route;
  /** The best route, then up to `count` sensible others. @throws RouteError */
  alternatives(request: RouteRequest, count: number): Route[];
  /** The nearest road that connects, running the heading's way if there is one. @throws RouteError when off the map */
  snap(position: Position, options?: { heading?: number; vehicle?: Vehicle }): Snap;
  /** Travel times on empty roads, within the vehicle's top speed. */
  freeFlow(vehicle?: Vehicle): TravelTime;
  /** Guides the searches by `travelTime` that depart before `until` with a time for each segment that it never beats. */
  tighten?(travelTime: TravelTime, leastMs: ArrayLike<number>, until?: number, prices?: Prices): void;
  /** Guides the other searches by `travelTime` round its jams, which are in order of `from`. */
  foresee?(travelTime: TravelTime, jams: readonly Jam[]): void;
  /** A finder of its own for another view of the same map. */
  over?(graph: RoadGraph): RouteFinder;
}

export class RouteError extends Error {
  readonly code: "off-map" | "no-route";
  /** The index of the waypoint that is off the map or cannot be reached. */
  readonly waypoint: number;

  /** The message reads on from the waypoint's name: "is 12 km from the nearest road". */
  constructor(code: RouteError["code"], waypoint: number, message: string) {
    super(message);
    this.code = code;
    this.waypoint = waypoint;
  }
}
