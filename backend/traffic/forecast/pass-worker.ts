import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { parentPort, workerData } from "node:worker_threads";
import { openMap } from "../../../routing/load-map.ts";
import type { PassRequest } from "./pass.ts";
import { RenewingEngine } from "./renewing-engine.ts";

const LARGE_BYTES = 400e6;
let collectGarbage: (() => void) | undefined;

/** A pass makes a few huge arrays and little else, so the collector would leave the last step's lying through the next. */
function betweenSteps(): void {
  if (getHeapStatistics().external_memory < LARGE_BYTES) return;
  if (!collectGarbage) setFlagsFromString("--expose-gc");
  (collectGarbage ??= runInNewContext("gc") as () => void)();
}

const engine = new RenewingEngine(openMap(workerData as SharedArrayBuffer).graph, { betweenSteps });

parentPort?.on("message", (request: PassRequest) => {
  const result = engine.pass(request);
  const { index, keys, values } = result.timetable;
  parentPort?.postMessage(
    result,
    [index, keys, values].map(({ buffer }) => buffer as ArrayBuffer),
  );
});
