import { Command } from "commander";
import { version } from "../package-root.ts";
import { addBackupCommands } from "./backup.ts";
import { addDemandCommand } from "./demand.ts";
import { addDetectorsCommand } from "./detectors.ts";
import { addClusterCommand } from "./cluster.ts";
import { addEraseCommand } from "./erase.ts";
import { addExportCommand } from "./export.ts";
import { addImportIncidentsCommand } from "./import-incidents.ts";
import { addImportCommand } from "./import.ts";
import { addInspectCommand } from "./inspect.ts";
import { addPublishCommand } from "./query-publish.ts";
import { addQueryCommand } from "./query.ts";
import { addKeysCommand } from "./keys.ts";
import { addRehearseCommand } from "./rehearse.ts";
import { addRouteCommand } from "./route.ts";
import { addServeOptions, serveOptionsOf } from "./serve-options.ts";
import type { Teardown } from "./teardown.ts";

/** Every command. One that runs until it is stopped calls `startLasting`, and gets the way to have its work undone. */
export function createProgram(startLasting: () => Teardown["defer"]): Command {
  const program = new Command("forelane")
    .description("Traffic management that knows what drivers intend")
    .version(version)
    .showHelpAfterError("(add --help for the flags)");

  program.commandsGroup("Run a server:");
  addServeOptions(program.command("serve").description("run the server and its pages")).action(
    async (_, command: Command) => {
      const defer = startLasting();
      // A log that cannot be written, as on a full disk, is no reason to stop serving.
      for (const output of [process.stdout, process.stderr]) output.on("error", () => {});
      // Imported here, so that the other commands do not wait for the server's libraries to load.
      const { serve } = await import("./serve.ts");
      await serve(serveOptionsOf(command), defer);
    },
  );
  addClusterCommand(program, startLasting);
  addBackupCommands(program);

  program.commandsGroup("Ask a map, with no server:");
  addInspectCommand(program);
  addRouteCommand(program);

  program.commandsGroup("Work with a running server, at --url:");
  addImportCommand(program);
  addImportIncidentsCommand(program);
  addDemandCommand(program);
  addDetectorsCommand(program);
  addQueryCommand(program);
  addPublishCommand(program);
  addRehearseCommand(program);
  addExportCommand(program);
  addKeysCommand(program);
  addEraseCommand(program);
  return program.commandsGroup("Help:").helpCommand(true);
}
