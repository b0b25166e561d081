import { once } from "node:events";
import { pino } from "pino";
import { afterEach, beforeEach } from "vitest";
import { createApp } from "../../backend/server/app.ts";
import { SqlArchive } from "../../backend/storage/sql-archive.ts";
import { ImportDesk } from "../../backend/traffic/imports/desk.ts";
import { useDatabase } from "./databases.ts";
import { httpClient } from "./server.ts";
import { iso } from "./times.ts";

/** The HTTP interface in this process, on a database that is emptied for each test. Its clock starts at 08:00. */
export function useStoredServer(firstMap) {
  const stored = useDatabase();
  let stop;
  const server = {
    async restart(map = firstMap) {
      await stop?.();
      const traffic = await stored.start(map, { wrap: (store) => (server.store = store) });
      const imports = await ImportDesk.open({
        ...traffic,
        store: server.store,
        archive: new SqlArchive(stored.database),
      });
      const parts = {
        traffic,
        router: map.router,
        imports,
        label: { name: "town", demo: false },
        log: pino({ enabled: false }),
      };
      const http = createApp(parts).listen(0, "127.0.0.1");
      await once(http, "listening");
      stop = async () => {
        stop = undefined;
        http.close().closeAllConnections();
        await imports.close();
        await traffic.journal.close();
      };
      Object.assign(server, httpClient(`http://127.0.0.1:${http.address().port}`), { traffic });
    },
    read: async (path) => (await server.get(path)).body,
    goTo: (time) => server.put("/v1/clock", { now: iso(time) }),
  };
  beforeEach(() => stored.clear().then(() => server.restart()));
  afterEach(() => stop());
  return server;
}
