import { MessageChannel, type Worker } from "node:worker_threads";
import pg from "pg";
import { nextMessage, startWorker } from "../start-worker.ts";
import { Turns } from "../traffic/turns.ts";
import { shared, type Database } from "./database.ts";
import type { WorkerRequest } from "./embedded-worker.ts";
import { PortSocket } from "./port-socket.ts";
import { StoreError } from "./store-error.ts";
import { startUpkeep } from "./upkeep.ts";

async function startDatabase(folder: string): Promise<Worker> {
  const worker = startWorker(new URL("./embedded-worker.ts", import.meta.url), folder);
  try {
    await nextMessage(worker);
  } catch (error) {
    throw new StoreError(`Cannot open the embedded database in ${folder}: ${(error as Error).message}`);
  }
  return worker;
}

/** PGlite in a worker. The caller holds the folder's lock. */
export async function openEmbeddedDatabase(folder: string, onError: (error: unknown) => void): Promise<Database> {
  let worker: Worker | undefined;
  // Two at once on one folder would corrupt it.
  const start = shared(async () => {
    worker ??= (await startDatabase(folder))
      .on("message", (lastWords: string) => onError(new Error(lastWords)))
      .on("error", onError)
      .on("exit", () => (worker = undefined));
  });
  await start();

  const stream = () => {
    const { port1, port2 } = new MessageChannel();
    if (worker) worker.postMessage({ port: port2 } satisfies WorkerRequest, [port2]);
    else port2.close();
    return new PortSocket(port1);
  };
  // PGlite has one session. Everything is spelled out so that no PG* variable of the environment has a say.
  const session = { user: "postgres", database: "postgres", ssl: false, max: 1, idleTimeoutMillis: 0 };
  const pool = new pg.Pool({ ...session, stream }).on("error", onError);

  const stopUpkeep = startUpkeep(pool, onError);

  let reclaiming: Promise<unknown> | undefined;
  const reclaim = shared(async () => {
    if (!pool.ending) await (reclaiming = start());
    await pool.query("SELECT");
  });

  async function close() {
    stopUpkeep();
    await Promise.allSettled([pool.end(), reclaiming]);
    if (!worker) return;
    worker.postMessage("close" satisfies WorkerRequest);
    await new Promise((resolve) => worker?.once("exit", resolve));
  }
  return { pool, oneSession: true, rewrites: new Turns(), reclaim, close };
}
