import { RoadCause, RoadCauseQuery, RoadFlows, RoadFlowsQuery } from "../protocol/insight.ts";
import { RoadSeries, RoadSeriesQuery, RoadTrips, RoadTripsQuery } from "../protocol/insight.ts";
import type { Atlas, Topic } from "../traffic/atlas.ts";
import { roadCause } from "../traffic/insight/road-cause.ts";
import { roadSeries } from "../traffic/insight/road-series.ts";
import { roadFlows, roadTrips } from "../traffic/insight/road-users.ts";
import { rangeOf, Steps } from "../traffic/insight/steps.ts";
import type { Look } from "../traffic/insight/viewpoint.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";

export function roadEndpoints(atlas: Atlas, look: Look): Endpoint[] {
  const extentOf = (topic: Topic) => new Set(atlas.segmentsOf(topic));
  return [
    endpoint(
      {
        method: "get",
        path: "/v1/roads/series",
        summary: "Count and speed of a road or segment over time",
        query: RoadSeriesQuery,
        answer: RoadSeries,
      },
      ({ query, caller: { leastCount } }) =>
        look({ about: "series", ...query, leastCount }, (view) =>
          roadSeries(extentOf(query), Steps.asked(query, view), view),
        ),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/roads/flows",
        summary: "Where the traffic of a road or segment comes from and goes",
        query: RoadFlowsQuery,
        answer: RoadFlows,
      },
      ({ query }) =>
        look({ about: "flows", ...query }, (view) =>
          roadFlows(extentOf(query), rangeOf(query, view), query.leastShare, view),
        ),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/roads/trips",
        summary: "The trips on a road or segment, in the order in which they enter it",
        query: RoadTripsQuery,
        answer: RoadTrips,
      },
      ({ query }) =>
        look({ about: "trips", ...query }, (view) =>
          roadTrips(extentOf(query), rangeOf(query, view), query.limit, view),
        ),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/roads/cause",
        summary: "Why a segment is slow",
        query: RoadCauseQuery,
        answer: RoadCause,
      },
      ({ query }) =>
        look({ about: "cause", ...query }, (view) => roadCause(extentOf(query), query.at ?? view.now, view)),
    ),
  ];
}
