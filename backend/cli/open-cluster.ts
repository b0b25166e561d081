import { readCharter } from "../storage/cluster-charter.ts";
import { StoreError } from "../storage/store-error.ts";
import type { Cluster, Joining } from "./join-cluster.ts";
import type { ServeOptions } from "./serve-options.ts";
import type { Defer } from "./teardown.ts";

export type { Cluster };

/** Nothing, for a server on its own, which does not even load the NATS client. */
export async function openCluster(
  parts: Omit<Joining, "natsUrl" | "name">,
  { natsUrl, demo, clusterName: name = "forelane" }: ServeOptions,
  defer: Defer,
): Promise<Cluster | undefined> {
  if (natsUrl && !demo) return (await import("./join-cluster.ts")).joinCluster({ ...parts, natsUrl, name }, defer);
  if (parts.database.oneSession || !(await readCharter(parts.database.pool))) return undefined;
  throw new StoreError(
    "The database belongs to a cluster. Set NATS_URL to join it, or run `forelane cluster dissolve` to use it alone.",
  );
}
