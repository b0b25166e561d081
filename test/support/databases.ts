import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { openEmbeddedDatabase } from "../../backend/storage/embedded-database.ts";
import { openServerDatabase } from "../../backend/storage/server-database.ts";
import { SqlStore } from "../../backend/storage/sql-store.ts";
import { Atlas } from "../../backend/traffic/atlas.ts";
import { Clock } from "../../backend/traffic/clock.ts";
import { openTraffic } from "../../backend/traffic/traffic.ts";
import { copyBlankDatabase } from "./blank-database.ts";
import { scratchFolder } from "./folders.ts";
import { startPostgres } from "./postgres.ts";
import { at } from "./times.ts";

export const GRACE_MS = 300_000;

const DELETE_ALL = `DO $$ DECLARE name text; BEGIN
  FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> '_prisma_migrations'
    LOOP EXECUTE format('DELETE FROM %I', name); END LOOP;
  FOR name IN SELECT sequencename FROM pg_sequences WHERE schemaname = 'public'
    LOOP EXECUTE format('SELECT setval(%L, 1, false)', quote_ident(name)); END LOOP;
END $$`;

/** One database for the tests of the enclosing block: the embedded one, or a server's if `initdb` is given. */
export function useDatabase(initdb) {
  const folder = scratchFolder();
  const held = {
    /** Deletes every row, which is much quicker than making the tables again. */
    clear: () => held.database.pool.query(DELETE_ALL),
    /** Drops all that is stored. */
    empty: () =>
      held.database.pool.query(
        "DROP TABLE IF EXISTS log, segments, learned, shares, incident_reports, imports, imported_trips, recorded_trips, corridors, counts, gone_trips, secrets, _prisma_migrations",
      ),
    /** Starts, or restarts, on what is stored. `wrap` can put a faulty store in the way. */
    async start({ graph, router }, { time = "08:00", wrap = (store) => store } = {}) {
      const atlas = new Atlas(graph);
      const store = wrap(await SqlStore.open(held.database, atlas));
      return openTraffic({ atlas, router, store, clock: Clock.manual(at(time)), graceMs: GRACE_MS });
    },
  };
  const fail = (error) => {
    throw error;
  };
  beforeAll(async () => {
    held.postgres = initdb && (await startPostgres(initdb));
    if (!initdb) copyBlankDatabase(folder.path);
    held.database = await (initdb
      ? openServerDatabase(await held.postgres.createDatabase(), fail)
      : openEmbeddedDatabase(join(folder.path, "database"), fail));
    held.database.pool.setMaxListeners(0); // Each restart adds a Prisma client, which listens to the pool.
  });
  afterAll(async () => {
    await held.database?.close();
    await held.postgres?.stop();
    folder.remove();
  });
  return held;
}
