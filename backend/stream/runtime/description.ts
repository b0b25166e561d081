import { isScan } from "./box.ts";
import type { Network } from "./network.ts";
import { Query } from "./query.ts";
import type { RunningBox } from "./running-box.ts";
import type { Budgets, PolicyName, Priority, QosGraph } from "./settings.ts";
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
  boxes: BoxDescription[];
  arrows: ArrowDescription[];
  queries: QueryDescription[];
}

/** What the optimizer may go by. */
export interface Measured {
  /** By signature, with the cost in microseconds a row. */
  boxes: Map<string, { cost: number; selectivity: number; rows: number }>;
  /** Changes a second on the live feed, by source. */
  rates: Map<string, number>;
}

const BYTES_A_ROW = 256;

/** Tells what the network is doing. */
export class Describer<Payload> {
  readonly #network: Network<Payload>;
  readonly #ids = new WeakMap<Step<Payload>, string>();
  #named = 0;

  constructor(network: Network<Payload>) {
    this.#network = network;
  }

  boxes(now: number): BoxDescription[] {
    return [...this.#network.served].map(([step, queries]) => {
      const { profile, size, queuedRows } = step;
      const inMemory = step.inlets.reduce((rows, { queue }) => rows + queue.rowsInMemory, 0);
      return {
        id: this.#idOf(step),
        ...nameOf(step),
        queries: [...queries].map(({ id }) => id),
        queued: queuedRows,
        spilled: queuedRows - inMemory,
        size,
        memoryBytes: (size + inMemory) * BYTES_A_ROW,
        rowsIn: profile.rowsIn.total,
        rowsOut: profile.rowsOut,
        rowsPerSecond: profile.rowsIn.perSecond(now),
        costUs: profile.costMs * 1000,
        selectivity: profile.selectivity,
        latencyMs: profile.latencyMs,
        rate: 1,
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
    const { priority = "normal", approximate = false, leastRate = 0.1, budgetMb = budgets.queryMb } = query.settings;
    const shared = (amountOf: (step: Step<Payload>) => number) =>
      query.lineage.reduce((sum, step) => sum + amountOf(step) / this.#network.queriesOf(step).size, 0);
    return {
      id: query.id,
      box: this.#idOf(query),
      state: query.feed !== undefined ? "replaying" : query.openedAt === undefined ? "seeding" : "live",
      settings: { priority, qos: query.demand.graph, approximate, leastRate, budgetMb },
      queued: query.lineage.reduce((rows, step) => rows + step.queuedRows, 0),
      memoryBytes: Math.round(shared((step) => step.size + step.queuedRows) * BYTES_A_ROW),
      load: shared(({ profile }) => profile.busyMs.perSecond(now)) / 1000,
      rowsPerSecond: query.profile.rowsIn.perSecond(now),
      latencyMs: query.profile.latencyMs,
      lagMs: now - (query.pending?.at ?? now),
      utility: query.utility,
      rate: 1,
      approximate: false,
      violations: 0,
    };
  }

  /** Where one signature runs in several places, the busiest speaks for it. */
  measured(): Measured["boxes"] {
    const boxes: Measured["boxes"] = new Map();
    for (const step of this.#network.served.keys()) {
      const { box, profile, inlets } = step as RunningBox<Payload>;
      const rows = profile.rowsIn.total;
      if (!box || rows <= (boxes.get(box.signature)?.rows ?? 0)) continue;
      // Rows that an index kept away would have been turned down.
      const share = inlets.find(({ match }) => match)?.share ?? 1;
      boxes.set(box.signature, { cost: profile.costMs * 1000, selectivity: profile.selectivity * share, rows });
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
