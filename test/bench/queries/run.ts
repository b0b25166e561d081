// Compiled queries, each beside the obvious way or a peer. `--case` picks one: count, semi-join or window.
import { userPath } from "../../../backend/cli/flags.ts";
import { openMap } from "../../../backend/cli/map-options.ts";
import { Sources } from "../../../backend/queries/sources/sources.ts";
import { spatialLibrary } from "../../../backend/space/library.ts";
import { Atlas } from "../../../backend/traffic/atlas.ts";
import { fleetOn } from "./fleet.ts";
import { raceGroupedCount } from "./grouped-count.ts";
import { raceSemiJoin } from "./semi-join.ts";
import { raceWindowedCount } from "./windowed-count.ts";

const CASES = ["window", "semi-join", "count"];

/** `share` lists the shares of the trips that are watched in the semi-join. */
export async function run({ map, trips = "100000", share = "0.5", case: only }) {
  const cases = only?.split(",") ?? CASES;
  const unknown = cases.find((name) => !CASES.includes(name));
  if (unknown) throw new Error(`--case: there is no "${unknown}". There are: ${CASES.join(", ")}.`);
  if (cases.includes("window")) raceWindowedCount();
  if (cases.every((name) => name === "window")) return;

  const { graph, router } = await openMap({ map: map && userPath(map) });
  const atlas = new Atlas(graph);
  const sources = new Sources(atlas, [spatialLibrary({ graph, router })]);
  const fleet = fleetOn(atlas, router, Number(trips));
  console.log(`${trips} trips over two hours.`);
  for (const watched of cases.includes("semi-join") ? share.split(",") : []) {
    console.table([raceSemiJoin(sources, fleet, Math.ceil(Number(watched) * Number(trips)))]);
  }
  if (cases.includes("count")) raceGroupedCount(sources, fleet);
}
