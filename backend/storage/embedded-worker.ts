/** The thread that PGlite runs in. It speaks PostgreSQL's wire protocol, one exchange a message. */
import { parentPort, workerData, type MessagePort } from "node:worker_threads";
import { onPanic, openDurablePglite } from "./pglite.ts";

export type WorkerRequest = { port: MessagePort } | "close";

const database = await openDurablePglite(workerData as string);
onPanic(database, ({ message }) => {
  parentPort?.postMessage(`The embedded database gave up, as it does when its disk is full or failing: ${message}`);
  return process.exit(1);
});
let queue: Promise<unknown> = Promise.resolve();
const inTurn = (work: () => Promise<unknown>) => void (queue = queue.then(work));

parentPort?.on("message", (request: WorkerRequest) => {
  if (request === "close") return inTurn(() => database.close().then(() => process.exit(0)));
  request.port.on("message", (bytes: Uint8Array) =>
    inTurn(async () => request.port.postMessage((await database.execProtocolRaw(bytes)).slice())),
  );
});
parentPort?.postMessage("ready");
