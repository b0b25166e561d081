import { insertOf, type Change, type Row } from "../events.ts";
import { isScan, type Match, type Plan } from "./box.ts";
import { Profile } from "./profile.ts";
import type { Demand } from "./qos.ts";
import { parcelsOf, Queue, type Parcel, type QueueTotal, type Stamp } from "./queue.ts";
import { Readers } from "./readers.ts";

/** What all the steps of a runtime stand on. */
export interface Floor<Payload> {
  now(): number;
  readonly queued: QueueTotal;
  /** The step may have something to do. */
  wake(step: Step<Payload>): void;
  /** Some step has become pressing. */
  rerank(): void;
  /** Stops the queries that the step serves. */
  fail(step: Step<Payload>, error: unknown): void;
  dropped(step: Step<Payload>): void;
}

/** How many plain rows one of a plan's rows weighs. A joined row has the values and the ids of both sides. */
export function heftOf<Payload>(plan: Plan<Payload>): number {
  return isScan(plan) ? 1 : Math.max(1, ...plan.inputs.map(heftOf)) + (plan.multiplies ? 1 : 0);
}

/** Rows that are made only as they are needed, so many at a time. */
export interface LazySeed<Payload> {
  rows: Iterator<Row<Payload>>;
  lotRows: number;
}

/** Carries rows to one input of a step. An input has two while its past comes by another way than its future. */
export class Arrow<Payload> {
  /** Nothing, if rows are put in from outside. */
  readonly from: Step<Payload> | undefined;
  readonly to: Step<Payload>;
  readonly input: number;
  readonly match: Match<Payload> | undefined;
  readonly queue: Queue<Payload>;
  /** It carries only the ticks after this one. */
  after = 0;
  /** It is taken away once it has carried this tick. */
  until = Infinity;
  #carried = 0;
  readonly #givenBefore: number;
  #unread?: { stamp: Stamp; seed: LazySeed<Payload>; cti: number };

  constructor(from: Step<Payload> | undefined, to: Step<Payload>, input: number, match?: Match<Payload>) {
    this.from = from;
    this.to = to;
    this.input = input;
    this.match = match;
    this.queue = new Queue(to.floor.queued);
    this.#givenBefore = from?.profile.rowsOut ?? 0;
    to.inlets.push(this);
  }

