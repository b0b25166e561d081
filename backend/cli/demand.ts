import { Argument, type Command } from "commander";
import { DemandSummary } from "../protocol/demand.ts";
import { ask } from "./import-client.ts";
import {
  choice,
  coordinateOrderFlag,
  print,
  serverCommand,
  uploadCommand,
  type ServerOptions,
} from "./table-upload.ts";

const PATH = "/v1/demand";

function linesOf({ zones, matrix, profile, fit, warnings }: DemandSummary): string[] {
  const scaled = fit && `Model: ${Math.round(100 * fit.scale)} % of the matrix, by ${fit.detectors} detectors`;
  return [
    `Zones: ${zones?.count ?? "none"}`,
    `Matrix: ${matrix ? `${matrix.vehicles} vehicles in ${matrix.cells} cells` : "none"}`,
    `Time profile: ${profile ? `${profile.periods} periods (${profile.profiles.join(", ")})` : "none"}`,
    ...(fit ? [`${scaled}; ${Math.round(100 * fit.unroutedShare)} % of its vehicles have no route`] : []),
    ...warnings,
  ];
}

export function addDemandCommand(program: Command): void {
  const demand = program
    .command("demand")
    .description("import the traffic that does not declare into a running server");
  uploadCommand(demand, "zones", "replace the zones: GeoJSON, or CSV of centroids", `${PATH}/zones`, "Zones").addOption(
    coordinateOrderFlag(),
  );
  uploadCommand(demand, "profile", "replace the time profile: CSV", `${PATH}/profile`, "Periods").addOption(
    choice("--shares <kind>", "what its numbers are (default: by their sum)", "factors", "percent", "weights"),
  );
  uploadCommand(
    demand,
    "matrix",
    "replace the origin-destination matrix: CSV, long or square",
    `${PATH}/matrix`,
    "Cells",
  );
  serverCommand(demand, "show", "say what is loaded").action(async (options: ServerOptions) =>
    print(await ask(options.url, PATH, {}, DemandSummary, "The demand could not be read"), options, linesOf),
  );
  serverCommand(demand, "delete", "delete one of the three")
    .addArgument(new Argument("<part>").choices(["zones", "profile", "matrix"]))
    .action(async (part: string, options: ServerOptions) => {
      const left = await ask(
        options.url,
        `${PATH}/${part}`,
        { method: "DELETE" },
        DemandSummary,
        "Nothing was deleted",
      );
      print(left, options, linesOf);
    });
}
