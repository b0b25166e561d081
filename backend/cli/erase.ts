import type { Command } from "commander";
import { Erased } from "../protocol/erasure.ts";
import { UsageError } from "./flags.ts";
import { ask, keyFlag, urlFlag } from "./import-client.ts";

const counted = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

async function erase(url: string, kind: "trip" | "vehicle", id: string, query = ""): Promise<void> {
  // A URL cannot hold these as a step of its path.
  if (/^\.{0,2}$/.test(id)) throw new UsageError(`"${id}" cannot be a ${kind}'s id.`);
  const path = `/v1/${kind}s/${encodeURIComponent(id)}${query}`;
  const erased = await ask(url, path, { method: "DELETE" }, Erased, `The ${kind} was not erased`);
  const parts = [
    counted(erased.trips, "trip"),
    erased.recordedTrips > 0 && `${counted(erased.recordedTrips, "trip")} of data sets`,
    erased.rejections > 0 && `${counted(erased.rejections, "rejected row")} of imports`,
  ];
  console.log(`Erased ${parts.filter(Boolean).join(", ")}.`);
}

export function addEraseCommand(program: Command): void {
  const command = program.command("erase").description("erase a trip or a vehicle from a running server, for good");
  const subcommand = (name: string, description: string) =>
    command.command(name).description(description).argument("<id>").addOption(urlFlag()).addOption(keyFlag());

  subcommand("trip", "erase a trip, cancelling it if it is not over").action((id: string, { url }: { url: string }) =>
    erase(url, "trip", id),
  );
  subcommand("vehicle", "erase a vehicle's trips and its tracker's positions")
    .option("--fleet <name>", "only this fleet's vehicle (default: every vehicle with the id that the key may erase)")
    .action((id: string, { url, fleet }: { url: string; fleet?: string }) =>
      erase(url, "vehicle", id, fleet === undefined ? "" : `?fleet=${encodeURIComponent(fleet)}`),
    );
}
