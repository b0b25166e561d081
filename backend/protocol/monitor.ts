/** What the query runtime says of itself: the merged plan of all queries, and how each part of it is doing. */
import { z } from "zod";
import { Scheduler, Service } from "./queries.ts";

const figures = {
  queued: z.number().describe("Rows that wait, those on disk included"),
  memoryBytes: z.number(),
  rowsPerSecond: z.number(),
  latencyMs: z.number(),
  rate: z.number().describe("The share of its input that it reads"),
};

export const MonitoredBox = z.object({
  id: z.string().describe("The same for as long as the box runs"),
  kind: z.string().describe("`source`, `output` for the end of a query, or the kind of its operator"),
  label: z.string(),
  queries: z.array(z.string()).describe("The queries that it serves"),
  ...figures,
  spilled: z.number().describe("Rows that wait on disk"),
  size: z.number().describe("Rows of state"),
  rowsIn: z.number(),
  rowsOut: z.number(),
  costUs: z.number().describe("Microseconds a row"),
  selectivity: z.number().describe("Rows out for each row in"),
  detail: z.string().optional().describe("Such as the present order of a filter's conditions"),
});
export type MonitoredBox = z.infer<typeof MonitoredBox>;

export const MonitoredArrow = z.object({
  from: z.string(),
  to: z.string(),
  input: z.number().describe("Counted from 0"),
  queued: z.number(),
  indexed: z.boolean().describe("Whether an index picks the rows that it carries"),
});
export type MonitoredArrow = z.infer<typeof MonitoredArrow>;

export const MonitoredQuery = z.object({
  id: z.string(),
  box: z.string().describe("The id of its output box"),
  state: z.enum(["seeding", "replaying", "live"]),
  settings: z
    .object({
      priority: Service.shape.priority.unwrap(),
      qos: z.array(z.object({ latencyMs: z.number(), utility: z.number() })).readonly(),
      approximate: z.boolean(),
      leastRate: z.number(),
      budgetMb: z.number(),
    })
    .describe("As they apply, with the defaults filled in"),
  ...figures,
  memoryBytes: z.number().describe("Its own, and an equal part of what it shares"),
  load: z.number().describe("The share of one core that it takes, shared boxes counted likewise"),
  lagMs: z.number().describe("How long its oldest work has waited"),
  utility: z.number().describe("What its recent results were worth, by its QoS graph"),
  approximate: z.boolean(),
  violations: z.number().describe("Of the constraints that it relies on"),
});
export type MonitoredQuery = z.infer<typeof MonitoredQuery>;

export const Monitor = z.object({
  policy: Scheduler,
  budgets: z.object({
    memoryMb: z.number(),
    queryMb: z.number(),
    queueMb: z.number(),
    diskMb: z.number(),
    lagMs: z.number(),
  }),
  memoryBytes: z.number(),
  queueBytes: z.number(),
  diskBytes: z.number(),
  diskTrouble: z.string().optional().describe("Why queues could not be written to disk"),
  boxes: z.array(MonitoredBox),
  arrows: z.array(MonitoredArrow),
  queries: z.array(MonitoredQuery),
});
export type Monitor = z.infer<typeof Monitor>;
