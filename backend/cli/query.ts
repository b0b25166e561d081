import type { Command } from "commander";
import { readTextFile } from "../formats/text-file.ts";
import { UsageError } from "./flags.ts";
import { bytesOf } from "./import-client.ts";
import { addQueryOptions, checkOptions, type QueryOptions } from "./query-options.ts";
import { endWithReader } from "./query-output.ts";
import { askServer } from "./query-server.ts";

async function cqlOf(given: string | undefined, options: QueryOptions): Promise<string | undefined> {
  const { cqlFile, file = [], list, register, id, view } = options;
  const hasText = (given ?? cqlFile) !== undefined;
  if (given !== undefined && cqlFile !== undefined) throw new UsageError("Give either a query or --cql-file.");
  if (list || options.delete !== undefined) {
    if (hasText) throw new UsageError(`${list ? "--list" : "--delete"} takes no query.`);
    return undefined;
  }
  if (given !== undefined && given !== "-") return given;
  if (!hasText && !register && (id ?? view) !== undefined) return undefined;
  const path = cqlFile ?? "-";
  if (path === "-" && ((!hasText && process.stdin.isTTY) || file.some((pair) => pair.endsWith("=-")))) {
    throw new UsageError('Give a query, as in: forelane query "SELECT count(*) AS cars FROM occupancy".');
  }
  return readTextFile(await bytesOf(path, "query file"), path === "-" ? "The query on standard input" : path, {
    legacy: true,
  });
}

async function run(given: string | undefined, options: QueryOptions, command: Command): Promise<void> {
  checkOptions(command);
  endWithReader();
  const cql = await cqlOf(given, options);
  if (!options.file || cql === undefined) return askServer(cql, options);
  // Imported here, so that the other commands do not wait for the language to load.
  const { askFiles } = await import("./query-files.ts");
  await askFiles(cql, options);
}

export function addQueryCommand(program: Command): void {
  const command = program
    .command("query")
    .description("ask a query in CQL, of a running server or of files")
    .argument("[cql]", "the query (default: --cql-file, or standard input)");
  addQueryOptions(command).action(run);
}
