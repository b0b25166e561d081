import { parentPort, workerData } from "node:worker_threads";
import { openMap } from "../../../routing/load-map.ts";
import { LocalEngine, type PassRequest } from "./pass.ts";

const engine = new LocalEngine(openMap(workerData as SharedArrayBuffer).graph);

parentPort?.on("message", (request: PassRequest) => {
  const result = engine.pass(request);
  const { index, keys, values } = result.timetable;
  parentPort?.postMessage(
    result,
    [index, keys, values].map(({ buffer }) => buffer as ArrayBuffer),
  );
});
