import { insertOf, type Change, type Row } from "../events.ts";
import { Outgrown } from "../operator.ts";
import { isScan, sourcesOf, type Match, type Plan } from "./box.ts";
import { Describer, type Description, type Measured } from "./description.ts";
import { BYTES_A_ROW, MB, Memory } from "./memory.ts";
import { Merger, sourceKey } from "./merger.ts";
import { Network } from "./network.ts";
import type { Sink, Stop } from "./outlet.ts";
import { Meter } from "./profile.ts";
import { Demand } from "./qos.ts";
import { Query } from "./query.ts";
import type { Stamp } from "./queue.ts";
import { RunningBox } from "./running-box.ts";
import { Sampling } from "./sampling.ts";
import { Scheduler } from "./scheduler.ts";
import {
  changeBudgets,
  checkPolicy,
  checkSettings,
  DEFAULT_BUDGETS,
  type Budgets,
  type PolicyName,
  type QuerySettings,
} from "./settings.ts";
import { Shedder } from "./shedder.ts";
import { Spill, type SpillOptions } from "./spill.ts";
import type { Floor, Step } from "./step.ts";
import { Warden } from "./warden.ts";
import { withStores } from "./window-stores.ts";

export type { SpillOptions };

export interface RuntimeOptions<Payload> extends Partial<Budgets> {
  /** Milliseconds that never go back. */
  now(): number;
  /** A live source's rows that end at its CTI or later, as of the last epoch. Those that fail `match` may be left out. */
  contents(source: string, match?: Match<Payload>): Iterable<Row<Payload>>;
  /** Promises that later epochs do not change what `contents` gave, which is then read so many rows at a time. */
  seedLotRows?: number;
  policy?: PolicyName;
  /** Without it, queues stay in memory. */
  spill?: SpillOptions<Payload>;
  /** What a row is taken to weigh, in state, queues and sinks alike. */
  bytesPerRow?: number;
}

export interface QueryOptions extends QuerySettings {
  /** The name of a private feed. Default: the live one. */
  feed?: string;
  /** The time from which windows without a bound count. */
  since?: number;
}

/** One commit, or several. The runtime keeps the arrays, so they must not change afterwards. */
export interface Epoch<Payload> {
  /** From one counter for all feeds. */
  epoch: number;
  changes: ReadonlyMap<string, readonly Change<Payload>[]>;
  /** They hold after the changes. One that has not moved costs nothing. */
  ctis?: ReadonlyMap<string, number>;
}

/** How long one step may keep the others waiting. */
const TURN_MS = 1;
/** How often every query is looked at, for its lag, its memory and its rate. */
const REVIEW_MS = 100;
const REVIEW_MS_A_QUERY = 0.2;
const THOROUGH_EVERY = 10;

/** Runs many plans as one network, a little at a time. */
export class Runtime<Payload> {
  readonly #options: RuntimeOptions<Payload>;
  readonly #floor: Floor<Payload>;
  readonly #network = new Network<Payload>();
  readonly #sampling = new Sampling(this.#network);
  readonly #shedder = new Shedder(this.#network);
  readonly #memory: Memory<Payload>;
  readonly #warden: Warden<Payload>;
  readonly #describer: Describer<Payload>;
  readonly #scheduler: Scheduler<Payload>;
  readonly #queries = new Map<string, Query<Payload>>();
  readonly #privateFeeds = new Map<string, Set<Query<Payload>>>();
  readonly #ctis = new Map<string, number>();
  readonly #rates = new Map<string, Meter>();
  #reviews = 0;
  #reviewedAt: number;
  /** Time without work since the last review, and when the present stretch of it began. */
  #idleMs = 0;
  #idleSince: number | undefined;
  #tick = 0;
  #epoch = -1;

