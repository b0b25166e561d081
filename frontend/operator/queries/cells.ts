import type { Column } from "../../../backend/protocol/catalog.ts";
import type { Geometry } from "../../../backend/protocol/geometry.ts";
import type { Position } from "../../../backend/protocol/values.ts";
import type { LocalTime } from "../local-time.ts";

interface Track {
  type: "LineString";
  coordinates: Position[];
  times: (string | number)[];
}

const NUMBERS = new Intl.NumberFormat("en-GB", {
  maximumFractionDigits: 3,
  maximumSignificantDigits: 6,
  roundingPriority: "morePrecision",
});
const readTime = (time: string | number) => (typeof time === "number" ? time : Date.parse(time));

/** A motion in an event is its whole track. This gives where it is at an instant, and any other shape as it is. */
export function shapeAt(value: unknown, at: number): Geometry {
  if (!(value as Partial<Track>).times) return value as Geometry;
  const { coordinates, times } = value as Track;
  const next = times.findIndex((time) => readTime(time) > at);
  if (next <= 0) return { type: "Point", coordinates: coordinates.at(next)! };
  const [before, after] = [readTime(times[next - 1]), readTime(times[next])];
  const [from, to, share] = [coordinates[next - 1], coordinates[next], (at - before) / (after - before)];
  const eastwards = to[0] - from[0] - 360 * Math.round((to[0] - from[0]) / 360);
  return { type: "Point", coordinates: [from[0] + eastwards * share, from[1] + (to[1] - from[1]) * share] };
}

export const isShape = ({ type }: Column) => type === "geometry" || type === "motion";
/** Whether it says what a row is about, and not how much, when or where. */
export const isLabel = ({ type }: Column) => type === "text" || type === "boolean";

/** With the day, unless that is the day of `near`. */
export function writeInstant(instant: number, near: number, time: LocalTime): string {
  const [day, clock] = time.field(instant).split("T");
  return time.field(near).startsWith(day) ? clock : `${day} ${clock}`;
}

export function writeCell(value: unknown, { type }: Column, at: number, time: LocalTime): string {
  if (value === null || value === undefined) return "null";
  if (type === "number") return NUMBERS.format(value as number);
  if (type === "time") return writeInstant(Date.parse(value as string), at, time);
  if (type === "text" || type === "boolean") return `${value as string | boolean}`;
  const shape = shapeAt(value, at);
  return shape.type === "Point" ? shape.coordinates.map((degrees) => degrees.toFixed(5)).join(", ") : shape.type;
}
