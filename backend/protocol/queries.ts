import { z } from "zod";
import { Column, Cql, LatePolicy } from "./catalog.ts";
import { Area } from "./geometry.ts";
import { Sink, SinkState } from "./sinks.ts";
import { Id, Time, Timestamp } from "./values.ts";

/** By column. A time is RFC 3339. A motion is a Point in a result at an instant, and else a LineString with `times`. */
export const ResultRow = z.record(z.string(), z.unknown());
export type ResultRow = z.infer<typeof ResultRow>;

export const RegionRequest = z
  .strictObject({
    zone: Id.optional().describe("A saved zone, as it is now"),
    area: Area.optional(),
    topSpeedKmh: z.number().min(1).max(1000).default(130),
    late: LatePolicy.default("adjust"),
  })
  .refine(({ zone, area }) => (zone === undefined) !== (area === undefined), "give either zone or area")
  .describe("Confines `occupancy` and `vehicles` to a region, which has a CTI of its own");

/** What is asked. */
export const Question = z.strictObject({
  cql: Cql.optional(),
  plan: z.unknown().optional().describe("Instead of `cql`: boxes and arrows"),
  output: z.enum(["speculative", "final"]).optional().describe("Default: speculative"),
  region: RegionRequest.optional(),
});
export type Question = z.output<typeof Question>;

const asksOnce = z.refine<{ cql?: string; plan?: unknown }>(
  ({ cql, plan }) => (cql === undefined) !== (plan === undefined),
  {
    path: ["cql"],
    error: "give either cql or plan",
  },
);

/** How a query is treated when there is not enough for all. */
export const Service = z.strictObject({
  priority: z.enum(["low", "normal", "high", "top"]).optional(),
  qos: z
    .array(z.strictObject({ latencyMs: z.number().min(0), utility: z.number().min(0).max(1) }))
    .min(1)
    .max(20)
    .refine(
      (points) =>
        points
          .slice(1)
          .every(
            ({ latencyMs, utility }, last) => latencyMs > points[last].latencyMs && utility <= points[last].utility,
          ),
      "latency must rise from point to point, and utility must not",
    )
    .nullable()
    .optional()
    .describe("What a result is worth by its latency. Default, or null: the graph of its priority"),
  approximate: z.boolean().optional().describe("Whether it may be sampled rather than fall behind or be suspended"),
  leastRate: z.number().gt(0).max(1).optional(),
  budgetMb: z.number().gt(0).max(1_000_000).optional(),
});
export type Service = z.output<typeof Service>;

export const QueryEdit = z.strictObject({
  name: z.string().max(200).optional(),
  alert: z.boolean().optional().describe("The dashboard shows each of its rows as an alert"),
  ...Service.shape,
});
export type QueryEdit = z.output<typeof QueryEdit>;

export const QueryRequest = z
  .strictObject({
    id: Id.optional().describe("The same id and body again: 200. Another body: 409"),
    ...Question.shape,
    from: Time.optional().describe("Where its result begins, and its unbounded windows. Default: the CTI"),
    sinks: z.array(Sink).max(10).optional(),
    ...QueryEdit.shape,
  })
  .check(asksOnce);
export type QueryRequest = z.output<typeof QueryRequest>;

export const Stop = z.object({ kind: z.enum(["suspended", "failed", "deleted"]), message: z.string() });
export type Stop = z.infer<typeof Stop>;

/** The marks of a result that is not exact. */
export const Quality = z.object({
  approximate: z.literal(true).optional(),
  rate: z.number().optional().describe("The share of its input that it is being given"),
});
export type Quality = z.infer<typeof Quality>;

export const Query = z.object({
  id: z.string(),
  ...Question.shape,
  ...QueryEdit.shape,
  sinks: z.array(SinkState),
  createdAt: Timestamp,
  from: Timestamp,
  kind: z.enum(["stream", "relation"]),
  columns: z.array(Column),
  status: z.enum(["starting", "running", "suspended", "failed"]),
  message: z.string().optional().describe("Why it has stopped"),
  finalUntil: Timestamp.nullable(),
  lateInputs: z.number().describe("Changes that reached behind its region's CTI"),
  quality: Quality,
});
export type Query = z.infer<typeof Query>;

const span = {
  at: Time.optional().describe("Default: now"),
  from: Time.optional().describe("With `to`, instead of `at`: every row of that time, with its lifetime"),
  to: Time.optional(),
  knownAt: Time.optional(),
  limit: z.coerce.number().int().min(1).max(1_000_000).default(100_000),
};
const spansOnce = z.superRefine<{ at?: number; from?: number; to?: number }>(({ at, from, to }, context) => {
  const refuse = (field: string, message: string) => context.addIssue({ code: "custom", path: [field], message });
  if (at !== undefined && (from ?? to) !== undefined) refuse("at", "does not go with from and to");
  else if ((from === undefined) !== (to === undefined))
    refuse(from === undefined ? "from" : "to", "from and to go together");
  else if (from !== undefined && to !== undefined && from >= to) refuse("to", "must be after from");
});

export const ResultQuery = z.strictObject(span).check(spansOnce);
export type ResultQuery = z.output<typeof ResultQuery>;

export const RunRequest = z.strictObject({ ...Question.shape, ...span }).check(asksOnce, spansOnce);
export type RunRequest = z.output<typeof RunRequest>;

export const Result = z.object({
  columns: z.array(Column),
  rows: z.array(ResultRow),
  at: Timestamp.optional(),
  lifetimes: z
    .array(z.object({ start: Timestamp, end: Timestamp }))
    .optional()
    .describe("For a range: one for each row"),
  final: z.boolean().describe("Whether all of it is before the CTI"),
  truncated: z.literal(true).optional().describe("There were more rows than `limit`"),
  ...Quality.shape,
});
export type Result = z.infer<typeof Result>;

export const CheckRequest = Question.check(asksOnce);

export const Explanation = z.object({
  kind: z.enum(["stream", "relation"]),
  columns: z.array(Column),
  plan: z.array(z.string()).describe("A line for each box, its inputs indented below it"),
  notes: z.array(z.string()).describe("Why the plan is as it is"),
});
export type Explanation = z.infer<typeof Explanation>;

/** A query that lasts as long as its reader does: over history from `from`, and then live unless it has a `to`. */
export const StreamRequest = z
  .strictObject({
    ...Question.shape,
    ...Service.shape,
    from: Time.optional(),
    to: Time.optional(),
    knownAt: Time.optional(),
  })
  .check(asksOnce)
  .refine(({ from = 0, to = Infinity }) => from < to, { path: ["to"], error: "must be after from" })
  .refine(({ to, knownAt }) => knownAt === undefined || to !== undefined, {
    path: ["knownAt"],
    error: "goes only with to",
  });
export type StreamRequest = z.output<typeof StreamRequest>;

export const Scheduler = z.enum(["qos", "round-robin", "fifo", "min-cost", "min-latency", "min-memory"]);
