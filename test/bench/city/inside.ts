/** The built server, run in this very process, so that trips can be put in without being routed. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Command } from "commander";
import { addServeOptions, serveOptionsOf } from "../../../backend/cli/serve-options.ts";
import { packageRoot } from "../../../backend/package-root.ts";
import { httpClient } from "../../support/server.ts";

const built = (path) => import(pathToFileURL(join(packageRoot, "dist/backend", path)).href);
const [{ serve }, { Plan }, { compact }] = await Promise.all(
  ["cli/serve.js", "trips/plan.js", "trips/trip.js"].map(built),
);

const GROUP = 2000;

export const megabytes = (bytes) => Math.round(bytes / 1e6);

export async function collectGarbage() {
  setFlagsFromString("--expose-gc");
  for (let round = 0; round < 2; round++) await setTimeout(200, runInNewContext("gc")());
}

export async function serveInside(map, data, clock) {
  const steps = [];
  const flags = ["--map", map, "--data", data, "--clock", String(clock), "--port", "0"];
  const command = addServeOptions(new Command()).parse(flags, { from: "user" });
  const options = { ...serveOptionsOf(command), databaseUrl: undefined };
  const { url, traffic } = await serve(options, (step) => steps.push(step));
  async function stop() {
    for (const step of steps.toReversed()) await step();
  }
  return { ...httpClient(url), ...traffic, stop };
}

/** A trip on another's route at another time. It shares no memory with it, like one that is read from the store. */
export function repeated({ plan, ...trip }, id, departAt, knownAt) {
  const { cuts, ...own } = JSON.parse(JSON.stringify({ ...trip, id, knownAt, effectiveAt: departAt, cuts: plan.cuts }));
  return compact({ ...own, plan: new Plan(departAt, plan.distanceM, plan.entries.slice(), cuts) });
}

/** Writes new trips to the log as a booking does, once it has their plans. */
export async function commit({ journal }, trips) {
  for (const [index, trip] of trips.entries()) {
    const { position, cti } = journal.live.mark;
    journal.append({ position: position + 1, knownAt: trip.knownAt, cti, trip, bookedPosition: position + 1 });
    if ((index + 1) % GROUP === 0) await journal.settled();
  }
  await journal.settled();
}
