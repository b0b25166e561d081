/** Loads a map in a process of its own, as a user's first command would, so that no code is warm and no memory shared. */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { loadMap } from "../../routing/load-map.ts";

const THIS_FILE = fileURLToPath(import.meta.url);

export function loadInNewProcess(map, cacheDir) {
  return JSON.parse(
    execFileSync(process.execPath, ["--import", "tsx", THIS_FILE, map, cacheDir], { encoding: "utf8" }),
  );
}

if (process.argv[1] === THIS_FILE) {
  const [map, cacheDir] = process.argv.slice(2);
  const [idleBytes, cpuBefore, startedAt] = [process.memoryUsage.rss(), process.cpuUsage(), performance.now()];
  const { graph, buffer, cached } = await loadMap(map, { cacheDir });
  const { user, system } = process.cpuUsage(cpuBefore);
  const figures = {
    cached,
    segments: graph.segmentCount,
    cpuMs: (user + system) / 1000,
    wallMs: performance.now() - startedAt,
    peakMb: (process.resourceUsage().maxRSS * 1024 - idleBytes) / 1e6,
    preparedMb: buffer.byteLength / 1e6,
  };
  console.log(JSON.stringify(figures));
}
