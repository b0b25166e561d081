/** What the database itself says of Forelane's tables, so that a backup needs no list of them. */
import type { Session } from "./database.ts";
import { readMigrations } from "./migrations.ts";

export interface Table {
  name: string;
  columns: { name: string; type: string }[];
}

/** In the order in which they were made. Those of other programs, which no migration of ours makes, are left out. */
export async function tablesOf(session: Session): Promise<Table[]> {
  const made = readMigrations().flatMap(({ sql }) => [
    ...sql.matchAll(/(?:CREATE\s+(?:UNLOGGED\s+)?TABLE(?:\s+IF NOT EXISTS)?|RENAME TO)\s+"?(\w+)/gi),
  ]);
  const { rows } = await session.query<Table>(
    `SELECT relname AS name,
       json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) ORDER BY attnum) AS columns
     FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
     WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND relname = ANY($1)
       AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
     GROUP BY pg_class.oid, relname ORDER BY pg_class.oid`,
    [made.map(([, name]) => name)],
  );
  return rows;
}

/** The last value that each of the tables' counters has given, by its table and column. */
export async function countersOf(session: Session, tables: Table[]) {
  const { rows } = await session.query<{ table: string; column: string; value: string }>(
    `SELECT * FROM (
       SELECT relname AS table, attname AS column,
         pg_sequence_last_value(pg_get_serial_sequence(quote_ident(relname), attname)::regclass)::text AS value
       FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
       WHERE pg_class.oid = ANY($1::text[]::regclass[]) AND attnum > 0 AND NOT attisdropped OFFSET 0
     ) AS counters WHERE value IS NOT NULL ORDER BY 1, 2`,
    [tables.map(({ name }) => name)],
  );
  return rows;
}
