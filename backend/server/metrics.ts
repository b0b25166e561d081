import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Traffic } from "../traffic/traffic.ts";

export function metricsOf({ dispatcher, journal, lookout, pool, subscriptions }: Traffic): Registry {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });

  const gauge = (name: string, help: string, read: () => number) => {
    const metric: Gauge = new Gauge({ name, help, registers, collect: () => metric.set(read()) });
  };
  gauge("forelane_live_trips", "Trips held in memory", () => journal.live.size);
  gauge("forelane_log_position", "Records committed to the log", () => journal.committed.position);
  gauge("forelane_writable", "1 while writes are taken", () => Number(journal.writable));
  gauge("forelane_subscriptions", "Open subscriptions", () => subscriptions.size);
  gauge("forelane_connected_drivers", "Trips whose driver has a socket open", () => dispatcher.leases.held);

  const counter = (name: string, help: string, labelNames: string[] = []) =>
    new Counter({ name, help, labelNames, registers });
  const revisions = counter("forelane_revisions_total", "Revisions committed, by reason", ["reason"]);
  const late = counter("forelane_late_reports_total", "Reports from before the CTI, which took effect at it instead");
  const failures = counter("forelane_store_failures_total", "Commits that failed");
  const heartbeats = counter("forelane_heartbeats_total", "Heartbeats taken");
  const lost = counter("forelane_lost_trips_total", "Trips lost, to silence or to a stop with no end");
  const drafts = counter("forelane_drafts_total", "Trips given to the routing threads, by outcome", ["outcome"]);
  pool?.on("draft", (outcome) => drafts.inc({ outcome }));
  const groups = new Histogram({
    name: "forelane_commit_records",
    help: "Records that shared a commit",
    buckets: [1, 3, 10, 30, 100, 300, 1000],
    registers,
  });
  journal.on("failed", () => failures.inc());
  journal.on("committed", (group) => {
    groups.observe(group.length);
    for (const { record } of group) {
      if (record.trip) revisions.inc({ reason: record.trip.reason });
      if (record.trip?.reason === "lost") lost.inc();
    }
  });
  dispatcher.on("late-report", () => late.inc());
  dispatcher.on("heartbeat", () => heartbeats.inc());
  const buckets = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30];
  const passes = new Histogram({
    name: "forelane_forecast_pass_seconds",
    help: "Passes of the forecast",
    buckets,
    registers,
  });
  lookout.on("pass", (seconds) => passes.observe(seconds));
  const commits = new Histogram({
    name: "forelane_commit_seconds",
    help: "What the store took for each commit",
    buckets: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3],
    registers,
  });
  journal.on("timed", (seconds) => commits.observe(seconds));
  return registry;
}
