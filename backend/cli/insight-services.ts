import { corridorEndpoints } from "../server/corridor-endpoints.ts";
import type { Endpoint } from "../server/endpoint.ts";
import { fleetEndpoints } from "../server/fleet-endpoints.ts";
import { outcomeEndpoints } from "../server/outcome-endpoints.ts";
import { roadEndpoints } from "../server/road-endpoints.ts";
import { corridorStoreOf } from "../storage/corridor-store.ts";
import type { Database } from "../storage/database.ts";
import { SqlChronicle } from "../storage/sql-chronicle.ts";
import type { SqlStore } from "../storage/sql-store.ts";
import { CorridorDesk } from "../traffic/corridors/desk.ts";
import { lookingAt } from "../traffic/insight/viewpoint.ts";
import type { Traffic } from "../traffic/traffic.ts";

/** The operator's questions about roads, the fleet and corridors, wired to their tables. */
export function insightServices(traffic: Traffic, database: Database, store: SqlStore): Endpoint[] {
  const parts = { ...traffic, store, chronicle: new SqlChronicle(database, store) };
  const look = lookingAt(parts);
  return [
    ...roadEndpoints(traffic.atlas, look),
    ...fleetEndpoints(parts, look),
    ...outcomeEndpoints(traffic, look),
    ...corridorEndpoints(traffic, new CorridorDesk(corridorStoreOf(database), traffic), look),
  ];
}
