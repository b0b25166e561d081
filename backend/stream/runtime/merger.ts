import { createHash } from "node:crypto";
import type { Change } from "../events.ts";
import type { SharedRows } from "../operators/shared-rows.ts";
import { isScan, sourcesOf, type Match, type Plan } from "./box.ts";
import type { Network } from "./network.ts";
import type { Query } from "./query.ts";
import type { Stamp } from "./queue.ts";
import { RunningBox } from "./running-box.ts";
import { Arrow, type Floor, type LazySeed, type Step } from "./step.ts";
import { isStore } from "./window-stores.ts";

/** The live feed's sources, as of its last epoch. */
export interface LiveSources<Payload> {
  contents(source: string, match?: Match<Payload>): Change<Payload>[];
  /** The same, if the source allows them to be read over several epochs. */
  lazily(source: string, match?: Match<Payload>): LazySeed<Payload> | undefined;
  ctiOf(source: string): number;
}

/** Contents hold the rows that end at the CTI, and so are right for the millisecond before it. */
const SEED_REACH_MS = 1;

export function sourceKey(source: string): string {
  return `source ${source}`;
}

/**
 * Joins one query to the network, at one tick.
 *
 * A box is `fresh` if it must see its input from the beginning: it is new and has state, or it reads such a box. Where
 * a fresh box reads a shared one, the ticks after this come by the shared box, and all before by a passing arrow: from
 * contents through copies of the stateless boxes between, or from what is left of a private feed.
 */
export class Merger<Payload> {
  readonly #network: Network<Payload>;
  readonly #floor: Floor<Payload>;
  readonly #live: LiveSources<Payload>;
  readonly #since: number | undefined;
  readonly #keys = new Map<Plan<Payload>, string>();
  readonly #placed = new Map<string, RunningBox<Payload>>();
  readonly #fresh = new Set<RunningBox<Payload>>();
  readonly #copies = new Map<RunningBox<Payload>, RunningBox<Payload>>();
  readonly #made: RunningBox<Payload>[] = [];

  constructor(network: Network<Payload>, floor: Floor<Payload>, live: LiveSources<Payload>, since?: number) {
    this.#network = network;
    this.#floor = floor;
    this.#live = live;
    this.#since = since;
  }

  canSeed(plan: Plan<Payload>): boolean {
    return this.#reach(plan) <= SEED_REACH_MS;
  }

