const MIDNIGHT = Date.UTC(2026, 2, 2);

/** `at("08:30")` or `at("08:30:15")` on the day that tests take place, in Unix milliseconds. */
export function at(text) {
  const [hours, minutes, seconds = 0] = text.split(":").map(Number);
  return MIDNIGHT + Math.round(((hours * 60 + minutes) * 60 + seconds) * 1000);
}

export const iso = (text) => new Date(at(text)).toISOString();

/** The time of day of Unix milliseconds or an RFC 3339 time, to the nearest second. */
export const timeOfDay = (time) =>
  new Date(Math.round(new Date(time).getTime() / 1000) * 1000).toISOString().slice(11, 19);
