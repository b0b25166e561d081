import { z } from "zod";

export const PRIORITIES = ["low", "normal", "high", "top"] as const;
export type Priority = (typeof PRIORITIES)[number];

export const POLICY_NAMES = ["qos", "round-robin", "fifo", "min-cost", "min-latency", "min-memory"] as const;
export type PolicyName = (typeof POLICY_NAMES)[number];

/** What a result is worth, from 1 to 0, by how late it comes. Straight between its points, and level beyond them. */
export type QosGraph = readonly { latencyMs: number; utility: number }[];

export interface QuerySettings {
  /** Default: the priority's own graph. */
  qos?: QosGraph;
  priority?: Priority;
  /** Whether its input may be sampled, and its synopses shrunk. */
  approximate?: boolean;
  /** The least share of its input that an approximate query must be left. */
  leastRate?: number;
  budgetMb?: number;
}

export interface Budgets {
  /** For the state, queues and results of all queries together. */
  memoryMb: number;
  /** For a query that names no budget of its own. */
  queryMb: number;
  /** For all queues together. The rest goes to disk. */
  queueMb: number;
  diskMb: number;
  /** A query whose oldest work has waited this long is suspended. */
  lagMs: number;
}

export const DEFAULT_BUDGETS: Budgets = { memoryMb: 1024, queryMb: 256, queueMb: 64, diskMb: 1024, lagMs: 120_000 };

export const DEFAULT_LEAST_RATE = 0.1;

const qosGraph = z
  .array(z.object({ latencyMs: z.number().min(0), utility: z.number().min(0).max(1) }))
  .min(1)
  .max(32)
  .refine(
    (points) =>
      points.slice(1).every((point, i) => point.latencyMs > points[i].latencyMs && point.utility <= points[i].utility),
    "from each point to the next, latencyMs must rise and utility must not",
  );

export const querySettings = z.object({
  qos: qosGraph.optional(),
  priority: z.enum(PRIORITIES).optional(),
  approximate: z.boolean().optional(),
  leastRate: z.number().gt(0).max(1).optional(),
  budgetMb: z.number().positive().optional(),
});

const amount = z.number().min(0).or(z.literal(Infinity)).optional();
const budgets = z.object({ memoryMb: amount, queryMb: amount, queueMb: amount, diskMb: amount, lagMs: amount });

function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new RangeError(error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "));
  return data;
}

export function checkSettings(settings: QuerySettings): QuerySettings {
  return checked(querySettings, settings);
}

export function changeBudgets(present: Budgets, changes: Partial<Budgets>): Budgets {
  const given = Object.entries(checked(budgets, changes)).filter(([, value]) => value !== undefined);
  return { ...present, ...Object.fromEntries(given) };
}

export function checkPolicy(policy: PolicyName): PolicyName {
  return checked(z.object({ policy: z.enum(POLICY_NAMES) }), { policy }).policy;
}
