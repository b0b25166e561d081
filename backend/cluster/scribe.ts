import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../protocol/problem.ts";
import type { Duty } from "../traffic/duty.ts";
import type { Journal } from "../traffic/journal.ts";
import type { LogRecord } from "../traffic/log.ts";

const MOST_IN_GROUP = 2000;
/** Every node keeps what history lacks, so as to be able to write it. With this much, it takes no more writes. */
const MOST_UNWRITTEN = 200_000;
/** How long a node rests between two looks at history: while a reader waits, while none does, and after a failure. */
const REST_MS = { awaited: 10, holder: 50, idle: 1000, failed: 500 };
/** A reader waits out a change of holder. */
const PATIENCE_MS = 20_000;

export interface HistoryTables {
  append(records: readonly LogRecord[]): Promise<void>;
  lastPosition(): Promise<number>;
  /** The same, after the work that lets this node read and write them from there. */
  refresh(): Promise<number>;
}

/**
 * Copies the log to PostgreSQL while this node holds the duty, and otherwise watches how far that has got. The tables
 * are their own fence: every holder writes the same record at each position, and no position can be written twice.
 */
export class Scribe extends EventEmitter<{ failed: [cause: unknown] }> {
  /** History is whole up to here. */
  written: number;
  /** Up to here this node can also read it. */
  #readable: number;
  readonly #tables: HistoryTables;
  readonly #duty: Duty;
  readonly #waiters = new Set<{ position: number; until: number; resolve(): void; reject(error: Problem): void }>();
  #unwritten: LogRecord[] = [];
  #committed: number;
  #failure?: Problem;
  #wake = new AbortController();
  #closed = false;
  #running?: Promise<void>;

  constructor(tables: HistoryTables, duty: Duty, written: number) {
    super();
    this.#tables = tables;
    this.#duty = duty;
    this.written = this.#readable = this.#committed = written;
  }

  get backlog(): number {
    return this.#unwritten.length;
  }

  get objection(): Problem | undefined {
    if (this.backlog < MOST_UNWRITTEN) return undefined;
    return new Problem("unavailable", "history in PostgreSQL is too far behind the log", { retryAfterS: 5 });
  }

  follow(journal: Journal): void {
    // First, so that whoever else hears of a record can wait for history to have it.
    journal.prependListener("committed", (group) => {
      const wasIdle = this.backlog === 0;
      this.#committed = journal.committed.position;
      for (const { record } of group) if (record.position > this.written) this.#unwritten.push(record);
      if (wasIdle && this.#duty.held) this.#wake.abort();
    });
    this.#running = this.#run();
  }

  /** Resolves once history holds a position, or all that this node has applied if that is less. */
  readonly reach = (wanted = Infinity): Promise<void> | undefined => {
    const position = Math.min(wanted, this.#committed);
    if (position <= this.#readable) return undefined;
    if (this.#closed) return Promise.reject(new Problem("unavailable", "the server is shutting down"));
    if (this.#waiters.size === 0) this.#wake.abort();
    const until = performance.now() + PATIENCE_MS;
    return new Promise((resolve, reject) => this.#waiters.add({ position, until, resolve, reject }));
  };

  /** A holder writes what it has first. */
  async close(): Promise<void> {
    if (this.#duty.held && !this.#failure) await this.reach()?.catch(() => {});
    this.#closed = true;
    this.#wake.abort();
    await this.#running;
    this.#failure = new Problem("unavailable", "the server is shutting down");
    this.#answer();
  }

  async #run(): Promise<void> {
    while (!this.#closed) {
      this.#wake = new AbortController();
      if (this.backlog > 0 || this.#waiters.size > 0) await this.#step();
      this.#answer();
      const isAwaited = this.#waiters.size > 0 || this.backlog >= MOST_IN_GROUP;
      const isWriting = this.#duty.held && this.backlog > 0;
      const state = this.#failure ? "failed" : isAwaited ? "awaited" : isWriting ? "holder" : "idle";
      if (state === "awaited" && isWriting) continue;
      const signal = state === "failed" ? undefined : this.#wake.signal;
      await sleep(REST_MS[state], undefined, { signal }).catch(() => {});
    }
  }

  async #step(): Promise<void> {
    try {
      const writes = this.#duty.held && this.backlog > 0;
      if (writes && this.#readable === this.written) this.written = this.#readable = await this.#write();
      else if (writes || this.#waiters.size > 0) this.written = this.#readable = await this.#tables.refresh();
      else this.written = await this.#tables.lastPosition();
      this.#failure = undefined;
    } catch (cause) {
      if (!this.#failure) this.emit("failed", cause);
      this.#failure = new Problem("unavailable", "history in PostgreSQL cannot be reached; try again", { cause });
    }
    const done = this.written - (this.#unwritten.at(0)?.position ?? Infinity) + 1;
    if (done > 0) this.#unwritten = this.#unwritten.slice(done);
  }

  async #write(): Promise<number> {
    const group = this.#unwritten.slice(0, MOST_IN_GROUP);
    try {
      await this.#tables.append(group);
      return group[group.length - 1].position;
    } catch (error) {
      // The last holder may have got further than this node knew.
      const written = await this.#tables.refresh();
      if (written === this.written) throw error;
      return written;
    }
  }

  #answer(): void {
    for (const waiter of this.#waiters) {
      if (waiter.position <= this.#readable) waiter.resolve();
      else if (this.#failure) waiter.reject(this.#failure);
      else if (performance.now() > waiter.until)
        waiter.reject(new Problem("unavailable", "no node is writing the log to history; try again"));
      else continue;
      this.#waiters.delete(waiter);
    }
  }
}
