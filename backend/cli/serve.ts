/** The one place where the parts of the server are wired together. */
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Logger } from "pino";
import type { OpenMap } from "../../routing/load-map.ts";
import { AddressBook } from "../addresses/address-book.ts";
import { AddressFinder } from "../addresses/address-finder.ts";
import { PlaceFinder } from "../places/place-finder.ts";
import { writeTime } from "../protocol/values.ts";
import { createApp, type AppParts } from "../server/app.ts";
import { backupEndpoints, type Backups } from "../server/backup-endpoints.ts";
import { catalogEndpoints } from "../server/catalog-endpoints.ts";
import { clusterEndpoints } from "../server/cluster-endpoints.ts";
import { discreetLog, logCrashes } from "../server/discreet-log.ts";
import { Limiter } from "../server/limits/limiter.ts";
import { phoneEndpoints } from "../server/phone-endpoints.ts";
import { placeEndpoints } from "../server/place-endpoints.ts";
import { queryEndpoints } from "../server/query-endpoints.ts";
import { queryEventEndpoints } from "../server/query-event-endpoints.ts";
import { measureQueries, measureSinks } from "../server/query-metrics.ts";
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
import { openTraffic, type Traffic } from "../traffic/traffic.ts";
import { digestOf } from "../trips/declare.ts";
import { Door } from "./door.ts";
import { driverServices } from "./driver-services.ts";
import { listenSecurely } from "./https.ts";
import { insightServices } from "./insight-services.ts";
import { listen } from "./listen.ts";
import { mapFileOf, mapNameOf, openMap } from "./map-options.ts";
import { openCluster, type Cluster } from "./open-cluster.ts";
import { adminKeys, openGate } from "./open-gate.ts";
import { invitation, phoneAccess, type Listening } from "./phone-access.ts";
import { Progress } from "./progress.ts";
import { routingPool } from "./routing-threads.ts";
import { RunningBackups } from "./running-backups.ts";
import { Services } from "./services.ts";
import { startDemand } from "./start-demand.ts";
import { startFleet } from "./start-fleet.ts";
import { startPrivacy } from "./start-privacy.ts";
import { startQueries } from "./start-queries.ts";
import { startSinks } from "./start-sinks.ts";
import type { ServeOptions } from "./serve-options.ts";
import type { Defer } from "./teardown.ts";

const TICK_MS = 1000;
const DEMO_SEED = 1;

export type { Defer };

function openDatabase(options: ServeOptions, log: Logger): Promise<Database> {
  const { data, demo, databaseUrl, natsUrl, map, bbox, clock } = options;
  const onError = (err: unknown) => log.error({ err }, "The database failed");
  // Each map and clock has a demo of its own, and none of them is ever in a user's database.
  if (demo) return openEmbeddedDatabase(join(data, "demo", digestOf([map, bbox, clock]).slice(0, 8)), onError);
  if (!databaseUrl) return openEmbeddedDatabase(join(data, "database"), onError);
  return openServerDatabase(databaseUrl, onError, { together: natsUrl !== undefined });
}

