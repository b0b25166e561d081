import type { Position } from "../graph/geo.ts";
import type { SegmentIndex, Span } from "../graph/roads.ts";
import type { Snap, Vehicle } from "../search/routes.ts";

export interface Fix {
  position: Position;
  /** Unix milliseconds. Times count only if every fix has one. */
  at?: number;
  /** The standard deviation of the position's error. */
  accuracyM?: number;
  /** Degrees clockwise from north. */
  heading?: number;
  /** Rules out roads that run more than this many degrees off the heading. Without it, the heading is only a hint. */
  headingRange?: number;
}

export interface MatchOptions {
  /** Its class selects the access rules. Default: a car. */
  vehicle?: Vehicle;
  /** For fixes that state none. Default: 10. */
  accuracyM?: number;
  /** A longer silence splits the trace. Default: a minute, or five of the trace's usual intervals if that is more. */
  maxGapMs?: number;
  /** Segments that the vehicle is known not to have driven. */
  excludes?: (segment: SegmentIndex) => boolean;
}

/** Whole Unix milliseconds. A trace without times begins at 0, and is driven at free flow. */
export interface TimedSpan extends Span {
  enterAt: number;
  exitAt: number;
}

/** A part of a trace as one legal drive. */
export interface Matching {
  /** The indexes of its fixes, in order of time. There are at least two. */
  fixes: number[];
  /** What was driven from each of those to the next. A vehicle that stood has one span of no length. */
  legs: TimedSpan[][];
  /**
   * The same drive with one span for each visit to a segment, each beginning when and where the last one ended. After
   * turning round in mid-road, that place is on the opposite segment.
   */
  spans: TimedSpan[];
  /** From 0 to 1: how well the drive explains the fixes. It ranks matchings, and is not a probability. */
  confidence: number;
}

export interface MatchedFix extends Snap {
  /** An index of `matchings`. */
  matching: number;
  /** How many other segments were nearly as likely, going by the fixes up to this one. */
  alternatives: number;
}

export interface Match {
  matchings: Matching[];
  /** For each fix as given, its place, or undefined for one that was left out. */
  places: (MatchedFix | undefined)[];
}
