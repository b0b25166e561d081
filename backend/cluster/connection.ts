import { connect, type NatsConnection } from "@nats-io/transport-node";
import { setTimeout as sleep } from "node:timers/promises";
import { StoreError } from "../storage/store-error.ts";

/** How long a node that starts waits for NATS, which may be starting too. */
const PATIENCE_MS = 60_000;
const FIRST_CONNECTION_MS = 10_000;

/** Tries until it works, or a refusal is final, or the time is up. */
export async function patiently<Result>(what: string, work: () => Promise<Result>, ms = PATIENCE_MS): Promise<Result> {
  for (const until = performance.now() + ms; ; await sleep(250)) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof StoreError) throw error;
      if (performance.now() > until) throw new StoreError(`${what}: ${(error as Error).message}.`, { cause: error });
    }
  }
}

function urlsOf(list: string): URL[] {
  return list.split(/[\s,]+/).flatMap((text) => {
    const url = text.includes("://") ? text : `nats://${text}`;
    if (text === "") return [];
    if (/^(nats|tls):\/\/[^/]/.test(url) && URL.canParse(url)) return new URL(url);
    throw new StoreError("NATS_URL must look like nats://host1:4222,nats://host2:4222,nats://host3:4222.");
  });
}

/** `list` is NATS_URL. A user and password, or a token, in any of its addresses holds for all. */
export function connectToNats(list: string): Promise<NatsConnection> {
  const urls = urlsOf(list);
  const servers = urls.map(({ host }) => host);
  const { username = "", password = "" } = urls.find((url) => url.username) ?? {};
  const [user, pass] = [username, password].map(decodeURIComponent);
  const options = {
    servers,
    name: "forelane",
    ...(pass ? { user, pass } : user && { token: user }),
    ...(urls.some(({ protocol }) => protocol === "tls:") && { tls: {} }),
    // What the servers say of each other may not be reachable from here.
    ignoreClusterUpdates: true,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    timeout: 3000,
    pingInterval: 2000,
    maxPingOut: 2,
    noAsyncTraces: true,
  };
  const what = `Cannot connect to any NATS server that NATS_URL names (${servers.join(", ")})`;
  return patiently(what, () => connect(options), FIRST_CONNECTION_MS);
}
