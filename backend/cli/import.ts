import type { Command } from "commander";
import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { FileImport, ReadingOptions } from "../protocol/imports.ts";
import { flag, UsageError } from "./flags.ts";
import { ask, bytesOf, keyFlag, urlFlag } from "./import-client.ts";
import { Progress } from "./progress.ts";

interface ImportOptions extends ReadingOptions {
  url: string;
  key?: string;
  name?: string;
  dryRun?: boolean;
  undo?: boolean;
  json?: boolean;
}

const POLL_MS = 200;
/** So that a script can tell a file with bad rows from one that was not imported at all. */
const SOME_REJECTED = 2;

const pathOf = (id: string) => `/v1/imports/${encodeURIComponent(id)}`;

async function send(file: string, { url, key, undo, json, ...options }: ImportOptions): Promise<FileImport> {
  const query = new URLSearchParams({ wait: "false" });
  for (const [name, given] of Object.entries(options)) {
    for (const value of [given ?? []].flat()) query.append(name, String(value));
  }
  const request = { method: "POST", body: await bytesOf(file, "input") };
  const failure = `The input ${file} was not imported`;
  let result = await ask(url, `/v1/imports?${query.toString()}`, request, FileImport, failure);
  const progress = new Progress();
  while (result.status === "running") {
    progress.show(
      result.kind === "trips" ? "Booking" : "Matching",
      result.progress.done / (result.progress.total || 1),
    );
    await setTimeout(POLL_MS);
    result = await ask(url, pathOf(result.id), {}, FileImport, failure);
  }
  progress.clear();
  return result;
}

function textOf(name: string, result: FileImport): string {
  const { kind, fixes, rejections, rejected, dryRun } = result;
  if (result.status === "undone") {
    return `${name}: undone; ${result.removed} ${kind === "trips" ? "trips cancelled" : "recorded trips deleted"}.`;
  }
  const counts = (["created", "updated", "unchanged", "removed", "rejected"] as const).map(
    (outcome) => `${result[outcome]} ${outcome}`,
  );
  const place = { csv: "row", "json-lines": "line", gpx: "line", json: "item", geojson: "feature" }[result.format];
  const stored = !dryRun && fixes && fixes.matched > 0;
  return [
    ...rejections.map(
      ({ row, id, cause }) => `Rejected ${place} ${row}${id ? ` (${JSON.stringify(id)})` : ""}: ${cause}`,
    ),
    ...(rejected > rejections.length ? [`${rejected - rejections.length} more were rejected.`] : []),
    ...result.warnings,
    ...(fixes ? [`${fixes.matched} of ${fixes.total} fixes were matched to roads.`] : []),
    ...(rejections.some(({ address }) => address)
      ? ["Correct an address in the sheet, on the page or with POST /v1/addresses, and import again."]
      : []),
    `${name}: ${result.stops === undefined ? kind : `rounds of ${result.stops} stops`}: ${counts.join(", ")}${dryRun ? ". This was a dry run: nothing was changed" : ""}.`,
    ...(stored ? [`Ask about them with dataset=${encodeURIComponent(name)}.`] : []),
  ].join("\n");
}

async function run(file: string, given: ImportOptions): Promise<void> {
  const options = { ...given, name: given.name ?? (file === "-" ? undefined : basename(file).normalize()) };
  const { url, name = file, undo, dryRun, json } = options;
  if (undo && dryRun) throw new UsageError("Give either --undo or --dry-run.");
  const result = undo
    ? await ask(url, pathOf(name), { method: "DELETE" }, FileImport, "Nothing was undone")
    : await send(file, options);
  console.log(json ? JSON.stringify(result, null, 2) : textOf(options.name ?? result.id, result));
  if (result.error) throw new UsageError(`The import was interrupted: ${result.error}.`);
  if (!undo && result.rejected > 0) process.exitCode = SOME_REJECTED;
}

export function addImportCommand(program: Command): void {
  const { shape } = ReadingOptions;
  program
    .command("import")
    .description(
      "send trips (CSV, JSON Lines, GeoJSON), a sheet of stops, or recorded traces (GPX, CSV) to a running server",
    )
    .argument("<file>", "the file, gzipped or not; - is standard input")
    .addOption(urlFlag())
    .addOption(keyFlag())
    .option("--name <name>", "what to call the import; using a name again updates it (default: the file's name)")
    .option("--dry-run", "say what would happen, and change nothing")
    .option("--undo", "cancel the trips of the import of this name, or delete its data set")
    .option("--time-zone <name>", "the IANA zone of times with no offset (default: the map's)")
    .addOption(
      flag(
        "--repeated-hour <which>",
        "first or second: a time that comes twice as the clocks go back",
        shape.repeatedHour,
      ),
    )
    .addOption(flag("--date-order <order>", "dmy, mdy or ymd: how to read 02/03/26", shape.dateOrder))
    .addOption(flag("--date <date>", "the date of times that have none, as 2026-03-02", shape.date))
    .addOption(flag("--coordinate-order <order>", "lat,lon or lon,lat: a position in one cell", shape.coordinateOrder))
    .option(
      "--column <field=heading>",
      "names a column that is not recognised; may be repeated",
      (pair, pairs: string[] = []) => [...pairs, pair],
    )
    .addOption(flag("--depot <address>", "where the rounds of a sheet of stops start", shape.depot))
    .addOption(flag("--interval-s <seconds>", "the time between a POLYLINE's positions (default: 15)", shape.intervalS))
    .option("--json", "print the server's answer as JSON")
    .action(run);
}
