import { availableParallelism } from "node:os";
import type { Logger } from "pino";
import type { OpenMap } from "../../routing/load-map.ts";
import { RoutingPool } from "../traffic/drafts/routing-pool.ts";

/** The main thread checks and books every trip, and cannot keep up with more. */
const MOST_THREADS = 4;
/** On a smaller map, passing a trip to a thread and checking its draft costs about as much as routing it. */
const LEAST_SEGMENTS = 20_000;

/** No thread starts before a large batch comes. */
export function routingPool({ graph, buffer }: Pick<OpenMap, "graph" | "buffer">, log: Logger, wanted?: number) {
  const size = wanted ?? (graph.segmentCount < LEAST_SEGMENTS ? 0 : Math.min(MOST_THREADS, availableParallelism() - 1));
  if (size === 0) return undefined;
  return new RoutingPool(buffer, size).on("lost", (err) => log.error({ err }, "A routing thread failed"));
}
