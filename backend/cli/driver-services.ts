import type { Endpoint } from "../server/endpoint.ts";
import { incidentReportEndpoints } from "../server/incident-report-endpoints.ts";
import { shareEndpoints } from "../server/share-endpoints.ts";
import type { Database } from "../storage/database.ts";
import { driverStoresOf } from "../storage/driver-stores.ts";
import { ArrivalLinks } from "../traffic/arrival-links.ts";
import { ReportInbox } from "../traffic/incidents/report-inbox.ts";
import type { Traffic } from "../traffic/traffic.ts";

/** Arrival links and incident reports, wired to their tables. */
export function driverServices(traffic: Traffic, database: Database): Endpoint[] {
  const { links, reports } = driverStoresOf(database);
  return [
    ...shareEndpoints(traffic, new ArrivalLinks(links, traffic)),
    ...incidentReportEndpoints(new ReportInbox(reports, traffic)),
  ];
}
