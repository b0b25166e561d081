import { localClock } from "../../routing/graph/local-time.ts";
import { outcomeCsv } from "../formats/exports/outcome.ts";
import { Outcome, OutcomeCsvQuery, OutcomeQuery } from "../protocol/outcome.ts";
import { writeTime } from "../protocol/values.ts";
import type { Look } from "../traffic/insight/viewpoint.ts";
import { outcomeOf } from "../traffic/outcome/inquiry.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { endpoint, streamingEndpoint, type Endpoint } from "./endpoint.ts";
import { Streamed } from "./streamed.ts";

export function outcomeEndpoints(traffic: Traffic, look: Look): Endpoint[] {
  const local = localClock(traffic.atlas.roads.timeZone);
  return [
    endpoint(
      {
        method: "get",
        path: "/v1/forecast/outcome",
        summary: "What happened, beside what was forecast",
        query: OutcomeQuery,
        answer: Outcome,
      },
      async ({ query: { limit, ...question } }) => {
        const outcome = await outcomeOf(question, traffic, look);
        return { ...outcome, roads: outcome.roads.slice(0, limit) };
      },
    ),
    streamingEndpoint(
      {
        method: "get",
        path: "/v1/exports/outcome.csv",
        summary: "What happened, beside what was forecast, as CSV",
        query: OutcomeCsvQuery,
        produces: ["text/csv"],
      },
      async ({ query: { decimal, ...question } }) => {
        const outcome = await outcomeOf(question, traffic, look);
        const fileName = `forelane-${writeTime(local(Date.parse(outcome.from))).slice(0, 10)}-outcome.csv`;
        const text = [...outcomeCsv(outcome, local, decimal)].join("");
        return new Streamed("text/csv; charset=utf-8", [text], { fileName });
      },
    ),
  ];
}
