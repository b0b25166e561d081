import { setTimeout } from "node:timers/promises";
import { Counter, Gauge, type Registry } from "prom-client";
import type { SinkState } from "../protocol/sinks.ts";
import type { Queries } from "../queries/queries.ts";

/** A scrape matters most when the thread is stuck, so it waits no longer than this. */
const PATIENCE_MS = 1000;
const IDLE = { lagMs: 0, memoryBytes: 0, queueBytes: 0, diskBytes: 0 };

/** Asks the queries' thread how it is doing, once for all who ask meanwhile, and never starts it. */
function loadReader(queries: Queries): () => Promise<typeof IDLE> {
  let last = IDLE;
  let asking: { since: number; answered: Promise<true> } | undefined;
  async function ask(): Promise<true> {
    const load = await queries.monitor().catch(() => undefined);
    last = load ? { ...load, lagMs: load.queries.reduce((most, { lagMs }) => Math.max(most, lagMs), 0) } : IDLE;
    asking = undefined;
    return true;
  }
  return async () => {
    if (!queries.link.started) return IDLE;
    const { since, answered } = (asking ??= { since: performance.now(), answered: ask() });
    if (await Promise.race([answered, setTimeout(PATIENCE_MS, false, { ref: false })])) return last;
    return { ...last, lagMs: Math.max(last.lagMs, performance.now() - since) };
  };
}

export function measureQueries(queries: Queries, registry: Registry): void {
  const registers = [registry];
  const registered: Gauge = new Gauge({
    name: "forelane_queries",
    help: "Registered queries, by status",
    labelNames: ["status"],
    registers,
    collect() {
      for (const status of ["running", "suspended", "failed"]) registered.set({ status }, 0);
      for (const { id } of queries.desk.list()) registered.inc({ status: queries.desk.stopOf(id)?.kind ?? "running" });
    },
  });
  const readLoad = loadReader(queries);
  const gauge = (name: string, help: string, pick: (load: typeof IDLE) => number) => {
    const metric: Gauge = new Gauge({ name, help, registers, collect: async () => metric.set(pick(await readLoad())) });
  };
  gauge("forelane_query_lag_seconds", "How long the oldest work of any query has waited", (load) => load.lagMs / 1000);
  gauge("forelane_query_memory_bytes", "What all queries hold in memory", (load) => load.memoryBytes);
  gauge("forelane_query_queue_bytes", "Rows that wait for queries, in memory", (load) => load.queueBytes);
  gauge("forelane_query_spill_bytes", "Rows that wait for queries, on disk", (load) => load.diskBytes);
}

export function measureSinks({ desk }: Queries, sinksOf: (query: string) => SinkState[], registry: Registry): void {
  const registers = [registry];
  const all = () =>
    desk
      .list()
      .flatMap(({ id, createdAt }) =>
        sinksOf(id).map((sink, index) => ({ ...sink, key: [createdAt, index, id].join() })),
      );
  const sinks: Gauge = new Gauge({
    name: "forelane_sinks",
    help: "Queries' webhooks and files, by status",
    labelNames: ["kind", "status"],
    registers,
    collect() {
      for (const kind of ["webhook", "file"])
        for (const status of ["running", "retrying", "stopped"]) sinks.set({ kind, status }, 0);
      for (const { kind, status = "running" } of all()) sinks.inc({ kind, status });
    },
  });
  // By what each has gained since the last scrape, since a sum would fall when a query is deleted.
  const counter = (name: string, help: string, field: "delivered" | "failures") => {
    let before = new Map<string, number>();
    const metric: Counter = new Counter({
      name,
      help,
      labelNames: ["kind"],
      registers,
      collect() {
        const now = all().map(({ key, kind, [field]: count = 0 }) => ({ key, kind, count }));
        for (const { key, kind, count } of now) metric.inc({ kind }, Math.max(0, count - (before.get(key) ?? 0)));
        before = new Map(now.map(({ key, count }) => [key, count]));
      },
    });
  };
  counter("forelane_sink_events_total", "Events delivered to sinks", "delivered");
  counter("forelane_sink_failures_total", "Deliveries to sinks that failed", "failures");
}
