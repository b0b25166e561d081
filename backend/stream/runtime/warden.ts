import { MB, type Memory } from "./memory.ts";
import type { Network } from "./network.ts";
import type { Query } from "./query.ts";
import type { Budgets } from "./settings.ts";
import type { Step, Turn } from "./step.ts";

/** What the warden can have done to a query. */
export interface Measures<Payload> {
  /** Its `memoryRate` has fallen, and its synopses are to follow. */
  shrink(query: Query<Payload>): void;
  suspend(query: Query<Payload>, message: string): void;
}

/** A query is looked at whenever it may have grown by this share of its budget. */
const AUDIT_SHARE = 1 / 64;
/** Shrinking starts at this share of a budget, because the retractions that do it need room too. */
const TIGHT = 0.6;
const ROOMY = 0.3;
/** How far past a budget those retractions may take it. */
const OVERDRAFT = 1.2;
const SHRINK = 0.7;
/** The time that a change of rate is given to show. */
const SETTLE_MS = 1000;
/** Spilling goes on to this share of the queue budget, so that it is not begun again at each turn. */
const SPILL_TO = 0.8;
/** Seeding and replaying are allowed this many times the lag. */
const STARTING_GRACE = 5;

/** Holds queries to their budgets, by the mildest means that will do: spilling, then shrinking, then suspending. */
export class Warden<Payload> {
  budgets: Budgets;
  readonly #network: Network<Payload>;
  readonly #memory: Memory<Payload>;
  readonly #measures: Measures<Payload>;
  readonly #suspects = new Set<Query<Payload>>();
  /** When a query's rate was last changed, and the least that it has been seen to hold since. */
  readonly #changed = new WeakMap<Query<Payload>, { at: number; bytes: number }>();
  #spilling = false;
  /** The rows that may be made before it is worth looking for something to spill or shrink again. */
  #respiteRows = 0;

  constructor(network: Network<Payload>, memory: Memory<Payload>, budgets: Budgets, measures: Measures<Payload>) {
    this.#network = network;
    this.#memory = memory;
    this.budgets = budgets;
    this.#measures = measures;
  }

