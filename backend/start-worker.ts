import { once } from "node:events";
import { existsSync } from "node:fs";
import { Worker, type WorkerOptions } from "node:worker_threads";

/** Starts a worker from the URL of its TypeScript source, or in a build from what that was compiled to. */
export function startWorker(source: URL, workerData: unknown, options: WorkerOptions = {}): Worker {
  if (!existsSync(source)) return new Worker(new URL(source.href.replace(/\.ts$/, ".js")), { ...options, workerData });
  // Node 20 does not pass a TypeScript loader on to a worker.
  const loader = `import("tsx/esm/api").then(({ register }) => (register(), import(${JSON.stringify(source)})))`;
  return new Worker(loader, { ...options, eval: true, workerData });
}

/** A worker's next message. It rejects if the worker fails or just ends first, which would otherwise be waited out. */
export async function nextMessage<Message>(worker: Worker, signal?: AbortSignal): Promise<Message> {
  const done = new AbortController();
  const ended = once(worker, "exit", { signal: done.signal }).then(([code]) => {
    throw new Error(`its thread ended with code ${code}`);
  });
  try {
    const either = signal ? AbortSignal.any([signal, done.signal]) : done.signal;
    return ((await Promise.race([once(worker, "message", { signal: either }), ended])) as [Message])[0];
  } finally {
    done.abort();
  }
}
