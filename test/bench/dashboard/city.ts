import { once } from "node:events";
import { createServer } from "node:http";
import { pino } from "pino";
import { driverServices } from "../../../backend/cli/driver-services.ts";
import { insightServices } from "../../../backend/cli/insight-services.ts";
import { startDemand } from "../../../backend/cli/start-demand.ts";
import { startQueries } from "../../../backend/cli/start-queries.ts";
import { Problem } from "../../../backend/protocol/problem.ts";
import { Intent } from "../../../backend/protocol/trips.ts";
import { Gate } from "../../../backend/server/access/gate.ts";
import { Keyring } from "../../../backend/server/access/keyring.ts";
import { createApp } from "../../../backend/server/app.ts";
import { queryEndpoints } from "../../../backend/server/query-endpoints.ts";
import { attachSockets } from "../../../backend/server/sockets.ts";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { openEmbeddedDatabase } from "../../../backend/storage/embedded-database.ts";
import { SqlArchive } from "../../../backend/storage/sql-archive.ts";
import { SqlStore } from "../../../backend/storage/sql-store.ts";
import { Atlas } from "../../../backend/traffic/atlas.ts";
import { Clock } from "../../../backend/traffic/clock.ts";
import { WorkerEngine } from "../../../backend/traffic/forecast/worker-engine.ts";
import { ImportDesk } from "../../../backend/traffic/imports/desk.ts";
import { openTraffic } from "../../../backend/traffic/traffic.ts";
import { declare } from "../../../backend/trips/declare.ts";
import { Plan } from "../../../backend/trips/plan.ts";
import { MINUTE_MS } from "../../../backend/trips/trip.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import { scratchFolder } from "../../support/folders.ts";
import { at } from "../../support/times.ts";

export const NOW = at("08:00");
/** So long after `NOW`, the roads are still as full. */
export const FULL_MS = 30 * MINUTE_MS;
const ROUTES = 5000;
const GRACE_MS = 5 * MINUTE_MS;
/** Departures are random, so a little over the number asked for keeps every instant above it. */
const MARGIN = 1.02;

function tripsOn(network, router, driving) {
  const random = seededRandom(1);
  function somewhere() {
    const segment = Math.floor(random() * network.segmentCount);
    return positionOf({ segment, offsetM: network.lengthOf(segment) / 2 }, network);
  }
  const routes = [];
  while (routes.length < ROUTES) {
    const intent = { start: somewhere(), destination: somewhere(), policy: "free-flow", speed: { model: "free-flow" } };
    try {
      routes.push(declare("", Intent.parse(intent), { network, router, now: NOW, cti: 0 })[0]);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
    }
  }
  const takenMs = ({ plan }) => plan.arriveAt - plan.departAt;
  const perMs = (MARGIN * driving) / routes.reduce((sum, route) => sum + takenMs(route), 0);
  return routes.flatMap((route, number) => {
    const spanMs = takenMs(route) + FULL_MS;
    const { distanceM, entries, cuts } = route.plan;
    return Array.from({ length: Math.floor(spanMs * perMs + random()) }, (_, copy) => {
      const departAt = Math.floor(NOW + FULL_MS - random() * spanMs);
      return { ...route, id: `${number}-${copy}`, plan: new Plan(departAt, distanceM, entries.slice(), cuts) };
    });
  });
}

/** The real server but for its store, which gives the trips and keeps nothing. It counts the bytes that it sends. */
export async function serveCity({ graph, router, buffer }, driving) {
  const atlas = new Atlas(graph);
  const trips = tripsOn(atlas, router, driving);
  const mark = { position: trips.length, knownAt: NOW, cti: NOW - GRACE_MS };
  const revisions = trips.map((trip, index) => ({ ...mark, position: index + 1, bookedPosition: index + 1, trip }));
  const store = {
    append: async () => {},
    lastMark: async () => mark,
    markAt: async () => mark,
    trips: async () => [],
    revisions: async () => [],
    select: () => [revisions.splice(0)].filter(({ length }) => length > 0),
  };
  const [clock, engine, log] = [Clock.manual(NOW), new WorkerEngine(buffer), pino({ level: "error" })];
  const traffic = await openTraffic({ atlas, router, store, clock, engine, graceMs: GRACE_MS });
  // All else that the page asks about is there, and empty.
  const folder = scratchFolder();
  const database = await openEmbeddedDatabase(folder.path, console.error);
  const empty = await SqlStore.open(database, new Atlas(graph));
  const gate = new Gate({ keyring: await Keyring.open(traffic.notebook, Date.now) });
  const imports = await ImportDesk.open({ ...traffic, store: empty, archive: new SqlArchive(database) });
  const queries = await startQueries(traffic, empty, buffer, { data: folder.path }, log);
  const more = [
    ...queryEndpoints(queries),
    ...driverServices(traffic, database),
    ...insightServices(traffic, database, empty),
    ...(await startDemand(traffic, empty)),
  ];
  const label = { name: "Benchmark", demo: false };
  const http = createServer(createApp({ traffic, router, label, log, gate, imports, more }));
  const sockets = attachSockets(http, traffic, log);
  const [connections, upgraded] = [new Set(), new Set()];
  http.on("connection", (connection) => connections.add(connection));
  http.on("upgrade", (_, connection) => upgraded.add(connection));
  await once(http.listen(0, "127.0.0.1"), "listening");
  const written = (some) => [...some].reduce((sum, { bytesWritten }) => sum + bytesWritten, 0);
  let [ticker, frames] = [undefined, 0];
  const ticks = [];
  sockets.on("connection", (socket) => socket.onAnyOutgoing((name, _, body) => name === "frame" && body && frames++));

  return {
    url: `http://127.0.0.1:${http.address().port}`,
    trips: trips.length,
    sent: () => ({ all: written(connections), socket: written(upgraded), frames }),
    runClock() {
      const began = Date.now();
      clock.run(() => NOW + Date.now() - began);
      ticker = setInterval(() => ticks.push(traffic.dispatcher.tick()), 1000);
    },
    async stop() {
      clearInterval(ticker);
      await Promise.all(ticks);
      sockets.engine.close();
      http.close().closeAllConnections();
      await Promise.all([engine.close(), queries.link.close(), database.close()]);
      folder.remove();
    },
  };
}
