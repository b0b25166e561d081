/** Valhalla as a peer. It is 264 MB, so it is installed when first needed, and is no dependency of the project. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { packageRoot } from "../../backend/package-root.ts";

const PACKAGE = "@valhallajs/valhallajs";
const VERSION = "3.9.2";
const HOME = join(packageRoot, ".forelane/bench");
const INSTALLED = join(HOME, "node_modules", PACKAGE);

function install() {
  if (!existsSync(INSTALLED)) {
    console.log(`Installing ${PACKAGE} ${VERSION} into ${HOME}`);
    mkdirSync(HOME, { recursive: true });
    writeFileSync(join(HOME, "package.json"), '{ "private": true }\n');
    execFileSync("npm", ["install", "--prefix", HOME, `${PACKAGE}@${VERSION}`], { stdio: "inherit" });
  }
  return createRequire(import.meta.url)(INSTALLED);
}

/** The last line of the shell's `times` is its children's user and system time, as `0m1.25s 0m0.04s`. */
function childrenCpuMs(times) {
  const parts = [
    ...times
      .trim()
      .split("\n")
      .at(-1)
      .matchAll(/(\d+)m([\d.]+)s/g),
  ];
  return parts.reduce((sum, [, minutes, seconds]) => sum + minutes * 60_000 + seconds * 1000, 0);
}

/** Valhalla's defaults, but for one thread and no logging. Its tiles go into `folder`. */
export function setUpValhalla(map, folder) {
  const { Actor, VALHALLA_VERSION } = install();
  const tileDir = join(folder, "tiles");
  // The package's own `getConfig` fails in this version: it passes a flag that the script no longer has.
  const config = JSON.parse(execFileSync(join(INSTALLED, "valhalla_build_config"), { encoding: "utf8" }));
  config.logging.type = "";
  config.mjolnir.tile_dir = tileDir;
  config.mjolnir.concurrency = 1;
  delete config.mjolnir.tile_extract;
  delete config.mjolnir.traffic_extract;
  const configFile = join(folder, "valhalla.json");
  writeFileSync(configFile, JSON.stringify(config));

  function buildTiles() {
    rmSync(tileDir, { recursive: true, force: true });
    const program = join(INSTALLED, process.platform, process.arch, "valhalla_build_tiles");
    const script = '"$@" >/dev/null && times';
    const startedAt = performance.now();
    const times = execFileSync("sh", ["-c", script, "sh", program, "-c", configFile, map], { encoding: "utf8" });
    return { cpuMs: childrenCpuMs(times), wallMs: performance.now() - startedAt };
  }

  /** Both give the answer as the binding hands it over, so that parsing it is not charged to Valhalla. */
  function open() {
    const { actor } = new Actor(config);
    const ask = (ends, options) => {
      const locations = ends.map(([lon, lat]) => ({ lon, lat }));
      return actor.route(JSON.stringify({ locations, costing: "auto", ...options }), false);
    };
    return { timedRoute: (ends) => ask(ends, { directions_type: "none" }), directions: (ends) => ask(ends, {}) };
  }
  return { version: VALHALLA_VERSION, buildTiles, open };
}
