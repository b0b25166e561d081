import { z } from "zod";
import type { Fix } from "../../../routing/matching/matcher.ts";
import type { ReadingOptions } from "../../protocol/imports.ts";
import { parse } from "../../protocol/problem.ts";
import { Id, Position, writeTime } from "../../protocol/values.ts";
import type { Trace } from "../../traffic/imports/contents.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import type { CellReader, Setting } from "./cell-reader.ts";
import { readNumber } from "./positions.ts";
import { quoted, RowError, type Cells, type Sheet } from "./sheet.ts";

/** That of the Porto taxi data, whose layout a POLYLINE column is. */
const POLYLINE_INTERVAL_S = 15;
const Polyline = z.array(Position);

function readPolyline(text: string): Position[] {
  try {
    return Polyline.parse(JSON.parse(text));
  } catch {
    throw new RowError(`${quoted(text)} is not a JSON list of [lon, lat]`);
  }
}

function timeOf(cells: Cells, reader: CellReader, { now }: Setting): number {
  const at = reader.time(cells, "time");
  if (at === undefined) throw reader.fault("time", "is missing, and a fix needs one");
  if (at <= now + MINUTE_MS) return at;
  throw reader.fault("time", `${writeTime(at)} is after the server's time, ${writeTime(now)}`);
}

function fixOf(cells: Cells, reader: CellReader, setting: Setting): Fix {
  const position = reader.position(cells, "position");
  if (position[0] === 0 && position[1] === 0) throw new RowError("0, 0 is what a receiver gives when it has no fix");
  const [accuracyM, heading] = (["accuracy_m", "heading"] as const).map((field) =>
    reader.value(field, cells[field], readNumber),
  );
  // Loggers write a heading of 0 when they have none.
  return {
    position,
    at: timeOf(cells, reader, setting),
    accuracyM: accuracyM || undefined,
    heading: heading || undefined,
  };
}

export function* tracesOf(
  sheet: Sheet,
  reader: CellReader,
  options: ReadingOptions,
  setting: Setting,
): Generator<void, Trace[]> {
  const traces = new Map<string, Trace>();
  const intervalMs = 1000 * (options.intervalS ?? POLYLINE_INTERVAL_S);
  const sample = sheet.rows.slice(0, 10_000);
  const numbersFixes = sheet.format !== "gpx" && new Set(sample.map(({ cells }) => cells.id)).size === sample.length;

  yield* reader.each(({ row, cells }) => {
    const vehicle = cells.vehicle && parse(Id, cells.vehicle, "vehicle");
    if (sheet.headings.polyline) {
      const [id, startAt] = [parse(Id, cells.id ?? `row-${row}`, "id"), timeOf(cells, reader, setting)];
      if (traces.has(id)) throw new RowError(`id: is also that of row ${traces.get(id)?.row}`);
      const positions = reader.value("polyline", cells.polyline, readPolyline) ?? [];
      const fixes = positions.map((position, i) => ({ position, at: startAt + Math.round(i * intervalMs) }));
      return void traces.set(id, { row, id, vehicle, fixes });
    }
    const fix = fixOf(cells, reader, setting);
    const own = (!numbersFixes && cells.id) || vehicle || "trace";
    // Vehicles may each count their own trips from 1.
    const id = traces.has(own) && traces.get(own)?.vehicle !== vehicle ? `${own} (${vehicle})` : own;
    const trace = traces.get(id) ?? { row, id: parse(Id, id, "id"), vehicle, fixes: [] };
    traces.set(id, trace);
    trace.fixes.push(fix);
  });
  return [...traces.values()];
}
