import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Logger } from "pino";
import { Problem } from "../protocol/problem.ts";
import { openQueries, type Queries } from "../queries/queries.ts";
import type { History } from "../traffic/log.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { UsageError } from "./flags.ts";
import type { ServeOptions } from "./serve-options.ts";

export async function startQueries(
  traffic: Traffic,
  store: History,
  map: SharedArrayBuffer,
  options: ServeOptions,
  log: Logger,
): Promise<Queries> {
  const { data, extensions, queryMemoryMb: memoryMb } = options;
  const spillFolder = join(data, "spill");
  await rm(spillFolder, { recursive: true, force: true }); // What a killed server left there.
  const queries = await openQueries(traffic, store, { map, extensions, memoryMb, spillFolder }).catch(
    (error: unknown) => {
      throw error instanceof Problem && error.cause instanceof Error && extensions
        ? new UsageError(`--extensions: ${error.cause.message}`)
        : error;
    },
  );
  queries.link.on("lost", (err) => log.error({ err }, "The thread that runs queries failed"));
  queries.link.on("stopped", (query, { kind, message }) => log.warn({ query, kind, message }, "A query stopped"));
  return queries;
}
