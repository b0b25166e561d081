import { roadLabel } from "../../backend/protocol/road-label.ts";

export const LOCALE = "en-GB";
export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export function figure(count: number): string {
  return count.toLocaleString(LOCALE);
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${figure(count)} ${count === 1 ? noun : plural}`;
}

export function percent(share: number): string {
  return share > 0 && share < 0.005 ? "<1 %" : `${Math.round(100 * share)} %`;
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

export const UNNAMED = "Unnamed road";

export const roadTitle = (name?: string | null) => roadLabel(name) || UNNAMED;

export const signed = (value: number, write: (size: number) => string = figure) =>
  value === 0 ? write(0) : `${value > 0 ? "+" : "−"}${write(Math.abs(value))}`;

/** In one unit, so that a total of many hours fits a column. */
export const seconds = (s: number) =>
  s < 3570 ? duration(1000 * s) : `${figure(Number((s / 3600).toFixed(s < 36_000 ? 1 : 0)))} h`;

/** With the seconds, where a change of a few is what matters. */
export const exactly = (s: number) => (s < 60 || s >= 3600 ? seconds(s) : `${Math.floor(s / 60)} min ${s % 60} s`);

/** To a tenth of a minute, since means seldom differ by a whole one. */
export const tripTime = (s: number) => (s < 60 || s >= 3600 ? seconds(s) : `${(s / 60).toFixed(1)} min`);
