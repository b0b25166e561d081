import { EventEmitter } from "node:events";
import { setImmediate, setTimeout } from "node:timers/promises";
import { Problem } from "../protocol/problem.ts";
import type { Applied, LiveWindow } from "./live-window.ts";
import type { LogRecord, Mark, Store } from "./log.ts";

const MOST_IN_GROUP = 2000;
const RETRY_MS = 500;
/** A seal need only outlast the requests that had already read the trip. */
const SEALS_KEPT = 50_000;

interface Events {
  committed: [readonly Applied[]];
  failed: [unknown];
  recovered: [];
  /** What the store took for a commit. */
  timed: [seconds: number];
  /** These trips are no more, and their ids may come to name others. Whoever holds anything of them lets go of it. */
  reduced: [ids: ReadonlySet<string>, cause: "retention" | "erasure"];
  /** Without an owner, everybody's vehicle of that id. */
  "vehicle-erased": [id: string, owner?: string];
}

interface Waiter {
  position: number;
  resolve(): void;
  reject(error: Problem): void;
}

/**
 * Writes the log. A record is applied to memory at once, so that it counts for the very next decision, and is
 * committed with whatever else came while the last commit was under way. Nothing may leave the process before then:
 * whoever has read or written memory awaits `settled()` before answering.
 *
 * If a commit fails, memory goes back to the last committed record, and writes are refused until the store answers.
 */
export class Journal extends EventEmitter<Events> {
  readonly live: LiveWindow;
  readonly #store: Store;
  #committed: Mark;
  #pending: Applied[] = [];
  #waiters: Waiter[] = [];
  #writing?: Promise<void>;
  #refusal?: Problem;
  #closed = false;
  /** The positions at which the sealed trips were booked, the newer lot first. */
  #sealed = [new Set<number>(), new Set<number>()];

  constructor(live: LiveWindow, store: Store) {
    super();
    this.setMaxListeners(32); // Most parts of the server follow the log.
    this.live = live;
    this.#store = store;
    this.#committed = live.mark;
  }

  get committed(): Mark {
    return this.#committed;
  }

  get writable(): boolean {
    return !this.#refusal;
  }

  append(record: LogRecord): void {
    if (this.#refusal) throw this.#refusal;
    const last = this.live.mark;
    const inOrder = record.position === last.position + 1 && record.knownAt >= last.knownAt && record.cti >= last.cti;
    if (!inOrder || (record.trip && record.trip.effectiveAt < last.cti)) {
      throw new RangeError(`Record ${record.position} would undo a promise of record ${last.position}`);
    }
    if (record.trip && record.bookedPosition !== record.position && this.#isSealed(record.bookedPosition)) {
      throw new Problem("trip-gone", `id: trip "${record.trip.id}" is being erased or reduced to counts`);
    }
    this.#pending.push(this.live.apply(record));
    this.#writing ??= this.#write();
  }

  /** Refuses any further revision of these trips, which would count on top of what they are reduced to. */
  seal(trips: readonly { bookedPosition: number }[]): void {
    if (this.#sealed[0].size > SEALS_KEPT) this.#sealed = [new Set(), this.#sealed[0]];
    for (const { bookedPosition } of trips) this.#sealed[0].add(bookedPosition);
  }

  /** Resolves once all that memory holds now is committed, and rejects if some of it is taken back. */
  settled(): Promise<void> {
    const { position } = this.live.mark;
    if (position === this.#committed.position) return Promise.resolve();
    return new Promise((resolve, reject) => this.#waiters.push({ position, resolve, reject }));
  }

  /** Runs something that reads or writes memory, and gives its result, or its error, once that has settled. */
  async answer<Result>(work: () => Result): Promise<Result> {
    try {
      return work();
    } finally {
      await this.settled();
    }
  }

  /** Asks the store whether it is there. If not, writes are refused as after a failed commit, without waiting for one. */
  async check(): Promise<boolean> {
    if (this.#refusal) return false;
    try {
      await this.#store.check?.();
      return this.writable;
    } catch (error) {
      if (this.writable) this.#writing ??= this.#recoverFrom(error).then(() => this.#write());
      return false;
    }
  }

  /** Commits what is pending, and takes no more. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#refusal ??= new Problem("unavailable", "the server is shutting down");
    await this.#writing;
  }

  #isSealed(bookedPosition: number): boolean {
    return this.#sealed.some((lot) => lot.has(bookedPosition));
  }

  async #write(): Promise<void> {
    await setImmediate(); // Lets the requests that arrived together share a commit.
    while (this.#pending.length > 0) {
      const group = this.#pending.slice(0, MOST_IN_GROUP);
      const begun = performance.now();
      try {
        await this.#store.append(group.map(({ record }) => record));
      } catch (error) {
        await this.#recoverFrom(error);
        continue;
      }
      this.#pending.splice(0, group.length);
      this.emit("timed", (performance.now() - begun) / 1000);
      this.#announce(group);
    }
    this.#writing = undefined;
  }

  #announce(group: readonly Applied[]): void {
    this.#committed = group[group.length - 1].record;
    const waiting = this.#waiters.findIndex(({ position }) => position > this.#committed.position);
    for (const waiter of this.#waiters.splice(0, waiting < 0 ? Infinity : waiting)) waiter.resolve();
    this.live.forget(this.#committed);
    this.emit("committed", group);
  }

  async #recoverFrom(cause: unknown): Promise<void> {
    const detail = "the store failed, so nothing is being written; send the request again, with the same id or seq";
    this.#refusal = new Problem("unavailable", detail, { cause });
    this.live.undo(this.#pending.splice(0), this.#committed);
    for (const waiter of this.#waiters.splice(0)) waiter.reject(this.#refusal);
    this.emit("failed", cause);
    while (!this.#closed) {
      // A commit can succeed and its answer be lost, so the store may hold more than was acknowledged.
      const records = await this.#store.recover(this.#committed.position).catch(() => undefined);
      if (records && !this.#closed) {
        if (records.length > 0) this.#announce(records.map((record) => this.live.apply(record)));
        this.#refusal = undefined;
        this.emit("recovered");
        return;
      }
      await setTimeout(RETRY_MS);
    }
  }
}
