/** The one place where the parts of the server are wired together. */
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Logger } from "pino";
import { PlaceFinder } from "../places/place-finder.ts";
import { writeTime } from "../protocol/values.ts";
import { createApp } from "../server/app.ts";
import { catalogEndpoints } from "../server/catalog-endpoints.ts";
import { discreetLog } from "../server/discreet-log.ts";
import { phoneEndpoints } from "../server/phone-endpoints.ts";
import { placeEndpoints } from "../server/place-endpoints.ts";
import { queryEndpoints } from "../server/query-endpoints.ts";
import { queryEventEndpoints } from "../server/query-event-endpoints.ts";
import { rowImportEndpoints } from "../server/row-import-endpoints.ts";
import { attachSockets } from "../server/sockets.ts";
import { DEMO_HEAD_START_MS, startDemo } from "../simulation/demo.ts";
import type { Database } from "../storage/database.ts";
import { openEmbeddedDatabase } from "../storage/embedded-database.ts";
import { lockFolder } from "../storage/folder-lock.ts";
import { openServerDatabase } from "../storage/server-database.ts";
import { SqlArchive } from "../storage/sql-archive.ts";
import { SqlDocuments } from "../storage/sql-documents.ts";
import { SqlStore } from "../storage/sql-store.ts";
import { Atlas } from "../traffic/atlas.ts";
import { Clock } from "../traffic/clock.ts";
import { WorkerEngine } from "../traffic/forecast/worker-engine.ts";
import { ImportDesk } from "../traffic/imports/desk.ts";
import { Notebook } from "../traffic/notebook.ts";
import { openTraffic, type Traffic } from "../traffic/traffic.ts";
import { digestOf } from "../trips/declare.ts";
import { driverServices } from "./driver-services.ts";
import { listenSecurely } from "./https.ts";
import { insightServices } from "./insight-services.ts";
import { listen } from "./listen.ts";
import { mapFileOf, mapNameOf, openMap } from "./map-options.ts";
import { openGate } from "./open-gate.ts";
import { invitation, phoneAccess } from "./phone-access.ts";
import { Progress } from "./progress.ts";
import { routingPool } from "./routing-threads.ts";
import { startPrivacy } from "./start-privacy.ts";
import { startQueries } from "./start-queries.ts";
import { startSinks } from "./start-sinks.ts";
import type { ServeOptions } from "./serve-options.ts";

const TICK_MS = 1000;
const DEMO_SEED = 1;

/** Takes a step to be run when the server stops, or fails to start. The last one taken is run first. */
export type Defer = (step: () => unknown) => void;

function openDatabase({ data, demo, databaseUrl, map, bbox, clock }: ServeOptions, log: Logger): Promise<Database> {
  const onError = (err: unknown) => log.error({ err }, "The database failed");
  // Each map and clock has a demo of its own, and none of them is ever in a user's database.
  if (demo) return openEmbeddedDatabase(join(data, "demo", digestOf([map, bbox, clock]).slice(0, 8)), onError);
  return databaseUrl ? openServerDatabase(databaseUrl, onError) : openEmbeddedDatabase(join(data, "database"), onError);
}

function keepTime({ clock, dispatcher, journal }: Traffic, log: Logger, defer: Defer): void {
  journal.on("failed", (err) => log.error({ err }, "A commit failed; writes are refused until the store answers"));
  journal.on("recovered", () => log.info("The store answers again"));
  const ticker = setInterval(() => {
    if (!clock.manual && journal.writable)
      dispatcher.tick().catch((err: unknown) => log.error({ err }, "A tick failed"));
  }, TICK_MS);
  defer(() => clearInterval(ticker));
}

async function runDemo(
  server: { url: string; key: string },
  { clock }: Traffic,
  options: ServeOptions,
  log: Logger,
  defer: Defer,
) {
  const progress = new Progress();
  const demo = await startDemo({
    ...server,
    seed: DEMO_SEED,
    until: options.clock ?? Date.now(),
    releaseClock: () => Promise.resolve(options.clock === undefined ? clock.run(Date.now) : undefined),
    onProgress: (share) => progress.show("Starting the rush hour", share),
    onError: (err) => log.warn({ err }, "A demo driver failed"),
  });
  progress.clear();
  defer(() => demo.stop());
}

function clockOf({ demo, clock }: ServeOptions): Clock {
  if (demo) return Clock.manual((clock ?? Date.now()) - DEMO_HEAD_START_MS);
  return clock === undefined ? Clock.running(Date.now) : Clock.manual(clock);
}

