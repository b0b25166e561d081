import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const OTHER_NAMES = { chromium: ["chromium-browser", "google-chrome"] };

/** The path of a system program that some tests need. Without it they are skipped aloud, but in CI they fail. */
export function findProgram(name) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => b - a) : [];
  const folders = [
    ...versions.map((version) => join(DEBIAN_POSTGRES, version, "bin")),
    ...process.env.PATH.split(delimiter),
  ];
  const names = [name, ...(OTHER_NAMES[name] ?? [])];
  const path = names.flatMap((one) => folders.map((folder) => join(folder, one))).find(existsSync);
  if (path) return path;
  if (process.env.CI) throw new Error(`${name} is not installed, and in CI no test may be skipped`);
  process.stderr.write(`SKIPPED: the tests that need ${name}, which is not installed\n`);
  return undefined;
}
