import { setImmediate, setTimeout } from "node:timers/promises";
import { Problem } from "../protocol/problem.ts";
import type { Applied } from "./live-window.ts";
import type { LogRecord, Store } from "./log.ts";
import type { Announcer, Writer } from "./writer.ts";

const MOST_IN_GROUP = 2000;
const RETRY_MS = 500;

interface Waiter {
  position: number;
  resolve(): void;
  reject(error: Problem): void;
}

/**
 * Writes a log that has no other writer. A record is applied to memory at once, so that it counts for the very next
 * decision, and is committed with whatever else came while the last commit was under way.
 *
 * If a commit fails, memory goes back to the last committed record, and writes are refused until the store answers.
 */
export class SoleWriter implements Writer {
  readonly defers = false;
  refusal: Problem | undefined;
  readonly #journal: Announcer;
  readonly #store: Store;
  #pending: Applied[] = [];
  #waiters: Waiter[] = [];
  #writing?: Promise<void>;
  #closed = false;

  constructor(journal: Announcer, store: Store) {
    this.#journal = journal;
    this.#store = store;
  }

  get uncommitted(): number {
    return this.#pending.length;
  }

  get nextSerial(): number {
    return this.#journal.live.mark.position;
  }

  append(record: LogRecord): undefined {
    this.#pending.push(this.#journal.live.apply(record));
    this.#writing ??= this.#write();
  }

  settled(): Promise<void> {
    const { position } = this.#journal.live.mark;
    if (position === this.#journal.committed.position) return Promise.resolve();
    return new Promise((resolve, reject) => this.#waiters.push({ position, resolve, reject }));
  }

  /** Asks the store whether it is there. If not, writes are refused as after a failed commit, without waiting for one. */
  async check(): Promise<boolean> {
    if (this.refusal) return false;
    try {
      await this.#store.check?.();
    } catch (error) {
      this.#doubt(error);
      return false;
    }
    return this.#isWritable();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.refusal ??= new Problem("unavailable", "the server is shutting down");
    await this.#writing;
  }

  #isWritable(): boolean {
    return !this.refusal;
  }

  #doubt(cause: unknown): void {
    if (this.#isWritable()) this.#writing ??= this.#recoverFrom(cause).then(() => this.#write());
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
      this.#journal.emit("timed", (performance.now() - begun) / 1000);
      this.#announce(group);
    }
    this.#writing = undefined;
  }

  #announce(group: readonly Applied[]): void {
    const reached = group[group.length - 1].record.position;
    const waiting = this.#waiters.findIndex(({ position }) => position > reached);
    for (const waiter of this.#waiters.splice(0, waiting < 0 ? Infinity : waiting)) waiter.resolve();
    this.#journal.announce(group);
  }

  async #recoverFrom(cause: unknown): Promise<void> {
    const journal = this.#journal;
    const detail = "the store failed, so nothing is being written; send the request again, with the same id or seq";
    this.refusal = new Problem("unavailable", detail, { cause });
    journal.live.undo(this.#pending.splice(0), journal.committed);
    for (const waiter of this.#waiters.splice(0)) waiter.reject(this.refusal);
    journal.emit("failed", cause);
    const isClosed = () => this.#closed;
    while (!isClosed()) {
      // A commit can succeed and its answer be lost, so the store may hold more than was acknowledged.
      const records = await this.#store.recover(journal.committed.position).catch(() => undefined);
      if (records && !isClosed()) {
        if (records.length > 0) this.#announce(records.map((record) => journal.live.apply(record)));
        this.refusal = undefined;
        journal.emit("recovered");
        return;
      }
      await setTimeout(RETRY_MS);
    }
  }
}
