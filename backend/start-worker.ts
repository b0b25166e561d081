import { Worker, type WorkerOptions } from "node:worker_threads";

/** Starts a worker from the URL of its TypeScript source, or from what that was compiled to if this file was. */
export function startWorker(source: URL, workerData: unknown, options: WorkerOptions = {}): Worker {
  if (!import.meta.url.endsWith(".ts"))
    return new Worker(new URL(source.href.replace(/\.ts$/, ".js")), { ...options, workerData });
  // Node 20 does not pass a TypeScript loader on to a worker.
  const loader = `import("tsx/esm/api").then(({ register }) => (register(), import(${JSON.stringify(source)})))`;
  return new Worker(loader, { ...options, eval: true, workerData });
}
