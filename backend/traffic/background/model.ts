/** What the model of undeclared traffic is told, and what it answers. */
import type { Position } from "../../../routing/graph/geo.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { JunctionIndex } from "../../../routing/graph/tables.ts";

/** Each profile costs a few arrays of the map's size. */
export const MOST_PROFILES = 8;
/** Of each detector, only this many of the latest readings scale the background. */
export const KEPT_READINGS = 500;

/** Trips begin and end on the roads inside the polygons, or round the point. Without any, on the nearest roads. */
export type Zone = { id: string; polygons: Position[][][] } | { id: string; point: Position };

export interface Cell {
  from: string;
  to: string;
  /** What the shares of its profile are shares of. If the demand has no profiles, vehicles an hour at all times. */
  vehicles: number;
  /** Default: the first. */
  profile?: string;
}

export interface Period {
  /** Minutes of the local day, with `0 <= fromMin < toMin <= 1440`. Periods that overlap add up. */
  fromMin: number;
  toMin: number;
  /** The share of a cell's vehicles that leave in it. Shares are taken as given, and need not add up to 1. */
  share: number;
  /** From 0 for Monday to 6 for Sunday. Default: every day. */
  days?: number[];
}

export interface TimeProfile {
  id: string;
  periods: Period[];
}

/** The traffic that does not declare. A cell whose zone or profile is not here is left out. */
export interface Demand {
  zones: Zone[];
  cells: Cell[];
  profiles: TimeProfile[];
}

/** It counts all lanes of its segment. Several on one segment are each taken to count the same vehicles. */
export interface Detector {
  id: string;
  segment: SegmentIndex;
}

/** All vehicles, declared or not, that passed during `[start, end)`. It counts once the clock has reached its end. */
export interface Reading {
  detector: string;
  start: number;
  end: number;
  count: number;
  kmh?: number;
}

/**
 * What a figure rests on: a detector on the segment that has readings; the matrix, whose trips use the segment or may
 * begin on it; declared trips alone; or nothing, so that the road is unknown and not empty.
 */
export type Basis = "detector" | "model" | "declared" | "none";

/** Vehicles an hour. `declaredVph` is exact, so a least count is for the caller to apply. */
export interface Flow {
  backgroundVph: number;
  declaredVph: number;
  basis: Basis;
}

export interface TurningFlow extends Flow {
  from: SegmentIndex;
  to: SegmentIndex;
}

/** How the last pass found the model. */
export interface Fit {
  /** The sampled routes that carry the matrix. */
  routes: number;
  /** The share of the matrix's vehicles for which the map has no route. */
  unroutedShare: number;
  /** The detectors whose readings were used. */
  detectors: number;
  /** The background's vehicles now, over what the matrix alone says. */
  scale: number;
}

/** `traffic.background`. Every node is told the same. What it is told counts from the forecast's next pass. */
export interface BackgroundModel {
  setDemand(demand: Demand | undefined): void;
  /** Replaces all. The readings of one that is left out are kept, and count again when it is back. */
  setDetectors(detectors: readonly Detector[]): void;
  /** One with the detector and start of an earlier one replaces it. */
  addReadings(readings: readonly Reading[]): void;
  /** Takes back a detector's readings, by their starts. */
  dropReadings(detector: string, starts: readonly number[]): void;
  /** Undefined without a matrix, and until a pass has loaded it. */
  readonly fit: Fit | undefined;
  /** The vehicles that enter each segment of the present map during `[from, to)`, which may be past or to come. */
  flows(from: number, to: number, only?: ReadonlySet<SegmentIndex>): Promise<(segment: SegmentIndex) => Flow>;
  /** Every legal turn at a junction, and any other that is driven. */
  turns(junction: JunctionIndex, from: number, to: number): Promise<TurningFlow[]>;
}
