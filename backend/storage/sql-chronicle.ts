import type { QueryResultRow } from "pg";
import type { Census, Chronicle, DeviationSelection, RevisionCounts } from "../traffic/insight/chronicle.ts";
import { ADVICE_REASONS, LAPSE_REASONS } from "../trips/trip.ts";
import type { Database } from "./database.ts";
import type { SqlStore } from "./sql-store.ts";
import { rowsOf } from "./statements.ts";

/** Adds up and searches the `log` table where it lies. */
export class SqlChronicle implements Chronicle {
  readonly #database: Database;
  readonly #store: SqlStore;

  constructor(database: Database, store: SqlStore) {
    this.#database = database;
    this.#store = store;
  }

  async census(from: number, to: number, asOf: number): Promise<Census> {
    const [census] = await this.#query<Census>(
      `SELECT
         count(*) FILTER (WHERE depart_at >= $1)::float8 AS bookings,
         count(*) FILTER (
           WHERE depart_at >= $1 AND (ended IS DISTINCT FROM 'cancelled' OR arrive_at > depart_at)
         )::float8 AS departures,
         count(*) FILTER (WHERE ended = 'lost' AND arrive_at < $2)::float8 AS lost,
         coalesce(sum(least(arrive_at, $2) - greatest(depart_at, $1)), 0)::float8 AS "drivingMs"
       FROM log
       WHERE trip_id IS NOT NULL AND position + 0 <= $3 AND int8range(depart_at, arrive_at, '[]') && int8range($1, $2)
         AND position = (
           SELECT max(position) FROM log AS same WHERE same.booked_position = log.booked_position AND same.position <= $3
         )`,
      [from, to, asOf],
    );
    return census;
  }

  async revisionCounts(from: number, to: number, asOf: number): Promise<Map<number, RevisionCounts>> {
    // An arrival is told by its column, which spares most rows the parsing of their body.
    const rows = await this.#query<RevisionCounts & { minute: number }>(
      `SELECT minute,
         count(*) FILTER (WHERE reason <> ALL($4::text[] || $5::text[]))::float8 AS reports,
         count(*) FILTER (WHERE reason = ANY($4))::float8 AS advice
       FROM (
         SELECT (known_at / 60000)::float8 AS minute, coalesce(ended, body->>'reason') AS reason FROM log
         WHERE known_at >= $1 AND known_at < $2 AND position <= $3 AND trip_id IS NOT NULL AND position <> booked_position
         OFFSET 0
       ) AS revisions
       GROUP BY minute`,
      [from, to, asOf, ADVICE_REASONS, LAPSE_REASONS],
    );
    return new Map(rows.map(({ minute, ...counts }) => [minute, counts]));
  }

  async deviations({ after, upTo, reasons, limit }: DeviationSelection) {
    // The first line of conditions is that of `log_deviations_idx`.
    const pairs = await this.#query<{ after: string; before: string }>(
      `SELECT position AS after, (
         SELECT max(position) FROM log AS same
         WHERE same.booked_position = log.booked_position AND same.position < log.position
       ) AS before
       FROM log
       WHERE trip_id IS NOT NULL AND position <> booked_position AND ended IS DISTINCT FROM 'arrived'
         AND position > $1 AND position <= $2 AND body->>'reason' = ANY($3::text[])
       ORDER BY position DESC LIMIT $4`,
      [after, upTo, reasons, limit],
    );
    const revisions = await this.#store.revisionsAt(pairs.flatMap(({ before, after }) => [before, after]));
    const byPosition = new Map(revisions.map((revision) => [String(revision.position), revision]));
    return pairs.flatMap((pair) => {
      const [before, after] = [byPosition.get(pair.before), byPosition.get(pair.after)];
      return before && after ? { before, after } : [];
    });
  }

  async revisionsOf(id: string, asOf: number, skip: number, limit: number) {
    const rows = await this.#query<{ position: string }>(
      "SELECT position FROM log WHERE trip_id = $1 AND position <= $2 ORDER BY position",
      [id, asOf],
    );
    const part = await this.#store.revisionsAt(rows.slice(skip, skip + limit).map(({ position }) => position));
    return { total: rows.length, part };
  }

  async #query<Row extends QueryResultRow>(sql: string, values: unknown[]): Promise<Row[]> {
    await this.#store.reach();
    return rowsOf(this.#database, sql, values);
  }
}
