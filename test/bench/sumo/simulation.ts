/** What goes into a run of SUMO and what comes out, and the modes that need nothing but SUMO. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cachedFolder, digest } from "./cache.ts";
import { rerouterOf } from "./closure.ts";
import { counterOf, readCounts } from "./counts.ts";
import { vehicleOf } from "./demand.ts";
import { idsOf } from "./paths.ts";
import { execute, QUIET } from "./programs.ts";
import { element, readXml, writeXml } from "./xml.ts";

/** Departures are spread over `SPAN_S`. A trip that has not ended by `END_S` counts as ending then. */
export const SPAN_S = 1800;
export const END_S = 7200;

const everyone = ({ trips }) => trips;
export const BASELINES = {
  empty: { options: ["--scale=0.05"], sample: true },
  static: {},
  live: { guided: everyone },
  "live-declaring": { guided: ({ declaring }) => declaring },
  reactive: { guided: everyone, options: ["--device.rerouting.period=60"] },
};

/** The edges of each trip's fastest route on empty roads, by its id. */
export async function staticRoutes(network, trips, work) {
  const requests = trips.map((trip) =>
    element("trip", { ...vehicleOf(trip), from: trip.origin.id, to: trip.target.id }),
  );
  const folder = await cachedFolder(work, "routes", [network.inputs, requests], (draft) =>
    execute("duarouter", [
      `--net-file=${network.netFile}`,
      `--route-files=${writeXml(join(draft, "trips.xml"), "routes", requests)}`,
      `--output-file=${join(draft, "routes.xml")}`,
      "--alternatives-output=NUL",
      "--no-step-log",
      ...QUIET,
    ]),
  );
  const routes = new Map();
  let vehicle;
  await readXml(join(folder, "routes.xml"), {
    vehicle: ({ id }) => (vehicle = id),
    route: ({ edges }) =>
      routes.set(
        vehicle,
        edges.split(" ").map((id) => network.byId.get(id)),
      ),
  });
  return routes;
}

/** All that decides a run in which SUMO itself sends off `trips`, and lets the `guided` among them choose their route. */
export function setupOf({ routes, closure, seed, city, satnavs = [] }, trips, guided = []) {
  const hasSatnav = new Set([...guided, ...satnavs]);
  const satnav = element("param", { key: "has.rerouting.device", value: true });
  return {
    vehicles: trips.map((trip) =>
      element("vehicle", vehicleOf(trip), [
        element("route", { edges: idsOf(routes.get(trip.id)).join(" ") }),
        ...(hasSatnav.has(trip) ? [satnav] : []),
      ]),
    ),
    additions: [...(closure ? [rerouterOf(closure)] : []), ...(city ? [counterOf(city.roads)] : [])],
    // A driver may set out on a route that is closed further on.
    options: [`--seed=${seed}`, `--end=${END_S}`, ...(closure ? ["--ignore-route-errors"] : [])],
  };
}

export function sumoArguments(network, { vehicles, additions, options }, folder) {
  return [
    `--net-file=${network.netFile}`,
    `--route-files=${writeXml(join(folder, "vehicles.xml"), "routes", vehicles)}`,
    `--additional-files=${writeXml(join(folder, "additions.xml"), "additional", additions)}`,
    `--tripinfo-output=${join(folder, "tripinfo.xml")}`,
    `--statistic-output=${join(folder, "statistics.xml")}`,
    "--no-step-log",
    ...QUIET,
    ...options,
  ];
}

/** A trip's time runs from when it was due to leave, so waiting to get on the road counts. */
export async function readOutcome(trips, folder, { sample = false } = {}) {
  const arrivals = new Map();
  let teleports;
  await readXml(join(folder, "tripinfo.xml"), { tripinfo: ({ id, arrival }) => arrivals.set(id, Number(arrival)) });
  await readXml(join(folder, "statistics.xml"), { teleports: ({ total }) => (teleports = Number(total)) });
  const driven = sample ? trips.filter(({ id }) => arrivals.has(id)) : trips;
  const tripS = Object.fromEntries(driven.map(({ id, departS }) => [id, (arrivals.get(id) ?? END_S) - departS]));
  return { tripS, teleports, unfinished: driven.length - arrivals.size };
}

export async function runBaseline(mode, scenario, { work, scratch }) {
  const { network, trips } = scenario;
  const { guided, options = [], sample } = BASELINES[mode];
  const setup = setupOf(scenario, trips, guided?.(scenario));
  setup.options.push(...options);
  const folder = await cachedFolder(work, mode, [network.inputs, digest(JSON.stringify(setup))], async (draft) => {
    await execute("sumo", sumoArguments(network, setup, scratch));
    const counts = scenario.city && (await readCounts(scratch));
    const outcome = { ...(await readOutcome(trips, scratch, { sample })), counts };
    writeFileSync(join(draft, "outcome.json"), JSON.stringify(outcome));
  });
  return JSON.parse(readFileSync(join(folder, "outcome.json"), "utf8"));
}
