/** The times of a sheet of stops, which are typed more loosely than a log's: "9-11", "by 2pm", "10 min". */
import { localClock } from "../../../routing/graph/local-time.ts";
import type { ReadingOptions } from "../../protocol/imports.ts";
import { Problem } from "../../protocol/problem.ts";
import { FURTHEST_DEPARTURE_MS } from "../../trips/declare.ts";
import { DAY_MS, HOUR_MS } from "../../trips/trip.ts";
import type { Setting } from "./cell-reader.ts";
import { readNumber } from "./positions.ts";
import { quoted, RowError, type Sheet } from "./sheet.ts";
import { dateOrderOf, isAmbiguous, SERIAL_EPOCH, timeReader } from "./times.ts";

const CLOCK = String.raw`\d{1,4}(?:[:.h]\d\d(?::\d\d)?)? ?(?:h|uhr|[ap]\.?m\.?)?|noon`;
const RANGE = new RegExp(
  `^(?:between |from |dalle |das |de |von |kl\\.? ?)?(?:(.*\\d.*?),?[ T])??(${CLOCK}) ?(?:-|to|and|till|until|bis|à|a|às|alle) ?(${CLOCK})$`,
  "i",
);
const ANY_TIME = /^(any ?time|any|all day|asap|open|flexible|none|no|hela dagen|ganztags)$/i;
const BEFORE =
  /^(?:before|by|until|till|latest|no later than|bis|före|senast|até|avant|antes de|entro le|entro|<=?|≤|-) ?(.+)$/i;
const AFTER =
  /^(?:(?:after|from|not before|earliest|ab|efter|från|após|après|desde|dopo le|dalle|>=?|≥) ?(.+)|(.+?) ?[-+])$/i;
