import type { Position } from "../../routing/graph/geo.ts";
import { MAX_SNAP_M } from "../../routing/search/snap.ts";
import { readDetectors } from "../formats/detectors/detectors.ts";
import { readReadings } from "../formats/detectors/readings.ts";
import {
  Deleted,
  Detector,
  DetectorRequest,
  Detectors,
  DetectorsQuery,
  MOST_READING_DAYS,
} from "../protocol/detectors.ts";
import { ReadingRequest, Readings, ReadingsFileQuery, ReadingsQuery, ReadingsRange } from "../protocol/detectors.ts";
import { ReadingsRequest, ReadingsTaken } from "../protocol/detectors.ts";
import { parse, Problem } from "../protocol/problem.ts";
import { MOST_REJECTED_ROWS } from "../protocol/row-imports.ts";
import { PlacesQuery, TableImport } from "../protocol/table-imports.ts";
import type { Reading } from "../traffic/background/model.ts";
import type { DetectorDesk } from "../traffic/detectors/desk.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { DAY_MS } from "../trips/trip.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";
import { checkRange } from "./time-range.ts";
import { FileBytes } from "./upload.ts";

export function detectorEndpoints({ atlas, dispatcher }: Traffic, desk: DetectorDesk): Endpoint[] {
  const { timeZone, spatialIndex } = atlas.roads;
  const fits = (at: Position) => Math.abs(at[1]) <= 90 && spatialIndex.roughDistanceM(at) <= MAX_SNAP_M;
  const [all, one, own] = ["/v1/detectors", "/v1/detectors/:id", "/v1/detectors/:id/readings"];
  const file = { method: "post", body: FileBytes, upload: "bytes", answer: TableImport } as const;

  function rangeOf(query: { from?: number; to?: number }): [from: number, to: number] {
    const { to = query.from === undefined ? dispatcher.now : query.from + DAY_MS } = query;
    const { from = Math.max(0, to - DAY_MS) } = query;
    checkRange(from, to, MOST_READING_DAYS);
    return [from, to];
  }

  async function takeReadings(items: unknown[]): Promise<ReadingsTaken> {
    const [readings, rejections] = [[] as Reading[], [] as ReadingsTaken["rejections"]];
    items.forEach((item, index) => {
      try {
        const {
          detector,
          start,
          intervalS = 0,
          end = start + intervalS * 1000,
          count,
          kmh,
        } = parse(ReadingRequest, item, "reading");
        const reading = { detector, start, end, count, kmh: kmh ?? undefined };
        desk.checkReading(reading);
        readings.push(reading);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        rejections.push({ row: index + 1, cause: error.message });
      }
    });
    await desk.addReadings(readings);
    return { taken: readings.length, rejected: rejections.length, rejections: rejections.slice(0, MOST_REJECTED_ROWS) };
  }

  return [
    endpoint(
      {
        method: "post",
        path: all,
        summary: "Register a detector, or replace it",
        body: DetectorRequest,
        answer: Detector,
        creates: true,
      },
      async ({ body }) => {
        const isNew = !desk.has(body.id);
        desk.check(body);
        await desk.register([body]);
        const answer = desk.get(body.id);
        return isNew ? new Created(`${all}/${encodeURIComponent(body.id)}`, answer) : answer;
      },
    ),
    endpoint(
      {
        ...file,
        path: `${all}/import`,
        summary: "Register a file's detectors (CSV, JSON, GeoJSON)",
        query: PlacesQuery,
      },
      async ({ query, body }) => {
        const { detectors, outcome } = await readDetectors(body, query, { fits, check: (given) => desk.check(given) });
        if (!query.dryRun) await desk.register(detectors);
        return outcome;
      },
    ),
    endpoint(
      {
        method: "get",
        path: all,
        summary: "List detectors, with their health",
        query: DetectorsQuery,
        answer: Detectors,
      },
      async ({ query: { status: wanted } }) => ({
        detectors: (await desk.list()).filter(({ status, dead }) =>
          wanted === "dead" ? dead : status === (wanted ?? status),
        ),
      }),
    ),
    endpoint(
      { method: "delete", path: all, summary: "Delete all detectors and readings", answer: Deleted },
      async () => {
        const { ids } = desk;
        await desk.delete(ids);
        return { deleted: ids.length };
      },
    ),
    endpoint({ method: "get", path: one, summary: "A detector", answer: Detector }, ({ id }) => desk.get(id)),
    endpoint(
      { method: "delete", path: one, summary: "Delete a detector and its readings", answer: Detector },
      async ({ id }) => {
        const deleted = desk.get(id);
        await desk.delete([id]);
        return deleted;
      },
    ),
    endpoint(
      {
        method: "post",
        path: "/v1/readings",
        summary: "Give detectors' counts and speeds",
        body: ReadingsRequest,
        answer: ReadingsTaken,
      },
      ({ body }) => takeReadings(body.readings),
    ),
    endpoint(
      { ...file, path: "/v1/readings/import", summary: "Give them as a file (CSV, JSON)", query: ReadingsFileQuery },
      async ({ query, body }) => {
        const setting = { timeZone, ids: desk.ids, check: (reading: Reading) => desk.checkReading(reading) };
        const { readings, outcome } = await readReadings(body, query, setting);
        if (!query.dryRun) await desk.addReadings(readings);
        return outcome;
      },
    ),
    endpoint(
      { method: "get", path: own, summary: "A detector's readings", query: ReadingsQuery, answer: Readings },
      async ({ id, query }) => ({ readings: await desk.readings(id, ...rangeOf(query)) }),
    ),
    endpoint(
      {
        method: "delete",
        path: own,
        summary: "Delete those that start in a range",
        query: ReadingsRange,
        answer: Deleted,
      },
      async ({ id, query }) => ({ deleted: await desk.deleteReadings(id, ...rangeOf(query)) }),
    ),
  ];
}
