import { Registry } from "prom-client";
import { expect, test, vi } from "vitest";
import { measureQueries, measureSinks } from "../../../backend/server/query-metrics.ts";

test("a scrape neither starts the queries' thread nor waits for one that is stuck", async () => {
  const registry = new Registry();
  const queries = { link: { started: false }, desk: { list: () => [] }, monitor: vi.fn(() => new Promise(() => {})) };
  measureQueries(queries, registry);
  expect(await registry.metrics()).toContain("forelane_query_lag_seconds 0\n");
  expect(queries.monitor).not.toHaveBeenCalled();

  queries.link.started = true;
  expect(await registry.metrics()).not.toContain("forelane_query_lag_seconds 0\n");
  expect(queries.monitor).toHaveBeenCalledOnce();
});

test("the sinks' counters do not fall when a query is deleted", async () => {
  const registry = new Registry();
  const failures = { a: 2, b: 3 };
  const desk = { list: () => Object.keys(failures).map((id) => ({ id, createdAt: 0 })) };
  measureSinks({ desk }, (id) => [{ kind: "webhook", failures: failures[id] }], registry);
  expect(await registry.metrics()).toContain('forelane_sink_failures_total{kind="webhook"} 5');
  delete failures.a;
  failures.b++;
  expect(await registry.metrics()).toContain('forelane_sink_failures_total{kind="webhook"} 6');
});
