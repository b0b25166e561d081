import { isScan } from "./box.ts";
import type { Memory } from "./memory.ts";
import type { Network } from "./network.ts";
import { Query } from "./query.ts";
import type { RunningBox } from "./running-box.ts";
import { DEFAULT_LEAST_RATE, type Budgets, type PolicyName, type Priority, type QosGraph } from "./settings.ts";
import type { Step } from "./step.ts";

export interface BoxDescription {
  /** The same for as long as the box runs. */
  id: string;
  /** A box's own kind, or "source", or "output" for the end of a query. */
  kind: string;
  label: string;
  /** The queries that it serves. */
  queries: string[];
  /** Rows that wait for it, those on disk included. */
  queued: number;
  spilled: number;
  /** Rows of state. */
  size: number;
  memoryBytes: number;
  rowsIn: number;
  rowsOut: number;
  rowsPerSecond: number;
  /** Microseconds a row. */
  costUs: number;
  selectivity: number;
  latencyMs: number;
  /** The share of its input that it reads. */
  rate: number;
  /** What the operator says of itself, such as the present order of a filter's conditions. */
  detail?: string;
}

export interface ArrowDescription {
  from: string;
  to: string;
  input: number;
  queued: number;
  /** Whether an index picks the rows that it carries. */
  indexed: boolean;
}

export interface QueryDescription {
  id: string;
  /** The id of its output box. */
  box: string;
  state: "seeding" | "replaying" | "live";
  settings: { priority: Priority; qos: QosGraph; approximate: boolean; leastRate: number; budgetMb: number };
  queued: number;
  /** Its own, and an equal part of what it shares. */
  memoryBytes: number;
  /** The share of one core that it takes, shared boxes counted likewise. */
  load: number;
  rowsPerSecond: number;
  latencyMs: number;
  /** How long its oldest work has waited. */
  lagMs: number;
  utility: number;
  rate: number;
  approximate: boolean;
  violations: number;
}

/** Plain JSON. */
export interface Description {
  policy: PolicyName;
  budgets: Budgets;
  memoryBytes: number;
  queueBytes: number;
  diskBytes: number;
  /** Why queues could not be written to disk, if they could not. */
  diskTrouble?: string;
  boxes: BoxDescription[];
  arrows: ArrowDescription[];
  queries: QueryDescription[];
}

/** What the optimizer may go by. */
export interface Measured {
  /** By signature, with the cost in microseconds a row. */
  boxes: Map<string, { cost: number; selectivity: number; rows: number; detail?: string }>;
  /** Changes a second on the live feed, by source. */
  rates: Map<string, number>;
}

/** Tells what the network is doing. */
export class Describer<Payload> {
  readonly #network: Network<Payload>;
  readonly #memory: Memory<Payload>;
  readonly #ids = new WeakMap<Step<Payload>, string>();
  #named = 0;

  constructor(network: Network<Payload>, memory: Memory<Payload>) {
    this.#memory = memory;
    this.#network = network;
  }

  boxes(now: number): BoxDescription[] {
    return [...this.#network.served].map(([step, queries]) => {
      const { profile, size, queuedRows } = step;
      const { gates, operator } = step as Partial<RunningBox<Payload>>;
      const detail = operator?.detail?.();
      return {
        id: this.#idOf(step),
        ...nameOf(step),
        queries: [...queries].map(({ id }) => id),
        queued: queuedRows,
        spilled: step.inlets.reduce((rows, { queue }) => rows + queue.spilledRows, 0),
        size,
        memoryBytes: Math.round(this.#memory.bytesOfStep(step)),
        rowsIn: profile.rowsIn.total,
        rowsOut: profile.rowsOut,
        rowsPerSecond: profile.rowsIn.perSecond(now),
        costUs: profile.costMs * 1000,
        selectivity: profile.selectivity,
        latencyMs: profile.latencyMs,
        rate: Math.min(1, ...(gates ?? []).map(({ rate }) => rate)),
        ...(detail !== undefined && { detail }),
      };
    });
  }

  arrows(): ArrowDescription[] {
    return [...this.#network.served.keys()]
      .flatMap(({ inlets }) => inlets)
      .flatMap(({ from, to, input, queue, match }) =>
        from ? [{ from: this.#idOf(from), to: this.#idOf(to), input, queued: queue.rows, indexed: !!match }] : [],
      );
  }

  query(query: Query<Payload>, budgets: Budgets, now: number): QueryDescription {
    const {
      priority = "normal",
      approximate = false,
      leastRate = DEFAULT_LEAST_RATE,
      budgetMb = budgets.queryMb,
    } = query.settings;
    const busyMs = query.lineage.reduce(
      (sum, step) => sum + step.profile.busyMs.perSecond(now) / this.#network.queriesOf(step).size,
      0,
    );
    return {
      id: query.id,
      box: this.#idOf(query),
      state: query.feed !== undefined ? "replaying" : query.openedAt === undefined ? "seeding" : "live",
      settings: { priority, qos: query.demand.graph, approximate, leastRate, budgetMb },
      queued: query.lineage.reduce((rows, step) => rows + step.queuedRows, 0),
      memoryBytes: Math.round(this.#memory.bytesOfQuery(query)),
      load: busyMs / 1000,
      rowsPerSecond: query.profile.rowsIn.perSecond(now),
      latencyMs: query.profile.latencyMs,
      lagMs: query.lagMs(now),
      utility: query.utility,
      rate: query.rate,
      approximate: query.isApproximate,
      violations: query.violations,
    };
  }

  /** Where one signature runs in several places, the busiest speaks for it. */
  measured(): Measured["boxes"] {
    const boxes: Measured["boxes"] = new Map();
    for (const step of this.#network.served.keys()) {
      const { box, profile, inlets, operator } = step as RunningBox<Payload>;
      const rows = profile.rowsIn.total;
      if (!box || rows <= (boxes.get(box.signature)?.rows ?? 0)) continue;
      // Rows that an index kept away would have been turned down.
      const share = inlets.find(({ match }) => match)?.share ?? 1;
      const [cost, selectivity] = [profile.costMs * 1000, profile.selectivity * share];
      boxes.set(box.signature, { cost, selectivity, rows, detail: operator.detail?.() });
    }
    return boxes;
  }

  #idOf(step: Step<Payload>): string {
    if (!this.#ids.has(step)) this.#ids.set(step, `b${++this.#named}`);
    return this.#ids.get(step)!;
  }
}

function nameOf<Payload>(step: Step<Payload>): { kind: string; label: string } {
  if (step instanceof Query) return { kind: "output", label: step.id };
  const { plan } = step as RunningBox<Payload>;
  return isScan(plan) ? { kind: "source", label: plan.source } : { kind: plan.kind, label: plan.label };
}
