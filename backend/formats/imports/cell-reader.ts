import type { Position } from "../../../routing/graph/geo.ts";
import type { Finding } from "../../addresses/address-finder.ts";
import type { ReadingOptions, Rejection } from "../../protocol/imports.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Field } from "./fields.ts";
import { pairReader, readDegrees } from "./positions.ts";
import { RowError, type Cells, type Row, type Sheet } from "./sheet.ts";
import { dateOrderOf, timeReader } from "./times.ts";

/** What reading needs to know of the server. */
export interface Setting {
  timeZone: string;
  now: number;
  /** Whether a position is on the map. */
  fits: (position: Position) => boolean;
  /** These three are for sheets of stops. The first says why no road is near enough to a position, if none is. */
  offMap?: (position: Position) => string | undefined;
  findAddress?: (address: string) => Promise<Finding>;
  /** Whose sheet it is. */
  fleet?: string;
}

const TIMES = ["time", "arrive_by"] as const;
const PLACES = {
  start: ["start_lon", "start_lat"],
  destination: ["destination_lon", "destination_lat"],
  position: ["lon", "lat"],
} as const;

/** A time with the date that its row has in another column. A spreadsheet may have given that date a midnight. */
function dated(cells: Cells, field: (typeof TIMES)[number]): string | undefined {
  const time = cells[field];
  if (time === undefined) return field === "time" && !cells.arrive_by ? cells.date : undefined;
  if (!cells.date || !/^\d\d?([:h]|\.\d\d(?!\.\d{4}|\.\d\d )| ?[ap]m)/i.test(time)) return time;
  return `${cells.date.replace(/[ T]0?0:00(:00)?$/, "")} ${time}`;
}

/** Reads the values of a sheet's rows, by what the whole sheet and the options say of their form. */
export class CellReader {
  readonly warnings = new Set<string>();
  readonly rejections: Rejection[] = [];
  readonly pair: (text: string) => Position;
  readonly #sheet: Sheet;
  readonly #times: Record<(typeof TIMES)[number], (text: string) => number>;

  private constructor(sheet: Sheet, options: ReadingOptions, setting: Setting) {
    this.#sheet = sheet;
    const timesOf = (field: Field) => {
      const inUtc = sheet.format === "gpx" || /utc|gmt/i.test(sheet.headings[field] ?? sheet.headings.date ?? "");
      const zone = options.timeZone ?? (inUtc ? "UTC" : setting.timeZone);
      const warning = `Times with no offset were read as those of ${zone}.`;
      return timeReader(options, zone, () => options.timeZone ?? this.warnings.add(warning));
    };
    this.#times = { time: timesOf("time"), arrive_by: timesOf("arrive_by") };
    function* pairs() {
      for (const { cells } of sheet.rows) {
        yield* [cells.start, cells.destination, cells.position, cells.via?.split("|")[0]].filter(
          (cell) => cell !== undefined,
        );
      }
    }
    const { start, destination, position, via } = sheet.headings;
    const cells = (start ?? destination ?? position ?? via) ? pairs() : [];
    this.pair = pairReader(cells, options, setting.fits, (warning) => this.warnings.add(warning));
  }

  static *of(sheet: Sheet, options: ReadingOptions, setting: Setting): Generator<void, CellReader> {
    function* times(): Iterable<[number, string]> {
      for (const { row, cells } of sheet.rows) for (const field of TIMES) yield [row, dated(cells, field) ?? ""];
    }
    const dateOrder = options.dateOrder ?? (yield* dateOrderOf(times()));
    return new CellReader(sheet, { ...options, dateOrder }, setting);
  }

  /** Calls `read` for each row, and notes the rows that it or the format rejects. */
  *each(read: (row: Row) => void): Generator<void, void> {
    for (const row of this.#sheet.rows) {
      try {
        if (row.fault) throw new RowError(row.fault);
        read(row);
      } catch (error) {
        if (!(error instanceof RowError || error instanceof Problem)) throw error;
        this.rejections.push({ row: row.row, id: row.cells.id?.slice(0, 128), cause: error.message });
      }
      yield;
    }
  }

  /** An error names the column as the file does. */
  value<Value>(field: Field, text: string | undefined, read: (text: string) => Value): Value | undefined {
    try {
      return text === undefined ? undefined : read(text);
    } catch (error) {
      throw error instanceof RowError ? this.fault(field, error.message) : error;
    }
  }

  fault(field: Field, cause: string): RowError {
    return new RowError(`${this.#sheet.headings[field] ?? field}: ${cause}`);
  }

  time(cells: Cells, field: (typeof TIMES)[number]): number | undefined {
    return this.value(cells[field] ? field : "date", dated(cells, field), this.#times[field]);
  }

  position(cells: Cells, place: keyof typeof PLACES): Position {
    const pair = this.value(place, cells[place], this.pair);
    const [lon, lat] =
      pair ??
      PLACES[place].map((field) => {
        const degrees = this.value(field, cells[field], readDegrees);
        if (degrees === undefined) throw this.fault(this.#sheet.headings[field] ? field : place, "is empty");
        return degrees;
      });
    if (Math.abs(lon) <= 180 && Math.abs(lat) <= 180) return [lon, lat];
    throw this.fault(place, `${lon}, ${lat} is not in degrees; positions must be WGS 84`);
  }
}
