import { Problem } from "../protocol/problem.ts";
import type { Documents } from "../traffic/forecast/memoir.ts";
import type { Database } from "./database.ts";

/** The `learned` table. It is read a document at a time, since one can be megabytes long. */
export class SqlDocuments implements Documents {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async *readAll(): AsyncIterable<[string, unknown]> {
    const next = "SELECT key, body FROM learned WHERE key > $1 ORDER BY key LIMIT 1";
    for (let after = ""; ;) {
      const row = (await this.#database.pool.query<{ key: string; body: unknown }>(next, [after])).rows.at(0);
      if (!row) return;
      yield [(after = row.key), row.body];
    }
  }

  async write(key: string, body: unknown): Promise<void> {
    const upsert = "INSERT INTO learned (key, body) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET body = $2";
    await this.#database.pool.query(upsert, [key, JSON.stringify(body)]).catch((cause: unknown) => {
      throw new Problem("unavailable", "the store cannot be written just now; send the request again", { cause });
    });
  }
}
