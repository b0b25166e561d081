/**
 * PGlite has no background processes: without upkeep its write-ahead log grows for ever and its plans go stale. It also
 * has one session, so each statement holds up every commit, and the work is spread in the smallest that will do.
 */
import { setTimeout } from "node:timers/promises";

const CHECKPOINT_EVERY_MS = 60_000;
/** Each table is vacuumed once in this time. */
const ROUND_MS = 10 * 60_000;
/** An analysis reads 300 times as many rows. PostgreSQL's default is 100. */
const STATISTICS_TARGET = 10;

interface Session {
  query(sql: string): Promise<{ rows: unknown[] }>;
}

const TABLES = `SELECT oid::regclass::text AS name, relnamespace = 'public'::regnamespace AS own
  FROM pg_class WHERE relkind = 'r' ORDER BY own DESC, relpages DESC`;

/** No index has these, and the statistics of plans' arrays would take most of an analysis. */
const BULKY_COLUMNS = `SELECT format('ALTER TABLE %s ALTER %I SET STATISTICS 0', attrelid::regclass, attname) AS sql
  FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
  WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attstattarget IS NULL
    AND atttypid IN ('int[]'::regtype, 'json'::regtype)`;

/** The statements that make up one round. The catalogs hardly change, and keep the statistics that they were made with. */
export async function roundOfUpkeep(session: Session): Promise<string[]> {
  for (const { sql } of (await session.query(BULKY_COLUMNS)).rows as { sql: string }[]) await session.query(sql);
  const tables = (await session.query(TABLES)).rows as { name: string; own: boolean }[];
  const sparing = `SET LOCAL default_statistics_target = ${STATISTICS_TARGET}`;
  return [
    ...tables.filter(({ own }) => own).map(({ name }) => `${sparing}; ANALYZE ${name}`),
    ...tables.map(({ name }) => `VACUUM ${name}`),
  ];
}

/** Keeps the database up until the returned function is called. */
export function startUpkeep(session: Session, onError: (error: unknown) => void): () => void {
  const stopping = new AbortController();
  const { signal } = stopping;
  const wait = (ms: number) => setTimeout(ms, undefined, { signal, ref: false });
  const report = (error: unknown) => void (signal.aborted || onError(error));
  const checkpoints = setInterval(() => void session.query("CHECKPOINT").catch(report), CHECKPOINT_EVERY_MS).unref();

  async function goRound(): Promise<never> {
    await wait(CHECKPOINT_EVERY_MS);
    for (;;) {
      const statements = (await roundOfUpkeep(session).catch(report)) ?? [];
      if (statements.length === 0) await wait(CHECKPOINT_EVERY_MS);
      for (const sql of statements) {
        await wait(ROUND_MS / statements.length);
        await session.query(sql).catch(report);
      }
    }
  }
  goRound().catch(report);
  return () => {
    clearInterval(checkpoints);
    stopping.abort();
  };
}
