import type { LiveWindow } from "../traffic/live-window.ts";
import type { History, LogRecord, Note, NoteRevision } from "../traffic/log.ts";
import type { Cause } from "../traffic/privacy/remnant-store.ts";
import type { LogStream } from "./log-stream.ts";
import type { Proposal } from "./proposal.ts";

/** The cluster's own notes: which node holds the duty, and up to where the stream may be emptied. */
const CLUSTER_TOPIC = "cluster";
export const claimBy = (node: string): Note<string> => ({ topic: CLUSTER_TOPIC, key: "holder", body: node });
export const floorAt = (position: number): Note<number> => ({ topic: CLUSTER_TOPIC, key: "floor", body: position });

/** A step in reducing trips, which go by the positions at which they were booked: they are sealed, and then done. */
export interface Rewrite {
  cause: Cause;
  trips: number[];
  done: boolean;
  /** Those of its note. */
  position: number;
  knownAt: number;
}
export const rewriteNote = (body: Omit<Rewrite, "position" | "knownAt">): Note => {
  return { topic: CLUSTER_TOPIC, key: "rewrite", body };
};

/** A proposal may be overtaken by this many records. A node that joins has to know the subjects of as many. */
const MOST_UNSEEN = 20_000;
const READ_AT_ONCE = 256;

/**
 * Gives each message of the stream its record. That depends on the log alone, so every node comes to the same. A
 * proposal that must not take effect becomes a blank record, which only keeps its position, and its author decides
 * again.
 *
 * JetStream refuses nearly all rival proposals itself, by the expected sequence of their subject. But some of its
 * versions let two through that come together, and none knows of the CTI or of who holds the duty.
 */
export class Referee {
  /** The node that last claimed the duty, and where. */
  holder?: { node: string; position: number };
  /** The stream may lack all up to this position. */
  floor: number;
  /** The last step. */
  rewrite?: Rewrite;
  /** By subject, the position of its last message above the floor, be that blank or not. */
  readonly #last = new Map<string, number>();

  /** `base` is the position before the stream's first, and `notes` are the cluster's as history has them. */
  constructor(base: number, notes: readonly NoteRevision[]) {
    this.floor = base;
    for (const { note, position, knownAt } of notes) if (position > base) this.#heed(note, position, knownAt);
  }

  lastOn(subject: string): number {
    return this.#last.get(subject) ?? 0;
  }

  /** For a message whose record is in history already. */
  pass(subject: string, position: number): void {
    this.#last.set(subject, position);
  }

  /** The record for the message that follows memory's mark, or nothing if it is to be blank. */
  judge(subject: string, proposal: Proposal | undefined, live: LiveWindow): LogRecord | undefined {
    const { mark } = live;
    const position = mark.position + 1;
    const stands = proposal && this.#stands(subject, proposal, live);
    this.pass(subject, position);
    if (!stands) return undefined;

    const { trip, incident, note, first = position } = proposal;
    const knownAt = Math.max(proposal.knownAt, mark.knownAt);
    // In place, so that the author's answer has the same time as the log.
    if (trip ?? incident) Object.assign(trip ?? incident ?? {}, { knownAt });
    if (trip) return { position, knownAt, cti: mark.cti, trip, bookedPosition: first };
    if (incident) return { position, knownAt, cti: mark.cti, incident, openedPosition: first };
    if (!note) return { position, knownAt, cti: Math.max(proposal.cti, mark.cti) };
    if (note.topic === CLUSTER_TOPIC) this.#heed(note, position, knownAt);
    return { position, knownAt, cti: mark.cti, note };
  }

  #stands(subject: string, proposal: Proposal, live: LiveWindow): boolean {
    const { node, seen, onDuty, cti, trip, incident, note } = proposal;
    if (seen < Math.max(this.floor, live.mark.position - MOST_UNSEEN) || this.lastOn(subject) > seen) return false;
    if (onDuty && (this.holder?.node !== node || seen < this.holder.position)) return false;
    // Its author could not know whether the trip is sealed.
    if (trip && proposal.first !== undefined && seen < (this.rewrite?.position ?? 0)) return false;
    if ((note?.changesFrom ?? Infinity) < live.mark.cti) return false;
    if (trip ?? incident) return cti >= live.mark.cti;
    // Time may not become final while a stop that was reported meanwhile is still to be prolonged.
    return note !== undefined || !live.nextDue(cti - 1);
  }

  #heed({ key, body }: Note, position: number, knownAt: number): void {
    if (key === "rewrite") this.rewrite = { ...(body as Rewrite), position, knownAt };
    if (key === "holder") this.holder = { node: body as string, position };
    if (key !== "floor") return;
    this.floor = Math.max(this.floor, body as number);
    for (const [subject, last] of this.#last) if (last <= this.floor) this.#last.delete(subject);
  }
}

/** The referee as it stood at a position that history has. It rejects if the stream has moved on too far since. */
export async function refereeAt(position: number, history: History, stream: LogStream): Promise<Referee> {
  const notes = [];
  for await (const page of history.notes({ asOf: position, topic: CLUSTER_TOPIC })) notes.push(...page);
  const referee = new Referee(stream.base, notes);
  for (let read = Math.max(referee.floor, position - MOST_UNSEEN); read < position; read += READ_AT_ONCE) {
    const reading = Array.from({ length: Math.min(READ_AT_ONCE, position - read) }, (_, at) =>
      stream.read(read + at + 1),
    );
    for (const entry of await Promise.all(reading)) {
      if (!entry) throw new Error("the stream was trimmed while this node read it");
      referee.pass(entry.subject, entry.position);
    }
  }
  return referee;
}
