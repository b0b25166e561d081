import { Problem } from "../protocol/problem.ts";
import type { SharedBookmarks, SharedMarks } from "../sinks/bookmark.ts";
import type { Message } from "../sinks/outlet.ts";
import type { Database } from "./database.ts";
import { rowsOf } from "./statements.ts";

/**
 * A cluster's bookmarks, for one holder's term. Each row belongs to the latest term that has claimed it. They are not
 * in the log, since there is one for each delivery, and a message must be gone for good once its trip is erased.
 */
export function bookmarksOf(database: Database, term: number): SharedBookmarks {
  const query = <Row extends object>(sql: string, ...values: unknown[]) =>
    rowsOf<Row>(database, sql, [term, ...values]);
  async function fenced<Row extends object>(sql: string, ...values: unknown[]): Promise<Row> {
    const row = (await query<Row>(sql, ...values)).at(0);
    if (!row) throw new Problem("unavailable", "another node has taken this sink over");
    return row;
  }
  return {
    async claim(key) {
      const { marks, sending } = await fenced<{ marks: SharedMarks | null; sending: string | null }>(
        `INSERT INTO _cluster_sinks (term, key) VALUES ($1, $2)
         ON CONFLICT (key) DO UPDATE SET term = $1 WHERE _cluster_sinks.term <= $1 RETURNING marks, sending`,
        key,
      );
      return { marks: marks ?? undefined, sending: sending === null ? undefined : (JSON.parse(sending) as Message) };
    },
    async save(key, marks, sending) {
      await fenced(
        `UPDATE _cluster_sinks SET marks = $3, sending = CASE WHEN $4 THEN sending ELSE $5 END
         WHERE term = $1 AND key = $2 RETURNING key`,
        ...[key, JSON.stringify(marks), sending === undefined, sending && JSON.stringify(sending)],
      );
    },
    async remove(key) {
      await query("DELETE FROM _cluster_sinks WHERE term <= $1 AND key = $2", key);
    },
    async keepOnly(keys) {
      await query("DELETE FROM _cluster_sinks WHERE term < $1 AND key <> ALL($2::text[])", keys);
    },
  };
}
