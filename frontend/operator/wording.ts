const LOCALE = "en-GB";
export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;

/** Writes Unix milliseconds as the people on the map's roads would read them. */
export interface LocalTime {
  minute: (time: number) => string;
  second: (time: number) => string;
  /** With the zone, which tells apart the two hours that share a name when the clocks go back. */
  day: (time: number) => string;
  /** For an axis, where midnight bears the name of the day that it begins. */
  tick: (time: number) => string;
  /** The times in `[from, to]` at which the local clock shows a round figure: at most `most` of them. */
  ticks: (from: number, to: number, most: number) => number[];
}

const TICK_MINUTES = [5, 10, 15, 30, 60, 120, 180, 360, 720, 1440];
/** Every zone's offset, and every spacing above, is a multiple of this. */
const FINEST_TICK_MS = 5 * MINUTE_MS;

export function localTime(timeZone: string): LocalTime {
  const writer = (options: Intl.DateTimeFormatOptions) => {
    const format = new Intl.DateTimeFormat(LOCALE, { timeZone, hourCycle: "h23", ...options });
    return (time: number) => format.format(time);
  };
  const minute = writer({ hour: "2-digit", minute: "2-digit" });
  const weekday = writer({ weekday: "short" });
  return {
    minute,
    tick: (time) => (minute(time) === "00:00" ? weekday(time) : minute(time)),
    second: writer({ hour: "2-digit", minute: "2-digit", second: "2-digit" }),
    day: writer({ weekday: "short", day: "numeric", month: "short", timeZoneName: "short" }),
    ticks(from, to, most) {
      const spacing = TICK_MINUTES.find((minutes) => (to - from) / (minutes * MINUTE_MS) < most) ?? 1440;
      const ticks = [];
      for (let time = Math.ceil(from / FINEST_TICK_MS) * FINEST_TICK_MS; time <= to; time += FINEST_TICK_MS) {
        const [hours, minutes] = minute(time).split(":").map(Number);
        if ((hours * 60 + minutes) % spacing === 0) ticks.push(time);
      }
      return ticks;
    },
  };
}

export function figure(count: number): string {
  return count.toLocaleString(LOCALE);
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  if (ms < MINUTE_MS - 500) return `${Math.round(ms / 1000)} s`;
  const minutes = Math.round(ms / MINUTE_MS);
  if (minutes < 60) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 === 0 ? "" : ` ${minutes % 60} min`}`;
}

export function distance(metres: number): string {
  return metres < 999.5 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`;
}

export function bound(heading: number): string {
  return `${["north", "east", "south", "west"][Math.round(heading / 90) % 4]}bound`;
}

/** For searching: without case or accents. */
export function plain(name: string): string {
  return name.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
