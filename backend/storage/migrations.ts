import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type pg from "pg";
import { packageRoot } from "../package-root.ts";
import { StoreError } from "./store-error.ts";

/** Prisma's own table, so that its command line and this agree on what has been applied. */
const CREATE_HISTORY = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id VARCHAR(36) PRIMARY KEY,
  checksum VARCHAR(64) NOT NULL,
  finished_at TIMESTAMPTZ,
  migration_name VARCHAR(255) NOT NULL,
  logs TEXT,
  rolled_back_at TIMESTAMPTZ,
  started_at TIMESTAMPTZ NOT NULL DEFAULT now(),
  applied_steps_count INTEGER NOT NULL DEFAULT 0
)`;

/** Applies the migrations that a database lacks, each wholly or not at all. */
export async function migrate(pool: pg.Pool, folder = join(packageRoot, "migrations")): Promise<void> {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort();
  await pool.query(CREATE_HISTORY);
  const history = await pool.query<{ name: string }>(
    "SELECT migration_name AS name FROM _prisma_migrations WHERE finished_at IS NOT NULL",
  );
  const applied = history.rows.map(({ name }) => name);
  const unknown = applied.find((name) => !names.includes(name));
  if (unknown) {
    throw new StoreError(
      `The database has the migration ${unknown}: it belongs to a newer Forelane, or to another program.`,
    );
  }
  for (const name of names.filter((one) => !applied.includes(one))) {
    const sql = readFileSync(join(folder, name, "migration.sql"), "utf8");
    const checksum = createHash("sha256").update(sql).digest("hex");
    // Statements sent as one query are one transaction.
    await pool
      .query(
        `${sql};
        INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
        VALUES ('${randomUUID()}', '${checksum}', '${name}', now(), 1)`,
      )
      .catch((error: Error) => {
        throw new StoreError(`The migration ${name} failed, and changed nothing: ${error.message}.`);
      });
  }
}