export async function serve(options: ServeOptions, defer: Defer): Promise<{ url: string; traffic: Traffic }> {
  const { data, demo, databaseUrl } = options;
  const log = discreetLog(process.stderr);
  const { http, url, ownUrl } = await listen(options.host, options.port);
  defer(() => http.close().closeAllConnections());
  defer(lockFolder(data));
  const secure = options.https ? await listenSecurely(http, options) : undefined;
  defer(() => secure?.close());
  const listening = { ...(http.address() as AddressInfo), ...secure };

  // The database starts in its own thread while the map is read in this one.
  const opening = openDatabase(options, log);
  defer(() =>
    opening.then(
      (opened) => opened.close(),
      () => {},
    ),
  );
  const [database, { graph, router, buffer }] = await Promise.all([opening, openMap(options, join(data, "maps"))]);
  const label = { name: mapNameOf(options), demo, backdrops: options.allowBackdrop };
  const size = `${graph.segmentCount.toLocaleString("en")} segments`;
  console.log(`Map: ${label.name}, ${size}, time zone ${graph.timeZone}, driving on the ${graph.drivingSide}`);
  console.log(
    `Data: ${demo ? `simulated drivers, kept apart in ${join(data, "demo")}` : databaseUrl ? "PostgreSQL" : data}`,
  );

  const atlas = new Atlas(graph);
  const store = await SqlStore.open(database, atlas);
  const clock = clockOf(options);
  const engine = new WorkerEngine(buffer);
  defer(() => engine.close());
  const pool = routingPool({ graph, buffer }, log, options.routingThreads);
  defer(() => pool?.close());
  const traffic = await openTraffic({
    atlas,
    router,
    store,
    clock,
    engine,
    pool,
    documents: new SqlDocuments(database),
    map: buffer,
    graceMs: options.graceS * 1000,
  });
  if (options.declaredShare !== undefined) await traffic.lookout.setDeclaredShare(options.declaredShare);
  traffic.lookout.on("save-failed", (err) => log.error({ err }, "What the forecast has learned could not be stored"));
  defer(() => traffic.lookout.save());
  if (!clock.manual && traffic.dispatcher.now > Date.now() + TICK_MS) {
    console.warn(
      `The stored time, ${writeTime(traffic.dispatcher.now)}, is ahead of this machine's; the clock stands still until then.`,
    );
  }

  const gate = await openGate(
    new Notebook(traffic.journal, store, () => traffic.dispatcher.now),
    listening.address,
    options,
  );
  const places = new PlaceFinder(
    { map: buffer, file: mapFileOf(options), bbox: options.bbox, cacheDir: join(data, "places") },
    (err) => log.error({ err }, "Addresses and places could not be read or searched"),
  );
  defer(() => places.close());
  const queries = await startQueries(traffic, store, buffer, options, log);
  defer(() => queries.link.close());
  const sinks = startSinks(queries, options, log);
  const more = [
    ...queryEndpoints(queries, ({ id }) => sinks.stateOf(id)),
    ...queryEventEndpoints(queries.desk),
    ...rowImportEndpoints(queries, graph.timeZone),
    ...catalogEndpoints(queries),
    ...driverServices(traffic, database),
    ...insightServices(traffic, database, store),
    ...placeEndpoints(places),
    ...phoneEndpoints(() => phoneAccess(listening)),
  ];
  const imports = await ImportDesk.open({ ...traffic, store, archive: new SqlArchive(database) });
  imports.on("failed", (err) => log.error({ err }, "An import failed"));
  more.push(...(await startPrivacy({ traffic, store, imports, queries }, options, log, defer)));
  http.removeAllListeners("request").on("request", createApp({ traffic, router, label, log, imports, more, gate }));
  const sockets = attachSockets(http, traffic, log, imports, queries, gate);
  defer(() => sockets.engine.close());
  defer(() => traffic.journal.close());
  defer(() => imports.close());
  defer(() => sinks.close());
  keepTime(traffic, log, defer);
  if (demo) await runDemo({ url: ownUrl, key: gate.keyring.ownKey }, traffic, options, log, defer);
  if (secure)
    console.log(`HTTPS: ${secure.url}${options.tlsCert ? "" : ", self-signed, so a browser warns of it once"}`);
  for (const line of invitation(phoneAccess(listening))) console.log(line);
  console.log(`Forelane is ready at ${url}`);
  return { url, traffic };
}
