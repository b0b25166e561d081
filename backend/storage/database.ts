import type pg from "pg";

/** A PostgreSQL, embedded or not, that this process alone writes to. */
export interface Database {
  pool: pg.Pool;
  /** After a failure, makes sure that it is running and still ours. */
  reclaim(): Promise<void>;
  close(): Promise<void>;
}
