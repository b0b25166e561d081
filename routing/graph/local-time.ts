/** Clocks change only on a quarter of an hour. */
const STEP_MS = 15 * 60_000;
const MAX_REMEMBERED = 10_000;

/** Returns a function from Unix time to Unix time plus the zone's offset, quick enough to call inside a search. */
export function localClock(timeZone: string): (unixMs: number) => number {
  let format: Intl.DateTimeFormat | undefined;
  const offsetsMs = new Map<number, number>();
  return (unixMs) => {
    const step = Math.floor(unixMs / STEP_MS);
    let offsetMs = offsetsMs.get(step);
    if (offsetMs === undefined) {
      format ??= new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
      const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(step * STEP_MS)) ?? [];
      offsetMs = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
      if (offsetsMs.size === MAX_REMEMBERED) offsetsMs.clear();
      offsetsMs.set(step, offsetMs);
    }
    return unixMs + offsetMs;
  };
}
