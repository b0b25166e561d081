import type { RequestHandler } from "express";
import type { Server } from "socket.io";
import { ClusterState } from "../protocol/cluster.ts";
import { Problem } from "../protocol/problem.ts";
import type { Journal } from "../traffic/journal.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";

/** These are about the node itself, or are the same on all. */
const NEED_NO_LOG = /^\/(healthz|readyz|metrics|openapi\.json|assets\/.*)$/;

export function clusterEndpoints(stateOf?: () => Promise<ClusterState>): Endpoint[] {
  const summary = "The nodes of the cluster, its stream and its history";
  return [
    endpoint({ method: "get", path: "/v1/cluster", summary, answer: ClusterState }, () => {
      if (stateOf) return stateOf();
      throw new Problem("not-found", "this server is on its own; NATS_URL and DATABASE_URL make it a cluster's node");
    }),
  ];
}

/** A request first waits for all that any node has acknowledged. A node that is cut off says that its answer may be old. */
export function keepingUp(journal: Journal): RequestHandler {
  return async (request, response, next) => {
    if (!NEED_NO_LOG.test(request.path)) await journal.catchUp().catch(() => response.set("forelane-stale", "true"));
    next();
  };
}

/** The same for sockets. A node that is cut off drops its connections, so that their clients go on at another. */
export function keepSocketsUp(sockets: Server, journal: Journal): void {
  sockets.use((socket, next) => {
    const whenUp = (go: () => void) => void journal.catchUp().then(go, () => socket.conn.close());
    socket.use((_, go) => whenUp(go));
    whenUp(next);
  });
  journal.on("failed", () => sockets.of("/").sockets.forEach((socket) => socket.conn.close()));
}
