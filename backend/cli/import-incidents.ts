import type { Command } from "commander";
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { ImportResult } from "../protocol/incidents.ts";
import { ProblemDetails } from "../protocol/problem.ts";
import { flag, UsageError, userPath } from "./flags.ts";

interface ImportOptions {
  url: string;
  source?: string;
  dryRun?: boolean;
  json?: boolean;
}

const ServerUrl = z.url({ protocol: /^https?$/, error: "must be an address such as http://127.0.0.1:8080" });

const CAUSES: Record<string, string | undefined> = {
  ENOENT: "does not exist",
  EISDIR: "is a folder",
  EACCES: "cannot be read: permission denied",
};

async function bytesOf(file: string) {
  if (file === "-") return buffer(process.stdin);
  if (/^https?:/.test(file)) throw new UsageError("The feed must be a file. Download it, or pipe it in and name it -.");
  return readFile(userPath(file)).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(`The feed ${file} ${CAUSES[error.code ?? ""] ?? `cannot be read: ${error.message}`}.`);
  });
}

async function send(file: string, { url, source, dryRun = false }: ImportOptions): Promise<ImportResult> {
  const query = new URLSearchParams({ dryRun: String(dryRun), ...(source && { source }) });
  const target = `${url.replace(/\/+$/, "")}/v1/incidents/import?${query.toString()}`;
  const response = await fetch(target, { method: "POST", body: await bytesOf(file) }).catch((error: Error) => {
    const cause = error.cause instanceof Error ? error.cause.message : error.message;
    throw new UsageError(`No server answers at ${url} (${cause}). Start one, or give its address with --url.`);
  });
  const answer: unknown = await response.json().catch(() => undefined);
  const result = ImportResult.safeParse(answer).data;
  if (result) return result;
  const problem = ProblemDetails.safeParse(answer).data;
  if (!problem) throw new UsageError(`${url} answered ${response.status}, but not as Forelane does. Check --url.`);
  throw new UsageError(`The feed ${file} was not imported: ${problem.detail.replace(/^body:/, "it")}.`);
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
    .addOption(flag("--url <url>", "the server's address", ServerUrl).default("http://127.0.0.1:8080"))
    .option("--source <name>", "what to call the feed (default: its publisher)")
    .option("--dry-run", "say what would happen, and change nothing")
    .option("--json", "print the server's answer as JSON")
    .action(async (file: string, options: ImportOptions) => {
      const result = await send(file, options);
      console.log(options.json ? JSON.stringify(result, null, 2) : textOf(result));
    });
}
