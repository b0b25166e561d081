import type { Logger } from "pino";
import { Gauge, type Registry } from "prom-client";
import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import { connectToNats } from "../cluster/connection.ts";
import { digestOfMap, foundOrJoin } from "../cluster/founding.ts";
import { Member } from "../cluster/member.ts";
import type { Database } from "../storage/database.ts";
import type { SqlStore } from "../storage/sql-store.ts";
import type { Defer } from "./teardown.ts";

export interface Joining {
  natsUrl: string;
  name: string;
  database: Database;
  map: { graph: RoadGraph; name: string };
  url: string;
  log: Logger;
  /** Closes all that follows the log, and opens it again from history. */
  reopen: () => void;
}

/** A process's place in a cluster, which outlasts each `Member`. */
export interface Cluster {
  memberFor(store: SqlStore, defer: Defer): Promise<Member>;
  measure(member: Member, registry: Registry): void;
}

function measure({ duty, follower, scribe, peers }: Member, registry: Registry): void {
  const gauge = (name: string, help: string, read: () => number) => {
    const made: Gauge = new Gauge({ name, help, registers: [registry], collect: () => made.set(read()) });
  };
  gauge("forelane_cluster_holder", "1 on the node that holds the lease", () => Number(duty.held));
  gauge("forelane_cluster_nodes", "Nodes that this one hears, itself included", () => peers.others.size + 1);
  gauge("forelane_cluster_behind", "Records of the stream that this node has yet to apply", () => follower.behind);
  gauge("forelane_cluster_unwritten", "Records that history is not known to hold", () => scribe.backlog);
}

export async function joinCluster(joining: Joining, defer: Defer): Promise<Cluster> {
  const { name, database, map, url, log } = joining;
  const nats = await connectToNats(joining.natsUrl);
  defer(() => nats.close());
  const stream = await foundOrJoin(nats, database, name, { name: map.name, digest: digestOfMap(map.graph) });
  console.log(`Cluster: ${name}, with its log in the stream ${stream.name}`);
  return {
    measure,
    async memberFor(store, deferred) {
      const member = await Member.open({ nats, name, stream, store, url });
      deferred(() => member.close());
      const { node } = member.peers;
      member.on("trouble", (what, err) => log.error({ err }, `${what} failed, and will be tried again`));
      member.duty.watch((held) =>
        log.info({ node }, held ? "This node holds the lease" : "This node gave up the lease"),
      );
      member.follower.on("left-behind", () => {
        log.warn("This node fell behind the log's stream, and begins again from history");
        if (member.started) joining.reopen();
      });
      return member;
    },
  };
}
