/** How tuples and changes look to users. */
import { hash } from "node:crypto";
import type { Column, Motion, Tuple, Value } from "../../cql/catalog.ts";
import type { Event } from "../../protocol/events.ts";
import type { ResultRow } from "../../protocol/queries.ts";
import { writeTime } from "../../protocol/values.ts";
import type { Change } from "../../stream/events.ts";

/** The times that RFC 3339 can write. Arithmetic in a query can leave them. */
const [FIRST_TIME, LAST_TIME] = [Date.parse("0000-01-01T00:00:00Z"), Date.parse("9999-12-31T23:59:59.999Z")];

export const isMotion = (value: Value): value is Motion => typeof value === "object" && value?.type === "Motion";
const timeOrNull = (time: number) => (FIRST_TIME <= time && time <= LAST_TIME ? writeTime(time) : null);
const rounded = (position: readonly number[]) => position.map((degrees) => Math.round(degrees * 1e7) / 1e7);

export const pointAt = (time: number) => (motion: Motion) => ({ type: "Point", coordinates: rounded(motion.at(time)) });

export const trackFrom = (time: number) => (motion: Motion) => {
  const { coordinates, times } = motion.track(time);
  if (coordinates.length < 2) return pointAt(time)(motion);
  return { type: "LineString", coordinates: coordinates.map(rounded), times: times.map(writeTime) };
};

export function writeRow(
  columns: readonly Column[],
  tuple: Tuple,
  writeMotion: (motion: Motion) => unknown,
): ResultRow {
  return Object.fromEntries(
    columns.map(({ name, type }, index) => {
      const value = tuple[index];
      return [
        name,
        isMotion(value) ? writeMotion(value) : type === "time" && value !== null ? timeOrNull(value as number) : value,
      ];
    }),
  );
}

/** Inside a plan an id is long, and may come back with another payload. Outside it is short, and does not. */
function publicId({ id, start, payload }: Change<Tuple>): string {
  const plain = payload.map((value) => (typeof value === "object" ? value?.type : value));
  return hash("sha1", JSON.stringify([id, start, plain]), "base64url").slice(0, 16);
}

export function writeChange(columns: readonly Column[], change: Change<Tuple>): Event {
  const lifetime = { id: publicId(change), start: writeTime(change.start), end: timeOrNull(change.end) };
  return change.kind === "insert"
    ? { kind: "insert", ...lifetime, payload: writeRow(columns, change.payload, trackFrom(change.start)) }
    : { kind: "retract", ...lifetime, newEnd: timeOrNull(change.newEnd) };
}
