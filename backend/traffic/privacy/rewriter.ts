import type { Cause, WholeTrip } from "./remnant-store.ts";

/** How the holder reduces trips where other nodes hold them in memory, and read the same history. */
export interface Rewriter {
  /** Ends all that this node's queries hold or are reading. It is set by whoever has them. */
  restartQueries?: () => Promise<void>;
  /** Reduces them in history and on every node, and gives those that it spared since they had come into use again. */
  reduce(trips: readonly WholeTrip[], cause: Cause): Promise<WholeTrip[]>;
  /** Has every node let go of a vehicle, if one is given, and of what it has drawn from data sets. */
  wipe(vehicle?: { id: string; owner?: string }): Promise<void>;
  /** False if some node still has a replay when the signal aborts. */
  outlastReplays(signal: AbortSignal): Promise<boolean>;
}
