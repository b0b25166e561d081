/** A time that comes round every week, on the clocks of the map's time zone. */
export interface Period {
  /** A bit for each day, Monday lowest. */
  weekdays: number;
  /** Minutes from the day's midnight. The end passes 1,440 for a period that runs into the next day. */
  minutes: [from: number, to: number][];
  /** Inclusive, as MMDD, or as YYYYMMDD for dates that come only once. */
  dates?: [from: number, to: number];
}

/** Later periods replace earlier ones on the days that they name. */
export type Schedule = Period[];

const WEEKDAYS = ["mo", "tu", "we", "th", "fr", "sa", "su"];
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAY = `(?:${WEEKDAYS.join("|")}|ph|sh)`;
const DATE = `(?:(\\d{4}) )?(${MONTHS.join("|")})(?: (\\d\\d?)(?![\\d:]))?`;
const DATES = new RegExp(`^${DATE}(?:-(?:${DATE}|(\\d\\d?)(?![\\d:])))?:? ?`);
const DAYS = new RegExp(`^${DAY}(?:[-,]${DAY})*:? ?`);
const HOURS = /^(\d\d?)(?:[:.](\d\d))?-(\d\d?)(?:[:.](\d\d))?$/;
const DAY_MS = 86_400_000;

/**
 * Reads the part of OSM's opening-hours syntax that road signs use: dates, weekdays and hours. Holidays are not known,
 * so they count as the weekdays they fall on. Anything else, such as `sunset` or `wet`, gives undefined.
 */
export function parseSchedule(text: string): Schedule | undefined {
  const tidy = text
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/ ?([-,;]) ?/g, "$1")
    .replace(/^ |[ ;]+$/g, "");
  const schedule: Schedule = [];
  for (const rule of tidy.split(new RegExp(`;|(?<=:\\d\\d),(?=${DAY})`))) {
    const period = parsePeriod(rule);
    if (!period) return undefined;
    const last = schedule.at(-1);
    // "07:00-09:00; 16:00-18:00" strictly means the second alone, but mappers always mean both.
    if (last && HOURS.test(rule)) last.minutes.push(...period.minutes);
    else schedule.push(period);
  }
  return schedule;
}

function parsePeriod(rule: string): Period | undefined {
  if (rule === "") return undefined;
  const period: Period = { weekdays: 0b111_1111, minutes: [[0, 1440]] };
  let rest = rule;
  const dates = DATES.exec(rest);
  if (dates) {
    const [whole, year, month, day, lastYear = year, lastMonth = month, lastDay, bareLastDay] = dates;
    const number = (y: string | undefined, m: string, d: string) =>
      Number(year ? y : 0) * 10_000 + (MONTHS.indexOf(m) + 1) * 100 + Number(d);
    const endDay = lastDay ?? bareLastDay ?? (dates[5] ? undefined : day) ?? "31";
    const [from, to] = [number(year, month, day ?? "1"), number(lastYear, lastMonth, endDay)];
    // "2025 Dec 20-Jan 05" ends in 2026. Any other dates of one year that run backwards are a slip.
    const passesNewYear = year && to < from;
    if (passesNewYear && (lastYear !== year || lastMonth === month)) return undefined;
    period.dates = [from, passesNewYear ? to + 10_000 : to];
    rest = rest.slice(whole.length);
  }
  const days = DAYS.exec(rest)?.[0];
  if (days) {
    period.weekdays = 0;
    for (const range of days.replace(/[: ]/g, "").split(",")) {
      const [first, last = first] = range.split("-").map((day) => WEEKDAYS.indexOf(day));
      if (first < 0 || last < 0) continue;
      for (let day = first; day <= (last < first ? last + 7 : last); day++) period.weekdays |= 1 << (day % 7);
    }
    rest = rest.slice(days.length);
  }
  if (rest === "" || rest === "24/7") return period;
  period.minutes = [];
  if (rest === "off") return period;
  for (const range of rest.split(",")) {
    const hours = HOURS.exec(range);
    if (!hours) return undefined;
    const [from, to] = [1, 3].map((i) => Number(hours[i]) * 60 + Number(hours[i + 1] ?? 0));
    period.minutes.push([from, to > from ? to : to + 1440]);
  }
  return period;
}

/** `localMs` is Unix time plus the time zone's offset. */
export function scheduleHolds(schedule: Schedule, localMs: number): boolean {
  const today = Math.floor(localMs / DAY_MS);
  const minute = (localMs - today * DAY_MS) / 60_000;
  const holdsSince = (day: number, minutes: number) =>
    schedule.findLast((period) => namesDay(period, day))?.minutes.some(([from, to]) => from <= minutes && minutes < to);
  return holdsSince(today, minute) === true || holdsSince(today - 1, minute + 1440) === true;
}

function namesDay({ weekdays, dates }: Period, day: number): boolean {
  const date = new Date(day * DAY_MS);
  if (!(weekdays & (1 << ((date.getUTCDay() + 6) % 7)))) return false;
  if (!dates) return true;
  const [from, to] = dates;
  const number =
    (from > 10_000 ? date.getUTCFullYear() * 10_000 : 0) + (date.getUTCMonth() + 1) * 100 + date.getUTCDate();
  return from <= to ? from <= number && number <= to : from <= number || number <= to;
}

export interface Conditional {
  value: string;
  /** Undefined if the condition is not a time that can be read. */
  schedule: Schedule | undefined;
  condition: string;
}

/** Splits a tag such as `no @ (Mo-Fr 07:00-09:00); destination @ (Sa)`. */
export function parseConditional(text: string | undefined): Conditional[] {
  if (text === undefined) return [];
  return [...text.matchAll(/([^;@]+)@\s*(?:\(([^)]*)\)\s*(?=;|$)|([^;]*))/g)].map(([, value, bracketed, bare]) => {
    const condition = (bracketed ?? bare).trim();
    return { value: value.trim(), schedule: parseSchedule(condition), condition };
  });
}
