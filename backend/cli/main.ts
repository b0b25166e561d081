#!/usr/bin/env node
import { Command } from "commander";
import { MapError } from "../../routing/load-map.ts";
import { version } from "../package-root.ts";
import { Problem } from "../protocol/problem.ts";
import { StoreError } from "../storage/store-error.ts";
import { addBackupCommands } from "./backup.ts";
import { addDemandCommand } from "./demand.ts";
import { addDetectorsCommand } from "./detectors.ts";
import { addClusterCommand } from "./cluster.ts";
import { addEraseCommand } from "./erase.ts";
import { addExportCommand } from "./export.ts";
import { UsageError } from "./flags.ts";
import { addImportIncidentsCommand } from "./import-incidents.ts";
import { addImportCommand } from "./import.ts";
import { addInspectCommand } from "./inspect.ts";
import { addPublishCommand } from "./query-publish.ts";
import { addQueryCommand } from "./query.ts";
import { addKeysCommand } from "./keys.ts";
import { addRouteCommand } from "./route.ts";
import { addServeOptions, serveOptionsOf } from "./serve-options.ts";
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

const program = new Command("forelane")
  .description("Traffic management that knows what drivers intend")
  .version(version)
  .showHelpAfterError("(add --help for the flags)");

addServeOptions(program.command("serve").description("run the server and its pages")).action(
  async (_, command: Command) => {
    stopWhenAsked();
    // A log that cannot be written, as on a full disk, is no reason to stop serving.
    for (const output of [process.stdout, process.stderr]) output.on("error", () => {});
    // Imported here, so that the other commands do not wait for the server's libraries to load.
    const { serve } = await import("./serve.ts");
    await serve(serveOptionsOf(command), teardown.defer);
  },
);
addClusterCommand(program, () => {
  stopWhenAsked();
  return teardown.defer;
});
addKeysCommand(program);
addEraseCommand(program);
addBackupCommands(program);
addRouteCommand(program);
addInspectCommand(program);
addImportCommand(program);
addImportIncidentsCommand(program);
addDemandCommand(program);
addDetectorsCommand(program);
addExportCommand(program);
addQueryCommand(program);
addPublishCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  const expected = [UsageError, MapError, StoreError, Problem].some((kind) => error instanceof kind);
  if (!stopping) console.error(expected ? (error as Error).message : error);
  await stop(1);
}
