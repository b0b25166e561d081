import { startWorker } from "../../../backend/start-worker.ts";

/** For one case. The time is the processor's, so a busy machine changes nothing. */
export const CAPS = { cpuS: 10, heapMb: 512, processMb: 1500 };

const cpuS = () => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1e6;

/** Runs until it is done, or until a case breaks a cap, and then gives that case. */
function runWorker(order, record) {
  const worker = startWorker(new URL("./worker.ts", import.meta.url), order, {
    resourceLimits: { maxOldGenerationSizeMb: CAPS.heapMb, stackSizeMb: 1 },
  });
  let [current, since, fault] = [undefined, 0, undefined];
  const watch = setInterval(() => {
    if (current && cpuS() - since > CAPS.cpuS) fault ??= `took over ${CAPS.cpuS} s`;
    if (process.memoryUsage.rss() > CAPS.processMb * 2 ** 20) fault ??= `took over ${CAPS.processMb} MB`;
    if (fault) void worker.terminate();
  }, 200);
  worker.on("error", ({ message }) => (fault ??= message));
  worker.on("message", (message) => {
    if (message.outcome) record({ ...current, ...message });
    [current, since] = [message.outcome ? undefined : message, cpuS()];
  });
  return new Promise((resolve, reject) =>
    worker.on("exit", () => {
      clearInterval(watch);
      if (current) resolve({ ...current, outcome: "fault", fault: fault ?? "never answered" });
      else if (fault) reject(new Error(fault));
      else resolve(undefined);
    }),
  );
}

/** Gives each reader its good and hostile files and `cases` spoiled ones, and counts what came of them. */
export async function fuzz({ seed, cases, only = undefined, onFault = () => {} }) {
  const [tallies, faults] = [{}, []];
  function record(result) {
    (tallies[result.name] ??= { read: 0, refused: 0, fault: 0 })[result.outcome]++;
    if (!result.fault) return;
    faults.push(result);
    onFault(result);
  }
  for (let from; (from = await runWorker({ seed, cases, only, from }, record));) record(from);
  return { tallies, faults };
}
