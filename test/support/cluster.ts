import { afterAll, beforeAll, vi } from "vitest";
import { natsServers } from "../../backend/cli/local-cluster/nats-servers.ts";
import { Teardown } from "../../backend/cli/teardown.ts";
import { connectToNats } from "../../backend/cluster/connection.ts";
import { digestOfMap, foundOrJoin } from "../../backend/cluster/founding.ts";
import { Member } from "../../backend/cluster/member.ts";
import { openServerDatabase } from "../../backend/storage/server-database.ts";
import { SqlStore } from "../../backend/storage/sql-store.ts";
import { Atlas } from "../../backend/traffic/atlas.ts";
import { Clock } from "../../backend/traffic/clock.ts";
import { Notebook } from "../../backend/traffic/notebook.ts";
import { openTraffic } from "../../backend/traffic/traffic.ts";
import { GRACE_MS } from "./databases.ts";
import { scratchFolder } from "./folders.ts";
import { startPostgres } from "./postgres.ts";
import { findProgram } from "./programs.ts";
import { at } from "./times.ts";

const [initdb, natsServer] = ["initdb", "nats-server"].map(findProgram);
export const canCluster = Boolean(initdb && natsServer);

/** Three real NATS servers and a PostgreSQL. Any number of clusters can live on them, each under its own name. */
export async function startEngines() {
  const folder = scratchFolder();
  const servers = await natsServers(natsServer, folder.path);
  const running = new Map(servers.map((server) => [server.name, server.start()]));
  const [postgres] = await Promise.all([startPostgres(initdb), ...[...running.values()].map(({ ready }) => ready)]);
  let clusters = 0;
  return {
    postgres,
    natsUrl: servers.map(({ url }) => url).join(),
    natsNames: servers.map(({ name }) => name),
    natsPids: () => [...running.values()].map(({ child }) => child.pid),
    killNats: (name) => running.get(name).stop("SIGKILL"),
    startNats: (name) => running.set(name, servers.find((server) => server.name === name).start()).get(name).ready,
    /** The variables that make `forelane serve` a node of a new cluster. */
    async newCluster() {
      const name = `test-${++clusters}`;
      return { NATS_URL: this.natsUrl, DATABASE_URL: await postgres.createDatabase(), FORELANE_CLUSTER_NAME: name };
    },
    async stop() {
      await Promise.all([postgres.stop(), ...[...running.values()].map((server) => server.stop("SIGKILL"))]);
      folder.remove();
    },
  };
}

/** The same, for the tests of the enclosing block. */
export function useEngines() {
  const engines = {};
  beforeAll(async () => void Object.assign(engines, await startEngines()));
  afterAll(() => engines.stop?.());
  return engines;
}

/**
 * A node in this process, with no HTTP and a manual clock. Without NATS_URL among the variables it is a server on its
 * own. `open` may add what follows the log, before the log starts to move.
 */
export async function openNode(variables, { graph, router }, { time = "08:00", open = () => ({}) } = {}) {
  const { NATS_URL, DATABASE_URL, FORELANE_CLUSTER_NAME: name } = variables;
  const teardown = new Teardown();
  const { defer } = teardown;
  try {
    const database = await openServerDatabase(DATABASE_URL, () => {}, { together: Boolean(NATS_URL) });
    defer(() => database.close());
    const nats = NATS_URL && (await connectToNats(NATS_URL));
    defer(() => nats?.close());
    const stream = nats && (await foundOrJoin(nats, database, name, { name: "drawn", digest: digestOfMap(graph) }));
    const atlas = new Atlas(graph);
    const store = await SqlStore.open(database, atlas);
    const member = nats && (await Member.open({ nats, name, stream, store, url: "" }));
    defer(() => member?.close());
    const clock = Clock.manual(at(time));
    const traffic = await openTraffic({ atlas, router, store, clock, graceMs: GRACE_MS, cluster: member });
    const notebook = new Notebook(traffic.journal, store, () => traffic.dispatcher.now);
    const node = { ...traffic, database, store, nats, stream, member, notebook, close: () => teardown.run() };
    Object.assign(node, await open(node, defer));
    defer(() => traffic.journal.close());
    await member?.start(traffic);
    return node;
  } catch (error) {
    await teardown.run();
    throw error;
  }
}

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });
