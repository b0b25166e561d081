import type { Documents } from "../traffic/forecast/memoir.ts";
import type { Database } from "./database.ts";
import { rowsOf } from "./statements.ts";

/** A document can be megabytes long, and a week has many that are short, so a page ends by its size as stored. */
const NEXT_PAGE = `
  SELECT key, body FROM (
    SELECT key, body, sum(pg_column_size(body)) OVER (ORDER BY key) - pg_column_size(body) AS bytes_before
    FROM learned WHERE key > $1
  ) AS sized WHERE bytes_before < 500000 ORDER BY key`;

/** The `learned` table. */
export class SqlDocuments implements Documents {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async *readAll(): AsyncIterable<[string, unknown]> {
    for (let after = ""; ;) {
      const { rows } = await this.#database.pool.query<{ key: string; body: unknown }>(NEXT_PAGE, [after]);
      if (rows.length === 0) return;
      for (const { key, body } of rows) yield [(after = key), body];
    }
  }

  async write(key: string, body: unknown): Promise<void> {
    const upsert = "INSERT INTO learned (key, body) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET body = $2";
    await rowsOf(this.#database, upsert, [key, JSON.stringify(body)]);
  }
}
