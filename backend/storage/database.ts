import type pg from "pg";
import type { Turns } from "../traffic/turns.ts";

/** A pool, or one of its connections. */
export type Session = Pick<pg.ClientBase, "query">;

/** A PostgreSQL, embedded or not, that this process alone writes to, or the nodes of its cluster. */
export interface Database {
  pool: pg.Pool;
  /** The embedded one has one session for everybody, so a long transaction there would hold up all commits. */
  oneSession: boolean;
  /** Whatever changes or deletes stored rows of the log takes a turn here, since a backup may be reading them. */
  rewrites: Turns;
  /** Makes sure that it is running and still ours. */
  reclaim(): Promise<void>;
  close(): Promise<void>;
}

/** Callers that come while the work is under way share it. */
export function shared(work: () => Promise<void>): () => Promise<void> {
  let underWay: Promise<void> | undefined;
  return () => (underWay ??= work().finally(() => (underWay = undefined)));
}
