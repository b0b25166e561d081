/** Groups a dispatcher's rows, one for each stop, into rounds. */
import { localClock } from "../../../routing/graph/local-time.ts";
import type { ReadingOptions } from "../../protocol/imports.ts";
import { MOST_VIAS } from "../../protocol/rounds.ts";
import type { Intent } from "../../protocol/trips.ts";
import { groupBy } from "../../../routing/places/streets.ts";
import type { TripRow } from "../../traffic/imports/contents.ts";
import { digestOf } from "../../trips/declare.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import { LATEST_START_MS } from "../../traffic/imports/decide-round.ts";
import type { CellReader, Setting } from "./cell-reader.ts";
import { quoted, type Cells, type Sheet } from "./sheet.ts";
import { stopRowsOf, type StopRow } from "./stop-rows.ts";

const DEPOT =
  /^(the )?(start|base|yard|hub|terminal|garage|lag(er|ret))$|(^|\s)(d[eé]p[oô]t|depå|warehouse|armazém|almacén|dep[oó]sito|magazzino)(\s|$)/i;
/** A round with no departure leaves this long before its first stop opens, or is due. */
const LEAD_MS = 30 * MINUTE_MS;
const GROUPING = ["vehicle", "round", "date"] as const;

/** Merged cells leave a value only in the first row of a round. Where values are repeated, an empty cell is a gap. */
function fillDown({ rows }: Sheet): void {
  const repeats = (field: (typeof GROUPING)[number]) =>
    rows.some(({ cells }, index) => cells[field] && cells[field] === rows[index - 1]?.cells[field]);
  for (const field of GROUPING.filter((one) => !repeats(one))) {
    rows.forEach(({ cells }, index) => {
      const above = rows[index - 1]?.cells;
      // A round with no vehicle of its own does not take that of the round above.
      const isOwn = field === "vehicle" && cells.round !== undefined && cells.round !== above?.round;
      if (!isOwn) cells[field] ??= above?.[field];
    });
  }
}

