/** A record on its way through the stream, where it has no position yet. This is the format that nodes share. */
import { createHash } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Incident } from "../traffic/incidents/incident.ts";
import type { LogRecord, Note } from "../traffic/log.ts";
import { Plan } from "../trips/plan.ts";
import { compact, type Trip } from "../trips/trip.ts";

/** A cluster keeps the format that it was founded with, and a node that writes another is refused. */
export const FORMAT = 1;
const PACK_FROM_BYTES = 64 * 1024;
const [PLAIN, PACKED] = ["{".charCodeAt(0), 0];

/** Segments go by their indexes, which are the same on all nodes since these have one map and one history. */
export interface Proposal {
  node: string;
  /** Counts the node's proposals. */
  serial: number;
  /** The last position that its author had applied when it decided. */
  seen: number;
  /** Only the holder of the duty may write it. */
  onDuty: boolean;
  knownAt: number;
  /** For a move of time, the new CTI. For the rest, the CTI beyond which it would undo a promise. */
  cti: number;
  /** The position of the first revision of its trip or incident, unless it is that. */
  first?: number;
  trip?: Trip;
  incident?: Incident;
  note?: Note;
}

const tokenOf = (text: string) => createHash("sha256").update(JSON.stringify(text)).digest("base64url").slice(0, 22);

/** Records of one subject are written in turn. An id may hold any character, and a subject may not. */
export function subjectOf({ trip, incident, note }: Pick<Proposal, "trip" | "incident" | "note">): string {
  if (trip) return `trip.${tokenOf(trip.id)}`;
  if (incident) return `incident.${tokenOf(incident.id)}`;
  return note ? `note.${tokenOf(`${note.topic} ${note.key}`)}` : "time";
}

/** The first instant at which two plans may have the vehicle on different segments. */
function partingOf(before: Plan, after: Plan): number {
  if (before.departAt !== after.departAt) return Math.min(before.departAt, after.departAt);
  for (let entry = 0; entry < Math.min(before.size, after.size); entry++) {
    if (before.segmentOf(entry) !== after.segmentOf(entry)) return before.enterAt(entry);
    if (before.exitAt(entry) !== after.exitAt(entry)) return Math.min(before.exitAt(entry), after.exitAt(entry));
  }
  return Math.min(before.arriveAt, after.arriveAt);
}

/** What a record says, apart from its place. `replaced` is the trip's revision before it, if memory has that. */
export function contentOf(record: LogRecord, replaced?: Trip): Omit<Proposal, "node" | "serial" | "seen" | "onDuty"> {
  const { position, knownAt, cti, trip, incident, note } = record;
  const first = record.trip ? record.bookedPosition : record.incident ? record.openedPosition : position;
  const content = { knownAt, cti, trip, incident, note, first: first === position ? undefined : first };
  if (!trip || (first !== position && !replaced)) return content;
  const changesFrom = replaced ? partingOf(replaced.plan, trip.plan) : trip.plan.departAt;
  return { ...content, cti: Math.max(cti, Math.min(changesFrom, trip.effectiveAt)) };
}

interface Written extends Omit<Proposal, "trip" | "incident"> {
  trip?: Omit<Trip, "plan"> & { plan: Pick<Plan, "departAt" | "distanceM" | "cuts"> & { entries: string } };
  /** JSON has null for an end that never comes. */
  incident?: Omit<Incident, "end"> & { end: number | null };
}

function writeTrip({ plan: { departAt, distanceM, cuts, entries }, ...rest }: Trip): Written["trip"] {
  const bytes = Buffer.from(entries.buffer, entries.byteOffset, entries.byteLength);
  return { ...rest, plan: { departAt, distanceM, cuts, entries: bytes.toString("base64") } };
}

function readTrip(trip: NonNullable<Written["trip"]>): Trip {
  const { departAt, distanceM, cuts, entries } = trip.plan;
  const numbers = new Int32Array(Buffer.byteLength(entries, "base64") / 4);
  Buffer.from(numbers.buffer).write(entries, "base64");
  return compact({ ...trip, plan: new Plan(departAt, distanceM, numbers, cuts) });
}

/** JSON, or a zero and then deflated JSON. */
export function writeProposal(proposal: Proposal): Uint8Array {
  const json = Buffer.from(JSON.stringify({ ...proposal, trip: proposal.trip && writeTrip(proposal.trip) }));
  return json.length < PACK_FROM_BYTES ? json : Buffer.concat([Buffer.of(PACKED), deflateRawSync(json)]);
}

/** Nothing, for a message that no node can have written. */
export function readProposal(data: Uint8Array): Proposal | undefined {
  try {
    const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
    const written = JSON.parse((bytes[0] === PLAIN ? bytes : inflateRawSync(bytes.subarray(1))).toString()) as Written;
    const { trip, incident, seen, knownAt, cti } = written;
    if (![seen, knownAt, cti].every(Number.isFinite)) return undefined;
    return {
      ...written,
      trip: trip && readTrip(trip),
      incident: incident && ({ ...incident, end: incident.end ?? Infinity } as Incident),
    };
  } catch {
    return undefined;
  }
}
