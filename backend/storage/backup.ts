/** Reads all tables as they were at one instant, while commits go on. */
import { randomBytes } from "node:crypto";
import type { Readable } from "node:stream";
import pg from "pg";
import { version } from "../package-root.ts";
import { packBackup, type Part } from "./backup-file.ts";
import type { Database, Session } from "./database.ts";
import { appliedMigrations } from "./migrations.ts";
import { countersOf, tablesOf, type Table } from "./tables.ts";

/** A page is made about this long, so that it keeps no commit waiting, whether rows are short or megabytes long. */
const PAGE_CHARACTERS = 1 << 20;
const MOST_IN_PAGE = 1000;

/** The tables to which rows are only added, in the order of a column. */
const GROWING: Record<string, string | undefined> = { log: "position", segments: "key" };

const quoted = pg.escapeIdentifier;

/** Gives a table's next rows, and none at its end. */
type Pager = (most: number) => Promise<{ line: string }[]>;

interface Snapshot {
  session: Session;
  tables: Table[];
  pagers: Pager[];
}

type Defer = (step: () => unknown) => void;

const lineOf = ({ columns }: Table) =>
  `to_json(ARRAY[${columns.map(({ name }) => `${quoted(name)}::text`).join()}])::text AS line`;

const fetching =
  (session: Session, cursor: string): Pager =>
  async (most) =>
    (await session.query<{ line: string }>(`FETCH ${most} FROM ${cursor}`)).rows;

async function inTransaction({ pool }: Database, defer: Defer): Promise<Snapshot> {
  const session = (await pool.connect()).on("error", () => {}); // The next query fails with it.
  defer(() => session.release(true));
  await session.query(
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0",
  );
  const tables = await tablesOf(session);
  for (const [index, table] of tables.entries())
    await session.query(
      `DECLARE backup_${index} NO SCROLL CURSOR FOR SELECT ${lineOf(table)} FROM ${quoted(table.name)}`,
    );
  return { session, tables, pagers: tables.map((_, index) => fetching(session, `backup_${index}`)) };
}

/**
 * Where there is one session, a single short turn notes how far the growing tables reach, and has the database set the
 * others aside. The growing ones are then read up to there between commits, with rewrites paused.
 */
async function betweenCommits({ pool, rewrites }: Database, defer: Defer): Promise<Snapshot> {
  const done = new Promise<void>((resolve) => defer(resolve));
  await new Promise<void>((paused) => {
    void rewrites.take(() => {
      paused();
      return done;
    });
  });
  const tables = await tablesOf(pool);
  const prefix = `backup_${randomBytes(4).toString("hex")}`;
  const statements = tables.map((table, index) => {
    const [name, key] = [quoted(table.name), GROWING[table.name]];
    const select = key ? `SELECT max(${key}) AS line FROM ${name}` : `SELECT ${lineOf(table)} FROM ${name}`;
    return `DECLARE ${prefix}_${index} NO SCROLL CURSOR WITH HOLD FOR ${select}`;
  });
  await pool.query(statements.join(";"));
  defer(() => pool.query(tables.map((_, index) => `CLOSE ${prefix}_${index}`).join(";")).catch(() => {}));

  const pagers = tables.map((table, index): Pager => {
    const [held, key] = [fetching(pool, `${prefix}_${index}`), GROWING[table.name]];
    if (!key) return held;
    let [after, last]: [string, Promise<{ line: string | null }[]>?] = ["-1"];
    return async (most) => {
      const { rows } = await pool.query<{ line: string; after: string }>(
        `SELECT ${lineOf(table)}, ${key} AS after FROM ${quoted(table.name)}
         WHERE ${key} > $1 AND ${key} <= $2 ORDER BY ${key} LIMIT $3`,
        [after, (await (last ??= held(1)))[0].line, most],
      );
      after = rows.at(-1)?.after ?? after;
      return rows;
    };
  });
  return { session: pool, tables, pagers };
}

async function* partsOf(database: Database): AsyncIterable<Part> {
  const deferred: (() => unknown)[] = [];
  try {
    const open = database.oneSession ? betweenCommits : inTransaction;
    const { session, tables, pagers } = await open(database, (step) => deferred.unshift(step));
    const migrations = await appliedMigrations(session);
    yield { header: { forelane: version, createdAt: new Date().toISOString(), migrations } };
    for (const [index, { name, columns }] of tables.entries()) {
      yield { table: name, columns: columns.map((column) => column.name) };
      for (let most = 1; ;) {
        const rows = (await pagers[index](most)).map(({ line }) => line);
        if (rows.length === 0) break;
        yield { rows };
        const fitting = (PAGE_CHARACTERS * rows.length) / rows.reduce((sum, { length }) => sum + length, 0);
        most = Math.ceil(Math.min(fitting, 4 * most, MOST_IN_PAGE));
      }
    }
    // Counters are outside any snapshot. One that has since gone on only leaves a gap.
    yield { counters: await countersOf(session, tables) };
  } finally {
    for (const step of deferred) await step();
  }
}

/** The bytes of a backup. They must be read to the end, or be destroyed. */
export function backUp(database: Database): Readable {
  return packBackup(partsOf(database));
}
