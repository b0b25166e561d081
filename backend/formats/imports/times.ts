/** Dates and times as people and their spreadsheets write them. */
import { localClock } from "../../../routing/graph/local-time.ts";
import type { ReadingOptions } from "../../protocol/imports.ts";
import { DAY_MS, MINUTE_MS } from "../../trips/trip.ts";
import { option, quoted, refusal, RowError } from "./sheet.ts";
import { checkShort } from "./sizes.ts";

type DateOrder = NonNullable<ReadingOptions["dateOrder"]>;

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/** A date, which may be absent, then the time of day, then any offset. */
const TIME =
  /^(?:(.*?)(?:T|,? |_| at ))?(\d\d?)(?:[:.h](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?)? ?(?:([ap])\.?m\.?)? ?(Z|UTC|GMT)? ?(?:([-+])(\d\d?):?(\d\d)?)?$/i;
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)?|(\d\d)(\d\d)(\d\d))(Z|[-+]\d{4})?$/;
const NUMERIC_DATE = /^(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?(?![\d:])/;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
/** Spreadsheets count days from the end of 1899. This is their 1 January 1970. */
export const SERIAL_EPOCH = 25_569;
const EXAMPLE = "2026-03-02 08:30";

const tidy = (text: string) => text.replace(/\s+/g, " ").replace(/^'/, "").replace(WEEKDAY, "");

/** The orders in which a date of three numbers can be meant. With points, it is never month first. */
function ordersOf([, a, separator, b, c]: RegExpExecArray): DateOrder[] {
  if (a.length > 2) return ["ymd"];
  if (separator === ".") return ["dmy"];
  const orders: DateOrder[] = [];
  if (Number(b) <= 12) orders.push("dmy");
  if (Number(a) <= 12) orders.push("mdy");
  if (separator === "-" && c.length === 2 && Number(b) <= 12) orders.push("ymd");
  return orders;
}

/** The one order that all of a file's dates allow. Undefined if each date is plain without it. */
export function* dateOrderOf(times: Iterable<[row: number, text: string]>): Generator<void, DateOrder | undefined> {
  const certain = new Set<DateOrder>();
  let doubt: { row: number; text: string; orders: DateOrder[] } | undefined;
  for (const [row, text] of times) {
    yield;
    const date = NUMERIC_DATE.exec(tidy(text));
    if (!date || date[1].length > 2 || date[2] === ".") continue;
    const orders = ordersOf(date);
    if (orders.length === 1) certain.add(orders[0]);
    else if (orders.length > 1 && (Number(date[1]) !== Number(date[3]) || orders.includes("ymd")))
      doubt ??= { row, text, orders };
  }
  if (!doubt) return undefined;
  if (certain.size === 1) return [...certain][0];
  const remedy = option("date-order", doubt.orders.join(" or "));
  throw refusal(
    `has ${quoted(doubt.text)} in row ${doubt.row}, where day and month could be either way round; say which with ${remedy}`,
  );
}

function doubtfulDateIn(text: string): RegExpExecArray | undefined {
  const date = NUMERIC_DATE.exec(tidy(text));
  return date && date[1].length <= 2 && date[2] !== "." ? date : undefined;
}

export function isAmbiguous(text: string): boolean {
  const date = doubtfulDateIn(text);
  return date !== undefined && Number(date[1]) !== Number(date[3]) && ordersOf(date).length > 1;
}

/** The order that some dates show, for the rest of a file that is too long to look through first. */
export function onlyOrderOf(texts: readonly string[]): DateOrder | undefined {
  const orders = texts.map(doubtfulDateIn).map((date) => (date ? ordersOf(date) : []));
  const certain = new Set(orders.filter(({ length }) => length === 1).flat());
  return certain.size === 1 ? [...certain][0] : undefined;
}

function dateOf(text: string, order: DateOrder | undefined): number[] | undefined {
  const numeric = NUMERIC_DATE.exec(text);
  if (numeric?.[0] === text) {
    const [a, b, c] = [numeric[1], numeric[3], numeric[4]].map(Number);
    const meant = numeric[1].length > 2 ? "ymd" : (order ?? ordersOf(numeric).at(0) ?? "dmy");
    return { ymd: [a, b, c], dmy: [c, b, a], mdy: [c, a, b] }[meant];
  }
  const compact = /^(\d{4})(\d\d)(\d\d)$/.exec(text);
  if (compact) return compact.slice(1).map(Number);
  const month = MONTHS.indexOf(/[a-z]{3}/i.exec(text)?.[0].toLowerCase() ?? "") + 1;
  const numbers = text.match(/\d+/g)?.map(Number) ?? [];
  if (month === 0 || numbers.length !== 2) return undefined;
  return numbers[0] > 31 ? [numbers[0], month, numbers[1]] : [numbers[1], month, numbers[0]];
}

/** What a clock on the wall showed, as if that were UTC, and the offset if the text has one. */
function wallTimeOf(
  given: string,
  { dateOrder, date: usualDate }: ReadingOptions,
): { wallMs: number; offsetMs?: number } {
  const text = tidy(given).replace(COMPACT, (_, ...parts: (string | undefined)[]) => {
    const clock = parts.slice(3, 9).filter(Boolean).join(":");
    return `${parts.slice(0, 3).join("-")}T${clock}${parts[9] ?? ""}`;
  });
  const [
    ,
    dateText = usualDate,
    hourText,
    minute,
    second = "0",
    fraction = "0",
    half,
    utc,
    sign,
    offsetH,
    offsetMin = "0",
  ] = TIME.exec(text) ?? [];
  if (!hourText || !(minute || half) || (dateText === usualDate && dateOf(text, dateOrder))) {
    const cause = dateOf(text, dateOrder) ? "has no time of day" : `is not a time such as ${EXAMPLE}`;
    throw new RowError(`${quoted(given)} ${cause}`);
  }
  if (!dateText)
    throw new RowError(`${quoted(given)} has no date; add a date column, or ${option("date", "YYYY-MM-DD")}`);
  const date = dateOf(dateText, dateOrder);
  if (!date) throw new RowError(`${quoted(given)} is not a time such as ${EXAMPLE}`);
  const [year, month, day] = [date[0] < 100 ? 2000 + date[0] : date[0], date[1], date[2]];
  const hour = half ? (Number(hourText) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hourText);
  const [minutes, seconds, midnight] = [Number(minute ?? 0), Number(second), new Date(Date.UTC(year, month - 1, day))];
  const real = midnight.getUTCMonth() === month - 1 && midnight.getUTCDate() === day && year >= 1970 && year < 9999;
  if (
    !real ||
    minutes > 59 ||
    seconds > 60 ||
    hour * 60 + minutes > 1440 ||
    (half && Number(hourText) > 12) ||
    Number(offsetH) > 14
  ) {
    throw new RowError(`${quoted(given)} is not a real date and time`);
  }
  const wallMs =
    midnight.getTime() + (hour * 60 + minutes) * MINUTE_MS + Math.round(1000 * Number(`${seconds}.${fraction}`));
  if (!sign) return { wallMs, offsetMs: utc ? 0 : undefined };
  return { wallMs, offsetMs: (sign === "-" ? -1 : 1) * (Number(offsetH) * 60 + Number(offsetMin)) * MINUTE_MS };
}

/** A reader of times, which gives Unix milliseconds. `onLocal` is told of each time that had no offset. */
export function timeReader(options: ReadingOptions, timeZone: string, onLocal: () => void): (text: string) => number {
  const localMs = localClock(timeZone);
  function instantOf(wallMs: number, text: string): number {
    onLocal();
    // The offsets of the day before and the day after are the only two that can hold.
    const guesses = [wallMs - DAY_MS, wallMs + DAY_MS].map((near) => wallMs - (localMs(near) - near));
    const [first, second] = [...new Set(guesses)].filter((instant) => localMs(instant) === wallMs);
    if (first === undefined) {
      const remedy = `if it is in another zone, give ${option("time-zone", "NAME")}`;
      throw new RowError(`${quoted(text)} does not exist in ${timeZone}, where the clocks went forward; ${remedy}`);
    }
    if (second === undefined || options.repeatedHour)
      return options.repeatedHour === "second" ? (second ?? first) : first;
    const remedy = `add its offset, or give ${option("repeated-hour", "first or second")}`;
    throw new RowError(`${quoted(text)} comes twice in ${timeZone}, where the clocks went back; ${remedy}`);
  }

  return (text) => {
    checkShort(text);
    // Their sizes keep these apart, for any date from 1983 to 2096.
    const number = /^\d+([.,]\d+)?$/.test(text) ? Number(text.replace(",", ".")) : NaN;
    if (number >= 1e8 && number < 4e9) return Math.round(number * 1000);
    if (number >= 4e11 && number < 4e12) return Math.round(number);
    if (number >= 26_000 && number < 72_000)
      return instantOf(Math.round((number - SERIAL_EPOCH) * 86_400) * 1000, text);
    if (/^\d[.,]\d+e\+?\d+$/i.test(text)) throw new RowError(`${quoted(text)} has been rounded by a spreadsheet`);
    const { wallMs, offsetMs } = wallTimeOf(text, options);
    return offsetMs === undefined ? instantOf(wallMs, text) : wallMs - offsetMs;
  };
}
