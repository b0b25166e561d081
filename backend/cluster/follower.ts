import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../protocol/problem.ts";
import type { Entry, LogStream } from "./log-stream.ts";

/** NATS takes up to 9 s to replace a leader, and requests wait that out. */
const CUT_OFF_MS = 12_000;
const PROBE_MS = 500;
const RETRY_MS = 150;
/** A message that is known of but has not come by then is fetched. */
const GAP_MS = 100;
const FETCH_AT_ONCE = 128;
const MOST_IN_GROUP = 2000;

interface Events {
  /** In order, and with none left out. */
  entries: [readonly Entry[]];
  "cut-off": [refusal: Problem];
  "in-touch": [];
  /** The stream no longer has what comes next, so this node has to begin again from history. */
  "left-behind": [];
}

/** Reads the stream in order, and knows whether this node is in touch with its majority. */
export class Follower extends EventEmitter<Events> {
  /** The last position that has been passed on. */
  position: number;
  /** Why this node cannot keep up with the log, while that is so. */
  refusal?: Problem;
  leftBehind = false;
  readonly #stream: LogStream;
  readonly #early = new Map<number, Entry>();
  readonly #waiters = new Set<{ position: number; resolve(): void; reject(refusal: Problem): void }>();
  /** The last position that is known to exist. */
  #known: number;
  #draining = false;
  #fetching = false;
  #failingSince?: number;
  #probing: Promise<unknown> = Promise.resolve();
  #nextProbe?: Promise<number>;
  #stop?: () => void;
  #closed = false;

  constructor(stream: LogStream, position: number) {
    super();
    this.#stream = stream;
    this.position = this.#known = position;
  }

  get behind(): number {
    return this.#known - this.position;
  }

  start(): void {
    if (this.#stop ?? this.#closed) return;
    const stopListening = this.#stream.listen((entry) => this.#take(entry));
    const timer = setInterval(() => void this.#probe().catch(() => {}), PROBE_MS);
    this.#stop = () => {
      stopListening();
      clearInterval(timer);
    };
  }

  /** Resolves once all is passed on that any node had acknowledged before the call. Callers share a round trip. */
  async catchUp(): Promise<void> {
    this.start();
    if (this.refusal) throw this.refusal;
    await this.reach(await this.#probe());
  }

  /** For a position that exists. */
  reach(position: number): Promise<void> {
    if (position <= this.position) return Promise.resolve();
    if (this.refusal) return Promise.reject(this.refusal);
    this.#hearOf(position);
    return new Promise((resolve, reject) => this.#waiters.add({ position, resolve, reject }));
  }

  close(refusal = new Problem("unavailable", "the server is shutting down")): void {
    this.#closed = true;
    this.#stop?.();
    this.#refuse(refusal);
  }

  /** The stream's last position, by a request that has not been sent yet. */
  #probe(): Promise<number> {
    return (this.#nextProbe ??= this.#probing.then(() => {
      this.#nextProbe = undefined;
      const probe = this.#askForLast();
      this.#probing = probe.catch(() => {});
      return probe;
    }));
  }

  async #askForLast(): Promise<number> {
    for (;;) {
      const [askedAt, had] = [performance.now(), this.position];
      try {
        const { first, last } = await this.#stream.state();
        if (last < had) throw new Error(`the stream ends at ${last}, and this node has read up to ${had}`);
        if (first > this.position + 1 && !this.#early.has(this.position + 1)) this.#giveUp();
        if (this.#closed) break;
        this.#failingSince = undefined;
        this.#hearOf(last);
        if (this.refusal) {
          this.refusal = undefined;
          this.emit("in-touch");
        }
        return last;
      } catch (cause) {
        // A process that was itself stopped for long has learned nothing about the network.
        this.#failingSince ??= Math.max(askedAt, performance.now() - CUT_OFF_MS / 4);
        if (!this.refusal && performance.now() > this.#failingSince + CUT_OFF_MS) this.#cutOff(cause);
        if (this.refusal) break;
        await sleep(RETRY_MS);
      }
    }
    throw this.refusal ?? new Error("A follower stopped without a reason");
  }

  #cutOff(cause: unknown): void {
    const detail =
      "this node is cut off from the majority of the NATS servers, so it takes no writes; try another node";
    const refusal = new Problem("unavailable", detail, { cause, retryAfterS: 5 });
    this.#refuse(refusal);
    this.emit("cut-off", refusal);
  }

  #giveUp(): void {
    if (this.#closed) return;
    this.close(new Problem("unavailable", "this node fell behind the log, and is reading it again from history"));
    this.leftBehind = true;
    this.emit("left-behind");
  }

  #refuse(refusal: Problem): void {
    this.refusal = refusal;
    for (const waiter of this.#waiters) waiter.reject(refusal);
    this.#waiters.clear();
  }

  #hearOf(position: number): void {
    this.#known = Math.max(this.#known, position);
    if (this.behind > 0 && !this.#fetching) void this.#fillGaps();
  }

  #take(entry: Entry): void {
    if (entry.position <= this.position) return;
    this.#early.set(entry.position, entry);
    this.#hearOf(entry.position);
    if (entry.position === this.position + 1) this.#drainSoon();
  }

  /** What came in one turn of the event loop is passed on together. */
  #drainSoon(): void {
    if (this.#draining) return;
    this.#draining = true;
    setImmediate(() => {
      this.#draining = false;
      if (!this.#closed) this.#drain();
    });
  }

  #drain(): void {
    const entries: Entry[] = [];
    for (let entry; entries.length < MOST_IN_GROUP && (entry = this.#early.get(this.position + 1));) {
      this.#early.delete(++this.position);
      entries.push(entry);
    }
    if (entries.length > 0) this.emit("entries", entries);
    for (const waiter of this.#waiters) {
      if (waiter.position <= this.position && this.#waiters.delete(waiter)) waiter.resolve();
    }
    if (this.#early.has(this.position + 1)) this.#drainSoon();
  }

  async #fillGaps(): Promise<void> {
    this.#fetching = true;
    for (let fetched = false; !this.#closed && this.behind > 0;) {
      const dueBy = this.#known;
      if (!fetched) await sleep(GAP_MS);
      const missing = [];
      for (let next = this.position + 1; next <= dueBy && missing.length < FETCH_AT_ONCE; next++) {
        if (!this.#early.has(next)) missing.push(next);
      }
      const entries = await Promise.all(missing.map((position) => this.#stream.read(position).catch(() => undefined)));
      for (const entry of entries) if (entry) this.#take(entry);
      fetched = entries.length === FETCH_AT_ONCE && !entries.includes(undefined);
    }
    this.#fetching = false;
  }
}
