import type { Stop } from "../protocol/queries.ts";
import { SOLE_DUTY, type Duty } from "../traffic/duty.ts";
import type { Shelf } from "../traffic/notebook.ts";
import { isOutage, OUTAGE_MS } from "./engine/host.ts";
import type { Order } from "./engine/runs.ts";
import type { Engines } from "./engines.ts";
import type { EngineLink } from "./link.ts";
import type { Standing } from "./notes.ts";

/** A thread that dies again this soon is being killed by one of its queries, and nothing says which. */
const RELAPSE_MS = 5 * 60_000;
/** A run outlasts its last reader by this long, since readers come back and a start may be a long replay. */
const LINGER_MS = 5 * 60_000;

export const orderOf = ({ request: { sinks, ...request }, area, from }: Standing): Order => ({
  ...request,
  area,
  from: undefined,
  origin: from,
});

/**
 * Keeps a run going in the engine for each registered query, and knows why those that have stopped did. A node that
 * does not hold the duty runs only those that are read there.
 */
export class Keeper {
  readonly #engines: Engines;
  readonly #stops = new Map<string, Stop>();
  readonly #duty: Duty;
  /** Those that have been started here, whether or not they have stopped since. */
  readonly #kept = new Set<string>();
  readonly #readers = new Map<string, { count: number; lingering?: NodeJS.Timeout }>();

  constructor(engines: Engines, queries: Shelf<Standing>, duty = SOLE_DUTY) {
    this.#engines = engines;
    this.#duty = duty;
    queries.on("change", (now, before) => {
      if (now && before)
        return void (this.#kept.has(now.id) && engines.of(now.id).tell("configure", now.id, now.request));
      if (now && duty.held) this.start(now);
      if (before) this.#end(before.id);
    });
    engines.on("stopped", (id, reason, metOutage) => {
      if (!this.#kept.has(id)) return;
      this.#stops.set(id, reason);
      if (metOutage)
        setTimeout(() => this.#stops.get(id) === reason && this.start(queries.get(id)!), OUTAGE_MS).unref();
    });
    for (const link of engines.links) this.#restartWith(link, queries);
    const heed = (held: boolean) => {
      for (const standing of queries.list()) {
        if (held && !this.#kept.has(standing.id)) this.start(standing);
        else if (!held && this.#kept.has(standing.id)) this.admit(standing)();
      }
    };
    duty.watch(heed);
    heed(duty.held);
  }

  stopOf(id: string): Stop | undefined {
    return this.#stops.get(id);
  }

  /** Sees to it that a query runs here until the returned function is called, once. */
  admit(standing: Standing): () => void {
    const { id } = standing;
    if (!this.#kept.has(id)) this.start(standing);
    const readers = this.#readers.get(id) ?? { count: 0 };
    this.#readers.set(id, readers);
    readers.count++;
    clearTimeout(readers.lingering);
    const letGo = () => {
      if (this.#readers.get(id) === readers && !this.#duty.held) this.#end(id);
    };
    return () =>
      void (--readers.count === 0 && !this.#duty.held && (readers.lingering = setTimeout(letGo, LINGER_MS).unref()));
  }

  start(standing: Standing): void {
    this.#kept.add(standing.id);
    this.#stops.delete(standing.id);
    const link = this.#engines.place(standing.id, standing.request.priority);
    link.call("start", standing.id, orderOf(standing)).catch((error: Error) => {
      // It compiled once, but the administrator's module may have changed since.
      if (!isOutage(error)) this.#stops.set(standing.id, { kind: "failed", message: error.message });
    });
  }

  #restartWith(link: EngineLink, queries: Shelf<Standing>): void {
    const runsThere = ({ id }: Standing) => this.#kept.has(id) && !this.#stops.has(id) && this.#engines.of(id) === link;
    const running = () => queries.list().filter(runsThere);
    let lostAt = -Infinity;
    link.on("restarted", () => {
      for (const standing of running()) this.start(standing);
    });
    link.on("lost", () => {
      const relapsed = performance.now() < lostAt + RELAPSE_MS;
      lostAt = performance.now();
      const message = "The thread that runs queries failed twice running; resume them one by one to find the cause";
      for (const standing of running()) {
        if (relapsed) this.#stops.set(standing.id, { kind: "suspended", message });
        else this.start(standing);
      }
    });
  }

  #end(id: string): void {
    this.#kept.delete(id);
    this.#readers.delete(id);
    this.#stops.delete(id);
    this.#engines.end(id);
  }
}
