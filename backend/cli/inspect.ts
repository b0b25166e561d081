import type { Command } from "commander";
import type { ImportReport } from "../../routing/load-map.ts";
import type { Tally } from "../../routing/osm/extract.ts";
import { UsageError, userPath } from "./flags.ts";
import { addMapOptions, mapFlag, mapNameOf, openMap, type MapOptions } from "./map-options.ts";

type Row = [count: number, what: string];

const rowsOf = (tally: Tally, prefix = ""): Row[] =>
  Object.entries(tally)
    .sort((a, b) => b[1] - a[1])
    .map(([reason, count]) => [count, prefix + reason]);

function section(title: string, rows: Row[]): string[] {
  const lines = rows.flatMap(([count, what]) =>
    count > 0 ? `${count.toLocaleString("en").padStart(12)}  ${what}` : [],
  );
  return ["", title, ...(lines.length > 0 ? lines : ["nothing".padStart(12)])];
}

function textOf(name: string, report: ImportReport): string {
  const { read, kept, skipped, gaps, disconnected, inferred } = report;
  const source = (guessed: boolean, flag: string) =>
    guessed ? `from where the map is; ${flag} overrides it` : "as given";
  return [
    `Map           ${name} (${report.format})`,
    `Bounds        ${report.bounds.map((degrees) => degrees.toFixed(5)).join(",")}`,
    `Time zone     ${report.timeZone} (${source(inferred.timeZone, "--time-zone")})`,
    `Driving side  ${report.drivingSide} (${source(inferred.drivingSide, "--driving-side")})`,
    ...section("Read", [
      [read.nodes, "nodes"],
      [read.ways, "ways"],
      [read.restrictions, "turn restrictions"],
    ]),
    ...section("Kept", [
      [kept.ways, "ways"],
      [kept.km, "km of road"],
      [kept.junctions, "junctions"],
      [kept.turns, "turns"],
      [kept.restrictions, "turn restrictions"],
      [kept.segments, "segments"],
      ...rowsOf(kept.segmentsByClass, "  "),
    ]),
    ...section("Skipped", [
      ...rowsOf(skipped.ways, "ways: "),
      ...rowsOf(skipped.restrictions, "turn restrictions: "),
      [gaps.missingNodes, `nodes that are named but missing; ways split at the gap: ${gaps.ways}`],
      [report.unreadConditions, "conditions on access that are not times"],
    ]),
    ...section("Disconnected, for a car", [
      [disconnected.segments, `segments, ${((100 * disconnected.segments) / kept.segments).toFixed(1)} % of all`],
      [disconnected.noWayOut, "  with no way out to the main network"],
      [disconnected.noWayIn, "  with no way in from it"],
      [disconnected.islands, "islands, with neither. The largest:"],
      ...disconnected.largestIslands.map(({ segments, segment, position }): Row => {
        return [
          segments,
          `  segments at ${position.map((degrees) => degrees.toFixed(5)).join(",")}, such as ${segment}`,
        ];
      }),
    ]),
  ].join("\n");
}

async function inspect(file: string | undefined, given: MapOptions & { json?: true }, command: Command): Promise<void> {
  if (file !== undefined && command.getOptionValueSource("map") === "cli") {
    throw new UsageError("Name the map once: either as an argument or with --map.");
  }
  const options = { ...given, map: file === undefined ? given.map : userPath(file) };
  const { report } = await openMap(options);
  console.log(given.json ? JSON.stringify(report, undefined, 2) : textOf(mapNameOf(options), report));
}

export function addInspectCommand(program: Command): void {
  const command = program
    .command("inspect")
    .description("report what is read from a map, what is skipped, and what is disconnected")
    .argument("[map]", "the same as --map");
  addMapOptions(command.addOption(mapFlag())).option("--json", "print the report as JSON").action(inspect);
}