  /** Costs nothing for each query of a step until the step has made rows enough for each. */
  afterTurn(step: Step<Payload>, { rowsIn, rowsOut }: Turn): void {
    this.#memory.count(step);
    this.#respiteRows -= rowsIn + rowsOut;
    if (step.dropped) return;
    step.unauditedRows += (rowsIn + rowsOut) * step.givenHeft;
    const served = this.#network.queriesOf(step);
    if (step.unauditedRows < 64 * served.size) return;
    const bytesEach = (step.unauditedRows * this.#memory.bytesPerRow) / served.size;
    step.unauditedRows = 0;
    for (const query of served) {
      query.unauditedBytes += bytesEach;
      if (query.unauditedBytes >= this.#budgetOf(query) * AUDIT_SHARE) this.#suspects.add(query);
    }
  }

  /** Sinks and queues also grow between turns, and time passes. Unless `thorough`, idle queries are passed over. */
  review(queries: readonly Query<Payload>[], now: number, thorough: boolean): void {
    this.#respiteRows = 0;
    for (const query of queries) {
      if (query.dropped) continue;
      const counted = query.countedSize;
      this.#memory.count(query);
      const lagMs = query.lagMs(now);
      const starting = query.feed !== undefined || query.openedAt === undefined;
      if (lagMs > this.budgets.lagMs * (starting ? STARTING_GRACE : 1)) {
        this.#measures.suspend(query, `The query fell ${Math.round(lagMs / 1000)} s behind its input`);
        continue;
      }
      if (thorough || lagMs > 0 || query.countedSize > counted || query.memoryRate < 1) this.#suspects.add(query);
      if (query.memoryRate < 1) this.#relax(query, now);
    }
  }

  /** True if it has more to do. */
  enforce(queries: ReadonlyMap<string, Query<Payload>>, now: number): boolean {
    if (this.#suspects.size > 0) {
      for (const query of this.#suspects) if (query.dropped || this.#audit(query, now)) this.#suspects.delete(query);
    }
    const { bytes, queueBytes } = this.#memory;
    const mostBytes = this.budgets.memoryMb * MB;
    const pressed = this.#spilling || bytes > mostBytes * TIGHT || queueBytes > this.budgets.queueMb * MB;
    if (pressed && (this.#respiteRows <= 0 || bytes > mostBytes)) this.#relieve(queries, now);
    return this.#spilling || this.#suspects.size > 0;
  }

  #relieve(queries: ReadonlyMap<string, Query<Payload>>, now: number): void {
    const memory = this.#memory;
    const [queueBytes, mostBytes] = [this.budgets.queueMb * MB, this.budgets.memoryMb * MB];
    const enough = () => memory.queueBytes <= queueBytes * SPILL_TO && memory.bytes <= mostBytes;
    this.#spilling = !enough() && this.#spill(this.#network.served.keys(), enough) && !enough();
    if (this.#spilling) return;
    if (memory.bytes > mostBytes * TIGHT) this.#makeRoom([...queries.values()], now);
    this.#respiteRows = (Math.min(mostBytes, queueBytes) * AUDIT_SHARE) / memory.bytesPerRow;
  }

  /** False if it must be looked at again. */
  #audit(query: Query<Payload>, now: number): boolean {
    query.unauditedBytes = 0;
    const budget = this.#budgetOf(query);
    const limit = query.settings.approximate ? budget * TIGHT : budget;
    const bytes = this.#memory.bytesOfQuery(query);
    const last = this.#changed.get(query);
    if (last && !query.isShrinking) last.bytes = Math.min(last.bytes, bytes);
    if (bytes <= limit) return true;
    if (this.#spill(query.lineage, () => this.#memory.bytesOfQuery(query) <= limit * SPILL_TO)) return false;
    this.#shrink(query, bytes, now);
    if (bytes > budget && !(query.isShrinking && bytes < budget * OVERDRAFT)) {
      this.#measures.suspend(query, `The query outgrew its budget of ${inMb(budget)} MB`);
    }
    return true;
  }

  /** Only a query that holds at least the average is made to pay, and of those the least important. */
  #makeRoom(queries: readonly Query<Payload>[], now: number): void {
    const total = this.#memory.bytes;
    const large = queries
      .map((query) => ({ query, bytes: this.#memory.bytesOfQuery(query) }))
      .filter(({ bytes }) => bytes + 1 >= total / queries.length)
      .sort((a, b) => a.query.demand.weight - b.query.demand.weight || b.bytes - a.bytes);
    for (const { query, bytes } of large) this.#shrink(query, bytes, now);
    const budget = this.budgets.memoryMb * MB;
    if (total <= budget || large.length === 0) return;
    if (large.some(({ query }) => query.isShrinking) && total < budget * OVERDRAFT) return;
    const message = `All queries together outgrew their ${inMb(budget)} MB, and this one held ${inMb(large[0].bytes)} MB`;
    this.#measures.suspend(large[0].query, message);
  }

  #shrink(query: Query<Payload>, bytes: number, now: number): void {
    const least = query.leastRate / query.cpuRate;
    if (!query.settings.approximate || query.memoryRate <= least || query.isShrinking) return;
    const last = this.#changed.get(query);
    if (last) last.bytes = Math.min(last.bytes, bytes);
    if (last && now - last.at < SETTLE_MS && bytes < last.bytes * 1.1) return;
    this.#changed.set(query, { at: now, bytes: Infinity });
    query.memoryRate = Math.max(least, query.memoryRate * SHRINK);
    this.#measures.shrink(query);
  }

  #relax(query: Query<Payload>, now: number): void {
    const bytes = this.#memory.bytesOfQuery(query);
    const roomy = bytes < this.#budgetOf(query) * ROOMY && this.#memory.bytes < this.budgets.memoryMb * MB * ROOMY;
    if (!roomy || now - (this.#changed.get(query)?.at ?? -Infinity) < SETTLE_MS) return;
    this.#changed.set(query, { at: now, bytes });
    query.memoryRate = Math.min(1, query.memoryRate / SHRINK);
  }

  #spill(steps: Iterable<Step<Payload>>, enough: () => boolean): boolean {
    return this.#memory.spillSome(steps, this.budgets.diskMb * MB, enough);
  }

  #budgetOf({ settings }: Query<Payload>): number {
    return (settings.budgetMb ?? this.budgets.queryMb) * MB;
  }
}

function inMb(bytes: number): number {
  return Number((bytes / MB).toPrecision(4));
}
