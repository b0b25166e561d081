import { setTimeout } from "node:timers/promises";
import pg from "pg";
import { Turns } from "../traffic/turns.ts";
import { shared, type Database } from "./database.ts";
import { StoreError } from "./store-error.ts";

/** "Forelane" in ASCII. */
const LOCK_KEY = "5075401091446566501";
/** PostgreSQL takes a moment to notice that a killed server's connection is gone. */
const LOCK_TRIES = 10;
/** Or else PostgreSQL would keep the lock of a connection that the network has lost, and us out, for two hours. */
const NOTICE_LOSS = "SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3";
/** A database that says nothing for this long is taken to be gone. */
const SILENCE_MS = 20_000;

/**
 * Holds the database for as long as the connection lasts: alone, or together with the other nodes of a cluster. Should
 * two ever write one position, the log's primary key stops one.
 */
async function claim(
  settings: pg.ClientConfig,
  onError: (error: unknown) => void,
  together: boolean,
): Promise<pg.Client> {
  const client = new pg.Client({ ...settings, query_timeout: SILENCE_MS }).on("error", onError);
  const where = `"${client.database}" at ${client.host}:${client.port}`;
  try {
    await client.connect();
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new StoreError(`Cannot open the PostgreSQL database ${where} that DATABASE_URL names: ${message || code}.`);
  }
  const lock = together ? "pg_try_advisory_lock_shared" : "pg_try_advisory_lock";
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    const { rows } = await client.query<{ held: boolean }>(`SELECT ${lock}($1) AS held`, [LOCK_KEY]);
    if (rows[0].held) return client.query(NOTICE_LOSS).then(() => client);
    await setTimeout(200);
  }
  await client.end();
  throw new StoreError(`The PostgreSQL database ${where} is in use by another Forelane. Stop that one first.`);
}

export async function openServerDatabase(
  url: string,
  onError: (error: unknown) => void,
  { together = false } = {},
): Promise<Database> {
  if (!/^postgres(ql)?:\/\//.test(url) || !URL.canParse(url.replace("@/", "@localhost/"))) {
    throw new StoreError("DATABASE_URL must look like postgresql://user:password@host:5432/database.");
  }
  const settings = {
    connectionString: url,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    application_name: "forelane",
  };
  let holder = await claim(settings, onError, together);
  const pool = new pg.Pool({ ...settings, max: 8 }).on("error", onError);
  const clients = new Set<pg.Client>();
  pool.on("connect", (client) => clients.add(client)).on("remove", (client) => clients.delete(client));
  return {
    pool,
    oneSession: false,
    rewrites: new Turns(),
    reclaim: shared(() =>
      holder.query("SELECT").then(
        () => {},
        async () => {
          // A connection whose other end has vanished would keep its query, perhaps a commit, waiting for many minutes.
          for (const client of [holder, ...clients]) client.connection.stream.destroy();
          if (!pool.ending) holder = await claim(settings, onError, together);
        },
      ),
    ),
    async close() {
      await Promise.all([pool.end(), holder.end()]);
    },
  };
}
