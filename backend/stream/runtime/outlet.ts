import type { Change } from "../events.ts";
import { NetChanges } from "./net-changes.ts";
import type { Stamp } from "./queue.ts";
import { Step, TURN_ROWS, type Floor, type Turn } from "./step.ts";

/** The whole effect of one or more epochs. */
export interface Delivery<Payload> {
  changes: readonly Change<Payload>[];
  /** Holds after the changes. */
  cti: number;
  /** The last of those epochs. */
  epoch: number;
  /** The share of the input that is being read, if that is not all. */
  rate?: number;
  /** Rows were left out, or a constraint was broken, and the result may still show it. */
  approximate?: boolean;
}

export interface Stop {
  /** A suspended query can be started again from history. One that failed would fail again. */
  kind: "suspended" | "failed";
  message: string;
}

export interface Sink<Payload> {
  deliver(delivery: Delivery<Payload>): void;
  /** The query is gone from the runtime, and nothing more comes. */
  stop(reason: Stop): void;
  /** How many rows it holds, which count against the query's budget. */
  readonly size: number;
}

/** The end of a query, where rows wait until their epoch is whole. */
export abstract class Outlet<Payload> extends Step<Payload> {
  readonly sink: Sink<Payload>;
  /** When it made its first delivery. */
  openedAt: number | undefined;
  /** A large epoch that takes rows back is summed up as it comes, and does not wait in the queue. */
  #net: NetChanges<Payload> | undefined;
  #netted: Stamp | undefined;

  constructor(floor: Floor<Payload>, sink: Sink<Payload>, heft: number) {
    super(floor, heft, heft);
    this.sink = sink;
  }

  get size(): number {
    return this.sink.size + (this.#net?.size ?? 0);
  }

  override get isPressing(): boolean {
    return this.#net !== undefined && this.inlets.some(({ queue }) => queue.rows > 0);
  }

  get #isNetting(): boolean {
    return this.#net !== undefined && this.inlets.some(({ queue }) => queue.first && queue.first === this.oldest);
  }

  protected get gathers(): number {
    return this.#isNetting ? 0 : Infinity;
  }

  protected override notice(changes: readonly Change<Payload>[]): void {
    if (this.#net || this.queuedRows < TURN_ROWS) return;
    if (changes.every(({ kind }) => kind === "insert")) return;
    this.#net = new NetChanges();
    this.floor.rerank();
  }

  protected override findOldest(): Stamp | undefined {
    return this.#netted ?? super.findOldest();
  }

  protected abstract mark(delivery: Delivery<Payload>, latencyMs: number): void;

  protected work(first: Stamp, turn: Turn): void {
    if (this.#isNetting) return this.#addToNet(first, turn);
    const parts: (readonly Change<Payload>[])[] = this.#net ? [this.#net.changes] : [];
    this.#net = this.#net && this.queuedRows >= TURN_ROWS ? new NetChanges() : undefined;
    this.#netted = undefined;
    let rows = 0;
    let epoch: number;
    do {
      const stamp = this.oldest!;
      for (const { queue } of this.inlets) {
        while (queue.first === stamp) {
          const { changes, cti = -Infinity } = queue.take(Infinity);
          if (changes.length > 0) parts.push(changes);
          rows += changes.length;
          this.cti = Math.max(this.cti, cti);
        }
      }
      epoch = stamp.epoch;
      this.oldest = this.findOldest();
    } while (!this.#net && rows < TURN_ROWS && this.canRun());
    turn.rowsIn += rows;
    turn.rowsOut += rows;
    this.openedAt ??= turn.now;
    const delivery = {
      changes: parts.length === 1 ? parts[0] : ([] as Change<Payload>[]).concat(...parts),
      cti: this.cti,
      epoch,
    };
    this.mark(delivery, turn.now - first.at);
    this.sink.deliver(delivery);
  }

  #addToNet(stamp: Stamp, turn: Turn): void {
    const { changes, cti = -Infinity } = this.inlets.find(({ queue }) => queue.first === stamp)!.queue.take(512);
    for (const change of changes) this.#net!.add(change);
    this.#netted = stamp;
    this.cti = Math.max(this.cti, cti);
    turn.rowsIn += changes.length;
  }
}
