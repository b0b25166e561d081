import { once } from "node:events";
import { createServer } from "node:http";
import { pino } from "pino";
import { io } from "socket.io-client";
import { onTestFinished } from "vitest";
import { Gate } from "../../../../backend/server/access/gate.ts";
import { Keyring } from "../../../../backend/server/access/keyring.ts";
import { createApp } from "../../../../backend/server/app.ts";
import { Limiter } from "../../../../backend/server/limits/limiter.ts";
import { attachSockets } from "../../../../backend/server/sockets.ts";
import { Shelf } from "../../../../backend/traffic/notebook.ts";
import { openCity } from "../../../support/city.ts";
import { httpClient } from "../../../support/server.ts";

/** Shelves that are kept in memory alone. */
export const NOTEBOOK = {
  next: { position: 1, knownAt: 0 },
  async shelf() {
    const shelf = new Shelf(async (decide) => {
      const note = decide();
      if (note) shelf.apply(note);
      return note !== undefined;
    });
    return shelf;
  },
};

/** A city behind HTTP and sockets for one test. The limiter's time stands still until `time.ms` is set. */
export async function serveCity(map, { more = () => [], ...settings } = {}) {
  const city = await openCity(map);
  const keyring = await Keyring.open(NOTEBOOK, Date.now);
  const [gate, log, time] = [new Gate({ keyring }), pino({ enabled: false }), { ms: 0 }];
  const limiter = new Limiter(city, { now: () => time.ms, ...settings });
  const label = { name: "town", demo: false };
  const http = createServer(
    createApp({ traffic: city, router: map.router, label, log, gate, limiter, more: more(city) }),
  );
  const sockets = attachSockets(http, city, log, undefined, undefined, gate, limiter);
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    sockets.engine.close();
    http.close().closeAllConnections();
  });
  const url = `http://127.0.0.1:${http.address().port}`;
  const local = httpClient(url);

  function holding(key) {
    const headers = { authorization: `Bearer ${key}` };
    return {
      caller: keyring.holderOf(key),
      get: (path) => local.get(path, headers),
      post: (path, body) => local.post(path, body, headers),
      delete: (path) => local.delete(path, undefined, headers),
      key,
      headers,
      connect() {
        const socket = io(url, { transports: ["websocket"], reconnection: false, forceNew: true, auth: { key } });
        onTestFinished(() => void socket.close());
        return new Promise((resolve, reject) =>
          socket.on("connect", () => resolve(socket)).on("connect_error", reject),
        );
      },
    };
  }
  const as = async (role) => holding((await keyring.create({ name: role, role })).key);
  return { city, limiter, time, local, holding, as };
}

export async function inTurn(count, act) {
  const results = [];
  for (let index = 0; index < count; index++) results.push(await act(index));
  return results;
}
