/** What the rest of the system knows of how trips are reduced in the store, and of what is left of them there. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Plan } from "../../trips/plan.ts";
import type { HistoryLock } from "./history-lock.ts";
import type { Remnant } from "./remnants.ts";

export type Cause = "retention" | "erasure";

/** A stay as it was believed at some position. Its id is the same at every position. */
export interface Piece {
  id: string;
  plan: Plan;
}

/** A change of count, at the record that made it. Without a plan, the stay was taken back. */
export interface Recount {
  position: number;
  knownAt: number;
  cti: number;
  id: string;
  plan?: Plan;
}

export interface PieceSelection {
  asOf: number;
  from?: number;
  to?: number;
  segments?: ReadonlySet<SegmentIndex>;
}

/** A trip that is still whole. */
export interface WholeTrip {
  id: string;
  bookedPosition: number;
  revisions: number;
}

/** Without an `owner`, everybody's. */
export type Whose = ({ id: string } | { vehicle: string }) & { owner?: string };

/** A revision's plan, and the position at which its changes of count are to stand. */
export interface Placed {
  id: string;
  plan: Plan;
  position: number;
  placedAt: number;
}

export interface RemnantStore {
  readonly lock: HistoryLock;
  /**
   * In a cluster, the holder does not wait for the lock of a node that does not answer. So a read begins with this,
   * and ends with the function that it gives, which rejects if trips have been reduced in between.
   */
  vigil(): Promise<() => Promise<void>>;

  /** The stays that touch `[from, to]`, a page at a time. */
  pieces(selection: PieceSelection): AsyncIterable<Piece[]>;
  /** In the order of the log. */
  recounts(after: number, upTo: number): Promise<Recount[]>;
  /** Whether a trip with this id has ever been reduced or erased. */
  isGone(id: string): Promise<boolean>;

  /** Those that ended, and were last revised, before a time. The earliest come first. */
  endedBefore(time: number, limit: number): Promise<WholeTrip[]>;
  find(whose: Whose): Promise<WholeTrip[]>;
  /**
   * Oldest first. With `pooled`, all that became known in one millisecond is placed at that millisecond's last record,
   * and a revision that was overtaken within it is placed at 0.
   */
  revisionsOf(trips: readonly WholeTrip[], pooled: boolean): AsyncIterable<Placed[]>;
  /**
   * Empties the trips' records, stores the remnants, and deletes all else that names the trips: all of it, or none. It
   * does nothing, and gives false, if any of the records is empty already.
   */
  replace(
    ids: readonly string[],
    positions: readonly number[],
    remnants: readonly Remnant[],
    cause?: Cause,
  ): Promise<boolean>;
  /** Deletes the arrival links that expired, and the drivers' incident reports that came, before a time. */
  dropLeftovers(time: number): Promise<void>;
}
