import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The environment for a server that things can be done to, and the switches of its disk. See `mishaps.cjs`. */
export function mishapsIn(folder) {
  const file = join(folder, "mishap");
  const set = (text) => {
    writeFileSync(`${file}.new`, text);
    renameSync(`${file}.new`, file);
  };
  rmSync(file, { force: true });
  const preload = JSON.stringify(fileURLToPath(new URL("mishaps.cjs", import.meta.url)));
  return { env: { NODE_OPTIONS: `--require ${preload}`, MISHAP_FILE: file }, fillDisk: set, freeDisk: () => set("") };
}
