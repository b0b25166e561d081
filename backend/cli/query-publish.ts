import { Option, type Command } from "commander";
import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { importRows, sameName, type Destination } from "../formats/rows/import-rows.ts";
import { openRowFile, ROW_NOUNS } from "../formats/rows/row-file.ts";
import { Identifier, RowsTaken, SourceRequest, type SourceRow } from "../protocol/catalog.ts";
import { MapSummary } from "../protocol/map.ts";
import type { RowImport, RowImportQuery } from "../protocol/row-imports.ts";
import { UsageError } from "./flags.ts";
import { reach, keyFlag, urlFlag } from "./import-client.ts";
import { pathOf, QueryClient } from "./query-client.ts";
import { chunksOf, faultIn, forTerminal, growingChunksOf, isPlainFile, SOME_REJECTED } from "./query-input.ts";
import { addReadingOptions } from "./query-options.ts";
import { counted, endWithReader, inert, print, tell } from "./query-output.ts";

interface PublishOptions extends RowImportQuery {
  url: string;
  follow?: boolean;
}

/** Well within what the server takes in one request. */
const MOST_CHARACTERS = 2 ** 21;
const RETRY_MS = 1000;

/** A followed file outlasts a server's restart. */
async function untilAnswered({ url }: PublishOptions, send: () => Promise<RowsTaken>): Promise<RowsTaken> {
  const isReady = () =>
    reach(url, "/readyz", {}).then(
      async (answer) => (await answer.text(), answer.ok),
      () => false,
    );
  for (let wasReady = false; ;) {
    try {
      return await send();
    } catch (error) {
      if (wasReady) throw error;
      wasReady = await isReady();
      if (wasReady) continue;
      tell(`No server is ready at ${url}; waiting for it.`);
      while (!(await isReady())) await setTimeout(RETRY_MS);
    }
  }
}

async function destinationOf(name: string, options: PublishOptions): Promise<Destination> {
  const client = new QueryClient(options.url);
  const { sources } = await client.ask(
    "GET",
    "/v1/sources",
    z.object({ sources: z.array(z.looseObject({ name: z.string() })) }),
  );
  const { timeZone } = await client.ask("GET", "/v1/map", MapSummary);

  async function publish(rows: SourceRow[]): Promise<RowsTaken> {
    if (rows.length === 1 || JSON.stringify(rows).length <= MOST_CHARACTERS) {
      const send = () => client.ask("POST", `${pathOf("sources", name)}/rows`, RowsTaken, { rows });
      return options.follow ? untilAnswered(options, send) : send();
    }
    const half = rows.length >> 1;
    const [first, second] = [await publish(rows.slice(0, half)), await publish(rows.slice(half))];
    return {
      taken: first.taken + second.taken,
      adjusted: first.adjusted + second.adjusted,
      dropped: first.dropped + second.dropped,
      refused: [...first.refused, ...second.refused.map(({ row, error }) => ({ row: row + half, error }))],
    };
  }
  const source = sources.find((one) => sameName(one.name, name)) as SourceRequest | undefined;
  return { name, source, timeZone, publish, create: (made) => client.ask("POST", "/v1/sources", z.object({}), made) };
}

function summaryOf({ source, kind, columns, created, taken, adjusted, dropped, rejected, dryRun }: RowImport): string {
  const lines = [
    created && `${source} is a new ${kind} of ${columns.map(({ name, type }) => `${name} (${type})`).join(", ")}.`,
    `${source}: ${counted(taken, "row")} taken, ${rejected} rejected.`,
    adjusted > 0 &&
      `Late, and moved to the CTI: ${counted(adjusted, "row")}. To ask about a file at its own times, use forelane query --file.`,
    dropped > 0 && `Late, and dropped: ${counted(dropped, "row")}.`,
    dryRun && "This was a dry run: nothing was changed.",
  ];
  return lines.map((line) => (line ? `${inert(line)}\n` : "")).join("");
}

async function run(name: string, path: string, options: PublishOptions): Promise<void> {
  const { error } = Identifier.safeParse(name);
  if (error)
    throw new UsageError(inert(`The source's name, ${name}, ${error.issues[0].message}. It comes before the file's.`));
  endWithReader();
  try {
    do {
      const to = await destinationOf(name, options);
      const file = await openRowFile(options.follow ? growingChunksOf(path) : chunksOf(path));
      to.onWarning = (warning) => tell(forTerminal(warning));
      to.onRejection = ({ row, cause }) => tell(`Rejected ${ROW_NOUNS[file.format]} ${row}: ${forTerminal(cause)}`);
      const result = await importRows(file, to, options);
      await print(summaryOf(result));
      if (result.rejected > 0) process.exitCode = SOME_REJECTED;
    } while (options.follow && (await isPlainFile(path)));
  } catch (error) {
    throw faultIn(path, error);
  }
}

export function addPublishCommand(program: Command): void {
  const command = program
    .command("publish")
    .description("send a file's rows (CSV, NDJSON, JSON, GeoJSON) to a stream or a table of a running server")
    .argument("<source>", "the stream or table")
    .argument("<file>", "the file, gzipped or not; - is standard input")
    .addOption(urlFlag())
    .addOption(keyFlag())
    .option("--follow", "go on with the rows that are added to the file")
    .option("--dry-run", "say what would happen, and change nothing", false)
    .option("--create", "make the source from the file's columns, if it does not exist", false)
    .addOption(
      new Option("--kind <kind>", "of a new source (default: a stream if the file has times)").choices([
        "stream",
        "table",
      ]),
    )
    .option("--key-column <heading>", "of a new table (default: the column id, or else the first)")
    .option("--time-column <heading>", "the column of each element's time")
    .option("--id-column <heading>", "the column of the ids by which a stream's elements are corrected");
  // `key` is the key to the server here, and to a table in the reading options.
  addReadingOptions(command).action((name: string, path: string, options: PublishOptions & { keyColumn?: string }) =>
    run(name, path, { ...options, key: options.keyColumn }),
  );
}
