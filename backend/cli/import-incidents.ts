import type { Command } from "commander";
import { ImportResult } from "../protocol/incidents.ts";
import { ask, bytesOf, keyFlag, urlFlag } from "./import-client.ts";

interface ImportOptions {
  url: string;
  source?: string;
  dryRun?: boolean;
  json?: boolean;
}

async function send(file: string, { url, source, dryRun = false }: ImportOptions): Promise<ImportResult> {
  const query = new URLSearchParams({ dryRun: String(dryRun), ...(source && { source }) });
  const request = { method: "POST", body: await bytesOf(file, "feed") };
  return ask(
    url,
    `/v1/incidents/import?${query.toString()}`,
    request,
    ImportResult,
    `The feed ${file} was not imported`,
  );
}

function textOf(result: ImportResult): string {
  const remarks = (label: string, list: ImportResult["skipped"]) =>
    list.map(({ index, id, cause }) => `${label} feature ${index}${id ? ` (${JSON.stringify(id)})` : ""}: ${cause}`);
  const counts = (["created", "updated", "unchanged", "ended", "skipped"] as const).map(
    (outcome) => `${result[outcome].length} ${outcome}`,
  );
  return [
    ...remarks("Skipped", result.skipped),
    ...remarks("Check", result.warnings),
    `${result.source}: ${counts.join(", ")}${result.dryRun ? ". This was a dry run: nothing was changed" : ""}.`,
  ].join("\n");
}

export function addImportIncidentsCommand(program: Command): void {
  program
    .command("import-incidents")
    .description("send a WZDx feed of roadworks to a running server")
    .argument("<file>", "the feed, gzipped or not; - is standard input")
    .addOption(urlFlag())
    .addOption(keyFlag())
    .option("--source <name>", "what to call the feed (default: its publisher)")
    .option("--dry-run", "say what would happen, and change nothing")
    .option("--json", "print the server's answer as JSON")
    .action(async (file: string, options: ImportOptions) => {
      const result = await send(file, options);
      console.log(options.json ? JSON.stringify(result, null, 2) : textOf(result));
    });
}
