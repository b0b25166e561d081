import { lookBackOf, type Plan } from "./box.ts";
import { Outlet, type Delivery, type Sink } from "./outlet.ts";
import { Demand } from "./qos.ts";
import type { Stamp } from "./queue.ts";
import { RunningBox } from "./running-box.ts";
import { DEFAULT_LEAST_RATE, type QuerySettings } from "./settings.ts";
import { heftOf, type Floor } from "./step.ts";

/** A plan with its sink. It is the last step of its own lineage. */
export class Query<Payload> extends Outlet<Payload> {
  readonly id: string;
  readonly plan: Plan<Payload>;
  readonly since: number | undefined;
  settings: QuerySettings;
  demand: Demand;
  root: RunningBox<Payload> | undefined;
  /** The private feed that it reads, if any. */
  feed: string | undefined;
  /** The tick from which it reads the live feed. */
  liveAfter = Infinity;
  /** The last epoch of its private feed. */
  fedUpTo = -1;
  doneUpTo = -1;
  /** What its recent deliveries were worth. */
  utility = 1;
  /** The shares of its input that it is to keep, for want of time and of memory. */
  cpuRate = 1;
  memoryRate = 1;
  /** The share that it does keep, which is more if others need the same boxes. */
  rate = 1;
  unauditedBytes = 0;
  readonly #lookBackMs: number;
  #deliveredCti = -Infinity;

  constructor(
    floor: Floor<Payload>,
    id: string,
    plan: Plan<Payload>,
    sink: Sink<Payload>,
    since: number | undefined,
    settings: QuerySettings,
  ) {
    super(floor, sink, heftOf(plan));
    this.id = id;
    this.plan = plan;
    this.since = since;
    this.settings = settings;
    this.demand = new Demand(settings);
    this.#lookBackMs = lookBackOf(plan);
  }

  get leastRate(): number {
    return this.settings.approximate ? (this.settings.leastRate ?? DEFAULT_LEAST_RATE) : 1;
  }

  get boxes(): RunningBox<Payload>[] {
    return this.lineage.filter((step) => step instanceof RunningBox);
  }

  get hasGates(): boolean {
    return this.lineage.some((step) => step instanceof RunningBox && step.gates);
  }

  get violations(): number {
    return this.boxes.reduce((count, { operator }) => count + (operator.violations ?? 0), 0);
  }

  get isApproximate(): boolean {
    for (const step of this.lineage) {
      if (step instanceof RunningBox && (step.operator.violations || !this.hasOutlived(step.lostUntil))) return true;
    }
    return this.rate < 1;
  }

  /** Whether retractions that will free memory are on their way. */
  get isShrinking(): boolean {
    return this.memoryRate < 1 && (this.isPressing || this.boxes.some(({ isEvicting }) => isEvicting));
  }

  /** Whether rows that were lost up to a time can no longer show in what it delivers. */
  hasOutlived(lostUntil: number): boolean {
    return lostUntil === -Infinity || this.#deliveredCti > lostUntil + this.#lookBackMs;
  }

  /** How long its oldest work has waited, leaving out the time that went into its start. */
  lagMs(now: number): number {
    return now - Math.max(this.pending?.at ?? now, this.openedAt ?? -Infinity);
  }

  /** The oldest work that its sink has yet to see the effect of. */
  get pending(): Stamp | undefined {
    let pending: Stamp | undefined;
    for (const { oldest } of this.lineage) if (oldest && (!pending || oldest.tick < pending.tick)) pending = oldest;
    return pending;
  }

  protected mark(delivery: Delivery<Payload>, latencyMs: number): void {
    this.doneUpTo = Math.max(this.doneUpTo, delivery.epoch);
    if (this.rate < 1) delivery.rate = this.rate;
    if (this.isApproximate) delivery.approximate = true;
    this.#deliveredCti = delivery.cti;
    this.utility += (this.demand.utility(latencyMs) - this.utility) * 0.2;
  }
}
