/** What an operator has changed of a map. */
import type { SegmentIndex } from "./roads.ts";

/** Indexes are kept free for so many opened directions, so that opening one moves no other index. */
export const MOST_OPENED = 2000;

export interface SegmentEdit {
  segment: SegmentIndex;
  lanes?: number;
  kmh?: number;
  capacityVph?: number;
  /** 1 means that there is no signal. */
  greenShare?: number;
  /** False bars this direction. True lets all drive it who may drive the other. */
  open?: boolean;
}

/** Plain data, so that each thread can make the same of the map that they share. */
export interface MapEdits {
  /**
   * One-way segments that get an opposite. Those are numbered on from the map's own segments, in this order, and are
   * barred unless an edit opens them.
   */
  opened: readonly SegmentIndex[];
  /** One for a segment at most. */
  segments: readonly SegmentEdit[];
  bannedTurns: readonly (readonly [from: SegmentIndex, to: SegmentIndex])[];
}

export const NO_EDITS: MapEdits = { opened: [], segments: [], bannedTurns: [] };
