import type { Command } from "commander";
import { z } from "zod";
import { ClusterState } from "../protocol/cluster.ts";
import { flag, UsageError, userPath } from "./flags.ts";
import { ask, keyFlag, urlFlag } from "./import-client.ts";
import { Path } from "./map-options.ts";
import { wholeNumber } from "./serve-options.ts";
import { Teardown, type Defer } from "./teardown.ts";

const NodeCount = wholeNumber(16).pipe(z.number().min(1, "must be at least 1"));

async function showStatus(url: string): Promise<void> {
  const { name, nodes, stream, history } = await ask(url, "/v1/cluster", {}, ClusterState, "There is no status");
  const log = stream
    ? `positions ${stream.first} to ${stream.last}, led by ${stream.leader}, on ${stream.currentReplicas} current replicas`
    : "this node cannot reach its leader";
  console.log(`Cluster: ${name}\nStream: ${log}\nHistory: up to position ${history}`);
  for (const { id, url, version, position, holder } of nodes) {
    console.log(`Node ${id}: ${url}, version ${version}, at position ${position}${holder ? ", holds the lease" : ""}`);
  }
}

async function dissolveCluster(force: boolean): Promise<void> {
  const { DATABASE_URL, NATS_URL } = process.env;
  if (!DATABASE_URL || !NATS_URL) throw new UsageError("Set DATABASE_URL and NATS_URL as for the cluster's nodes.");
  const { connectToNats } = await import("../cluster/connection.ts");
  const { dissolve } = await import("../cluster/founding.ts");
  const { openServerDatabase } = await import("../storage/server-database.ts");
  const teardown = new Teardown();
  try {
    const database = await openServerDatabase(DATABASE_URL, () => {});
    teardown.defer(() => database.close());
    const nats = await connectToNats(NATS_URL);
    teardown.defer(() => nats.close());
    const lost = await dissolve(nats, database, force);
    console.log(
      `The stream is deleted, and the database stands alone.${lost > 0 ? ` ${lost} records were lost.` : ""}`,
    );
  } finally {
    await teardown.run();
  }
}

/** `keepRunning` gives the way to put steps off until the process is asked to stop. */
export function addClusterCommand(program: Command, keepRunning: () => Defer): void {
  const command = program.command("cluster").description("run, inspect or dissolve a cluster");
  command
    .command("local")
    .description("start three NATS servers, PostgreSQL and some nodes on this machine, to try a cluster")
    .argument("[flags...]", "after --, flags for each node's `serve`, such as --map")
    .addOption(flag("--data <dir>", "where all of them keep their data (default: .forelane/cluster)", Path))
    .addOption(flag("--nodes <number>", "how many nodes", NodeCount).default(3))
    .addOption(flag("--port <number>", "the first node's port; 0 picks free ones", wholeNumber(65_500)).default(8080))
    .action(async (serveFlags: string[], given: { data?: string; nodes: number; port: number }) => {
      const defer = keepRunning();
      const { startLocalCluster } = await import("./local-cluster/start.ts");
      await startLocalCluster({ ...given, data: given.data ?? userPath(".forelane/cluster"), serveFlags }, defer);
    });
  command
    .command("status")
    .description("show the nodes, the stream and the history, as one node sees them")
    .addOption(urlFlag())
    .addOption(keyFlag())
    .action(({ url }: { url: string }) => showStatus(url));
  command
    .command("dissolve")
    .description("once all nodes are stopped, delete the stream and leave an ordinary database")
    .option("--force", "go on although the stream is gone, or has records that history lacks")
    .action(({ force = false }: { force?: boolean }) => dissolveCluster(force));
}
