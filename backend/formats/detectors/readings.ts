/** Counts and speeds: a row for each detector and interval. */
import type { ReadingsFileQuery } from "../../protocol/detectors.ts";
import type { Reading } from "../../traffic/background/model.ts";
import { inSlices } from "../../traffic/imports/slices.ts";
import { DAY_MS, HOUR_MS } from "../../trips/trip.ts";
import { option, quoted, refusal } from "../imports/sheet.ts";
import { textOf, timeReaderOf } from "../rows/cells.ts";
import type { Entry } from "../rows/entry.ts";
import { idFinder } from "../rows/known-ids.ts";
import { openRowUpload } from "../rows/row-file.ts";
import { Table } from "../rows/table.ts";
import { DETECTOR_ID } from "./detectors.ts";

const FIELDS = {
  detector: DETECTOR_ID,
  start: ["(interval|period)?(start|begin|from)(time|at)?", "time|timestamp|datetime|dateandtime|zeit|tid|hora"],
  end: ["(interval|period)?(end|to|until)(time|at)?"],
  date: ["date|datum|day|data"],
  intervalS: ["(interval|duration|period)(s|sec|seconds)|seconds"],
  intervalMin: ["(interval|duration|period)(min|mins|minutes)|minutes"],
  vph: ["(flow|volume)?(vph|vehh|vehhr|vehiclesh|vehiclesperhour|vehperhour)|flowrate"],
  count: ["(vehicle|veh|total)?(count|volume)|vehicles|antal|anzahl", "total|flow"],
  mph: ["(avg|average|mean)?(speed)?mph"],
  kmh: ["(avg|average|mean)?(speed)?(kmh|kph)", "(avg|average|mean)?speed|hastighet|geschwindigkeit"],
};
const KMH_PER_MPH = 1.609344;
const ONLY_CLOCK = /^\d\d?[:.h]\d\d([:.]\d\d)?\s*([ap]\.?m\.?)?$/i;

type ReadingTable = Table<keyof typeof FIELDS>;
/** A row that may lack one of its ends, and may give a rate in place of a count. */
type Given = Pick<Reading, "detector" | "kmh"> & { row: number; start?: number; end?: number; amount: number };

async function timesReader(table: ReadingTable, options: ReadingsFileQuery, mapZone: string) {
  const dateOf = (entry: Entry) => table.text(entry, "date")?.replace(/[ T]0?0:00(:00)?$/, "");
  const dated = (entry: Entry, text: string) =>
    ONLY_CLOCK.test(text) && dateOf(entry) ? `${dateOf(entry)} ${text}` : text;
  const sample = table.file.sample.flatMap((entry) =>
    (["start", "end"] as const).map((field): [number, string] => [
      entry.row,
      dated(entry, table.text(entry, field) ?? ""),
    ]),
  );
  const zone = /utc|gmt/i.test(table.heading("start") ?? table.heading("end") ?? "") ? "UTC" : mapZone;
  const read = await timeReaderOf(sample, options, zone);
  // Every detector has the same few times.
  const known = new Map<string, number>();
  const timeOf = (entry: Entry) => (cell: unknown) => {
    const text = dated(entry, textOf(cell).trim());
    if (!known.has(text)) known.set(text, read(text));
    return known.get(text);
  };
  return (entry: Entry) => {
    const [start, end] = (["start", "end"] as const).map((field) => table.value(entry, field, timeOf(entry)));
    if (start === undefined && end === undefined) throw table.fault(table.has("start") ? "start" : "end", "is empty");
    // 23:45 to 00:00 ends on the next day.
    const wraps = start !== undefined && end !== undefined && start - end > DAY_MS / 2;
    return { start, end: wraps && ONLY_CLOCK.test(table.text(entry, "end") ?? "") ? end + DAY_MS : end };
  };
}

