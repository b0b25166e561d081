/** SUMO's mesoscopic model as a peer: how long it takes to work out where the same trips will be. */
import { join } from "node:path";
import { scratchFolder } from "../../support/folders.ts";
import { drawTrips, intentOf, secondsOf } from "./demand.ts";
import { buildNetwork } from "./network.ts";
import { connect, idsOf } from "./paths.ts";
import { execute, QUIET, requirePrograms } from "./programs.ts";
import { element, readXml, writeXml } from "./xml.ts";

async function cpuSecondsOf(flags) {
  const timed = 'TIMEFORMAT="CPU %U %S"; { time sumo "$@"; } 2>&1';
  const printed = await execute("bash", ["-c", timed, "sumo", "--mesosim", "--no-step-log", ...QUIET, ...flags]);
  const [, user, system] = /CPU ([\d.]+) ([\d.]+)/.exec(printed.replaceAll(",", "."));
  return Number(user) + Number(system);
}

async function timeMesosim(network, routes, folder) {
  const vehicles = routes
    .map(({ departAt, segments }) => ({ depart: secondsOf(departAt), edges: segments.map(network.edgeOfSegment) }))
    // SUMO reads routes as it goes, and drops those that are out of order.
    .sort((a, b) => a.depart - b.depart)
    .map(({ depart, edges }, id) =>
      element("vehicle", { id, depart, departLane: "best", departSpeed: "max" }, [
        element("route", { edges: idsOf(connect(edges).route).join(" ") }),
      ]),
    );
  const statistics = join(folder, "statistics.xml");
  const loading = await cpuSecondsOf([`--net-file=${network.netFile}`, "--end=0"]);
  const whole = await cpuSecondsOf([
    `--net-file=${network.netFile}`,
    `--route-files=${writeXml(join(folder, "routes.xml"), "routes", vehicles)}`,
    `--statistic-output=${statistics}`,
  ]);
  const result = { seconds: whole - loading };
  await readXml(statistics, {
    vehicles: ({ inserted, running }) => (result.finished = inserted - running),
    teleports: ({ total }) => (result.teleports = Number(total)),
  });
  return result;
}

/**
 * A whole extract as `mapFile`, for Forelane, and `count` trips on it that leave within `spanS` of the first.
 * `timeMesosim` takes `{ departAt, segments }` for each trip, with the segment ids of that map, and gives
 * `{ seconds, finished, teleports }`, in CPU time without that of loading the network. `work` keeps SUMO's network for the next time; `remove` deletes the rest.
 */
export async function prepareMesosim({ map, count, spanS, seed, lefthand, work }) {
  requirePrograms();
  const { path, remove } = scratchFolder();
  try {
    const network = await buildNetwork({ map, lefthand, work: work ?? path, scratch: path });
    return {
      mapFile: network.mapFile,
      trips: drawTrips(network, count, spanS, seed).map(intentOf),
      timeMesosim: (routes) => timeMesosim(network, routes, path),
      remove,
    };
  } catch (error) {
    remove();
    throw error;
  }
}