const UNITS: [RegExp, number][] = [
  [/^(s|secs?|seconds?|sek\w*)$/i, 1],
  [/^(m|mins?|minut\w+|')$/i, 60],
  [/^(h|hrs?|hours?|std|tim)$/i, 3600],
];
/** A window that ends before it begins runs through midnight, if that leaves it no longer than this. */
const LONGEST_NIGHT_MS = 8 * HOUR_MS;

export interface Window {
  notBefore?: number;
  dueBy?: number;
}

const tidy = (text: string) =>
  text
    .replace(/\s+/g, " ")
    .replace(/[–—−~]/g, "-")
    .replace(/^'/, "");
const unitOf = (word: string) => UNITS.find(([pattern]) => pattern.test(word))?.[1];

/** Seconds. A bare number is in the unit that the column's heading names, or else in minutes. */
export function readDwell(given: string, heading = ""): number {
  const text = tidy(given).replace(/\.$/, "");
  const clock = /^(\d\d?):(\d\d)(?::(\d\d))?$/.exec(text);
  if (clock) {
    const [, a, b, c] = clock;
    if (!c && /mm:ss/i.test(heading)) return Number(a) * 60 + Number(b);
    if (Number(a) < 3) return Number(a) * 3600 + Number(b) * 60 + Number(c ?? 0);
    throw new RowError(`${quoted(given)} could be hours or minutes; write ${Number(a)} min or ${Number(a)} h`);
  }
  const parts = [...text.matchAll(/([\d.,]+) ?([a-z']*) ?/gi)];
  if (parts.map(([whole]) => whole).join("") !== text || parts.some(([, , unit]) => unit && !unitOf(unit))) {
    throw new RowError(`${quoted(given)} is not a duration such as 10 min`);
  }
  // A spreadsheet writes a time of day that has lost its format as a share of the day.
  if (/^0[.,]\d{4,}$/.test(text)) return Math.round(readNumber(text) * 86_400);
  const named = heading
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .split(/[^a-z]+/i)
    .map(unitOf)
    .findLast(Boolean);
  const usual = parts.length > 1 ? 60 : (named ?? 60);
  return Math.round(parts.reduce((sum, [, number, unit]) => sum + readNumber(number) * (unitOf(unit) ?? usual), 0));
}

/** A time of day in the form that `timeReader` takes. Undefined for anything else, such as a time with its date. */
function clockOf(given: string): string | undefined {
  const text = given.replace(/^kl\.? ?| ?(uhr|h)$/gi, "").replace(/^noon$/i, "12:00");
  if (/^0[.,](\d|\d{3,})$|^0[.,][257]5$/.test(text)) {
    const minutes = Math.round(readNumber(text) * 1440);
    return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
  }
  const [, hour, minute = "00", rest] = /^(\d\d?)(?:[:.,h]?(\d\d))?((?::\d\d)? ?(?:[ap]\.?m\.?)?)$/i.exec(text) ?? [];
  return hour && `${hour}:${minute}${rest}`;
}

export class StopTimes {
  readonly #read: (text: string) => number;
  readonly #usualDate: () => string;

  private constructor(read: (text: string) => number, usualDate: () => string) {
    this.#read = read;
    this.#usualDate = usualDate;
  }

  static *of(
    { rows }: Sheet,
    options: ReadingOptions,
    { now, ...setting }: Setting,
    warn: (warning: string) => void,
  ): Generator<void, StopTimes> {
    const zone = options.timeZone ?? setting.timeZone;
    const today = new Date(localClock(zone)(now)).toISOString().slice(0, 10);
    // A window such as 9-11-30 is too rare to be told from a date, but 9.30-11 is not one.
    const dates = rows.flatMap(({ row, cells: { date, time, not_before, arrive_by, window } }) =>
      [date, time, not_before, arrive_by, window].flatMap((text): [number, string][] => (text ? [[row, text]] : [])),
    );
    let { dateOrder } = options;
    try {
      dateOrder ??= yield* dateOrderOf(dates);
    } catch (error) {
      // Only the next month can be booked, which nearly always settles it.
      const date = dates.find(([, text]) => isAmbiguous(text))?.[1].split(/[ T]/)[0];
      const bookable = (["dmy", "mdy"] as const).filter((order) => {
        try {
          const noon = timeReader({ dateOrder: order }, zone, () => {})(`${date} 12:00`);
          return now - DAY_MS < noon && noon < now + FURTHEST_DEPARTURE_MS;
        } catch {
          return false;
        }
      });
      if (!(error instanceof Problem) || bookable.length !== 1) throw error;
      [dateOrder] = bookable;
      warn(`Dates were read ${dateOrder === "dmy" ? "day" : "month"} first, since only then can they be booked.`);
    }
    const onLocal = () => options.timeZone ?? warn(`Times with no offset were read as those of ${zone}.`);
    return new StopTimes(timeReader({ ...options, dateOrder }, zone, onLocal), () => {
      if (!options.date) warn(`Times with no date were read as those of today, ${today}.`);
      return options.date ?? today;
    });
  }

  time(given: string, date?: string): number {
    const clock = clockOf(tidy(given));
    if (!clock && !/^\d\d?:\d\d(:\d\d)? ?(Z|[-+][\d:]+)$/i.test(given)) {
      if (!/\d{4}|\d[-/.]\d+[-/.]\d/.test(given)) throw new RowError(`${quoted(given)} is not a time such as 09:30`);
      return this.#read(given);
    }
    const serial = /^\d{5}$/.test(date ?? "") && new Date((Number(date) - SERIAL_EPOCH) * DAY_MS).toISOString();
    const day = serial ? serial.slice(0, 10) : (date?.replace(/[ T]0?0:00(:00)?$/, "") ?? this.#usualDate());
    if (!/\d/.test(day)) throw new RowError(`${quoted(day)} is not a date such as 2026-03-02`);
    return this.#read(`${day} ${clock ?? given}`);
  }

  /** A time on its own is when the stop is due. */
  window(given: string, date?: string): Window {
    const text = tidy(given);
    if (ANY_TIME.test(text)) return {};
    // A time with an offset west of Greenwich looks like a range.
    const [, day = date, from, to] = (!/\dT\d\d:\d\d:\d\d(\.\d+)?-\d\d:?\d\d$/.test(text) && RANGE.exec(text)) || [];
    if (from) return this.#range(from, to, day);
    const dated = text.split(/ - | to |(?<=:\d\d\S*)\/(?=\d{4}-)/i);
    if (dated.length === 2) return { notBefore: this.time(dated[0], date), dueBy: this.time(dated[1], date) };
    const after = AFTER.exec(text);
    if (after) return { notBefore: this.time(after[1] ?? after[2], date) };
    if (!/\d|noon/i.test(text)) throw new RowError(`${quoted(given)} is not a time window such as 09:00-11:00`);
    return { dueBy: this.time(BEFORE.exec(text)?.[1] ?? text, date) };
  }

  /** The first of a window's end and the same time next day that does not come before its start. */
  static ordered({ notBefore, dueBy }: Window): Window {
    if (notBefore === undefined || dueBy === undefined || notBefore <= dueBy) return { notBefore, dueBy };
    const nextDay = dueBy + DAY_MS;
    if (notBefore < nextDay && nextDay - notBefore <= LONGEST_NIGHT_MS) return { notBefore, dueBy: nextDay };
    throw new RowError("ends before it begins");
  }

  /** In "1-3pm" and "11-1" the hours are of a clock's face. */
  #range(from: string, to: string, date?: string): Window {
    const [notBefore, dueBy, halfMs] = [this.time(from, date), this.time(to, date), 12 * HOUR_MS];
    const isOnFace = (text: string) => !/m|^0/i.test(text) && parseInt(clockOf(text) ?? "") < 12;
    if (/p\.?m/i.test(to) && isOnFace(from) && notBefore + halfMs <= dueBy)
      return { notBefore: notBefore + halfMs, dueBy };
    const isAfternoon =
      dueBy < notBefore && isOnFace(to) && parseInt(clockOf(to) ?? "") < 8 && notBefore < dueBy + halfMs;
    return { notBefore, dueBy: isAfternoon ? dueBy + halfMs : dueBy };
  }
}
