import { demandEndpoints } from "../server/demand-endpoints.ts";
import { detectorEndpoints } from "../server/detector-endpoints.ts";
import type { Endpoint } from "../server/endpoint.ts";
import { flowEndpoints } from "../server/flow-endpoints.ts";
import { DemandDesk } from "../traffic/demand/desk.ts";
import { DetectorDesk } from "../traffic/detectors/desk.ts";
import { feedModel } from "../traffic/detectors/feed.ts";
import { Census } from "../traffic/flows/census.ts";
import type { History } from "../traffic/log.ts";
import type { Traffic } from "../traffic/traffic.ts";

/** Tells the background model what the log holds of demand and detectors, and gives their routes. */
export async function startDemand(traffic: Traffic, store: History): Promise<Endpoint[]> {
  const { atlas, journal, notebook, background, dispatcher } = traffic;
  const now = () => dispatcher.now;
  const detectors = await DetectorDesk.open({ graph: atlas.roads, notebook, journal, store, now });
  traffic.corrections.on("edited", feedModel(detectors, background));
  const demand = await DemandDesk.open(notebook, journal, background);
  return [
    ...demandEndpoints(demand, atlas.roads),
    ...detectorEndpoints(traffic, detectors),
    ...flowEndpoints(traffic, new Census(atlas.roads, background, detectors)),
  ];
}
