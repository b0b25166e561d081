import { parentPort, workerData } from "node:worker_threads";
import { openMap } from "../../../routing/load-map.ts";
import { Problem } from "../../protocol/problem.ts";
import { Atlas } from "../atlas.ts";
import { runTrial, type Trial } from "./trial.ts";

const { map, trial } = workerData as { map: SharedArrayBuffer; trial: Trial };
const { graph, router } = openMap(map);

try {
  parentPort?.postMessage({ answer: await runTrial(trial, new Atlas(graph), router) });
} catch (error) {
  if (!(error instanceof Problem)) throw error;
  parentPort?.postMessage({ problem: error.toJSON() });
}