  constructor(options: RuntimeOptions<Payload>) {
    this.#options = options;
    const now = () => options.now();
    const { bytesPerRow = BYTES_A_ROW, spill } = options;
    this.#reviewedAt = this.#idleSince = now();
    this.#scheduler = new Scheduler(checkPolicy(options.policy ?? "qos"));
    this.#memory = new Memory(this.#network, now, bytesPerRow, spill && new Spill(spill));
    this.#describer = new Describer(this.#network, this.#memory);
    this.#warden = new Warden(this.#network, this.#memory, changeBudgets(DEFAULT_BUDGETS, options), {
      shrink: (query) => this.#shrink(query),
      suspend: (query, message) => this.#stop([query], { kind: "suspended", message }),
    });
    this.#floor = {
      now,
      queued: this.#memory.queued,
      wake: (step) => this.#scheduler.wake(step),
      rerank: () => this.#scheduler.rerank(),
      fail: (step, error) => this.#fail([...this.#network.queriesOf(step)], error),
      dropped: (step) => this.#memory.count(step),
    };
  }

  get budgets(): Readonly<Budgets> {
    return this.#warden.budgets;
  }

  get memoryBytes(): number {
    return this.#memory.bytes;
  }

  /** Whether `add` on the live feed can give the plan a right start from contents alone. */
  canSeed(plan: Plan<Payload>, since?: number): boolean {
    return this.#merger(since).canSeed(withStores(plan));
  }

  /** Throws for bad settings. A plan that cannot be started is stopped through its sink, before this returns. */
  add(id: string, plan: Plan<Payload>, sink: Sink<Payload>, { feed, since, ...settings }: QueryOptions = {}): void {
    if (this.#queries.has(id)) throw new RangeError(`The query "${id}" is already running`);
    const query = new Query(this.#floor, id, withStores(plan), sink, since, checkSettings(settings));
    this.#queries.set(id, query);
    query.feed = feed;
    if (feed !== undefined) {
      this.#privateFeeds.set(feed, (this.#privateFeeds.get(feed) ?? new Set<Query<Payload>>()).add(query));
    }
    try {
      if (feed === undefined) this.#merger(since).addLive(query, this.#stamp(this.#epoch));
      else this.#merger(since).addPrivate(query);
      if (query.settings.approximate) this.#sampling.apply([query]);
    } catch (error) {
      this.#fail([query], error);
    }
  }

  /** Only queues the epoch. */
  feed({ epoch, changes, ctis }: Epoch<Payload>, feed?: string): void {
    const stamp = this.#stamp(epoch);
    if (feed !== undefined) {
      for (const query of this.#privateFeeds.get(feed) ?? []) feedPrivately(query, stamp, { epoch, changes, ctis });
      return;
    }
    const moved = new Map([...(ctis ?? [])].filter(([source, cti]) => cti > (this.#ctis.get(source) ?? -Infinity)));
    for (const [source, cti] of moved) this.#ctis.set(source, cti);
    for (const source of new Set([...changes.keys(), ...moved.keys()])) {
      const own = changes.get(source) ?? [];
      if (own.length === 0 && !moved.has(source)) continue;
      if (!this.#rates.has(source)) this.#rates.set(source, new Meter());
      this.#rates.get(source)!.add(own.length, stamp.at);
      for (const box of this.#network.offered(sourceKey(source))) box.inlets[0].send(stamp, own, moved.get(source));
    }
  }

  /** Moves a query to the live feed. Its private feed must stand at the same place, but may still have a backlog. */
  goLive(id: string): void {
    const query = this.#queries.get(id);
    if (query?.feed === undefined) return;
    const stamp = this.#stamp(this.#epoch);
    if (query.fedUpTo < 0) query.inlets[0].send(stamp, []);
    this.#leaveFeed(query);
    try {
      this.#merger(query.since).goLive(query, stamp.tick);
    } catch (error) {
      this.#fail([query], error);
    }
  }

  /** Does queued work, the most pressing first, for about `forMs`. True if more is left. */
  run(forMs: number): boolean {
    let now = this.#options.now();
    const deadline = now + forMs;
    this.#idleMs += now - (this.#idleSince ?? now);
    let more: boolean;
    do {
      if (now - this.#reviewedAt >= REVIEW_MS + REVIEW_MS_A_QUERY * this.#queries.size) this.#review(now);
      const step = this.#scheduler.pick(now);
      if (step) this.#takeTurn(step, now, Math.min(deadline, now + TURN_MS));
      more = this.#warden.enforce(this.#queries, now) || !this.#scheduler.idle;
      now = this.#options.now();
    } while (more && now < deadline);
    this.#network.tidy();
    more ||= !this.#scheduler.idle;
    this.#idleSince = more ? undefined : now;
    return more;
  }

  /**
   * The last epoch whose whole effect the sink has: -1 before its first delivery, and Infinity for a query that is not
   * running. A live query is done with other feeds' epochs as soon as it is done with those before them.
   */
  doneUpTo(id: string): number {
    const query = this.#queries.get(id);
    if (!query) return Infinity;
    if (query.openedAt === undefined) return -1;
    const fed = query.feed === undefined ? this.#epoch : query.fedUpTo;
    // Boxes that it has only just joined may be busy with epochs that it had by another way.
    return (query.doneUpTo = Math.max(query.doneUpTo, Math.min(query.pending?.previous ?? fed, fed)));
  }

  /** How many changes and CTIs wait in the queues of a feed's queries. */
  backlog(feed?: string): number {
    const steps = new Set(this.#queriesOn(feed).flatMap(({ lineage }) => lineage));
    let backlog = 0;
    for (const { inlets } of steps) for (const { queue } of inlets) backlog += Math.max(queue.rows, queue.batches);
    return backlog;
  }

  /** The sources that a feed's queries read. */
  sources(feed?: string): string[] {
    if (feed === undefined) return this.#network.liveSources();
    return [...new Set(this.#queriesOn(feed).flatMap(({ plan }) => sourcesOf(plan)))];
  }

  /** Frees what only this query used. Its sink hears nothing more. */
  remove(id: string): void {
    const query = this.#queries.get(id);
    if (!query) return;
    this.#queries.delete(id);
    this.#leaveFeed(query);
    this.#network.remove(query);
  }

  /** Changes the settings that are named. One that is given as undefined goes back to its default. */
  configure(id: string, settings: QuerySettings): void {
    const query = this.#queries.get(id);
    const changed = checkSettings({ ...query?.settings, ...settings });
    if (!query) return;
    query.settings = changed;
    this.#network.setDemand(query, new Demand(changed));
    query.memoryRate = Math.max(query.memoryRate, query.leastRate);
    query.cpuRate = Math.max(query.cpuRate, query.leastRate / query.memoryRate);
    this.#sampling.apply([query]);
    this.#scheduler.rerank();
    this.#warden.review([query], this.#options.now(), true);
  }

  setPolicy(policy: PolicyName): void {
    this.#scheduler.setPolicy(checkPolicy(policy));
  }

  setBudgets(budgets: Partial<Budgets>): void {
    this.#warden.budgets = changeBudgets(this.#warden.budgets, budgets);
    this.#warden.review([...this.#queries.values()], this.#options.now(), true);
  }

  describe(): Description {
    const now = this.#options.now();
    const { budgets } = this.#warden;
    const { spill } = this.#memory;
    return {
      policy: this.#scheduler.policy,
      budgets,
      memoryBytes: this.#memory.bytes,
      queueBytes: this.#memory.queueBytes,
      diskBytes: spill?.bytes ?? 0,
      ...(spill?.trouble !== undefined && { diskTrouble: spill.trouble }),
      boxes: this.#describer.boxes(now),
      arrows: this.#describer.arrows(),
      queries: [...this.#queries.values()].map((query) => this.#describer.query(query, budgets, now)),
    };
  }

  measured(): Measured {
    const now = this.#options.now();
    const rates = new Map([...this.#rates].map(([source, meter]) => [source, meter.perSecond(now)]));
    return { boxes: this.#describer.measured(), rates };
  }

  /** Removes every query, and with them all that is on disk. */
  close(): void {
    for (const id of [...this.#queries.keys()]) this.remove(id);
  }

  #takeTurn(step: Step<Payload>, now: number, until: number): void {
    try {
      this.#warden.afterTurn(step, step.takeTurn(now, until));
    } catch (error) {
      this.#floor.fail(step, error);
    } finally {
      this.#scheduler.done(step);
    }
  }

  #review(now: number): void {
    this.#warden.review([...this.#queries.values()], now, ++this.#reviews % THOROUGH_EVERY === 0);
    const queries = [...this.#queries.values()];
    this.#shedder.review(queries, now, now - this.#reviewedAt, this.#idleMs);
    const gated = (query: Query<Payload>) => query.settings.approximate || query.hasGates;
    this.#sampling.apply(queries.filter(gated));
    this.#reviewedAt = now;
    this.#idleMs = 0;
  }

  #shrink(query: Query<Payload>): void {
    this.#sampling.apply([query]);
    const stamp = this.#stamp(query.feed === undefined ? this.#epoch : query.fedUpTo);
    for (const box of query.boxes) if (box.stateful) box.evict(stamp);
  }

  #stamp(epoch: number): Stamp {
    const stamp = { tick: ++this.#tick, epoch, previous: this.#epoch, at: this.#options.now() };
    this.#epoch = Math.max(this.#epoch, epoch);
    return stamp;
  }

  #merger(since: number | undefined): Merger<Payload> {
    const { seedLotRows: lotRows } = this.#options;
    const live = {
      lazily: (source: string, match?: Match<Payload>) =>
        lotRows ? { rows: this.#options.contents(source, match)[Symbol.iterator](), lotRows } : undefined,
      contents: (source: string, match?: Match<Payload>) => this.#seedOf(source, match),
      ctiOf: (source: string) => this.#ctis.get(source) ?? -Infinity,
    };
    return new Merger(this.#network, this.#floor, live, since);
  }

  /** Contents are read in one go, before the next epoch changes them, so no later check could keep them in bounds. */
  #seedOf(source: string, match: Match<Payload> | undefined): Change<Payload>[] {
    const { memoryMb } = this.#warden.budgets;
    const most = (memoryMb * MB) / this.#memory.bytesPerRow;
    const seed: Change<Payload>[] = [];
    for (const row of this.#options.contents(source, match)) {
      if (seed.push(insertOf(row)) > most) throw new Outgrown(`The rows of ${source} would not fit in ${memoryMb} MB`);
    }
    return seed;
  }

  #queriesOn(feed: string | undefined): Query<Payload>[] {
    if (feed !== undefined) return [...(this.#privateFeeds.get(feed) ?? [])];
    return [...this.#queries.values()].filter((query) => query.feed === undefined);
  }

  #leaveFeed(query: Query<Payload>): void {
    if (query.feed === undefined) return;
    const queries = this.#privateFeeds.get(query.feed);
    if (queries?.delete(query) && queries.size === 0) this.#privateFeeds.delete(query.feed);
  }

  #fail(queries: Query<Payload>[], error: unknown): void {
    const message = error instanceof Error ? error.message : String(error);
    this.#stop(queries, { kind: error instanceof Outgrown ? "suspended" : "failed", message });
  }

  #stop(queries: Query<Payload>[], reason: Stop): void {
    const running = queries.filter((query) => this.#queries.get(query.id) === query);
    // All go before any sink is told, since a sink may add its query again, which must not find the same boxes.
    for (const { id } of running) this.remove(id);
    for (const { sink } of running) sink.stop(reason);
  }
}

function feedPrivately<Payload>(query: Query<Payload>, stamp: Stamp, { changes, ctis }: Epoch<Payload>): void {
  // The opening rows are its seed, and bring a delivery even if nothing comes of them.
  if (query.fedUpTo < 0) query.inlets[0].send(stamp, []);
  query.fedUpTo = stamp.epoch;
  for (const step of query.lineage) {
    if (!(step instanceof RunningBox) || !isScan(step.plan)) continue;
    const own = changes.get(step.plan.source) ?? [];
    const cti = ctis?.get(step.plan.source);
    if (own.length > 0 || cti !== undefined) step.inlets[0].send(stamp, own, cti);
  }
}
