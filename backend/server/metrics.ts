import { collectDefaultMetrics, Counter, Gauge, Registry } from "prom-client";
import type { Traffic } from "../traffic/traffic.ts";

export function metricsOf({ dispatcher, journal, subscriptions }: Traffic): Registry {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });

  const gauge = (name: string, help: string, read: () => number) => {
    const metric: Gauge = new Gauge({ name, help, registers, collect: () => metric.set(read()) });
  };
  gauge("forelane_live_trips", "Trips held in memory", () => journal.live.size);
  gauge("forelane_log_position", "Records committed to the log", () => journal.committed.position);
  gauge("forelane_subscriptions", "Open subscriptions", () => subscriptions.size);

  const counter = (name: string, help: string, labelNames: string[] = []) =>
    new Counter({ name, help, labelNames, registers });
  const revisions = counter("forelane_revisions_total", "Revisions committed, by reason", ["reason"]);
  const late = counter("forelane_late_reports_total", "Reports from before the CTI, which took effect at it instead");
  const failures = counter("forelane_store_failures_total", "Commits that failed");
  journal.on("failed", () => failures.inc());
  journal.on("committed", (group) => {
    for (const { record } of group) if (record.trip) revisions.inc({ reason: record.trip.reason });
  });
  dispatcher.on("late-report", () => late.inc());
  return registry;
}