  /** The share of its sender's rows that its match lets through. */
  get share(): number {
    if (!this.match || !this.from) return 1;
    return Math.min(1, (this.#carried + 1) / (this.from.profile.rowsOut - this.#givenBefore + 1));
  }

  send(stamp: Stamp, changes: readonly Change<Payload>[], cti?: number): void {
    this.carry(stamp, parcelsOf(changes, this.from?.givenHeft ?? 1), cti);
  }

  /** Sends the first lot. Its reader must `refill` before each take, so that the queue is empty only at the end. */
  pour(stamp: Stamp, seed: LazySeed<Payload>, cti: number): void {
    this.#unread = { stamp, seed, cti };
    this.refill(0);
  }

  /** Goes on with what is being poured, until more than `wanted` rows wait. */
  refill(wanted: number): void {
    while (this.#unread && this.queue.rows <= wanted) {
      const { stamp, seed, cti } = this.#unread;
      const lot: Change<Payload>[] = [];
      for (let next; lot.length < seed.lotRows && !(next = seed.rows.next()).done;) lot.push(insertOf(next.value));
      const isLast = lot.length < seed.lotRows;
      if (isLast) this.#unread = undefined;
      this.send(stamp, lot, isLast ? cti : undefined);
    }
  }

  carry(stamp: Stamp, parcels: readonly Parcel<Payload>[], cti: number | undefined): void {
    if (stamp.tick <= this.after || stamp.tick > this.until || this.to.dropped) return;
    for (const parcel of parcels) {
      this.queue.push(stamp, parcel, parcel === parcels.at(-1) ? cti : undefined);
      this.#carried += parcel.changes.length;
      this.to.arrived(stamp, parcel.changes);
    }
  }
}

/**
 * A place in the running network where work waits: a source, a box or a query's outlet.
 *
 * Every step works in order of tick. No message says that a tick is over, since that would cost every query something
 * for every revision. A step that has work looks instead for older work upstream, and waits for whoever has some.
 */
export abstract class Step<Payload> {
  readonly floor: Floor<Payload>;
  /** Of the rows that it holds, and of those that it gives. */
  readonly heldHeft: number;
  readonly givenHeft: number;
  readonly inlets: Arrow<Payload>[] = [];
  readonly readers = new Readers<Payload, Arrow<Payload>>();
  readonly profile = new Profile();
  /** What the queries that it serves ask for, and how many ask for each. */
  readonly demands = new Map<string, { demand: Demand; count: number }>();
  /** Every step upstream, and then itself. */
  lineage: Step<Payload>[] = [this];
  /** Of the oldest work that waits here. */
  oldest: Stamp | undefined;
  /** The CTI of its output. */
  cti = -Infinity;
  /** Whether the scheduler has it among those that can run. */
  scheduled = false;
  dropped = false;
  /** Its size as the runtime's total has it, and the rows that it has handled since its queries' budgets were checked. */
  countedSize = 0;
  unauditedRows = 0;
  #waiting: Set<Step<Payload>> | undefined;

  constructor(floor: Floor<Payload>, heldHeft: number, givenHeft: number) {
    this.floor = floor;
    this.heldHeft = heldHeft;
    this.givenHeft = givenHeft;
  }

  /** Rows of state. */
  abstract get size(): number;

  /** How many rows of an unfinished tick it wants before it starts on them. */
  protected abstract get gathers(): number;

  /** Does a little of its oldest work, and counts the rows. */
  protected abstract work(stamp: Stamp, turn: Turn): void;

  /** Is shown the changes that have just been queued. */
  protected notice?(changes: readonly Change<Payload>[]): void;

  /** Whether it is cancelling rows against their retractions, which frees memory and so goes first. */
  get isPressing(): boolean {
    return false;
  }

  get queuedRows(): number {
    let rows = 0;
    for (const { queue } of this.inlets) rows += queue.rows;
    return rows;
  }

  arrived(stamp: Stamp, changes: readonly Change<Payload>[]): void {
    this.notice?.(changes);
    if (!this.oldest || stamp.tick < this.oldest.tick) this.oldest = stamp;
    this.floor.wake(this);
  }

  /** A step, this one or upstream, that still has work from before `tick`. */
  behind(tick: number): Step<Payload> | undefined {
    for (const step of this.lineage) if (step.oldest && step.oldest.tick < tick) return step;
    return undefined;
  }

  /** If it has work but must wait, it will be woken. */
  canRun(): boolean {
    if (!this.oldest || this.dropped) return false;
    const { tick } = this.oldest;
    const { gathers } = this;
    if (gathers === 0 && this.inlets.length === 1 && this.inlets[0].queue.first) return true;
    const needed = gathers > 0 && this.queuedRows < gathers ? tick + 1 : tick;
    for (const { from, queue } of this.inlets) {
      const awaited = (queue.last?.tick ?? 0) < needed ? from?.behind(needed) : undefined;
      if (!awaited) continue;
      (awaited.#waiting ??= new Set()).add(this);
      return false;
    }
    return true;
  }

  /** Works until the clock reaches `until`, it has given a turn's worth of rows, or it must wait. */
  takeTurn(start: number, until: number): Turn {
    const turn = { rowsIn: 0, rowsOut: 0, now: start };
    const first = this.oldest!;
    do {
      this.work(this.oldest!, turn);
      this.oldest = this.dropped ? undefined : this.findOldest();
      turn.now = this.floor.now();
    } while (turn.now < until && turn.rowsOut < TURN_ROWS && this.canRun());
    this.profile.record(turn.rowsIn, turn.rowsOut, turn.now - start, turn.now - first.at, turn.now);
    if (this.oldest !== first) this.#release();
    return turn;
  }

  drop(): void {
    this.dropped = true;
    for (const arrow of this.inlets.splice(0)) {
      arrow.from?.readers.delete(arrow);
      arrow.queue.clear();
    }
    this.oldest = undefined;
    this.lineage = [];
    this.floor.dropped(this);
    this.#release();
  }

  /** Stops keeping a dropped step in mind. */
  forget(waiter: Step<Payload>): void {
    this.#waiting?.delete(waiter);
  }

  protected findOldest(): Stamp | undefined {
    let oldest: Stamp | undefined;
    for (const { queue } of this.inlets) {
      const { first } = queue;
      if (first && (!oldest || first.tick < oldest.tick)) oldest = first;
    }
    return oldest;
  }

  protected emit(stamp: Stamp, changes: readonly Change<Payload>[], cti: number | undefined): void {
    const { readers } = this;
    if (changes.length === 0 && cti === undefined) return;
    const parcels = readers.unindexed.size > 0 ? parcelsOf(changes, this.givenHeft, readers.unindexed.size > 1) : [];
    for (const arrow of readers.unindexed) arrow.carry(stamp, parcels, cti);
    if (!readers.indexed) return;
    const sorted = readers.sort(changes, ({ to }, error) => this.floor.fail(to, error));
    if (cti === undefined) for (const [arrow, own] of sorted) arrow.send(stamp, own);
    else for (const arrow of readers.all) if (arrow.match) arrow.send(stamp, sorted.get(arrow) ?? NONE, cti);
  }

  #release(): void {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    if (waiting) for (const step of waiting) this.floor.wake(step);
  }
}

export interface Turn {
  rowsIn: number;
  rowsOut: number;
  now: number;
}

/** About the most rows that a step gives before the scheduler, and the budgets, have their say again. */
export const TURN_ROWS = 4096;

const NONE: readonly never[] = [];
