import type { Plan } from "./box.ts";
import { Outlet, type Delivery, type Sink } from "./outlet.ts";
import { Demand } from "./qos.ts";
import type { Stamp } from "./queue.ts";
import type { RunningBox } from "./running-box.ts";
import type { QuerySettings } from "./settings.ts";
import type { Floor } from "./step.ts";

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

  constructor(
    floor: Floor<Payload>,
    id: string,
    plan: Plan<Payload>,
    sink: Sink<Payload>,
    since: number | undefined,
    settings: QuerySettings,
  ) {
    super(floor, sink);
    this.id = id;
    this.plan = plan;
    this.since = since;
    this.settings = settings;
    this.demand = new Demand(settings);
  }

  /** The oldest work that its sink has yet to see the effect of. */
  get pending(): Stamp | undefined {
    let pending: Stamp | undefined;
    for (const { oldest } of this.lineage) if (oldest && (!pending || oldest.tick < pending.tick)) pending = oldest;
    return pending;
  }

  protected mark(delivery: Delivery<Payload>, latencyMs: number): void {
    this.doneUpTo = Math.max(this.doneUpTo, delivery.epoch);
    this.utility += (this.demand.utility(latencyMs) - this.utility) * 0.2;
  }
}
