import type { Stop } from "../protocol/queries.ts";
import type { Shelf } from "../traffic/notebook.ts";
import { isOutage, OUTAGE_MS } from "./engine/host.ts";
import type { Order } from "./engine/runs.ts";
import type { EngineLink } from "./link.ts";
import type { Standing } from "./notes.ts";

/** A thread that dies again this soon is being killed by one of its queries, and nothing says which. */
const RELAPSE_MS = 5 * 60_000;

export const orderOf = ({ request: { sinks, ...request }, area, from }: Standing): Order => ({
  ...request,
  area,
  from: undefined,
  origin: from,
});

/** Keeps a run going in the engine for each registered query, and knows why those that have stopped did. */
export class Keeper {
  readonly #link: EngineLink;
  readonly #stops = new Map<string, Stop>();
  #lostAt = -Infinity;

  constructor(link: EngineLink, queries: Shelf<Standing>) {
    this.#link = link;
    queries.on("change", (now, before) => {
      if (now && before) link.tell("configure", now.id, now.request);
      else if (now) this.start(now);
      else if (before) this.#end(before);
    });
    link.on("stopped", (id, reason, metOutage) => {
      if (!queries.get(id)) return;
      this.#stops.set(id, reason);
      if (metOutage)
        setTimeout(() => this.#stops.get(id) === reason && this.start(queries.get(id)!), OUTAGE_MS).unref();
    });
    link.on("restarted", () => {
      for (const standing of queries.list()) if (!this.#stops.has(standing.id)) this.start(standing);
    });
    link.on("lost", () => {
      const relapsed = performance.now() < this.#lostAt + RELAPSE_MS;
      this.#lostAt = performance.now();
      const message = "The thread that runs queries failed twice running; resume them one by one to find the cause";
      for (const standing of queries.list().filter(({ id }) => !this.#stops.has(id))) {
        if (relapsed) this.#stops.set(standing.id, { kind: "suspended", message });
        else this.start(standing);
      }
    });
    for (const standing of queries.list()) this.start(standing);
  }

  stopOf(id: string): Stop | undefined {
    return this.#stops.get(id);
  }

  start(standing: Standing): void {
    this.#stops.delete(standing.id);
    this.#link.call("start", standing.id, orderOf(standing)).catch((error: Error) => {
      // It compiled once, but the administrator's module may have changed since.
      if (!isOutage(error)) this.#stops.set(standing.id, { kind: "failed", message: error.message });
    });
  }

  #end({ id }: Standing): void {
    this.#stops.delete(id);
    this.#link.tell("end", id);
  }
}
