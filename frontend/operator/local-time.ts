import { DAY_MS, LOCALE, MINUTE_MS } from "./wording.ts";

/** Writes Unix milliseconds as the people on the map's roads would read them. */
export interface LocalTime {
  minute: (time: number) => string;
  second: (time: number) => string;
  /** With the zone, which tells apart the two hours that share a name when the clocks go back. */
  day: (time: number) => string;
  /** As a `datetime-local` field has it, to the second. */
  field: (time: number) => string;
  /**
   * Reads what `field` writes. A time that the clocks skip is moved on by the skip. Of one that they repeat, it gives
   * the occurrence nearer to `near`, or else the first.
   */
  read: (field: string, near?: number) => number | undefined;
  /** For an axis, where midnight bears the name of the day that it begins. */
  tick: (time: number) => string;
  /** The times in `[from, to]` at which the local clock shows a round figure: at most `most` of them. */
  ticks: (from: number, to: number, most: number) => number[];
}

const TICK_MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440];
/** Every zone's offset is a multiple of this. */
const OFFSET_MINUTES = 15;

export function localTime(timeZone: string): LocalTime {
  const writer = (options: Intl.DateTimeFormatOptions) => {
    const format = new Intl.DateTimeFormat(LOCALE, { timeZone, hourCycle: "h23", ...options });
    return (time: number) => format.format(time);
  };
  const minute = writer({ hour: "2-digit", minute: "2-digit" });
  const weekday = writer({ weekday: "short" });
  const calendar = new Intl.DateTimeFormat(LOCALE, {
    timeZone,
    hourCycle: "h23",
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
  });
  const field = (time: number) => {
    const part = Object.fromEntries(calendar.formatToParts(time).map(({ type, value }) => [type, value]));
    return `${part.year.padStart(4, "0")}-${part.month}-${part.day}T${part.hour}:${part.minute}:${part.second}`;
  };
  const offsetAt = (time: number) => Date.parse(`${field(time)}Z`) - time;
  return {
    field,
    read(text, near = 0) {
      const onTheWall = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?$/.test(text) ? Date.parse(`${text}Z`) : NaN;
      if (Number.isNaN(onTheWall)) return undefined;
      const guesses = [-DAY_MS, DAY_MS].map((shift) => onTheWall - offsetAt(onTheWall + shift));
      const fitting = guesses.filter((time) => time + offsetAt(time) === onTheWall);
      const time = fitting.sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0] ?? guesses[0];
      return Number.isNaN(time) ? undefined : time;
    },
    minute,
    tick: (time) => (minute(time) === "00:00" ? weekday(time) : minute(time)),
    second: writer({ hour: "2-digit", minute: "2-digit", second: "2-digit" }),
    day: writer({ weekday: "short", day: "numeric", month: "short", timeZoneName: "short" }),
    ticks(from, to, most) {
      const spacing = TICK_MINUTES.find((minutes) => (to - from) / (minutes * MINUTE_MS) < most) ?? 1440;
      const strideMs = (spacing < OFFSET_MINUTES ? spacing : OFFSET_MINUTES) * MINUTE_MS;
      const ticks = [];
      for (let time = Math.ceil(from / strideMs) * strideMs; time <= to; time += strideMs) {
        const [hours, minutes] = minute(time).split(":").map(Number);
        if (spacing < OFFSET_MINUTES || (hours * 60 + minutes) % spacing === 0) ticks.push(time);
      }
      const every = Math.ceil(ticks.length / most);
      return ticks.filter((_, index) => index % every === 0);
    },
  };
}

/** With its date, unless that is today's. */
export function momentOf(at: string, now: number, time: LocalTime): string {
  const ms = Date.parse(at);
  const today = time.field(ms).slice(0, 10) === time.field(now).slice(0, 10);
  return today ? time.minute(ms) : `${time.day(ms)} ${time.minute(ms)}`;
}
