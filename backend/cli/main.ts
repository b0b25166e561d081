#!/usr/bin/env node
import { MapError } from "../../routing/load-map.ts";
import { Problem } from "../protocol/problem.ts";
import { StoreError } from "../storage/store-error.ts";
import { UsageError } from "./flags.ts";
import { createProgram } from "./program.ts";
import { Teardown } from "./teardown.ts";

/** Within the 30 s that most supervisors give before they kill. */
const STOP_WITHIN_MS = 25_000;

const teardown = new Teardown();
let stopping = false;

async function stop(exitCode: number): Promise<void> {
  if (stopping) return;
  stopping = true;
  setTimeout(() => {
    console.error("The server did not stop in time, and ends now. All that it has acknowledged is stored.");
    process.exit(1);
  }, STOP_WITHIN_MS);
  process.exit((await teardown.run()) ? exitCode : 1);
}

function stopWhenAsked(): void {
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void stop(0));
  if (process.env.npm_lifecycle_event !== "start") return;
  // npm passes a signal on to its shell, which dies without passing it further, and would leave the server running.
  const shell = process.ppid;
  setInterval(() => process.ppid !== shell && void stop(0), 200).unref();
}

const program = createProgram(() => {
  stopWhenAsked();
  return teardown.defer;
});

try {
  await program.parseAsync();
} catch (error) {
  const expected = [UsageError, MapError, StoreError, Problem].some((kind) => error instanceof kind);
  if (!stopping) console.error(expected ? (error as Error).message : error);
  await stop(1);
}
