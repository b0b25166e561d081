import type { ScalarFunction } from "../catalog.ts";
import { define } from "./define.ts";

const QUARTER_MS = 900_000;
const DAY_MS = 86_400_000;
const MOST_REMEMBERED = 10_000;
const CLOCK_UNITS_MS = new Map([
  ["second", 1000],
  ["minute", 60_000],
  ["hour", 3_600_000],
]);

/** Asking Intl is slow, and clocks are changed only on a quarter of an hour, so each quarter is asked about once. */
function offsetsIn(timeZone: string): (time: number) => number {
  const offsets = new Map<number, number>();
  let format: Intl.DateTimeFormat | undefined;
  return (time) => {
    const quarter = Math.floor(time / QUARTER_MS);
    let offset = offsets.get(quarter);
    if (offset === undefined) {
      format ??= new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
      const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(quarter * QUARTER_MS)) ?? [];
      offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
      if (offsets.size >= MOST_REMEMBERED) offsets.clear();
      offsets.set(quarter, offset);
    }
    return offset;
  };
}

const past = (time: number, unitMs: number) => ((time % unitMs) + unitMs) % unitMs;
const weekdayOf = (local: Date) => local.getUTCDay() || 7;

/** The functions of the calendar, by the clocks of a time zone. */
export function timeFunctions(timeZone: string): ScalarFunction[] {
  const offsetAt = offsetsIn(timeZone);
  const localOf = (time: number) => new Date(time + offsetAt(time));
  const part = (name: string, description: string, read: (local: Date) => number) =>
    define(name, ["time"], "number", description, (time: number) => read(localOf(time)));

  function truncate(given: string, time: number): number {
    const [unit, local] = [given.toLowerCase(), localOf(time)];
    const unitMs = CLOCK_UNITS_MS.get(unit);
    if (unitMs) return time - past(local.getTime(), unitMs);
    if (unit === "year") local.setUTCMonth(0, 1);
    else if (unit === "month") local.setUTCDate(1);
    else if (unit === "week") local.setUTCDate(local.getUTCDate() + 1 - weekdayOf(local));
    else if (unit !== "day")
      throw new RangeError("date_trunc takes 'second', 'minute', 'hour', 'day', 'week', 'month' or 'year'");
    // The clocks may have been changed around that midnight, which may even have been skipped or come twice.
    const midnight = local.setUTCHours(0, 0, 0, 0);
    const candidates = [-DAY_MS, DAY_MS].map((away) => midnight - offsetAt(midnight + away));
    return Math.min(...candidates.filter((candidate) => localOf(candidate).getTime() >= midnight));
  }

  return [
    part("year", "The year, in local time", (local) => local.getUTCFullYear()),
    part("month", "The month, 1 to 12, in local time", (local) => local.getUTCMonth() + 1),
    part("day", "The day of the month, in local time", (local) => local.getUTCDate()),
    part("weekday", "1 for Monday to 7 for Sunday, in local time", weekdayOf),
    part("hour", "The hour, 0 to 23, in local time", (local) => local.getUTCHours()),
    part("minute", "The minute, 0 to 59, in local time", (local) => local.getUTCMinutes()),
    part("second", "The second, 0 to 59", (local) => local.getUTCSeconds()),
    define(
      "date_trunc",
      ["text", "time"],
      "time",
      "The start of its 'minute', 'hour', 'day', 'week', 'month' or 'year'",
      truncate,
    ),
    define(
      "time_bucket",
      ["number", "time"],
      "time",
      "Rounded down to a multiple of a duration",
      (ms: number, time: number) => (ms > 0 ? time - past(time, ms) : null),
    ),
  ];
}