function keepTime({ clock, dispatcher, journal }: Traffic, log: Logger, defer: Defer): void {
  journal.on("failed", (err) => log.error({ err }, "The store failed; writes are refused until it takes them again"));
  journal.on("recovered", () => log.info("The store answers again"));
  const ticker = setInterval(() => {
    void journal.check();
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
  defer(logCrashes(log));
  log.level = options.logLevel ?? "info";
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

  const reopen = () => void services.reopen(() => Promise.resolve(), "this node is catching up with its cluster");
  const cluster = await openCluster({ database, map: { graph, name: label.name }, url, log, reopen }, options, defer);
  const backups = new RunningBackups(database, data, (work) => services.reopen(work));
  await backups.tidy();
  const ground: Ground = { http, ownUrl, listening, log, database, graph, router, buffer, label, backups, cluster };
  const services: Services<Traffic> = new Services(http, log, (deferred) => openServices(ground, options, deferred));
  defer(() => services.close());
  const traffic = await services.open();
  if (secure)
    console.log(`HTTPS: ${secure.url}${options.tlsCert ? "" : ", self-signed, so a browser warns of it once"}`);
  for (const line of invitation(phoneAccess(listening))) console.log(line);
  console.log(`Forelane is ready at ${url}`);
  return { url, traffic };
}

/** What lasts for as long as the process does. */
interface Ground extends Pick<OpenMap, "graph" | "router" | "buffer"> {
  http: Server;
  ownUrl: string;
  listening: Listening;
  log: Logger;
  database: Database;
  label: { name: string; demo: boolean };
  backups: Backups;
  cluster?: Cluster;
}

async function openServices(ground: Ground, options: ServeOptions, defer: Defer): Promise<Traffic> {
  const { http, ownUrl, listening, log, database, graph, router, buffer, label, backups, cluster } = ground;
  const { data, demo } = options;
  const atlas = new Atlas(graph);
  const store = await SqlStore.open(database, atlas);
  const clock = clockOf(options);
  const engine = new WorkerEngine(buffer);
  defer(() => engine.close());
  const pool = routingPool({ graph, buffer }, log, options.routingThreads);
  defer(() => pool?.close());
  const member = await cluster?.memberFor(store, defer);
  const traffic = await openTraffic({
    cluster: member,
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
  traffic.lookout.on("save-failed", (err) => log.error({ err }, "What the forecast has learned could not be stored"));
  traffic.lookout.on("pass-failed", (err) => log.error({ err }, "A pass of the forecast failed"));
  defer(() => traffic.lookout.save());
  if (!clock.manual && traffic.dispatcher.now > Date.now() + TICK_MS) {
    console.warn(
      `The stored time, ${writeTime(traffic.dispatcher.now)}, is ahead of this machine's; the clock stands still until then.`,
    );
  }

  const gate = await openGate(traffic.notebook, listening.address, options);
  const places = new PlaceFinder(
    { map: buffer, file: mapFileOf(options), bbox: options.bbox, cacheDir: join(data, "places") },
    (err) => log.error({ err }, "Addresses and places could not be read or searched"),
  );
  defer(() => places.close());
  const addresses = new AddressFinder(await AddressBook.open(traffic.notebook), places);
  const queries = await startQueries(traffic, store, buffer, options, log);
  defer(() => queries.link.close());
  const sinks = startSinks(queries, options, log, member && { duty: member.duty, database });
  const fleet = await startFleet(traffic, store, database, gate.keyring.pairings);
  const more = [
    ...fleet.endpoints,
    ...queryEndpoints(queries, undefined, (list) => sinks.statesOf(list.map(({ id }) => id))),
    ...queryEventEndpoints(queries.desk),
    ...rowImportEndpoints(queries, graph.timeZone),
    ...catalogEndpoints(queries),
    ...driverServices(traffic, database),
    ...insightServices(traffic, database, store),
    ...(await startDemand(traffic, store)),
    ...placeEndpoints(places),
    ...backupEndpoints(backups, () => store.reach()),
    ...clusterEndpoints(member && (() => member.state())),
    ...phoneEndpoints(() => phoneAccess(listening)),
  ];
  const imports = await ImportDesk.open({ ...traffic, store, archive: new SqlArchive(database) });
  imports.on("failed", (err) => log.error({ err }, "An import failed"));
  const served = { traffic, store, imports, queries, fleet, rewriter: member?.rewriter };
  more.push(...(await startPrivacy(served, options, log, defer)));
  const watching: Pick<AppParts, "measure" | "requestLog"> = {
    measure(registry) {
      if (member) cluster?.measure(member, registry);
      measureQueries(queries, registry);
      measureSinks(queries, (id) => sinks.stateOf(id), registry);
    },
    requestLog: options.logRequests ? log.child({}, { level: "info" }) : undefined,
  };
  const limiter = new Limiter(traffic, options);
  const door = new Door(
    createApp({
      traffic,
      router,
      label,
      log,
      imports,
      addresses,
      more,
      gate,
      limiter,
      garage: fleet.garage,
      ...watching,
    }),
  );
  const ensureAdminKey = adminKeys(gate.keyring, traffic.duty, listening.address, options);
  await member?.start(traffic);
  if (options.declaredShare !== undefined) await traffic.lookout.setDeclaredShare(options.declaredShare);
  await ensureAdminKey();
  http.removeAllListeners("request").on("request", door.listener);
  const sockets = attachSockets(http, traffic, log, imports, queries, gate, limiter);
  fleet.serve(sockets);
  defer(() => sockets.engine.close());
  defer(() => traffic.journal.close());
  defer(() => imports.close());
  defer(() => sinks.close());
  keepTime(traffic, log, defer);
  defer(() => door.close("the server is shutting down, or restoring a backup"));
  if (demo) await runDemo({ url: ownUrl, key: gate.keyring.ownKey }, traffic, options, log, defer);
  return traffic;
}