/** The commonest step between one detector's rows. */
function usualStepMs(rows: Given[]): number {
  const [last, steps] = [new Map<string, number>(), new Map<number, number>()];
  const timeOf = ({ start, end }: Given) => start ?? end ?? 0;
  for (const row of rows.toSorted((a, b) => timeOf(a) - timeOf(b))) {
    const step = timeOf(row) - (last.get(row.detector) ?? timeOf(row));
    if (step > 0) steps.set(step, (steps.get(step) ?? 0) + 1);
    last.set(row.detector, timeOf(row));
  }
  const commonest = [...steps].sort(([a, ofA], [b, ofB]) => ofB - ofA || a - b).at(0);
  if (commonest) return commonest[0];
  throw refusal(
    `does not say how long its intervals are; add a column of ends, or give ${option("interval-s", "SECONDS")}`,
  );
}

interface Setting {
  timeZone: string;
  ids: readonly string[];
  /** Throws a `Problem` for one that cannot be taken. */
  check: (reading: Reading) => void;
}

export async function readReadings(bytes: Uint8Array, options: ReadingsFileQuery, { timeZone, ids, check }: Setting) {
  const table: ReadingTable = new Table(await openRowUpload(bytes), FIELDS, options);
  table.need("detector");
  table.need("start", "end");
  table.need("count", "vph");
  const [find, timesOf] = [idFinder(ids), await timesReader(table, options, timeZone)];
  const [amount, speed] = [table.has("count") ? "count" : "vph", table.has("kmh") ? "kmh" : "mph"] as const;
  const length = table.has("intervalS") ? "intervalS" : "intervalMin";
  const [readAmount, readSpeed, readLength] = await Promise.all(
    ([amount, speed, length] as const).map((field) => table.numbers(table.heading(field))),
  );
  if (/m\/s/i.test(table.heading("kmh") ?? "")) throw refusal("has speeds in m/s; they must be in km/h or mph");
  const rows: Given[] = [];

  await table.each((entry) => {
    const id = table.id(entry, "detector");
    const detector = find(id);
    if (detector === undefined) throw table.fault("detector", `${quoted(id)} is not registered`);
    let { start, end } = timesOf(entry);
    const ms = table.value(entry, length, (cell) => readLength(cell) * (length === "intervalS" ? 1000 : 60_000));
    if (ms !== undefined) [start, end] = [start ?? (end ?? 0) - ms, end ?? (start ?? 0) + ms];
    const kmh = table.value(entry, speed, (cell) => readSpeed(cell) * (speed === "mph" ? KMH_PER_MPH : 1));
    rows.push({ row: entry.row, detector, start, end, amount: table.required(entry, amount, readAmount), kmh });
  }, "detector");

  const open = rows.filter(({ start, end }) => start === undefined || end === undefined);
  const stepMs = options.intervalS ? options.intervalS * 1000 : open.length > 0 ? usualStepMs(open) : 0;
  if (open.length > 0 && !options.intervalS) {
    const side = open[0].start === undefined ? "end" : "start";
    table.warnings.add(
      `Each time was read as the ${side} of an interval of ${stepMs / 1000} s, the usual step between rows.`,
    );
  }
  const readings = new Map<string, Reading & { row: number }>();
  function* complete() {
    for (const { row, detector, kmh, amount: given, ...times } of rows) {
      const { start = (times.end ?? 0) - stepMs, end = start + stepMs } = times;
      const count = amount === "vph" ? Math.round((100 * given * (end - start)) / HOUR_MS) / 100 : given;
      yield table.attempt(row, detector, () => {
        const [key, reading] = [`${start} ${detector}`, { row, detector, start, end, count, kmh }];
        check(reading);
        // Rows for each lane or class of one detector would otherwise silently stand for the whole.
        const earlier = readings.get(key);
        if (earlier) throw table.fault("detector", `has a reading for this time in ${table.noun} ${earlier.row} too`);
        readings.set(key, reading);
      });
    }
  }
  await inSlices(complete());
  table.warnOfUnread();
  return { readings: [...readings.values()], outcome: table.outcome(readings.size) };
}
