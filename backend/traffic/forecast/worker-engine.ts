import { once } from "node:events";
import type { Worker } from "node:worker_threads";
import { startWorker } from "../../start-worker.ts";
import type { Engine, PassRequest, PassResult } from "./pass.ts";

/** Runs passes in a thread of its own, over the buffer of a loaded map. */
export class WorkerEngine implements Engine {
  readonly #map: SharedArrayBuffer;
  #worker: Worker | undefined;

  constructor(map: SharedArrayBuffer) {
    this.#map = map;
    this.#start();
  }

  /** If the worker fails, so does the pass, and the next one begins with a new worker that knows no trips. */
  async pass(request: PassRequest): Promise<PassResult> {
    const worker = this.#worker ?? this.#start();
    worker.postMessage(request);
    const [result] = (await once(worker, "message")) as [PassResult];
    return result;
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
  }

  #start(): Worker {
    const worker = startWorker(new URL("./pass-worker.ts", import.meta.url), this.#map);
    worker.on("error", () => (this.#worker = undefined));
    return (this.#worker = worker);
  }
}