/** A column called "Order" or "Stop" may hold references or names, and then the rows are in their order already. */
function settleOrder({ rows, headings }: Sheet, warn: (warning: string) => void): void {
  const given = rows.flatMap(({ cells }) => cells.order ?? []);
  if (given.filter((text) => /^#?\d{1,4}([.,]\d*)?$/.test(text)).length >= given.length / 2) return;
  const field = headings.name ? "reference" : "name";
  for (const { cells } of rows) [cells[field], cells.order] = [cells[field] ?? cells.order, undefined];
  warn(`${quoted(headings.order ?? "")} does not number the stops, so they are served in the order of the rows.`);
}

/** A round is called what the sheet calls it, with its vehicle where that alone tells it from another, and its date. */
function namer({ rows, headings }: Sheet, reader: CellReader, options: ReadingOptions, { timeZone, fleet }: Setting) {
  const byRound = groupBy(rows, ({ cells }) => [cells.round, cells.date].join());
  const shared = [...byRound.values()].some((own) => new Set(own.flatMap(({ cells }) => cells.vehicle ?? [])).size > 1);
  const localMs = localClock(options.timeZone ?? timeZone);
  const unnamed = `round-${digestOf(rows[0].cells).slice(0, 6)}`;
  return ({ round, vehicle }: Cells, day?: number) => {
    if (!round && !vehicle && (headings.round ?? headings.vehicle)) {
      throw reader.fault(headings.round ? "round" : "vehicle", "is empty, so the stop is on no round");
    }
    const date = day && new Date(localMs(day)).toISOString().slice(0, 10);
    // Ids are the whole server's, and every fleet has a "Van 1".
    return [fleet, (shared || !round) && vehicle, round, !round && !vehicle && unnamed, date].filter(Boolean).join("-");
  };
}

/** Whether the first row is only where the vehicle sets out from. In doubt it is a stop as well. */
function isStart([first, ...others]: StopRow[]): boolean {
  const isServed = ({ stop }: StopRow) => Boolean(stop.dwellS ?? stop.dueBy);
  const hasOwnTime = first.departAt !== undefined && others.every(({ departAt }) => departAt === undefined);
  const saysSo = first.order === 0 || DEPOT.test(first.stop.name ?? "");
  return others.length > 0 && (saysSo || (hasOwnTime && !isServed(first) && others.some(isServed)));
}

function departureOf(rows: StopRow[], stops: StopRow[]): number | undefined {
  const stated = rows.find(({ departAt }) => departAt !== undefined)?.departAt;
  if (stated !== undefined) return stated;
  const { notBefore, dueBy, dwellS = 0 } = rows[0].stop;
  if (rows[0] !== stops[0] && notBefore !== undefined) return notBefore + 1000 * dwellS;
  if (rows[0] !== stops[0] && dueBy !== undefined) return dueBy;
  const timed = stops.findIndex(({ stop }) => (stop.notBefore ?? stop.dueBy) !== undefined);
  if (timed < 0) return rows[0].morning;
  const first = stops[timed].stop;
  const dwellMs = stops.slice(0, timed).reduce((sum, { stop }) => sum + 1000 * (stop.dwellS ?? 0), 0);
  return (first.notBefore ?? first.dueBy!) - dwellMs - LEAD_MS - (timed * LEAD_MS) / 3;
}

/** A row that has no number stays after the row above it. */
function inOrder(given: StopRow[], reader: CellReader): StopRow[] {
  const unnumbered = given.filter(({ order }) => order === undefined);
  if (unnumbered.length > 0 && unnumbered.length < given.length)
    reader.warnings.add("A stop that has no number is served after the one in the row above it.");
  let above = -Number.MAX_VALUE;
  const places = new Map(given.map((row) => [row, (above = row.order ?? above)]));
  return given.toSorted((a, b) => places.get(a)! - places.get(b)!);
}

function roundOf(given: StopRow[], reader: CellReader, { now }: Setting): TripRow {
  const rows = inOrder(given, reader);
  const depot = rows.find((row) => row.depot)?.depot;
  const stops = !depot && isStart(rows) ? rows.slice(1) : [...rows];
  for (const { row, id } of stops.splice(MOST_VIAS + 1)) {
    reader.rejections.push({ row, id, cause: `a round has at most ${MOST_VIAS + 1} stops; give this one to another` });
  }
  const departAt = departureOf(rows, stops);
  if (!depot && rows[0] === stops[0]) reader.warnings.add("A round with no depot starts at its first stop.");
  if (departAt === undefined) reader.warnings.add("A round with no times leaves now.");
  else if (departAt < now && departAt > now - LATEST_START_MS)
    reader.warnings.add("A new round whose departure has passed leaves now.");
  else if (departAt < now && rows[0].morning === undefined)
    reader.warnings.add(
      "A new round that should have left hours ago is rejected. If it is for another day, give that day.",
    );
  if (departAt !== undefined && rows.every((row) => row.departAt === undefined) && rows[0] === stops[0]) {
    reader.warnings.add("A round with no departure leaves half an hour ahead of its first time window, or at 08:00.");
  }
  const { position: destination, ...lastStop } = stops[stops.length - 1].stop;
  const intent: Intent & { id: string } = {
    id: rows[0].id,
    vehicle: rows.find(({ vehicle }) => vehicle)?.vehicle,
    start: depot ?? rows[0].stop.position,
    via: stops.slice(0, -1).map(({ stop }) => stop),
    destination,
    lastStop,
    departAt,
    policy: "fastest",
    speed: { model: "forecast" },
  };
  return { row: rows[0].row, intent, stopRows: stops.map(({ row }) => row) };
}

export async function roundsOf(
  sheet: Sheet,
  reader: CellReader,
  options: ReadingOptions,
  setting: Setting,
): Promise<TripRow[]> {
  fillDown(sheet);
  settleOrder(sheet, (warning) => reader.warnings.add(warning));
  const rows = await stopRowsOf(sheet, reader, namer(sheet, reader, options, setting), options, setting);
  return [...groupBy(rows, ({ id }) => id).values()].map((own) => roundOf(own, reader, setting));
}
