import { Argument, Option, type Command } from "commander";
import { createWriteStream } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { tilesOver } from "../formats/exports/tile-grid.ts";
import { TileJson } from "../protocol/exports.ts";
import { MapSummary } from "../protocol/map.ts";
import { BboxText, Timestamp } from "../protocol/values.ts";
import { download, FAILURE } from "./export-client.ts";
import { writeWhole } from "./export-output.ts";
import { flag, UsageError } from "./flags.ts";
import { ask, keyFlag, urlFlag } from "./import-client.ts";
import { Progress } from "./progress.ts";

type Question = Partial<
  Record<
    "from" | "to" | "at" | "knownAt" | "dataset" | "bbox" | "road" | "segment" | "intervalS" | "decimal" | "only",
    string
  >
>;

interface ExportOptions extends Question {
  url: string;
  key?: string;
  output?: string;
  format?: "csv" | "geojson";
  maxZoom?: number;
}

const IN_RANGE = ["from", "to", "road", "segment"];
const SOURCES = ["knownAt", "dataset"];
/** The flags that only some exports take. */
const OWN_FLAGS = {
  segments: [...IN_RANGE, ...SOURCES, "intervalS", "format", "decimal"],
  flows: [...IN_RANGE, "intervalS", "format", "decimal", "only"],
  turns: [...IN_RANGE, "intervalS", "format", "decimal", "only"],
  trips: [...IN_RANGE, ...SOURCES],
  tiles: [...SOURCES, "at", "maxZoom"],
};
const MAX_ZOOM = 14;
const Zoom = z
  .string()
  .regex(/^(\d|1[0-6])$/, "must be a whole number from 0 to 16")
  .transform(Number);

const searchOf = (question: Question) =>
  new URLSearchParams(Object.entries(question).filter(([, value]) => value !== undefined)).toString();

async function exportFile(what: string, { url, key, output = "-", format, ...question }: ExportOptions): Promise<void> {
  const geoJson = what === "trips" || (format ? format === "geojson" : /\.(geo)?json$/i.test(output));
  if (geoJson && question.decimal) throw new UsageError("--decimal is only for CSV.");
  if (what === "trips" && /\.csv$/i.test(output))
    throw new UsageError("Trips are GeoJSON, so --output should not end in .csv.");
  const chunks = download(url, `/v1/exports/${what}.${geoJson ? "geojson" : "csv"}?${searchOf(question)}`);
  if (output !== "-") {
    await writeWhole(output, "file", (draft) => pipeline(chunks, createWriteStream(draft)));
    return console.error(`Wrote ${output}.`);
  }
  await pipeline(chunks, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` has had all that it wants.
    if (error.code !== "EPIPE") throw error;
  });
}

async function exportTiles({ url, key, output, bbox, maxZoom = MAX_ZOOM, ...given }: ExportOptions): Promise<void> {
  if (output === undefined || output === "-")
    throw new UsageError("Tiles go in a folder: name a new one with --output.");
  const box = bbox === undefined ? undefined : BboxText.safeParse(bbox);
  if (box?.error) throw new UsageError(`${FAILURE}: --bbox: ${box.error.issues[0].message}.`);
  const bounds = (await ask(url, "/v1/map", {}, MapSummary, FAILURE)).bounds;
  const { now } = await ask(url, "/v1/clock", {}, z.object({ now: Timestamp }), FAILURE);
  // Both times are fixed, so that the last tile shows the same state as the first.
  const search = searchOf({ at: now, knownAt: given.dataset ? undefined : now, ...given });
  const described = TileJson.parse(JSON.parse(String(await buffer(download(url, `/v1/tiles.json?${search}`)))));
  const [west, south, east, north] = box?.data ?? bounds;
  const area: typeof bounds =
    west > east || bounds[0] > bounds[2]
      ? [west, south, east, north]
      : [Math.max(west, bounds[0]), Math.max(south, bounds[1]), Math.min(east, bounds[2]), Math.min(north, bounds[3])];
  if (area[1] > area[3] || (west <= east && area[0] > area[2])) throw new UsageError("--bbox is off the map.");
  const addresses = Array.from({ length: maxZoom + 1 }, (_, zoom) => [...tilesOver(area, zoom)]).flat();
  const progress = new Progress();
  await writeWhole(output, "folder", async (draft) => {
    for (const [done, { z, x, y }] of addresses.entries()) {
      progress.show("Fetching tiles", done / addresses.length);
      await mkdir(join(draft, `${z}/${x}`), { recursive: true });
      await writeFile(join(draft, `${z}/${x}/${y}.mvt`), download(url, `/v1/tiles/${z}/${x}/${y}.mvt?${search}`));
    }
    const covered = area[0] <= area[2] ? area : described.bounds;
    const tileJson = { ...described, tiles: ["{z}/{x}/{y}.mvt"], maxzoom: maxZoom, bounds: covered, center: undefined };
    await writeFile(join(draft, "tiles.json"), JSON.stringify(tileJson, null, 2));
  }).finally(() => progress.clear());
  console.error(`Wrote ${addresses.length} tiles and tiles.json in ${output}.`);
}

function run(what: keyof typeof OWN_FLAGS, options: ExportOptions, command: Command): Promise<void> {
  const foreign = Object.values(OWN_FLAGS)
    .flat()
    .find((name) => name in options && !OWN_FLAGS[what].includes(name));
  const option = command.options.find((one) => one.attributeName() === foreign);
  if (option) throw new UsageError(`${option.long} does not apply to ${what}.`);
  return what === "tiles" ? exportTiles(options) : exportFile(what, options);
}

export function addExportCommand(program: Command): void {
  program
    .command("export")
    .description(
      "get counts and speeds, flows, turning counts, trips for kepler.gl, or vector tiles from a running server",
    )
    .addArgument(new Argument("<what>", "what to export").choices(Object.keys(OWN_FLAGS)))
    .addOption(urlFlag())
    .addOption(keyFlag())
    .option("-o, --output <path>", "the file, or the folder for tiles (default: standard output)")
    .option("--from <time>", "such as 2026-03-02T08:00:00+01:00 (default: an hour before --to)")
    .option("--to <time>", "default: an hour after --from, or now")
    .option("--interval-s <seconds>", "the length of an interval (default: 300 for segments, 900 for flows and turns)")
    .addOption(
      new Option("--format <format>", "of segments, flows and turns (default: by --output, or csv)").choices([
        "csv",
        "geojson",
      ]),
    )
    .addOption(
      new Option("--decimal <mark>", "of CSV: comma also parts cells by semicolons").choices(["point", "comma"]),
    )
    .addOption(new Option("--only <which>", "of flows and turns: leaves out the rest").choices(["known", "measured"]))
    .option("--bbox <box>", "only within west,south,east,north")
    .option("--road <name>", "only this road")
    .option("--segment <id>", "only this segment")
    .option("--known-at <time>", "as it was believed then")
    .option("--dataset <name>", "from a data set of recorded traces; by default all of it")
    .option("--at <time>", "of tiles: the instant (default: now)")
    .addOption(flag("--max-zoom <zoom>", `of tiles (default: ${MAX_ZOOM})`, Zoom))
    .action(run);
}
