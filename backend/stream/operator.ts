import type { Change, Row } from "./events.ts";

/** What rows are grouped, joined and indexed by. */
export type Key = string | number;

/** `[start, end)`. */
export type Interval = readonly [start: number, end: number];

/** A key that a row has only during `[start, end)`, such as the cell that a vehicle is passing through. */
export interface Stay {
  key: Key;
  start: number;
  end: number;
}

/** Work or memory beyond what may be had. Unlike other errors, it only suspends a query. */
export class Outgrown extends RangeError {}

/** What a CTI lets an operator say: the changes that it was holding back, and then its own promise. */
export interface Progress<Out> {
  changes: Change<Out>[];
  cti: number;
}

/**
 * A function from tables to a table, kept up to date. Every operator holds to these, and the tests hold it to them:
 *
 * - The folded output, ids included, follows from the folded inputs alone, whatever their order of arrival.
 * - Given inputs that keep their promises, no change reaches behind a CTI that `advance` has returned.
 * - Events and payloads are shared between operators, so none is ever modified.
 */
export interface Operator<In, Out> {
  /** Takes changes of one input, numbered from 0. Those that come together give only their net effect where it pays. */
  apply(changes: readonly Change<In>[], input: number): Change<Out>[];
  /** Every input has promised `cti`, which is later than the last. Frees the state that is now final. */
  advance(cti: number): Progress<Out>;
  /** How many rows it holds. An operator without this has no state, and may be applied to any rows at any time. */
  readonly size?: number;
  /** The output's rows that end at the CTI or later, from which a new reader can take up. */
  contents?(): Row<Out>[];
  /** What it has learned as it ran, for people. */
  detail?(): string;
  /** How often its input broke a promise that it relies on. After that, its output is only approximate. */
  readonly violations?: number;
}
