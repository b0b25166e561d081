import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { BUILT } from "../support/build.ts";
import { drawTown } from "../support/town.ts";

const WORKER = `
  const { parentPort, workerData: { entry, buffer, request } } = require("node:worker_threads");
  const loading = entry.endsWith(".ts") ? import("tsx/esm/api").then(({ register }) => register()) : Promise.resolve();
  loading.then(async () => {
    const { graph, router } = (await import(entry)).openMap(buffer);
    parentPort.postMessage({ route: router.route(request), lengths: graph.tables.segments.lengthM });
  });`;

test("a worker routes over the very memory that holds the prepared map", async () => {
  const { buffer, graph, router, request } = await drawTown();
  const entry = new URL(BUILT ? "../../dist/routing/load-map.js" : "../../routing/load-map.ts", import.meta.url).href;
  const worker = new Worker(WORKER, { eval: true, workerData: { entry, buffer, request: request("am") } });
  const [{ route, lengths }] = await once(worker, "message");
  await worker.terminate();

  expect(route).toEqual(router.route(request("am")));
  lengths[0] = 12_345;
  expect(graph.lengthOf(0)).toBe(12_345);
});
