import type { Outlook } from "./outlook.ts";
import type { PolicyName } from "./settings.ts";
import type { Step } from "./step.ts";

export interface Situation<Payload> {
  now: number;
  /** Rises with each step that is ranked. */
  arrival: number;
  outlookOf(step: Step<Payload>): Outlook;
}

/** Ranks a step that can run. The lowest goes first. */
export type Policy = <Payload>(step: Step<Payload>, situation: Situation<Payload>) => number;

/** What it is taken to cost to pass on a CTI. */
const CTI_MS = 0.005;

/** Orders the steps that are otherwise equal, so that rows leave before more are let in. */
function downstreamFirst<Payload>({ lineage }: Step<Payload>): number {
  return 1 / (1 + lineage.length);
}

export const POLICIES: Record<PolicyName, Policy> = {
  /** The most utility saved for each millisecond of work. */
  qos(step, situation) {
    let batches = 0;
    for (const { queue } of step.inlets) batches += queue.batches;
    const rows = step.queuedRows / Math.max(1, batches);
    const workMs = rows === 0 ? CTI_MS : Math.max(1, rows) * situation.outlookOf(step).at(-1)!.costMs;
    const latencyMs = situation.now - step.oldest!.at + workMs;
    let urgency = 0;
    for (const { demand, count } of step.demands.values()) urgency += count * demand.urgency(latencyMs);
    return -urgency / workMs;
  },

  "round-robin": (_step, { arrival }) => arrival,

  fifo: (step) => step.oldest!.tick + downstreamFirst(step),

  /** Upstream first, so that each box is called once for all that is on its way. */
  "min-cost": (step) => step.lineage.length,

  /** The least work between a row and the outputs. */
  "min-latency": (step, situation) => situation.outlookOf(step).at(-1)!.costMs,

  /** Chain: the run of boxes from here on that frees the most rows for each millisecond of work. */
  "min-memory": (step, situation) =>
    -Math.max(...situation.outlookOf(step).map(({ costMs, rows }) => (1 - rows) / costMs)),
};
