import { setImmediate } from "node:timers/promises";

/** How long other requests may have to wait for long work on the main thread. */
const SLICE_MS = 15;

/** Runs work that pauses often, and lets the event loop turn between slices of it. */
export async function inSlices<Result>(work: Generator<unknown, Result>, signal?: AbortSignal): Promise<Result> {
  for (let until = performance.now() + SLICE_MS; ;) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() < until) continue;
    await setImmediate();
    signal?.throwIfAborted();
    until = performance.now() + SLICE_MS;
  }
}
