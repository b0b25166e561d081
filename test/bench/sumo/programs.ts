/** The outside programs that the benchmark runs. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { UsageError } from "../../../backend/cli/flags.ts";

const SUMO_HOME = process.env.SUMO_HOME || "/usr/share/sumo";
export const SUMO_ENV = { ...process.env, SUMO_HOME };
export const TYPE_MAPS = ["", "UrbanDe"].map((kind) => join(SUMO_HOME, `data/typemap/osmNetconvert${kind}.typ.xml`));

/** Validation would fetch schemas from the web. */
export const QUIET = ["--xml-validation=never", "--no-warnings"];

export function requirePrograms() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const missing = [
    ...["sumo", "netconvert", "duarouter", "osmium"].filter(
      (name) => !folders.some((at) => existsSync(join(at, name))),
    ),
    ...TYPE_MAPS.filter((path) => !existsSync(path)),
  ];
  if (missing.length > 0)
    throw new UsageError(
      `Not found: ${missing.join(", ")}. Install Debian's packages sumo, sumo-tools and osmium-tool.`,
    );
}

/** Gives what the program printed. A failure's message holds the command and its errors. */
export async function execute(program, args) {
  return (await promisify(execFile)(program, args, { env: SUMO_ENV, maxBuffer: 2 ** 26 })).stdout;
}

export const sumoVersion = async () => (await execute("sumo", ["--version"])).split("\n")[0];
