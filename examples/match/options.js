import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";

const GOTHENBURG = { stadium: { name: "Ullevi", position: [11.9873, 57.7058] }, bridge: "Götaälvbron" };

const between = (least, most) => (text) => {
  if (/^\d+$/.test(text) && text >= least && text <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

/** npm runs its scripts in the package's folder, wherever it was called from. */
const path = (text) => resolve(process.env.INIT_CWD ?? ".", text);

function place(text) {
  const position = /^\s*(-?[\d.]+)\s*,\s*(-?[\d.]+)\s*$/.exec(text)?.slice(1).map(Number);
  return position ? { name: "the stadium", position } : { name: text };
}

export function readOptions() {
  const command = new Command("npm run example:match --")
    .description("Plays a city operator's match day on a server of its own, and reports on it.")
    .option("--map <file>", "another map, which needs --stadium and --bridge (default: Gothenburg)", path)
    .option("--stadium <place>", "a name to search the map for, or lon,lat (default: Ullevi)", place)
    .option("--bridge <road>", `the name of the road that is closed (default: ${GOTHENBURG.bridge})`)
    .option("--cars <count>", "how many leave the stadium", between(1, 10_000), 8000)
    .option("--seed <number>", "another gives other drivers", between(0, 1_000_000), 1)
    .option("--csv <file>", "also save forecast against outcome there", path)
    .addOption(
      new Option("--keep-open [moment]", "leave the dashboard running, before the match or the day after")
        .choices(["before", "after"])
        .preset("after"),
    )
    .option("--data <folder>", "a new folder in which the server's data is kept (default: removed at the end)", path)
    .option("--port <number>", "the dashboard's; 0 is any free one", between(0, 65_535), 0)
    .parse();
  const options = command.opts();
  if (options.map && !(options.stadium && options.bridge))
    command.error("With --map, give --stadium and --bridge too.");
  return { ...GOTHENBURG, ...options };
}
