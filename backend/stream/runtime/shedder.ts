import type { Network } from "./network.ts";
import type { Query } from "./query.ts";
import type { Step } from "./step.ts";

/** The share of the work that one review tries to be rid of. */
const CUT = 0.3;
/** Rates rise only into time beyond this idle share, so that they do not swing. */
const RESERVE = 0.15;
/** One review at most halves a rate, or doubles it. */
const STRIDE = 2;

/** Decides which approximate queries give up how much of their input while there is not time for all. */
export class Shedder<Payload> {
  readonly #network: Network<Payload>;
  readonly #busyBefore = new WeakMap<Step<Payload>, number>();
  readonly #lagBefore = new WeakMap<Query<Payload>, number>();

  constructor(network: Network<Payload>) {
    this.#network = network;
  }

  /** `idleMs` of the `passedMs` since the last review had no work. */
  review(queries: readonly Query<Payload>[], now: number, passedMs: number, idleMs: number): void {
    if (!queries.some(({ settings }) => settings.approximate)) return;
    const live = queries.filter((query) => query.feed === undefined && query.openedAt !== undefined);
    const willing = live.filter(({ settings }) => settings.approximate);

    // The weight of the weightiest query that is late, and not catching up.
    let [late, anyLate] = [0, false];
    for (const query of live) {
      const lagMs = query.lagMs(now);
      const isLate = lagMs > query.demand.comfortMs / 2;
      if (isLate && lagMs >= (this.#lagBefore.get(query) ?? 0)) late = Math.max(late, query.demand.weight);
      anyLate ||= isLate;
      this.#lagBefore.set(query, lagMs);
    }
    const savings = this.#savings(willing);
    // Utility is taken to be in proportion to the rate, so this is the work saved for each unit of it that is lost.
    const yieldOf = (query: Query<Payload>) => savings.get(query)! / query.cpuRate / query.demand.weight;
    willing.sort((a, b) => yieldOf(b) - yieldOf(a));

    const spareMs = idleMs - RESERVE * passedMs;
    if (late > 0 && spareMs < 0) {
      const lighter = willing.filter(({ demand }) => demand.weight <= late);
      this.#change(lighter, savings, -CUT * passedMs);
    } else if (!anyLate && spareMs > 0) {
      this.#change(willing.reverse(), savings, spareMs);
    }
  }

  /** Moves rates, one query after another, until the work has changed by `byMs`. */
  #change(queries: readonly Query<Payload>[], savings: Map<Query<Payload>, number>, byMs: number): void {
    let leftMs = Math.abs(byMs);
    for (const query of queries) {
      if (leftMs <= 0) return;
      const [workMs, before] = [savings.get(query)!, query.cpuRate];
      if (byMs < 0 && workMs === 0) continue;
      const factor = byMs < 0 ? 1 / STRIDE : Math.min(STRIDE, 1 + leftMs / workMs);
      query.cpuRate = Math.min(1, Math.max(before * factor, query.leastRate / query.memoryRate));
      leftMs -= workMs * Math.abs(query.cpuRate / before - 1);
    }
  }

  /** For each query, its part of the work, done since the last review or waiting, that sampling could spare. */
  #savings(willing: readonly Query<Payload>[]): Map<Query<Payload>, number> {
    const savings = new Map(willing.map((query) => [query, 0]));
    for (const step of new Set(willing.flatMap(({ lineage }) => lineage))) {
      const served = this.#network.queriesOf(step);
      const { busyMs, costMs } = step.profile;
      const workMs = busyMs.total - (this.#busyBefore.get(step) ?? 0) + step.queuedRows * costMs;
      this.#busyBefore.set(step, busyMs.total);
      if (![...served].every((query) => savings.has(query))) continue;
      for (const query of served) savings.set(query, savings.get(query)! + workMs / served.size);
    }
    return savings;
  }
}