  addLive(query: Query<Payload>, stamp: Stamp): void {
    this.#complete(query, () => {
      query.root = this.#place(query.plan, stamp);
      query.liveAfter = stamp.tick;
      this.#read(query.root, query, 0, stamp);
      // An empty batch, so that there is a first delivery whatever the seed holds.
      this.#passing(undefined, query, 0, stamp).send(stamp, []);
    });
  }

  addPrivate(query: Query<Payload>): void {
    const place = (plan: Plan<Payload>): RunningBox<Payload> =>
      this.#once(plan, () => {
        const inputs = isScan(plan) ? [] : plan.inputs.map(place);
        return this.#connect(this.#make(plan), inputs);
      });
    this.#complete(query, () => {
      query.root = place(query.plan);
      follow(query.root, query, 0);
    });
  }

  goLive(query: Query<Payload>, tick: number): void {
    const move = (step: Step<Payload>): RunningBox<Payload>[] =>
      [...step.inlets].map((arrow) => {
        const from = adopt(arrow.from as RunningBox<Payload>);
        if (from === arrow.from) return from;
        this.#network.closeAfter(arrow, tick);
        follow(from, step, arrow.input).after = tick;
        return from;
      });
    const adopt = (box: RunningBox<Payload>): RunningBox<Payload> =>
      this.#once(box.plan, () => {
        const keeps = box.lineage.some((step) => step instanceof RunningBox && step.stateful);
        if (!keeps) return this.#share(box.plan, box.inputs.map(adopt));
        box.inputs = move(box);
        this.#network.offer(this.#keyOf(box.plan), box);
        return box;
      });
    this.#complete(query, () => {
      [query.root] = move(query);
      query.liveAfter = tick;
      query.feed = undefined;
    });
    for (const box of query.boxes) if (!box.dropped && isStore(box.plan)) this.#uniteStores(box, tick);
  }

  /** A store that had to be filled from history, or the one that was running, takes over the other's windows. */
  #uniteStores(store: RunningBox<Payload>, tick: number): void {
    const rival = this.#offered(store.plan).find((box) => box !== store && box.inputs[0] === store.inputs[0]);
    if (!rival || !store.isExact) return;
    const serves = (box: RunningBox<Payload>, other: RunningBox<Payload>) =>
      Math.max(...(other.readers.keys() as number[])) <= keptBy(box);
    const [kept, retired] = serves(rival, store) ? [rival, store] : [store, rival];
    if (!serves(kept, retired)) return;
    const queries = [...this.#network.queriesOf(retired)];
    this.#network.withdraw(retired);
    for (const arrow of [...retired.readers.all].filter(({ until }) => until === Infinity)) {
      this.#network.closeAfter(arrow, tick);
      follow(kept, arrow.to, 0).after = tick;
      (arrow.to as RunningBox<Payload>).inputs = [kept];
    }
    for (const query of queries) this.#network.trace(query);
  }

  /** Leaves nothing behind if a box cannot be made, or a source not read. */
  #complete(query: Query<Payload>, wire: () => void): void {
    try {
      wire();
      this.#network.trace(query);
    } finally {
      for (const box of this.#made) this.#network.dropIfUnused(box);
    }
  }

  #place(plan: Plan<Payload>, stamp: Stamp): RunningBox<Payload> {
    return this.#once(plan, () => {
      if (isScan(plan)) return this.#share(plan, []);
      const running = this.#seedable(plan);
      if (running) return running;
      const reach = this.#reach(plan);
      const inputs = plan.inputs.map((input) => this.#place(input, stamp));
      const twin = this.#twin(plan, inputs);
      if (twin) return twin;
      const box = this.#make(plan);
      if (!box.stateful && !inputs.some((input) => this.#fresh.has(input))) return this.#startShared(box, inputs);
      box.inputs = inputs;
      if (reach < Infinity) box.rightFrom = this.#ctiOf(plan) + reach - SEED_REACH_MS;
      inputs.forEach((from, input) => this.#read(from, box, input, stamp));
      this.#fresh.add(box);
      this.#network.offer(this.#keyOf(plan), box);
      return box;
    });
  }

  #share(plan: Plan<Payload>, inputs: RunningBox<Payload>[]): RunningBox<Payload> {
    return this.#twin(plan, inputs) ?? this.#startShared(this.#make(plan), inputs);
  }

  #startShared(box: RunningBox<Payload>, inputs: RunningBox<Payload>[]): RunningBox<Payload> {
    box.startAt(isScan(box.plan) ? [this.#live.ctiOf(box.plan.source)] : inputs.map(({ cti }) => cti));
    this.#network.offer(this.#keyOf(box.plan), box);
    return this.#connect(box, inputs);
  }

  #connect(box: RunningBox<Payload>, inputs: RunningBox<Payload>[]): RunningBox<Payload> {
    box.inputs = inputs;
    if (isScan(box.plan)) new Arrow(undefined, box, 0);
    inputs.forEach((from, input) => follow(from, box, input));
    return box;
  }

  #read(from: RunningBox<Payload>, to: Step<Payload>, input: number, stamp: Stamp): void {
    const arrow = follow(from, to, input);
    if (this.#fresh.has(from)) return;
    arrow.after = stamp.tick;
    this.#seed(from, to, input, stamp);
  }

  /** Gives `to` the rows that `from` holds at the stamp. */
  #seed(from: RunningBox<Payload>, to: Step<Payload>, input: number, stamp: Stamp): void {
    const { plan } = from;
    if (isScan(plan)) {
      const [live, match] = [this.#live, matchOf(to)];
      // An outlet takes a tick whole.
      const seed = (to instanceof RunningBox && live.lazily(plan.source, match)) || live.contents(plan.source, match);
      const arrow = this.#passing(undefined, to, input, stamp);
      if (Array.isArray(seed)) arrow.send(stamp, seed, live.ctiOf(plan.source));
      else arrow.pour(stamp, seed, live.ctiOf(plan.source));
    } else if (from.stateful) {
      from.snapshot(stamp, this.#passing(from, to, input, stamp));
    } else {
      let copy = this.#copies.get(from);
      if (!copy) {
        this.#copies.set(from, (copy = this.#make(plan)));
        for (const [index, below] of from.inputs.entries()) this.#seed(below, copy, index, stamp);
      }
      copy.readers.add(this.#passing(copy, to, input, stamp));
    }
  }

  #passing(from: Step<Payload> | undefined, to: Step<Payload>, input: number, stamp: Stamp): Arrow<Payload> {
    const arrow = new Arrow(from, to, input, from instanceof RunningBox && from.stateful ? matchOf(to) : undefined);
    this.#network.closeAfter(arrow, stamp.tick);
    return arrow;
  }

  /** A running box without state that does the same with the same inputs. */
  #twin(plan: Plan<Payload>, inputs: RunningBox<Payload>[]): RunningBox<Payload> | undefined {
    return this.#offered(plan).find((box) => !box.stateful && box.inputs.every((from, i) => from === inputs[i]));
  }

  /** A running box whose contents are right from the live CTI on. */
  #seedable(plan: Plan<Payload>): RunningBox<Payload> | undefined {
    return this.#offered(plan).find(
      (box) => box.canSnapshot && isDeepEnough(box, plan) && this.#shortfall(box) <= SEED_REACH_MS,
    );
  }

  /** By how much a box's contents begin later than a source's: it may be new, or ahead of the live CTI. */
  #shortfall(box: RunningBox<Payload>): number {
    const cti = this.#ctiOf(box.plan);
    return cti === -Infinity ? 0 : Math.max(0, box.rightFrom + SEED_REACH_MS - cti, this.#ctiDue(box) - cti);
  }

  /** The CTI that a box will have given when it has done all that is queued. */
  #ctiDue(box: RunningBox<Payload>): number {
    if (isScan(box.plan)) return this.#live.ctiOf(box.plan.source);
    return box.ctiAfter(Math.min(...box.inputs.map((input) => this.#ctiDue(input))));
  }

  #offered(plan: Plan<Payload>): RunningBox<Payload>[] {
    return this.#network.offered(this.#keyOf(plan)).filter(({ isExact }) => isExact);
  }

  /** How far the plan looks back from the nearest contents. */
  #reach(plan: Plan<Payload>): number {
    if (isScan(plan)) return 0;
    const running = this.#seedable(plan);
    if (running) return this.#shortfall(running);
    return (plan.lookBackMs ?? 0) + Math.max(0, ...plan.inputs.map((input) => this.#reach(input)));
  }

  #ctiOf(plan: Plan<Payload>): number {
    return Math.max(...sourcesOf(plan).map((source) => this.#live.ctiOf(source)));
  }

  #make(plan: Plan<Payload>): RunningBox<Payload> {
    const box = new RunningBox(this.#floor, plan);
    this.#made.push(box);
    return box;
  }

  #once(plan: Plan<Payload>, place: () => RunningBox<Payload>): RunningBox<Payload> {
    const key = this.#keyOf(plan);
    const box = this.#placed.get(key) ?? place();
    this.#placed.set(key, box);
    return box;
  }

  #keyOf(plan: Plan<Payload>): string {
    if (isScan(plan)) return sourceKey(plan.source);
    let key = this.#keys.get(plan);
    if (key === undefined) {
      const since = plan.lookBackMs === Infinity ? String(this.#since) : "";
      const parts = [plan.kind, plan.signature, since, ...plan.inputs.map((input) => this.#keyOf(input))];
      this.#keys.set(plan, (key = createHash("sha256").update(JSON.stringify(parts)).digest("base64")));
    }
    return key;
  }
}

function keptBy<Payload>(store: RunningBox<Payload>): number {
  return (store.operator as SharedRows<Payload>).keeps;
}

function isDeepEnough<Payload>(box: RunningBox<Payload>, plan: Plan<Payload>): boolean {
  return !isStore(plan) || plan.depth <= keptBy(box);
}

function matchOf<Payload>(step: Step<Payload>): Match<Payload> | undefined {
  const box = step instanceof RunningBox ? (step as RunningBox<Payload>).box : undefined;
  return box?.inputs.length === 1 ? box.match : undefined;
}

function follow<Payload>(from: Step<Payload>, to: Step<Payload>, input: number): Arrow<Payload> {
  const arrow = new Arrow(from, to, input, matchOf(to));
  from.readers.add(arrow);
  return arrow;
}
