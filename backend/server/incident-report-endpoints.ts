import {
  Confirmation,
  IncidentReport,
  IncidentReportPage,
  IncidentReportRequest,
  IncidentReportsQuery,
} from "../protocol/incident-reports.ts";
import { writeTime } from "../protocol/values.ts";
import type { DriverReport, ReportInbox } from "../traffic/incidents/report-inbox.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";

function viewOf({ declaration, confirmation, at, receivedAt, decidedAt, ...rest }: DriverReport): IncidentReport {
  return {
    ...rest,
    at: writeTime(at),
    receivedAt: writeTime(receivedAt),
    decidedAt: decidedAt === undefined ? undefined : writeTime(decidedAt),
  };
}

export function incidentReportEndpoints(inbox: ReportInbox): Endpoint[] {
  const [all, one] = ["/v1/incident-reports", "/v1/incident-reports/:id"];
  return [
    endpoint(
      {
        method: "post",
        path: all,
        summary: "Tell the operator of something on the road",
        body: IncidentReportRequest,
        answer: IncidentReport,
        creates: true,
      },
      async ({ body, caller }) => {
        const { role, owner, key } = caller;
        const driver = role === "phone" ? `key:${key?.id}` : role === "driver" ? owner : undefined;
        const { report, created } = await inbox.receive(body, driver);
        return created ? new Created(`${all}/${encodeURIComponent(report.id)}`, viewOf(report)) : viewOf(report);
      },
    ),
    endpoint(
      {
        method: "get",
        path: all,
        summary: "List drivers' reports, oldest first",
        query: IncidentReportsQuery,
        answer: IncidentReportPage,
      },
      async ({ query }) => {
        const { cursor, reports } = await inbox.list(query);
        return { cursor, reports: reports.map(viewOf) };
      },
    ),
    endpoint({ method: "get", path: one, summary: "A driver's report", answer: IncidentReport }, async ({ id }) =>
      viewOf(await inbox.find(id)),
    ),
    endpoint(
      {
        method: "post",
        path: `${one}/confirm`,
        summary: "Make an incident of a driver's report",
        body: Confirmation,
        answer: IncidentReport,
      },
      async ({ id, body }) => viewOf(await inbox.confirm(id, body)),
    ),
    endpoint(
      { method: "post", path: `${one}/dismiss`, summary: "Dismiss a driver's report", answer: IncidentReport },
      async ({ id }) => viewOf(await inbox.dismiss(id)),
    ),
  ];
}
