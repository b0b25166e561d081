import { join } from "node:path";
import type { Logger } from "pino";
import type { Queries } from "../queries/queries.ts";
import { Sinks } from "../sinks/sinks.ts";
import type { ServeOptions } from "./serve-options.ts";

export function startSinks({ desk }: Queries, { data, demo, allowWebhook = [] }: ServeOptions, log: Logger): Sinks {
  return new Sinks(desk, {
    folder: demo ? join(data, "demo", "sinks") : join(data, "sinks"),
    allowed: allowWebhook,
    onFailure: (query, target, cause) => log.warn({ query, target, cause }, "A sink failed"),
  });
}
