/** The rows of a sheet of stops, each read on its own. */
import type { Position } from "../../../routing/graph/geo.ts";
import { groupBy } from "../../../routing/places/streets.ts";
import type { Finding } from "../../addresses/address-finder.ts";
import type { ReadingOptions, Rejection } from "../../protocol/imports.ts";
import { parse, Problem } from "../../protocol/problem.ts";
import { MOST_VIAS, PlannedStop } from "../../protocol/rounds.ts";
import { Vehicle } from "../../protocol/trips.ts";
import { Id } from "../../protocol/values.ts";
import { inSlices } from "../../traffic/imports/slices.ts";
import type { CellReader, Setting } from "./cell-reader.ts";
import { Doubt, offerFor } from "./doubts.ts";
import type { Field } from "./fields.ts";
import { readNumber } from "./positions.ts";
import { quoted, RowError, type Cells, type Row, type Sheet } from "./sheet.ts";
import { readDwell, StopTimes, type Window } from "./stop-times.ts";
import { vehicleOf } from "./trips.ts";

/** So many addresses are searched for at a time, which leaves room for the drivers' searches. */
const SEARCHES = 16;
const COORDINATES = /^[([]?\s*[-+−]?\d+[.,]\d{3,}\s*[,; ]\s*[-+−]?\d+[.,]\d{3,}\s*[)\]]?$/;

export interface StopRow {
  row: number;
  /** The id of its round. */
  id: string;
  order?: number;
  vehicle?: ReturnType<typeof Vehicle.parse>;
  departAt?: number;
  /** Its date, as the time at which a working day begins. */
  morning?: number;
  depot?: Position;
  stop: PlannedStop;
}

const oneLine = (text: string, gap: string) =>
  text
    .replace(/\s*[\r\n]\s*/g, gap)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
const labelOf = (text = "") => [...oneLine(text, " ")].slice(0, 200).join("") || undefined;
const hasCoordinates = ({ position, lat, lon }: Cells) => (position ?? lat ?? lon) !== undefined;

function addressOf({ address, house, postcode, city }: Cells): string | undefined {
  const parts = [
    [address, house],
    [postcode, city],
  ].map((part) => part.filter(Boolean).join(" "));
  return address && oneLine(parts.filter(Boolean).join(", "), ", ");
}

async function findingsOf(addresses: string[], { findAddress }: Setting): Promise<Map<string, Finding>> {
  const findings = new Map<string, Finding>();
  const open = findAddress ? [...new Set(addresses)].filter((address) => !COORDINATES.test(address)) : [];
  for (let first = 0; findAddress && first < open.length; first += SEARCHES) {
    const find = async (address: string) => findings.set(address, await findAddress(address));
    await Promise.all(open.slice(first, first + SEARCHES).map(find));
  }
  return findings;
}

