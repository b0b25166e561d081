import { join } from "node:path";
import type { Logger } from "pino";
import type { SharedDuty } from "../cluster/shared-duty.ts";
import type { Queries } from "../queries/queries.ts";
import { Sinks } from "../sinks/sinks.ts";
import type { Database } from "../storage/database.ts";
import { bookmarksOf } from "../storage/sql-bookmarks.ts";
import type { ServeOptions } from "./serve-options.ts";

export function startSinks(
  { desk }: Queries,
  { data, demo, allowWebhook = [] }: ServeOptions,
  log: Logger,
  cluster?: { duty: SharedDuty; database: Database },
): Sinks {
  return new Sinks(desk, {
    folder: demo ? join(data, "demo", "sinks") : join(data, "sinks"),
    allowed: allowWebhook,
    onFailure: (query, target, cause) => log.warn({ query, target, cause }, "A sink failed"),
    duty: cluster?.duty,
    bookmarks: cluster && (() => bookmarksOf(cluster.database, cluster.duty.term ?? 0)),
  });
}
