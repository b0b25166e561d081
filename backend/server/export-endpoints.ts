import { localClock } from "../../routing/graph/local-time.ts";
import { keplerTrips } from "../formats/exports/kepler-trips.ts";
import { segmentsCsv, segmentsGeoJson } from "../formats/exports/segments.ts";
import { MOST_EXPORT_DAYS, SegmentCsvQuery, SegmentExportQuery, TripExportQuery } from "../protocol/exports.ts";
import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import type { Atlas } from "../traffic/atlas.ts";
import { editionOfDataset, editionOfLog, ownPartOf, type Edition } from "../traffic/exports/edition.ts";
import { Pace } from "../traffic/exports/pace.ts";
import { usageOf, type Scope } from "../traffic/exports/usage.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";
import type { Extent } from "../traffic/occupancy.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { DAY_MS, HOUR_MS } from "../trips/trip.ts";
import type { Caller } from "./access/caller.ts";
import { datasetOf } from "./dataset.ts";
import { streamingEndpoint, type Endpoint } from "./endpoint.ts";
import { lineMeetsBox } from "./line-in-box.ts";
import { Streamed } from "./streamed.ts";
import { checkRange } from "./time-range.ts";

const [CSV, GEOJSON] = ["text/csv", "application/geo+json"];
const CHUNK_LENGTH = 64 * 1024;
/** Leaves room for the rest of a file's name within 255 bytes. */
const MOST_NAME_LENGTH = 40;

/** The first piece goes at once, so that a download is seen to start. */
export async function* inChunks(pieces: AsyncIterable<string>): AsyncIterable<string> {
  let [chunk, least] = ["", 0];
  for await (const piece of pieces) {
    if ((chunk += piece).length < least) continue;
    yield chunk;
    [chunk, least] = ["", CHUNK_LENGTH];
  }
  if (chunk) yield chunk;
}

export function extentOf({ bbox, road, segment }: TripExportQuery, atlas: Atlas): Extent {
  const named = atlas.segmentsOf({ road, segment });
  if (!bbox) return named;
  const near = named ? [...named] : atlas.roads.segmentsIn(bbox);
  if (!named) for (const retired of atlas.retired) near.push(retired);
  return new Set(near.filter((one) => lineMeetsBox(atlas.lineOf(one), bbox)));
}

export function exportEndpoints({ atlas, dispatcher, occupancy }: Traffic, imports?: ImportDesk): Endpoint[] {
  const local = localClock(atlas.roads.timeZone);

  /** A start that was not given is moved back to a round time on the map's clock. */
  function rangeOf(query: TripExportQuery, stepMs: number, stored?: { from: string; to: string }) {
    const hourOn = query.from === undefined ? dispatcher.now : query.from + HOUR_MS;
    const { to = stored ? Date.parse(stored.to) : hourOn } = query;
    const begins = stored ? Date.parse(stored.from) : to - HOUR_MS;
    const { from = Math.max(0, begins - (local(begins) % Math.min(stepMs, DAY_MS))) } = query;
    checkRange(from, to, MOST_EXPORT_DAYS);
    return { from, to };
  }

  async function open(
    query: TripExportQuery,
    { owner, leastCount }: Caller,
    stepMs = 1,
  ): Promise<{ edition: Edition; scope: Scope }> {
    if (owner !== undefined && query.dataset !== undefined)
      throw new Problem("forbidden", "dataset: a fleet may export only its own trips");
    const dataset = datasetOf(query, imports);
    const scope = { ...rangeOf(query, stepMs, dataset?.summary), extent: extentOf(query, atlas), leastCount };
    if (dataset) return { scope, edition: editionOfDataset(dataset.replay) };
    const now = Math.min(dispatcher.now, query.knownAt ?? Infinity);
    const mark = await occupancy.asKnown(query.knownAt, (known) => Promise.resolve(known));
    const edition = editionOfLog(occupancy, mark, now);
    return { scope, edition: owner === undefined ? edition : ownPartOf(edition, owner) };
  }

  function file(
    type: string,
    name: string,
    { dataset, road }: TripExportQuery,
    { from, leastCount }: Scope,
    text: AsyncIterable<string>,
  ) {
    const about = [...[dataset, road].filter(Boolean).join("-")].slice(0, MOST_NAME_LENGTH).join("");
    const time = writeTime(local(from)).slice(0, 16).replace("T", "-").replace(":", "");
    const fileName = ["forelane", about, time, leastCount && `at-least-${leastCount}`, name].filter(Boolean).join("-");
    return new Streamed(`${type}; charset=utf-8`, inChunks(text), { fileName });
  }

  return [
    streamingEndpoint(
      {
        method: "get",
        path: "/v1/exports/segments.csv",
        summary: "Counts and speeds by segment and interval, as CSV",
        query: SegmentCsvQuery,
        produces: [CSV],
      },
      async ({ query, signal, caller }) => {
        const { edition, scope } = await open(query, caller, query.intervalS * 1000);
        const usages = usageOf(edition, scope, query.intervalS * 1000, atlas, new Pace(signal));
        return file(CSV, "segments.csv", query, scope, segmentsCsv(usages, atlas, query.decimal));
      },
    ),
    streamingEndpoint(
      {
        method: "get",
        path: "/v1/exports/segments.geojson",
        summary: "Counts and speeds by segment and interval, as GeoJSON",
        query: SegmentExportQuery,
        produces: [GEOJSON],
      },
      async ({ query, signal, caller }) => {
        const { edition, scope } = await open(query, caller, query.intervalS * 1000);
        const usages = usageOf(edition, scope, query.intervalS * 1000, atlas, new Pace(signal));
        return file(GEOJSON, "segments.geojson", query, scope, segmentsGeoJson(usages, atlas));
      },
    ),
    streamingEndpoint(
      {
        method: "get",
        path: "/v1/exports/trips.geojson",
        summary: "Trips, as kepler.gl animates them",
        query: TripExportQuery,
        produces: [GEOJSON],
      },
      async ({ query, signal, caller }) => {
        const { edition, scope } = await open(query, caller);
        return file(GEOJSON, "trips.geojson", query, scope, keplerTrips(edition, scope, atlas, new Pace(signal)));
      },
    ),
  ];
}
