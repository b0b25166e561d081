import type { Access } from "../osm/access.ts";
import type { SizeLimits } from "../osm/quantities.ts";
import type { Binding } from "../osm/restriction-rules.ts";
import type { Box } from "./geo.ts";

/** A junction's row in the arrays of one prepared map. */
export type JunctionIndex = number;

/**
 * What the search moves between. Below `segmentCount`, a state is that segment. Above, it is a copy of a segment that
 * remembers how it was reached, because a restriction via ways binds only those who came along its whole length.
 */
export type StateIndex = number;

/** Bits of `SegmentTables.flags`. */
export const BACKWARD = 1;
export const ROUNDABOUT = 2;
export const TOLL = 4;
/** These four say what a driver meets by the segment's end. */
export const SIGNAL = 8;
export const STOP = 16;
export const GIVE_WAY = 32;
export const MINI_ROUNDABOUT = 64;
/** A direction that an edit has taken away. Nothing may enter it. */
export const BARRED = 128;

/** Rules that too few segments have to be worth a column. */
export interface RareRules {
  limits?: SizeLimits;
  /** For each vehicle class. */
  timed?: Access[];
}

/**
 * A stretch is the part of a way between two junctions, and has a segment for each direction that can be driven.
 * Stretches near each other on the map are mostly near in the arrays too, which spares a search most cache misses.
 * Rows `first[i]` up to `first[i + 1]` of a list belong to `i`.
 */
export interface StretchTables {
  wayId: Float64Array;
  /** The stretches in order of way id. */
  byWay: Int32Array;
  firstSegment: Int32Array;
  firstPoint: Int32Array;
  /** By point, in `UNITS_PER_DEGREE`. */
  lon: Int32Array;
  lat: Int32Array;
  nodeId: Float64Array;
}

export interface SegmentTables {
  stretch: Int32Array;
  tail: Int32Array;
  head: Int32Array;
  /** -1 on a one-way road. */
  opposite: Int32Array;
  lengthM: Float64Array;
  freeFlowMs: Uint32Array;
  kmh: Float32Array;
  lanes: Uint8Array;
  /** A row of `ROAD_CLASSES`. */
  roadClass: Uint8Array;
  flags: Uint8Array;
  startHeading: Float32Array;
  endHeading: Float32Array;
  /** The vehicle classes that may drive it at some time, and those that at some time may not drive through. */
  classes: Uint8Array;
  localClasses: Uint8Array;
  /** A row of `rareRules`, whose first is empty. */
  rare: Int32Array;
  /** Rows of `texts`, whose first is empty. */
  name: Int32Array;
  ref: Int32Array;
  destination: Int32Array;
  destinationRef: Int32Array;
  texts: string[];
  rareRules: RareRules[];
}

export interface JunctionTables {
  nodeId: Float64Array;
  /** The vehicle classes that a barrier there lets pass. */
  classes: Uint8Array;
  /** The number of a motorway exit, as a row of the segments' `texts`. */
  exitRef: Int32Array;
  firstLeaving: Int32Array;
  leaving: Int32Array;
  firstEntering: Int32Array;
  entering: Int32Array;
}

export interface TurnTables {
  /** By state. */
  segment: Int32Array;
  first: Int32Array;
  /** By turn: the state it leads to. */
  to: Int32Array;
  delayMs: Uint32Array;
  /** The vehicle classes that may take it. */
  classes: Uint8Array;
  /** Those, and the classes that may turn round here only to save a long way. */
  lastResortClasses: Uint8Array;
  /** A row of `timedBans`, whose first is empty. */
  timed: Int32Array;
  timedBans: Binding[][];
}

export interface Network {
  stretches: StretchTables;
  segments: SegmentTables;
  junctions: JunctionTables;
}

/** All of a road graph, as typed arrays and plain JSON, so that it can be packed into one buffer. */
export interface GraphTables extends Network {
  turns: TurnTables;
  /** A Flatbush of the stretches. */
  spatialIndex: Uint8Array;
  bounds: Box;
  timeZone: string;
  drivingSide: "left" | "right";
}

/** Groups the rows of a column by their value, which is below `keyCount`. */
export function groupRows(keys: Int32Array, keyCount: number): { first: Int32Array; rows: Int32Array } {
  const first = new Int32Array(keyCount + 1);
  for (let row = 0; row < keys.length; row++) first[keys[row] + 1]++;
  for (let key = 0; key < keyCount; key++) first[key + 1] += first[key];
  const next = first.slice();
  const rows = new Int32Array(keys.length);
  for (let row = 0; row < keys.length; row++) rows[next[keys[row]]++] = row;
  return { first, rows };
}

/** For a search that goes backwards: the turns into each state, and the state that each turn comes from. */
export function reversedTurns({ segment, first, to }: TurnTables) {
  const from = new Int32Array(to.length);
  for (let state = 0; state < segment.length; state++) {
    for (let turn = first[state]; turn < first[state + 1]; turn++) from[turn] = state;
  }
  return { into: groupRows(to, segment.length), from };
}

/** Gives each distinct value a row. The first row is the value that stands for none. */
export class Dictionary<Value> {
  readonly values: Value[] = [];
  readonly #rows = new Map<string, number>();

  constructor(none: Value) {
    this.rowOf(none);
  }

  rowOf(value: Value): number {
    const key = typeof value === "string" ? value : JSON.stringify(value);
    let row = this.#rows.get(key);
    if (row === undefined) this.#rows.set(key, (row = this.values.push(value) - 1));
    return row;
  }
}

export function emptySegments(count: number, texts: string[], rareRules: RareRules[]): SegmentTables {
  return {
    stretch: new Int32Array(count),
    tail: new Int32Array(count),
    head: new Int32Array(count),
    opposite: new Int32Array(count),
    lengthM: new Float64Array(count),
    freeFlowMs: new Uint32Array(count),
    kmh: new Float32Array(count),
    lanes: new Uint8Array(count),
    roadClass: new Uint8Array(count),
    flags: new Uint8Array(count),
    startHeading: new Float32Array(count),
    endHeading: new Float32Array(count),
    classes: new Uint8Array(count),
    localClasses: new Uint8Array(count),
    rare: new Int32Array(count),
    name: new Int32Array(count),
    ref: new Int32Array(count),
    destination: new Int32Array(count),
    destinationRef: new Int32Array(count),
    texts,
    rareRules,
  };
}
