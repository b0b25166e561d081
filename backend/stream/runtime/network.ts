import { isScan } from "./box.ts";
import type { Query } from "./query.ts";
import type { Demand } from "./qos.ts";
import type { RunningBox } from "./running-box.ts";
import type { Arrow, Step } from "./step.ts";

const NOBODY: ReadonlySet<never> = new Set();

/** The steps that are running, and who needs each. A step lasts as long as some query lies downstream of it. */
export class Network<Payload> {
  readonly served = new Map<Step<Payload>, Set<Query<Payload>>>();
  /** The live boxes that later queries may share, by what they compute. */
  readonly #offered = new Map<string, Set<RunningBox<Payload>>>();
  readonly #keys = new Map<Step<Payload>, string>();
  readonly #sources = new Set<string>();
  readonly #closing = new Set<Arrow<Payload>>();

  queriesOf(step: Step<Payload>): ReadonlySet<Query<Payload>> {
    return this.served.get(step) ?? NOBODY;
  }

  offered(key: string): RunningBox<Payload>[] {
    return [...(this.#offered.get(key) ?? [])];
  }

  liveSources(): string[] {
    return [...this.#sources];
  }

  isOffered(step: Step<Payload>): boolean {
    return this.#keys.has(step);
  }

  offer(key: string, box: RunningBox<Payload>): void {
    this.#offered.set(key, (this.#offered.get(key) ?? new Set<RunningBox<Payload>>()).add(box));
    this.#keys.set(box, key);
    if (isScan(box.plan)) this.#sources.add(box.plan.source);
  }

  withdraw(step: Step<Payload>): void {
    const key = this.#keys.get(step);
    if (key === undefined) return;
    const boxes: Set<Step<Payload>> = this.#offered.get(key)!;
    if (boxes.delete(step) && boxes.size === 0) this.#offered.delete(key);
    this.#keys.delete(step);
    const { plan } = step as RunningBox<Payload>;
    if (isScan(plan)) this.#sources.delete(plan.source);
  }

  /** Has the arrow taken away once it has carried `tick`, and with it the steps that only fed it. */
  closeAfter(arrow: Arrow<Payload>, tick: number): void {
    arrow.until = tick;
    this.#closing.add(arrow);
  }

  tidy(): void {
    const changed = new Set<Query<Payload>>();
    for (const arrow of this.#closing) {
      const { from, to, queue, until } = arrow;
      if (!to.dropped && (queue.first || from?.behind(until + 1))) continue;
      this.#closing.delete(arrow);
      if (to.dropped) continue;
      from?.readers.delete(arrow);
      to.inlets.splice(to.inlets.indexOf(arrow), 1);
      for (const query of this.queriesOf(to)) changed.add(query);
      to.floor.wake(to);
    }
    for (const query of changed) this.trace(query);
  }

  /** Finds anew which steps a query needs, after its arrows have changed. */
  trace(query: Query<Payload>): void {
    const before = query.lineage;
    const traced = new Set<Step<Payload>>();
    const visit = (step: Step<Payload>): Step<Payload>[] => {
      if (traced.has(step)) return step.lineage;
      traced.add(step);
      step.lineage = [...new Set(step.inlets.flatMap(({ from }) => (from ? visit(from) : []))), step];
      return step.lineage;
    };
    for (const step of visit(query)) this.#serve(step, query);
    for (const step of before) if (!traced.has(step)) this.#leave(step, query);
  }

  setDemand(query: Query<Payload>, demand: Demand): void {
    for (const step of query.lineage) {
      count(step, query.demand, -1);
      count(step, demand, 1);
    }
    query.demand = demand;
  }

  remove(query: Query<Payload>): void {
    // From the outlet upwards, so that no step wakes one that is about to go.
    for (const step of query.lineage.toReversed()) this.#leave(step, query);
  }

  dropIfUnused(step: Step<Payload>): void {
    if (this.queriesOf(step).size > 0) return;
    this.served.delete(step);
    this.withdraw(step);
    for (const upstream of step.lineage) upstream.forget(step);
    step.drop();
  }

  #serve(step: Step<Payload>, query: Query<Payload>): void {
    const queries = this.served.get(step) ?? new Set();
    if (queries.has(query)) return;
    this.served.set(step, queries.add(query));
    count(step, query.demand, 1);
  }

  #leave(step: Step<Payload>, query: Query<Payload>): void {
    if (this.served.get(step)?.delete(query)) count(step, query.demand, -1);
    this.dropIfUnused(step);
  }
}

function count<Payload>({ demands }: Step<Payload>, demand: Demand, change: number): void {
  const count = (demands.get(demand.key)?.count ?? 0) + change;
  if (count > 0) demands.set(demand.key, { demand, count });
  else demands.delete(demand.key);
}
