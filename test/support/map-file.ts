import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll } from "vitest";
import { scratchFolder } from "./folders.ts";

/** Puts a drawn map in a file, for `--map`, until the tests of the enclosing block are done. */
export function mapFileOf({ xml }) {
  const folder = scratchFolder();
  afterAll(folder.remove);
  writeFileSync(join(folder.path, "town.osm"), xml);
  return join(folder.path, "town.osm");
}
