/**
 * A server starts on PostgreSQL in half the CPU time that it needs for the embedded database. So where its programs are
 * installed, a run of the tests has one, for the servers whose store is not what is tested.
 */
import { randomUUID } from "node:crypto";
import pg from "pg";
import { locate } from "../../backend/cli/local-cluster/programs.ts";
import { makeBlankPostgres, startPostgres } from "./postgres.ts";

/** Vitest's global set-up. */
export default async function startSharedPostgres() {
  const initdb = locate("initdb");
  if (!initdb) return undefined;
  const { migrate } = await import("../../backend/storage/migrations.ts");
  const removeBlank = makeBlankPostgres(initdb);
  const postgres = await startPostgres(initdb);
  const url = (process.env.SHARED_POSTGRES = await postgres.createDatabase());
  const pool = new pg.Pool({ connectionString: url });
  await migrate(pool).finally(() => pool.end());
  return () => postgres.stop().finally(removeBlank);
}

/** The URL of a new database there, whose tables are empty. */
export async function copySharedDatabase() {
  const url = process.env.SHARED_POSTGRES;
  if (!url) return undefined;
  const [[template], name] = [/forelane_\d+/.exec(url), `copy_${randomUUID().slice(0, 8)}`];
  const client = new pg.Client(url.replace(template, "postgres"));
  await client.connect();
  await client.query(`CREATE DATABASE ${name} TEMPLATE ${template}`).finally(() => client.end());
  return url.replace(template, name);
}