/** `idOf` names a row's round. A row that cannot be read is rejected with that id, and the round goes on without it. */
export async function stopRowsOf(
  sheet: Sheet,
  reader: CellReader,
  idOf: (cells: Cells, day?: number) => string,
  options: ReadingOptions,
  setting: Setting,
): Promise<StopRow[]> {
  const { rows, headings } = sheet;
  const warn = (warning: string) => void reader.warnings.add(warning);
  const times = await inSlices(StopTimes.of(sheet, options, setting, warn));
  const depotOf = ({ depot = options.depot }: Cells) => depot && oneLine(depot, ", ");
  const wanted = rows.flatMap(({ cells }) => [hasCoordinates(cells) ? undefined : addressOf(cells), depotOf(cells)]);
  const findings = await findingsOf(
    wanted.filter((address): address is string => Boolean(address)),
    setting,
  );
  const rough = new Set<string>();
  let firstRoughRow: number | undefined;

  function onMap(field: Field, position: Position): Position {
    const cause = setting.offMap?.(position);
    if (cause) throw reader.fault(field, `${position[1]}, ${position[0]} ${cause}`);
    return position;
  }

  function placeOf(field: "address" | "depot", address: string): Position {
    if (COORDINATES.test(address)) {
      const [a, b] = reader.value(field, address, reader.pair)!;
      return onMap(field, setting.fits([a, b]) || !setting.fits([b, a]) ? [a, b] : [b, a]);
    }
    const finding = findings.get(address) ?? { candidates: [], plausible: 0, namesakes: false };
    if (finding.position) {
      if (finding.rough) rough.add(address);
      return onMap(field, finding.position);
    }
    throw new Doubt(reader.fault(field, quoted(address)).message, address, finding);
  }

  function windowOf(cells: Cells): Window {
    const read = (field: Field) => reader.value(field, cells[field], (text) => times.window(text, cells.date));
    const [window, from, to] = [read("window"), read("not_before"), read("arrive_by")];
    const notBefore = from?.notBefore ?? from?.dueBy ?? to?.notBefore ?? window?.notBefore;
    const dueBy = to?.dueBy ?? window?.dueBy;
    return reader.value(to ? "arrive_by" : "window", "", () => StopTimes.ordered({ notBefore, dueBy }))!;
  }

  function stopOf(cells: Cells): PlannedStop {
    const address = addressOf(cells);
    const dwellS = reader.value("dwell", cells.dwell, (text) => readDwell(text, headings.dwell));
    const window = windowOf(cells);
    if (!hasCoordinates(cells) && !address) throw reader.fault(headings.address ? "address" : "position", "is empty");
    const position = hasCoordinates(cells)
      ? onMap("position", reader.position(cells, "position"))
      : placeOf("address", address!);
    const finding = hasCoordinates(cells) ? undefined : findings.get(address!);
    const radiusM = finding?.position && finding.radiusM;
    const name = labelOf(cells.name ?? address ?? cells.reference);
    const [shown, reference] = [address, cells.reference]
      .map(labelOf)
      .map((text) => (text === name ? undefined : text));
    const stop = parse(PlannedStop, { position, radiusM, name, address: shown, reference, dwellS, ...window }, "row");
    // Absent and undefined must not make two declarations of one round.
    return JSON.parse(JSON.stringify(stop)) as PlannedStop;
  }

  function readRow({ row, cells, fault }: Row, rejection: Rejection): StopRow {
    const morning = reader.value("date", cells.date ?? options.date, (date) => times.time("8:00", date));
    const id = (rejection.id = idOf(cells, morning));
    if (fault) throw new RowError(fault);
    parse(Id, id, headings.round ?? headings.vehicle);
    const depot = depotOf(cells);
    return {
      ...{ row, id, morning },
      order: reader.value("order", cells.order?.replace(/^#|\.$/g, ""), readNumber),
      vehicle: parse(Vehicle.optional(), vehicleOf(cells, reader), headings.vehicle),
      departAt: reader.value("time", cells.time, (text) => times.time(text, cells.date)),
      stop: stopOf(cells),
      depot: depot ? placeOf("depot", depot) : undefined,
    };
  }

  function* readRows(): Generator<void, StopRow[]> {
    const stops: StopRow[] = [];
    const doubts: [Rejection, Doubt][] = [];
    for (const row of rows) {
      const rejection: Rejection = { row: row.row, cause: "" };
      try {
        stops.push(readRow(row, rejection));
      } catch (error) {
        if (!(error instanceof RowError || error instanceof Problem)) throw error;
        if (error instanceof Doubt) doubts.push([rejection, error]);
        else reader.rejections.push({ ...rejection, cause: error.message });
      }
      if (rough.size > 0) firstRoughRow ??= row.row;
      yield;
    }
    const rounds = groupBy(stops, ({ id }) => id);
    for (const [rejection, doubt] of doubts) {
      const around = rounds.get(rejection.id ?? "")?.slice(0, MOST_VIAS + 1) ?? [];
      reader.rejections.push({
        ...rejection,
        ...offerFor(
          doubt,
          around.map(({ stop }) => stop.position),
        ),
      });
      yield;
    }
    return stops;
  }
  const stops = await inSlices(readRows());
  if (rough.size > 0) {
    // A warning outlasts the trips, so it must not quote an address.
    const count = rough.size === 1 ? "1 address" : `${rough.size.toLocaleString("en")} addresses`;
    warn(
      `The map lacks the house of ${count}, first in row ${firstRoughRow}. Each was put at the middle of its street.`,
    );
  }
  return stops;
}
