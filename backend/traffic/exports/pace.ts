import { setImmediate } from "node:timers/promises";

/** How long other requests may have to wait for an export. */
const SLICE_MS = 10;

/** Keeps long work from holding up the main thread, and ends it once nobody waits for it. */
export class Pace {
  readonly #signal: AbortSignal;
  #until = performance.now() + SLICE_MS;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  get due(): boolean {
    return performance.now() >= this.#until;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.#signal.throwIfAborted();
    this.#until = performance.now() + SLICE_MS;
  }
}
