/** How a record is laid out as a row of the `log` table, and read back. */
import type { Effect, Incident } from "../traffic/incidents/incident.ts";
import type { IncidentRevision, LogRecord, Note } from "../traffic/log.ts";
import { Plan } from "../trips/plan.ts";
import { compact, type Trip } from "../trips/trip.ts";
import type { SegmentKeys } from "./segment-keys.ts";

type Body = Omit<Trip, "id" | "knownAt" | "plan"> & Pick<Plan, "distanceM" | "cuts">;
type IncidentBody = Effect & Omit<Incident, "id" | "knownAt" | "start" | "end" | "segments" | "unmapped">;

/** Each column's type as it is sent. A list of lists cannot be unnested by row, so the arrays travel as text. */
export const COLUMNS = {
  position: "int8",
  kind: "text",
  known_at: "int8",
  cti: "int8",
  trip_id: "text",
  incident_id: "text",
  note_topic: "text",
  note_key: "text",
  booked_position: "int8",
  vehicle_id: "text",
  owner: "text",
  ended: "text",
  depart_at: "int8",
  arrive_at: "int8",
  segments: "text",
  exits: "text",
  body: "json",
} as const;
export type Column = keyof typeof COLUMNS;

type Row = Partial<Record<Column, string | number>>;

function writeIncident({ incident, openedPosition }: IncidentRevision, keys: SegmentKeys): Row {
  const { id, knownAt, start, end, segments, unmapped = [], ...rest } = incident;
  return {
    kind: "incident",
    incident_id: id,
    booked_position: openedPosition,
    depart_at: start,
    arrive_at: end < Infinity ? end : undefined,
    segments: `{${[...segments, ...unmapped].map((segment) => keys.keyOf(segment)).join()}}`,
    body: JSON.stringify(rest satisfies IncidentBody),
  };
}

/** As JSON within JSON, and so with nothing that PostgreSQL refuses in a text, such as a NUL. */
export const writeKey = (key: string) => JSON.stringify(key);

function writeNote({ topic, key, body, until }: Note): Row {
  const names = { kind: "note", note_topic: topic, note_key: writeKey(key) };
  return body === undefined ? names : { ...names, arrive_at: until, body: JSON.stringify(JSON.stringify(body)) };
}

function readNote(topic: string, { note_key, arrive_at, body }: ReadRow): Note {
  const note: Note = { topic, key: JSON.parse(note_key) as string };
  if (typeof body === "string") note.body = JSON.parse(body);
  if (arrive_at !== null) note.until = Number(arrive_at);
  return note;
}

export function writeRow(record: LogRecord, keys: SegmentKeys): Row {
  const mark = { position: record.position, known_at: record.knownAt, cti: record.cti };
  if (record.incident) return { ...mark, ...writeIncident(record, keys) };
  if (record.note) return { ...mark, ...writeNote(record.note) };
  if (!record.trip) return { ...mark, kind: "cti" };
  const { id, knownAt, plan, ...rest } = record.trip;
  const [segments, exits]: number[][] = [[], []];
  for (let entry = 0; entry < plan.size; entry++) {
    segments.push(keys.keyOf(plan.segmentOf(entry)));
    exits.push(plan.exitAt(entry) - plan.departAt);
  }
  return {
    ...mark,
    kind: "revision",
    trip_id: id,
    booked_position: record.bookedPosition,
    vehicle_id: rest.controls.vehicle?.id,
    owner: rest.controls.owner,
    ended: rest.ended,
    depart_at: plan.departAt,
    arrive_at: plan.arriveAt,
    segments: `{${segments.join()}}`,
    exits: `{${exits.join()}}`,
    body: JSON.stringify({ ...rest, distanceM: plan.distanceM, cuts: plan.cuts } satisfies Body),
  };
}

/** What `readRow` needs. `JSON.parse` reads the arrays many times as fast as the driver's own parser does. */
export const READ_COLUMNS = `position, known_at, cti, trip_id, incident_id, booked_position, depart_at, arrive_at, body,
  note_topic, note_key, segments::text AS segments, exits::text AS exits`;

export interface ReadRow extends Record<"position" | "known_at" | "cti" | "booked_position" | "depart_at", string> {
  trip_id: string | null;
  incident_id: string | null;
  note_topic: string | null;
  note_key: string;
  arrive_at: string | null;
  segments: string;
  exits: string;
  body: Body | IncidentBody | string | null;
}

const readArray = (text: string) => JSON.parse(`[${text.slice(1, -1)}]`) as number[];

export function readRow(row: ReadRow, keys: SegmentKeys): LogRecord {
  const [position, knownAt, cti] = [Number(row.position), Number(row.known_at), Number(row.cti)];
  if (row.incident_id !== null) {
    const incident = {
      id: row.incident_id,
      knownAt,
      start: Number(row.depart_at),
      end: Number(row.arrive_at ?? Infinity),
      ...keys.placeOf(readArray(row.segments)),
      ...(row.body as IncidentBody),
    };
    return { position, knownAt, cti, incident, openedPosition: Number(row.booked_position) };
  }
  if (row.note_topic !== null) return { position, knownAt, cti, note: readNote(row.note_topic, row) };
  if (row.trip_id === null) return { position, knownAt, cti };
  const exits = readArray(row.exits);
  const entries = new Int32Array(2 * exits.length);
  readArray(row.segments).forEach((key, entry) => {
    entries[2 * entry] = keys.segmentOf(key);
    entries[2 * entry + 1] = exits[entry];
  });
  const { distanceM, cuts, ...rest } = row.body as Body;
  const trip = compact({
    id: row.trip_id,
    knownAt,
    ...rest,
    plan: new Plan(Number(row.depart_at), distanceM, entries, cuts),
  });
  return { position, knownAt, cti, trip, bookedPosition: Number(row.booked_position) };
}
