import { parse } from "../../protocol/problem.ts";
import { Intent, Vehicle } from "../../protocol/trips.ts";
import type { TripRow } from "../../traffic/imports/contents.ts";
import { digestOf } from "../../trips/declare.ts";
import type { CellReader } from "./cell-reader.ts";
import type { Field } from "./fields.ts";
import { readNumber } from "./positions.ts";
import { option, quoted, RowError, type Cells, type Row } from "./sheet.ts";

const CLASSES = new Map(Object.entries({ truck: "lorry", hgv: "lorry", van: "car" }));

const wordOf = (text: string) => text.toLowerCase().replace(/[\s_]+/g, "-");

function readClass(text: string): string {
  const { options } = Vehicle.shape.class.unwrap();
  const word = CLASSES.get(wordOf(text)) ?? wordOf(text);
  if (options.some((one) => one === word)) return word;
  const remedy = `to route all as cars, give ${option("column", "class=")}`;
  throw new RowError(`${quoted(text)} is not one of ${[...options, ...CLASSES.keys()].join(", ")}; ${remedy}`);
}

export function vehicleOf(cells: Cells, reader: CellReader) {
  const number = (field: Field) => reader.value(field, cells[field], readNumber);
  const vehicle = {
    id: cells.vehicle,
    class: reader.value("class", cells.class, readClass),
    heightM: number("height_m"),
    widthM: number("width_m"),
    weightT: number("weight_t"),
  };
  return Object.values(vehicle).some((value) => value !== undefined) ? vehicle : undefined;
}

function intentOf({ cells, given = {} }: Row, reader: CellReader): Intent {
  const number = (field: Field) => reader.value(field, cells[field], readNumber);
  const vehicle = vehicleOf(cells, reader);
  const kmh = number("kmh");
  return parse(
    Intent,
    {
      id: cells.id,
      vehicle,
      start: given.start ?? reader.position(cells, "start"),
      heading: number("heading"),
      destination: given.destination ?? reader.position(cells, "destination"),
      via: reader.value("via", cells.via, (text) => text.split("|").map((one) => reader.pair(one.trim()))),
      departAt: reader.time(cells, "time"),
      arriveBy: reader.time(cells, "arrive_by"),
      policy: cells.policy && wordOf(cells.policy),
      speed: kmh === undefined ? undefined : { model: "constant", kmh },
      language: cells.language,
      ...given,
    },
    "row",
  );
}

export function* tripsOf(reader: CellReader): Generator<void, TripRow[]> {
  const trips: TripRow[] = [];
  const rowsById = new Map<string, number>();
  const alike = new Map<string, number>();
  // Rows that say the same are so many vehicles, and their ids do not depend on the rows around them.
  const madeId = (digest: string) => `${digest}-${alike.set(digest, (alike.get(digest) ?? 0) + 1).get(digest)}`;
  yield* reader.each((row) => {
    if (/^\d[.,]\d+E\+\d+$/.test(row.cells.id ?? "")) throw reader.fault("id", "has been rounded by a spreadsheet");
    const intent = intentOf(row, reader);
    const id = intent.id ?? madeId(digestOf(intent));
    if (rowsById.has(id)) throw new RowError(`id: is also that of row ${rowsById.get(id)}`);
    rowsById.set(id, row.row);
    trips.push({ row: row.row, intent: { ...intent, id } });
  });
  return trips;
}
