/** Counts and speeds by segment and interval, with the same fields in CSV and in GeoJSON. */
import { localClock } from "../../../routing/graph/local-time.ts";
import type { SegmentDetails, SegmentIndex } from "../../../routing/graph/roads.ts";
import { writeTime } from "../../protocol/values.ts";
import type { Atlas } from "../../traffic/atlas.ts";
import type { Usage } from "../../traffic/exports/usage.ts";
import { csvOf, type Cell } from "./csv.ts";
import { featureCollectionOf, lineFeature, roundDegrees } from "./geojson.ts";

const COLUMNS = [
  ...["start", "end", "localStart", "state", "segment", "road", "class", "lengthM"],
  ...["count", "entered", "meanCount", "kmh", "freeFlowKmh", "delayVehicleS", "retired"],
] as const;
type Row = Record<(typeof COLUMNS)[number], Cell>;

const rounded = (value: number, parts: number) => Math.round(value * parts) / parts;

/** Makes each row, and from it whatever the format needs. */
async function* rowsOf<Made>(
  usages: AsyncIterable<Usage>,
  atlas: Atlas,
  make: (row: Row, segment: SegmentIndex) => Made,
): AsyncIterable<Made> {
  const local = localClock(atlas.roads.timeZone);
  const described = new Map<SegmentIndex, Omit<SegmentDetails, "line">>();
  let interval = { at: NaN, start: "", end: "", localStart: "" };
  for await (const { segment, start, end, state, count, entered, vehicleMs, vehicleM } of usages) {
    if (start !== interval.at) {
      const localStart = writeTime(local(start)).slice(0, 19).replace("T", " ");
      interval = { at: start, start: writeTime(start), end: writeTime(end), localStart };
    }
    let details = described.get(segment);
    if (!details) {
      const { line, ...rest } = atlas.describe(segment);
      described.set(segment, (details = rest));
    }
    const row = {
      start: interval.start,
      end: interval.end,
      localStart: interval.localStart,
      state,
      segment: details.id,
      road: details.name,
      class: details.class,
      lengthM: rounded(details.lengthM, 10),
      count,
      entered,
      meanCount: rounded(vehicleMs / (end - start), 10_000),
      kmh: rounded((vehicleM * 3600) / vehicleMs, 10),
      freeFlowKmh: details.freeFlowKmh,
      delayVehicleS: rounded(Math.max(0, vehicleMs / 1000 - (vehicleM * 3.6) / details.freeFlowKmh), 10),
      retired: atlas.isRetired(segment),
    };
    yield make(row, segment);
  }
}

export function segmentsCsv(usages: AsyncIterable<Usage>, atlas: Atlas, decimal: "point" | "comma") {
  const rows = rowsOf(usages, atlas, (row) => row);
  return csvOf(COLUMNS, rows, decimal);
}

export function segmentsGeoJson(usages: AsyncIterable<Usage>, atlas: Atlas) {
  const lineOf = (segment: SegmentIndex) => atlas.lineOf(segment).map((position) => position.map(roundDegrees));
  return featureCollectionOf(rowsOf(usages, atlas, (row, segment) => lineFeature(lineOf(segment), row)));
}
