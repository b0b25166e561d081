import { setTimeout } from "node:timers/promises";
import pg from "pg";
import type { Database } from "./database.ts";
import { StoreError } from "./store-error.ts";

/** "Forelane" in ASCII. */
const LOCK_KEY = "5075401091446566501";
/** PostgreSQL takes a moment to notice that a killed server's connection is gone. */
const LOCK_TRIES = 10;

/** Holds the database for as long as the connection lasts. Should two ever write, the log's primary key stops one. */
async function claim(settings: pg.ClientConfig, onError: (error: unknown) => void): Promise<pg.Client> {
  const client = new pg.Client(settings).on("error", onError);
  const where = `"${client.database}" at ${client.host}:${client.port}`;
  try {
    await client.connect();
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new StoreError(`Cannot open the PostgreSQL database ${where} that DATABASE_URL names: ${message || code}.`);
  }
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    const { rows } = await client.query<{ held: boolean }>("SELECT pg_try_advisory_lock($1) AS held", [LOCK_KEY]);
    if (rows[0].held) return client;
    await setTimeout(200);
  }
  await client.end();
  throw new StoreError(`The PostgreSQL database ${where} is in use by another Forelane. Stop that one first.`);
}

export async function openServerDatabase(url: string, onError: (error: unknown) => void): Promise<Database> {
  if (!/^postgres(ql)?:\/\//.test(url) || !URL.canParse(url.replace("@/", "@localhost/"))) {
    throw new StoreError("DATABASE_URL must look like postgresql://user:password@host:5432/database.");
  }
  const settings = {
    connectionString: url,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    application_name: "forelane",
  };
  let holder = await claim(settings, onError);
  const pool = new pg.Pool({ ...settings, max: 8 }).on("error", onError);
  return {
    pool,
    async reclaim() {
      await holder.query("SELECT").catch(async () => {
        await holder.end();
        holder = await claim(settings, onError);
      });
    },
    async close() {
      await Promise.all([pool.end(), holder.end()]);
    },
  };
}
