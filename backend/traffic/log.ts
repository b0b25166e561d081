/** The log is the only truth. This is all that the rest of the system knows of it and of the store that keeps it. */
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import type { Trip } from "../trips/trip.ts";
import type { Incident } from "./incidents/incident.ts";
import type { RemnantStore } from "./privacy/remnant-store.ts";

/** The state of the log just after one record. Positions count from 1, and neither time ever goes back. */
export interface Mark {
  position: number;
  knownAt: number;
  cti: number;
}

export const EMPTY_LOG: Mark = { position: 0, knownAt: 0, cti: 0 };

/** A record that holds a trip's revision. */
export interface Revision extends Mark {
  trip: Trip;
  /** The position of the trip's first revision, which is its place in a listing. */
  bookedPosition: number;
  incident?: undefined;
  note?: undefined;
}

/** A record that holds an incident's revision. */
export interface IncidentRevision extends Mark {
  incident: Incident;
  /** The position of the incident's first revision, which is its place in a listing. */
  openedPosition: number;
  trip?: undefined;
  note?: undefined;
}

/** Anything else that users have written down, such as a query or a row of their own. The latest of a key counts. */
export interface Note<Body = unknown> {
  topic: string;
  key: string;
  /** JSON. Without it, the note deletes its key. */
  body?: Body;
  /** After this time it is only history. Default: never. */
  until?: number;
  /** In a cluster it is not kept if the CTI passes this time while it is on its way. This is not stored. */
  changesFrom?: number;
  /** Nor is this. If another node writes its key first, it is not kept, and the work that wrote it is run again. */
  yields?: true;
}

export interface NoteRevision<Body = unknown> extends Mark {
  note: Note<Body>;
  trip?: undefined;
  incident?: undefined;
}

/** A record that holds nothing only moves time on. */
export type LogRecord =
  | Revision
  | IncidentRevision
  | NoteRevision
  | (Mark & { trip?: undefined; incident?: undefined; note?: undefined });

/** Which trips to read, each as of a position in the log. */
export interface Selection {
  asOf: number;
  /** Those whose `[departAt, arriveAt]` touches `[from, to]`. */
  from?: number;
  to?: number;
  segments?: ReadonlySet<SegmentIndex>;
  vehicle?: string;
  owner?: string;
  ended?: (Trip["ended"] | null)[];
  bookedAfter?: number;
}

/** Which incidents to read, each as of a position in the log. */
export interface IncidentSelection {
  asOf: number;
  ids?: readonly string[];
  /** Those that end no earlier than this. */
  from?: number;
  openedAfter?: number;
}

/** Which notes to read, each as of a position in the log. Deleted ones are left out. */
export interface NoteSelection {
  asOf: number;
  topic: string;
  keys?: readonly string[];
  /** Those whose `until` is no earlier than this. */
  from?: number;
}

/** One key on some topics. */
export interface NoteKeys {
  topics: readonly string[];
  key: string;
  /** Also every key that begins with this. */
  prefix?: string;
}

export interface Store {
  /** Stores all of the records durably, or none. They follow on from the last one stored. */
  append(records: readonly LogRecord[]): Promise<void>;
  /** Makes sure after a failure that the store can be written, and returns the records that it holds after a position. */
  recover(after: number): Promise<LogRecord[]>;
  /** Rejects if the store is not there, no longer ours, or has been found unable to write. */
  check?(): Promise<void>;

  /** The last record's mark, among those known by a time if one is given. */
  lastMark(knownBy?: number): Promise<Mark>;
  markAt(position: number): Promise<Mark | undefined>;
  /** Oldest first. */
  revisions(after: number, upTo: number, limit: number, owner?: string): Promise<Revision[]>;
  /** The latest revision of each of these trips that exists. */
  trips(ids: readonly string[], asOf: number): Promise<Revision[]>;
  /** The latest revision of each selected trip, in the order of booking, a page at a time. */
  select(selection: Selection): AsyncIterable<Revision[]>;
  /** The same for incidents. A store that lacks this is taken to hold none. */
  incidents?(selection: IncidentSelection): AsyncIterable<IncidentRevision[]>;
  /** The same for notes. */
  notes?(selection: NoteSelection): AsyncIterable<NoteRevision[]>;
  /** Empties all that these keys have held up to their last deletion, for good. The records keep their positions. */
  emptyDeleted?(keys: NoteKeys): Promise<void>;
  /** What is left of the trips that were reduced to counts, which all the rest leaves out. */
  readonly remnants?: RemnantStore;
}

/** A store that queries can be run over. */
export interface History
  extends Required<Omit<Store, "check" | "emptyDeleted">>, Pick<Store, "check" | "emptyDeleted"> {
  /** Oldest first, a page at a time. */
  notes(selection: NoteSelection): AsyncIterable<NoteRevision[]>;
  /** The records after one position, and the one at another. Of those between, trips and moves of time may be left out. */
  records(after: number, upTo: number, withTrips: boolean): Promise<LogRecord[]>;
}

/** The known time makes it all but certain that a cursor from another log is not taken for one of this log's. */
export function cursorOf({ position, knownAt }: Mark): string {
  return `${position}-${knownAt.toString(36)}`;
}

export async function markOfCursor(cursor: string, store: Store): Promise<Mark | undefined> {
  const position = /^(\d{1,15})-/.exec(cursor)?.[1];
  const mark = position === undefined ? undefined : position === "0" ? EMPTY_LOG : await store.markAt(Number(position));
  return mark && cursorOf(mark) === cursor ? mark : undefined;
}
