import pg from "pg";
import { BackupError, checkBackup, readBackup, type Contents } from "./backup-file.ts";
import { readCharter } from "./cluster-charter.ts";
import type { Database, Session } from "./database.ts";
import { migrate, readMigrations } from "./migrations.ts";
import { tablesOf, type Table } from "./tables.ts";

const quoted = pg.escapeIdentifier;

/**
 * What users have put in a table, where that is not simply any row. A server that has only been started has moved its
 * clock, saved an empty forecast, and made its secrets and perhaps the one key that lets an administrator in to restore.
 */
const OWN_ROWS: Record<string, string | undefined> = {
  log: `kind <> 'cti' AND coalesce(note_topic, '') NOT IN ('key', 'session', 'cluster')
    UNION ALL (SELECT FROM log WHERE note_topic = 'key' OFFSET 1)`,
  learned: "key = 'speeds'",
  secrets: "false",
};

/** @throws BackupError for a cluster's database, whose log goes on in a stream that a restore would not reach. */
export async function checkAlone(session: Session): Promise<void> {
  if (!(await readCharter(session))) return;
  const advice = "stop all nodes and run `forelane cluster dissolve` first";
  throw new BackupError("target", `the database belongs to a cluster; ${advice}`);
}

/** @throws BackupError if a database that is up to date holds anything that a restore would destroy. */
export async function checkEmpty(session: Session): Promise<void> {
  await checkAlone(session);
  for (const { name } of await tablesOf(session)) {
    const { rowCount } = await session.query(`SELECT FROM ${quoted(name)} WHERE ${OWN_ROWS[name] ?? "true"} LIMIT 1`);
    if (rowCount) {
      const advice = "restore into a new data folder or an empty database";
      throw new BackupError("target", `the database already holds data, in its table ${name}; ${advice}`);
    }
  }
}

/** @throws BackupError unless the file is whole, and of a format that this Forelane knows. */
export async function checkRestorable(path: string): Promise<Contents> {
  const contents = await checkBackup(path);
  const known = readMigrations().map(({ name }) => name);
  const unknown = contents.migrations.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const origin = `a newer Forelane (${contents.forelane}, with the migration ${unknown})`;
    throw new BackupError("file", `the backup is from ${origin}; upgrade this one`);
  }
  return contents;
}

/** Names and types come from the database, so that nothing in the file is ever run as SQL. */
function insertInto(tables: Table[], name: string, columns: string[]): string {
  const values = columns.map((column, index) => {
    const type = tables.find((table) => table.name === name)?.columns.find((one) => one.name === column)?.type;
    if (!type) throw new BackupError("file", `the backup has a column ${name}.${column} that its format lacks`);
    return `(line->>${index})::${type}`;
  });
  return `INSERT INTO ${quoted(name)} (${columns.map(quoted).join()}) OVERRIDING SYSTEM VALUE
    SELECT ${values.join()} FROM jsonb_array_elements($1::jsonb) AS line`;
}

async function load(session: Session, path: string): Promise<void> {
  const namesOf = (tables: Table[]) => tables.map(({ name }) => quoted(name));
  await migrate(session);
  const present = namesOf(await tablesOf(session));
  await session.query(`LOCK TABLE ${present.join()}`);
  await checkEmpty(session);
  await session.query(`DROP TABLE ${[...present, "_prisma_migrations"].join()}`);

  let [tables, insert]: [Table[], string?] = [[]];
  for await (const part of readBackup(path)) {
    if ("header" in part) {
      await migrate(session, undefined, part.header.migrations);
      tables = await tablesOf(session);
      // A migration may have put in rows, which the backup has too.
      if (tables.length > 0) await session.query(`TRUNCATE ${namesOf(tables).join()}`);
    } else if ("table" in part) {
      insert = insertInto(tables, part.table, part.columns);
    } else if ("rows" in part) {
      if (!insert) throw new BackupError("file", "the backup has rows of no table");
      await session.query(insert, [`[${part.rows.join()}]`]);
    } else {
      for (const { table, column, value } of part.counters)
        await session.query("SELECT setval(pg_get_serial_sequence($1, $2), $3)", [quoted(table), column, value]);
    }
  }
  await migrate(session);
  await session.query(`ANALYZE ${namesOf(await tablesOf(session)).join()}`);
}

/**
 * Builds the tables as the backup had them, fills them and brings them up to date, all in one transaction. Nothing else
 * may use the database meanwhile. `checkRestorable` comes first, since it has better words for a bad file.
 */
export async function restore({ pool }: Database, path: string): Promise<void> {
  const session = (await pool.connect()).on("error", () => {}); // The next query fails with it.
  try {
    await session.query("BEGIN");
    await load(session, path);
    await session.query("COMMIT");
  } catch (error) {
    await session.query("ROLLBACK").catch(() => {});
    throw error;
  } finally {
    session.release(true);
  }
}
