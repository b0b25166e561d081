/**
 * The row by which a database says that it is a cluster's history, and the tables that only a cluster has: how often
 * history has been rewritten, and how far each sink has come. They are in no migration, and so in no backup.
 */
import type { Session } from "./database.ts";

export interface Charter {
  /** Random. The stream has it too, so that neither is ever used with another's. */
  id: string;
  name: string;
  /** The last position that the database had when the cluster was founded. */
  base: number;
  format: number;
  map: { digest: string; name: string };
  /** False until its stream is known to exist. */
  founded: boolean;
}

export async function readCharter(session: Session): Promise<Charter | undefined> {
  const table = await session.query("SELECT WHERE to_regclass('_cluster') IS NOT NULL");
  if (!table.rowCount) return undefined;
  return (await session.query<{ charter: Charter }>("SELECT charter FROM _cluster")).rows.at(0)?.charter;
}

export async function writeCharter(session: Session, charter: Charter): Promise<void> {
  await session.query(
    `CREATE TABLE IF NOT EXISTS _cluster (one bool PRIMARY KEY DEFAULT true CHECK (one), charter json NOT NULL);
     CREATE TABLE IF NOT EXISTS _cluster_rewrites AS SELECT 0::float8 AS rewrites, 0::float8 AS erasures;
     CREATE TABLE IF NOT EXISTS _cluster_sinks (key text PRIMARY KEY, term int8 NOT NULL, marks json, sending text)`,
  );
  await session.query("INSERT INTO _cluster (charter) VALUES ($1) ON CONFLICT (one) DO UPDATE SET charter = $1", [
    JSON.stringify(charter),
  ]);
}

export async function dropCharter(session: Session): Promise<void> {
  await session.query("DROP TABLE IF EXISTS _cluster, _cluster_rewrites, _cluster_sinks");
}
