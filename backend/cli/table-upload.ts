/** The commands that send a file of zones, cells, periods, detectors or readings. */
import { Option, type Command } from "commander";
import { TableImport } from "../protocol/table-imports.ts";
import { ask, bytesOf, keyFlag, urlFlag } from "./import-client.ts";

export interface ServerOptions {
  url: string;
  json?: boolean;
}

/** So that a script can tell a file with bad rows from one that was not imported at all. */
const SOME_REJECTED = 2;
const PLACES = { csv: "row", "json-lines": "line", json: "item", geojson: "feature" };

export const choice = (flags: string, help: string, ...choices: string[]) => new Option(flags, help).choices(choices);

export const serverCommand = (parent: Command, usage: string, description: string): Command =>
  parent
    .command(usage)
    .description(description)
    .addOption(urlFlag())
    .addOption(keyFlag())
    .option("--json", "print the server's answer as JSON");

export function print<Answer>(answer: Answer, { json }: ServerOptions, linesOf: (answer: Answer) => string[]): void {
  console.log(json ? JSON.stringify(answer, null, 2) : linesOf(answer).join("\n"));
}

/** Columns padded to their widest cell. */
export function aligned(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, row[column].length), 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );
}

function linesOf({ format, taken, rejected, rejections, warnings, dryRun }: TableImport, things: string): string[] {
  return [
    ...rejections.map(
      ({ row, id, cause }) => `Rejected ${PLACES[format]} ${row}${id ? ` (${JSON.stringify(id)})` : ""}: ${cause}`,
    ),
    ...(rejected > rejections.length ? [`${rejected - rejections.length} more were rejected.`] : []),
    ...warnings,
    `${things}: ${taken} taken, ${rejected} rejected${dryRun ? ". This was a dry run: nothing was changed" : ""}.`,
  ];
}

/** Every flag that is added to it goes to the server as the option of that name. */
export function uploadCommand(
  parent: Command,
  name: string,
  description: string,
  path: string,
  things: string,
): Command {
  async function run(file: string, { url, json, key, ...options }: ServerOptions & { key?: string }) {
    const query = new URLSearchParams();
    for (const [option, given] of Object.entries(options))
      for (const value of [given].flat()) query.append(option, String(value));
    const request = { method: "POST", body: await bytesOf(file, "input") };
    const result = await ask(
      url,
      `${path}?${query.toString()}`,
      request,
      TableImport,
      `The input ${file} was not imported`,
    );
    print(result, { url, json }, () => linesOf(result, things));
    if (result.rejected > 0) process.exitCode = SOME_REJECTED;
  }
  return serverCommand(parent, name, description)
    .argument("<file>", "the file, gzipped or not; - is standard input")
    .option("--dry-run", "say what would happen, and change nothing")
    .option(
      "--column <field=heading>",
      "names a column that is not recognised; may be repeated",
      (pair, pairs: string[] = []) => [...pairs, pair],
    )
    .addOption(choice("--decimal <mark>", "how to read 1,234", "point", "comma"))
    .action(run);
}

export const coordinateOrderFlag = () =>
  choice("--coordinate-order <order>", "of a position in one cell", "lat,lon", "lon,lat");
