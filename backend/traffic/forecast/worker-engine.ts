import type { Worker } from "node:worker_threads";
import { Problem } from "../../protocol/problem.ts";
import { nextMessage, startWorker } from "../../start-worker.ts";
import type { Engine, PassRequest, PassResult } from "./pass.ts";

/** Runs passes in a thread of its own, over the buffer of a loaded map. */
export class WorkerEngine implements Engine {
  readonly #map: SharedArrayBuffer;
  #worker: Worker | undefined;
  #closed = false;

  constructor(map: SharedArrayBuffer) {
    this.#map = map;
    this.#start();
  }

  /** If the worker has failed since the last pass, or fails now, so does this one. The next has a worker that knows no trips. */
  async pass(request: PassRequest): Promise<PassResult> {
    try {
      if (!this.#worker) throw new Error("The forecast's thread has ended");
      this.#worker.postMessage(request);
      return await nextMessage<PassResult>(this.#worker);
    } catch (error) {
      void this.#worker?.terminate();
      if (!this.#closed) this.#start();
      throw new Problem("unavailable", "the forecast's thread failed; try again", { cause: error });
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#worker?.terminate();
  }

  #start(): void {
    const worker = startWorker(new URL("./pass-worker.ts", import.meta.url), this.#map);
    const lose = () => void (this.#worker === worker && (this.#worker = undefined));
    this.#worker = worker.on("error", lose).on("exit", lose);
  }
}
