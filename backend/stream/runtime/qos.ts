import type { Priority, QosGraph, QuerySettings } from "./settings.ts";

function falling(fromMs: number, toMs: number): QosGraph {
  return [
    { latencyMs: fromMs, utility: 1 },
    { latencyMs: toMs, utility: 0 },
  ];
}

export const PRIORITY_GRAPHS: Record<Priority, QosGraph> = {
  top: falling(10, 100),
  high: falling(100, 1000),
  normal: falling(1000, 5000),
  low: falling(5000, 30_000),
};

/** What a query's utility counts for against another's. Nothing that others stand to lose outweighs the top. */
const WEIGHTS: Record<Priority, number> = { low: 0.1, normal: 1, high: 10, top: 1e15 };

/** Work that is too late to be worth anything keeps this share of its first urgency, since fresh work is behind it. */
const OVERDUE_SHARE = 0.01;

/** What one query asks of the scheduler. */
export class Demand {
  readonly graph: QosGraph;
  readonly weight: number;
  /** The same for queries that ask the same. */
  readonly key: string;
  /** The latency up to which nothing is lost, or in which a tenth is if the graph falls from the start. */
  readonly comfortMs: number;
  readonly #leastUrgency: number;

  constructor({ qos, priority = "normal" }: QuerySettings) {
    this.graph = qos ?? PRIORITY_GRAPHS[priority];
    this.weight = WEIGHTS[priority];
    this.key = JSON.stringify([priority, this.graph]);
    const fall = this.graph.findIndex(({ utility }) => utility < this.graph[0].utility);
    this.comfortMs = fall < 0 ? Infinity : Math.max(this.graph[fall - 1].latencyMs, this.graph[fall].latencyMs / 10);
    this.#leastUrgency = Math.max(this.#steepestFall(0), 1e-9) * OVERDUE_SHARE;
  }

  utility(latencyMs: number): number {
    const next = this.graph.findIndex((point) => point.latencyMs > latencyMs);
    if (next <= 0) return this.graph.at(next)!.utility;
    const [from, to] = [this.graph[next - 1], this.graph[next]];
    return (
      from.utility + ((to.utility - from.utility) * (latencyMs - from.latencyMs)) / (to.latencyMs - from.latencyMs)
    );
  }

  /**
   * The utility lost for each millisecond of further delay. Aurora ranks by the graph's gradient and then by the slack
   * before its next fall; the steepest line to a later point says both in one number.
   */
  urgency(latencyMs: number): number {
    return this.weight * Math.max(this.#steepestFall(latencyMs), this.#leastUrgency);
  }

  #steepestFall(latencyMs: number): number {
    const utility = this.utility(latencyMs);
    let steepest = 0;
    for (const point of this.graph) {
      if (point.latencyMs <= latencyMs) continue;
      steepest = Math.max(steepest, (utility - point.utility) / (point.latencyMs - latencyMs));
    }
    return steepest;
  }
}
