import type { Incident } from "../../../backend/protocol/incidents.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import type { Network } from "../../map/network.ts";
import { bound, counted, duration, figure, type LocalTime } from "../wording.ts";

export const UNNAMED = "Unnamed road";

export const signed = (value: number, write: (size: number) => string = figure) =>
  value === 0 ? write(0) : `${value > 0 ? "+" : "−"}${write(Math.abs(value))}`;

/** In one unit, so that a total of many hours fits a column. */
export const seconds = (s: number) =>
  s < 3570 ? duration(1000 * s) : `${figure(Number((s / 3600).toFixed(s < 36_000 ? 1 : 0)))} h`;

/** With the seconds, where a change of a few is what matters. */
export const exactly = (s: number) => (s < 60 || s >= 3600 ? seconds(s) : `${Math.floor(s / 60)} min ${s % 60} s`);

/** To a tenth of a minute, since means seldom differ by a whole one. */
export const tripTime = (s: number) => (s < 60 || s >= 3600 ? seconds(s) : `${(s / 60).toFixed(1)} min`);

export function roadsOf(names: string[]): string {
  const [first = UNNAMED, ...others] = new Set(names.map(roadLabel).filter(Boolean));
  return others.length > 1 ? `${first} and ${others.length} other roads` : [first, ...others].join(" and ");
}

export function extentOf(ids: string[], network: Network): string {
  const segments = new Set(network.indexesOf(ids));
  const twoWay = [...segments].some((segment) => segments.has(network.opposites[segment]));
  const bounds = new Set([...segments].map((segment) => bound(network.headingOf(segment))));
  const direction = twoWay ? "both directions" : bounds.size === 1 ? [...bounds][0] : undefined;
  return [counted(ids.length, "segment"), direction].filter(Boolean).join(", ");
}

export function effectOf({
  effect,
  lanesLost = 0,
  capacityShare = 1,
  kmh,
}: Pick<Incident, "effect" | "lanesLost" | "capacityShare" | "kmh">): string {
  return {
    closed: "Closed",
    lanes: `${counted(lanesLost, "lane")} lost`,
    capacity: `${Math.round(100 * capacityShare)} % of capacity`,
    speed: `Limit ${kmh} km/h`,
  }[effect];
}

/** With its date, unless that is today's. */
export function momentOf(at: string, now: number, time: LocalTime): string {
  const ms = Date.parse(at);
  const today = time.field(ms).slice(0, 10) === time.field(now).slice(0, 10);
  return today ? time.minute(ms) : `${time.day(ms)} ${time.minute(ms)}`;
}

export function periodOf({ start, end, status }: Incident, now: number, time: LocalTime): string {
  const from = momentOf(start, now, time);
  return end ? `${from} to ${momentOf(end, now, time)}` : `${status === "planned" ? "from" : "since"} ${from}`;
}
