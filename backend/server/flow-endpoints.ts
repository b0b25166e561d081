import { flowsCsv, flowsGeoJson, junctionIdOf, segmentSheet, turnSheet } from "../formats/exports/flows.ts";
import { FlowCsvQuery, FlowExportQuery, FlowSeries, FlowSeriesQuery, FlowsQuery, GOOD_GEH } from "../protocol/flows.ts";
import { MOST_FLOW_DAYS, MOST_FLOW_STEPS, SegmentFlows, TurnFlows, TurnsQuery } from "../protocol/flows.ts";
import type { Comparison } from "../protocol/flows.ts";
import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import { Pace } from "../traffic/exports/pace.ts";
import type { Census, Scope } from "../traffic/flows/census.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { HOUR_MS, MINUTE_MS } from "../trips/trip.ts";
import { endpoint, streamingEndpoint, type Endpoint } from "./endpoint.ts";
import { extentOf, inChunks } from "./export-endpoints.ts";
import { Streamed } from "./streamed.ts";
import { checkRange } from "./time-range.ts";

const QUARTER_MS = 15 * MINUTE_MS;
const [CSV, GEOJSON] = ["text/csv", "application/geo+json"];

type Question = Partial<FlowExportQuery>;

const isWanted = ({ basis }: Comparison, { only }: Question) =>
  only === "measured" ? basis === "detector" : only === undefined || basis !== "unknown";

async function* kept<Entry>(entries: AsyncIterable<Entry>, test: (entry: Entry) => boolean): AsyncIterable<Entry> {
  for await (const entry of entries) if (test(entry)) yield entry;
}

/** Vehicles an hour and turning counts, modelled beside measured. */
export function flowEndpoints({ atlas, dispatcher }: Traffic, census: Census): Endpoint[] {
  const { roads } = atlas;

  function scopeOf(query: Question): Scope {
    const usualMs = query.intervalS ? Math.max(HOUR_MS, query.intervalS * 1000) : QUARTER_MS;
    const { to = query.from === undefined ? dispatcher.now - (dispatcher.now % QUARTER_MS) : query.from + usualMs } =
      query;
    const { from = Math.max(0, to - usualMs) } = query;
    checkRange(from, to, MOST_FLOW_DAYS);
    const extent = extentOf(query, atlas);
    const segments = extent && new Set([...extent].filter((segment) => !atlas.isRetired(segment)));
    if (query.segment !== undefined && roads.indexOf(query.segment) === undefined)
      throw new Problem("not-found", `segment: "${query.segment}" is only on an older map`);
    return { from, to, stepMs: query.intervalS ? query.intervalS * 1000 : to - from, segments };
  }
  const periodOf = ({ from, to }: Scope) => ({ from: writeTime(from), to: writeTime(to) });

  function exportsOf(name: "flows" | "turns", summary: string): Endpoint[] {
    function open(query: Question, signal: AbortSignal) {
      const [scope, pace] = [scopeOf(query), new Pace(signal)];
      const time = writeTime(roads.localMs(scope.from)).slice(0, 16).replace("T", "-").replace(":", "");
      const sheet =
        name === "flows"
          ? segmentSheet(
              kept(census.segments(scope, pace), ({ comparison }) => isWanted(comparison, query)),
              roads,
            )
          : turnSheet(
              kept(census.turns(scope, pace), ({ turn }) => isWanted(turn, query)),
              roads,
            );
      return { sheet, stem: `forelane-${time}-${name}` };
    }
    const path = `/v1/exports/${name}`;
    return [
      streamingEndpoint(
        { method: "get", path: `${path}.csv`, summary: `${summary}, as CSV`, query: FlowCsvQuery, produces: [CSV] },
        ({ query, signal }) => {
          const { sheet, stem } = open(query, signal);
          return new Streamed(`${CSV}; charset=utf-8`, inChunks(flowsCsv(sheet, query.decimal)), {
            fileName: `${stem}.csv`,
          });
        },
      ),
      streamingEndpoint(
        {
          method: "get",
          path: `${path}.geojson`,
          summary: `${summary}, as GeoJSON`,
          query: FlowExportQuery,
          produces: [GEOJSON],
        },
        ({ query, signal }) => {
          const { sheet, stem } = open(query, signal);
          return new Streamed(`${GEOJSON}; charset=utf-8`, inChunks(flowsGeoJson(sheet, roads)), {
            fileName: `${stem}.geojson`,
          });
        },
      ),
    ];
  }

  return [
    endpoint(
      {
        method: "get",
        path: "/v1/flows",
        summary: "Vehicles an hour on each segment, modelled beside measured",
        query: FlowsQuery,
        answer: SegmentFlows,
      },
      async ({ query, signal }) => {
        const scope = scopeOf(query);
        const answer: SegmentFlows = {
          ...periodOf(scope),
          bases: { detector: 0, model: 0, declared: 0, unknown: 0 },
          scaledTo: { compared: 0, good: 0 },
          checked: { compared: 0, good: 0 },
          flows: [],
        };
        for await (const { segment, comparison, checkOnly } of census.segments(scope, new Pace(signal))) {
          answer.bases[comparison.basis]++;
          if (isWanted(comparison, query)) answer.flows.push({ segment: roads.idOf(segment), ...comparison });
          if (comparison.geh === null) continue;
          const agreement = checkOnly ? answer.checked : answer.scaledTo;
          agreement.compared++;
          agreement.good += Number(comparison.geh < GOOD_GEH);
        }
        return answer;
      },
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/flows/series",
        summary: "The same for one segment, over time",
        query: FlowSeriesQuery,
        answer: FlowSeries,
      },
      async ({ query, signal }) => {
        const [scope, intervals] = [scopeOf(query), [] as FlowSeries["intervals"]];
        if (scope.to - scope.from > MOST_FLOW_STEPS * scope.stepMs)
          throw new Problem(
            "invalid-request",
            `intervalS: makes over ${MOST_FLOW_STEPS} intervals; an export gives more`,
          );
        for await (const { start, end, comparison } of census.segments(scope, new Pace(signal)))
          intervals.push({ start: writeTime(start), end: writeTime(end), ...comparison });
        return { segment: query.segment, intervals };
      },
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/flows/turns",
        summary: "The turning counts of a junction",
        query: TurnsQuery,
        answer: TurnFlows,
      },
      async ({ query, signal }) => {
        const [scope, turns] = [scopeOf(query), [] as TurnFlows["turns"]];
        const [approach] = scope.segments ?? [];
        for await (const { turn } of census.turns(scope, new Pace(signal))) turns.push(turn);
        return { ...periodOf(scope), junction: junctionIdOf(roads, approach), turns };
      },
    ),
    ...exportsOf("flows", "Vehicles an hour by segment and interval"),
    ...exportsOf("turns", "Turning counts by junction and interval"),
  ];
}
