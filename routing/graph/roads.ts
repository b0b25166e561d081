import type { Box, Position } from "./geo.ts";

/** A segment's row in the arrays of one prepared map. Unlike its id, it means nothing on another map. */
export type SegmentIndex = number;

/** A point on a segment, `offsetM` from where the segment begins. */
export interface Place {
  segment: SegmentIndex;
  offsetM: number;
}

/** The part of a segment that a route drives. */
export interface Span {
  segment: SegmentIndex;
  fromM: number;
  toM: number;
}

/** All that a user is told about a segment. */
export interface SegmentDetails {
  /** `way:fromNode:toNode`, in OSM ids. */
  id: string;
  /** The road's name, or else its number, or else empty. */
  name: string;
  /** The OSM `highway` value, or `ferry`. */
  class: string;
  lengthM: number;
  /** In this direction. */
  lanes: number;
  freeFlowKmh: number;
  capacityVph: number;
  line: Position[];
}

/** The road network as its users outside `routing` see it. A segment is one direction between two junctions. */
export interface Roads {
  readonly segmentCount: number;
  readonly bounds: Box;
  /** An IANA name. */
  readonly timeZone: string;
  readonly drivingSide: "left" | "right";

  idOf(segment: SegmentIndex): string;
  indexOf(id: string): SegmentIndex | undefined;
  nameOf(segment: SegmentIndex): string;
  lengthOf(segment: SegmentIndex): number;
  /** The segment's shape, in driving order. */
  lineOf(segment: SegmentIndex): Position[];
  describe(segment: SegmentIndex): SegmentDetails;
  /** The other direction of the same piece of road, if it has one. */
  oppositeOf(segment: SegmentIndex): SegmentIndex | undefined;
  /** Whether `to` begins at the junction where `from` ends, be the turn legal or not. */
  adjoins(from: SegmentIndex, to: SegmentIndex): boolean;
  /** What a turn and its signal cost on empty roads. It is spent at the end of `from`. */
  turnDelayMs(from: SegmentIndex, to: SegmentIndex): number;
}
