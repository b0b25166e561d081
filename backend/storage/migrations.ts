import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../package-root.ts";
import type { Session } from "./database.ts";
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

export function readMigrations(folder = join(packageRoot, "migrations")): { name: string; sql: string }[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(folder, name, "migration.sql"), "utf8") }));
}

export async function appliedMigrations(session: Session): Promise<string[]> {
  const history = await session.query("SELECT WHERE to_regclass('_prisma_migrations') IS NOT NULL");
  if (!history.rowCount) return [];
  const { rows } = await session.query<{ name: string }>(
    "SELECT migration_name AS name FROM _prisma_migrations WHERE finished_at IS NOT NULL ORDER BY 1",
  );
  return rows.map(({ name }) => name);
}

/** The migrations that a database has. It is refused if this Forelane lacks one of them. */
export async function checkFormat(session: Session, known = readMigrations()): Promise<string[]> {
  const applied = await appliedMigrations(session);
  const unknown = applied.find((one) => !known.some(({ name }) => name === one));
  if (unknown) {
    throw new StoreError(
      `The database has the migration ${unknown}: it belongs to a newer Forelane, or to another program.`,
    );
  }
  return applied;
}

/** Applies the migrations that a database lacks, or `only` some of them, each wholly or not at all. */
export async function migrate(pool: Session, folder?: string, only?: readonly string[]): Promise<void> {
  const known = readMigrations(folder);
  const applied = await checkFormat(pool, known);
  await pool.query(CREATE_HISTORY);
  for (const { name, sql } of known.filter(({ name }) => !applied.includes(name) && (only?.includes(name) ?? true))) {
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
