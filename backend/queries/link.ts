import { EventEmitter } from "node:events";
import type { Worker } from "node:worker_threads";
import { reasonOf } from "../cql/error.ts";
import { Problem } from "../protocol/problem.ts";
import type { Stop } from "../protocol/queries.ts";
import { startWorker } from "../start-worker.ts";
import type { History, LogRecord } from "../traffic/log.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { Engine } from "./engine/engine.ts";
import type { EngineSettings, EngineStart } from "./engine/worker.ts";
import { Line, type Arguments, type Names } from "./line.ts";
import { hostOf } from "./log-host.ts";

/** A thread that has answered nothing for so many checks is in an endless loop, as a user's function can be. */
const CHECK_MS = 5000;
const MOST_MISSED_CHECKS = 12;

interface Thread {
  worker: Worker;
  line: Line<Engine>;
  ended: AbortController;
  watch?: NodeJS.Timeout;
}

export type LinkSettings = EngineSettings & Pick<EngineStart, "definitions" | "policy" | "urgent">;

export interface LinkEvents {
  lost: [cause: unknown];
  restarted: [];
  stopped: [id: string, reason: Stop, metOutage: boolean];
}

/**
 * The server's end of a thread in which queries run. The thread starts with the first call, and is sent every record
 * that is committed from then on, so a call sees all that was committed before it. It emits `lost` if the thread dies;
 * the next call starts another, which knows no queries.
 */
export class EngineLink extends EventEmitter<LinkEvents> {
  readonly #traffic: Traffic;
  readonly #store: History;
  readonly #startWith: () => LinkSettings;
  #thread?: Thread;
  #unsent: LogRecord[] = [];
  #closed = false;

  constructor(traffic: Traffic, store: History, startWith: () => LinkSettings) {
    super();
    this.#traffic = traffic;
    this.#store = store;
    this.#startWith = startWith;
    traffic.journal.on("committed", (group) => {
      if (!this.#thread) return;
      // After the answers to those who wrote them.
      if (this.#unsent.length === 0) setImmediate(() => this.#flush());
      for (const { record } of group) this.#unsent.push(record);
    });
    for (const event of ["pass", "adopted"] as const) traffic.lookout.on(event, () => this.tell("forecastChanged"));
  }

  get started(): boolean {
    return this.#thread !== undefined;
  }

  readonly call: Line<Engine>["call"] = (name, ...values) => {
    if (this.#closed) return Promise.reject(new Problem("unavailable", "the server is shutting down"));
    this.#flush();
    return (this.#thread ??= this.#start()).line.call(name, ...values);
  };

  /** For news that a thread that starts later has no need of. */
  tell<Name extends Names<Engine>>(name: Name, ...values: Arguments<Engine[Name]>): void {
    if (this.#thread) this.call(name, ...values).catch(() => {});
  }

  /** Ends the thread, and emits `restarted` for a new one to begin. */
  async restart(cause: string): Promise<void> {
    if (!this.#thread) return;
    const ending = this.#end(
      this.#thread,
      new Problem("unavailable", `queries are starting again, since ${cause}; ask again`),
    );
    this.emit("restarted");
    await ending;
  }

  /** Ends a thread that runs nothing. The next call starts another. */
  rest(): Promise<void> {
    return this.#end(this.#thread, new Problem("unavailable", "the query no longer runs here"));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#end(this.#thread, new Problem("unavailable", "the server is shutting down"));
  }

  #flush(): void {
    if (this.#unsent.length > 0) this.#thread?.line.call("committed", this.#unsent.splice(0)).catch(() => {});
  }

  #start(): Thread {
    const { atlas, journal } = this.#traffic;
    const retired = atlas.retired.map((segment) => atlas.describe(segment));
    const { position, knownAt, cti } = journal.committed;
    const start: EngineStart = {
      ...this.#startWith(),
      retired,
      edits: atlas.roads.edits,
      mark: { position, knownAt, cti },
    };
    const worker = startWorker(new URL("./engine/worker.ts", import.meta.url), start, {
      // Room for the live trips and for garbage, besides what queries may hold.
      resourceLimits: { maxOldGenerationSizeMb: 3072 + 2 * (start.memoryMb ?? 1024) },
    });
    const thread: Thread = { worker, line: new Line(worker), ended: new AbortController() };
    thread.line.serve(
      hostOf(this.#traffic, this.#store, (...stop) => this.emit("stopped", ...stop), thread.ended.signal),
    );

    let missed = 0;
    worker.on("message", () => (missed = 0));
    worker.on("error", (error) => this.#lose(thread, error));
    worker.on("exit", (code) => this.#lose(thread, new Error(`it ended with code ${code}`)));
    thread.watch = setInterval(() => {
      if (++missed > MOST_MISSED_CHECKS) this.#lose(thread, new Error("it stopped answering"));
      else this.tell("states", []);
    }, CHECK_MS).unref();
    return thread;
  }

  #lose(thread: Thread, cause: unknown): void {
    if (this.#thread !== thread) return;
    const reason = reasonOf(cause);
    void this.#end(thread, new Problem("unavailable", `the thread that runs queries failed: ${reason}`, { cause }));
    this.emit("lost", cause);
  }

  async #end(thread: Thread | undefined, refusal: Problem): Promise<void> {
    [this.#thread, this.#unsent] = [undefined, []];
    clearInterval(thread?.watch);
    thread?.ended.abort();
    thread?.line.break(refusal);
    await thread?.worker.terminate();
  }
}
