import type { Command } from "commander";
import { Deleted, Detector, Detectors } from "../protocol/detectors.ts";
import { UsageError } from "./flags.ts";
import { ask } from "./import-client.ts";
import { aligned, choice, coordinateOrderFlag, print, serverCommand, uploadCommand } from "./table-upload.ts";
import type { ServerOptions } from "./table-upload.ts";

const PATH = "/v1/detectors";
const FAILURE = "Nothing was deleted";

function linesOf({ detectors }: Detectors): string[] {
  if (detectors.length === 0) return ["There are none."];
  return aligned([
    ["ID", "ROAD", "STATUS", "VEH/H", ""],
    ...detectors.map(({ id, road, status, latest, cause }) => [
      id,
      road ?? "",
      status,
      String(latest?.vph ?? ""),
      cause ?? "",
    ]),
  ]);
}

async function remove(id: string | undefined, options: ServerOptions & { all?: boolean; from?: string; to?: string }) {
  const { url, all = false, from, to } = options;
  const [request, ranged] = [{ method: "DELETE" }, from !== undefined || to !== undefined];
  if (all === (id !== undefined)) throw new UsageError("Give either a detector's id or --all.");
  if (ranged && (all || !from || !to)) throw new UsageError("To delete readings, give an id, --from and --to.");
  const path = id === undefined ? PATH : `${PATH}/${encodeURIComponent(id)}`;
  if (!all && !ranged)
    return print(await ask(url, path, request, Detector, FAILURE), options, () => [`Deleted ${id}.`]);
  const target = from && to ? `${path}/readings?${new URLSearchParams({ from, to }).toString()}` : path;
  const answer = await ask(url, target, request, Deleted, FAILURE);
  print(answer, options, ({ deleted }) => [`${all ? "Detectors" : "Readings"} deleted: ${deleted}.`]);
}

export function addDetectorsCommand(program: Command): void {
  const detectors = program
    .command("detectors")
    .description("register detectors on a running server, and send their counts");
  uploadCommand(
    detectors,
    "import",
    "register detectors: CSV, JSON or GeoJSON",
    `${PATH}/import`,
    "Detectors",
  ).addOption(coordinateOrderFlag());
  uploadCommand(detectors, "readings", "send counts and speeds: CSV or JSON", "/v1/readings/import", "Readings")
    .option("--interval-s <seconds>", "the length of an interval (default: the usual step between rows)")
    .option("--time-zone <name>", "the IANA zone of times with no offset (default: the map's)")
    .option("--date <date>", "the date of times that have none, as 2026-03-02")
    .addOption(choice("--date-order <order>", "how to read 02/03/26", "dmy", "mdy", "ymd"))
    .addOption(choice("--repeated-hour <which>", "a time that comes twice as the clocks go back", "first", "second"));
  serverCommand(detectors, "list", "list them, with their health")
    .option("--dead", "only those that cannot be believed")
    .action(async (options: ServerOptions & { dead?: boolean }) => {
      const path = options.dead ? `${PATH}?status=dead` : PATH;
      print(await ask(options.url, path, {}, Detectors, "They could not be listed"), options, linesOf);
    });
  serverCommand(detectors, "delete [id]", "delete a detector with its readings, or only some of those")
    .option("--all", "every detector")
    .option("--from <time>", "only the readings that start from this time")
    .option("--to <time>", "and before this one")
    .action(remove);
}
