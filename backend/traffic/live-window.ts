import { isLeased } from "../trips/lease.ts";
import type { Plan } from "../trips/plan.ts";
import { REVIVAL_MS } from "../trips/revise.ts";
import { dueAt } from "../trips/stops.ts";
import { MINUTE_MS, type Trip } from "../trips/trip.ts";
import { ByTime } from "./by-time.ts";
import type { Incident } from "./incidents/incident.ts";
import { Ledger, type Slot } from "./ledger.ts";
import { EMPTY_LOG, type IncidentRevision, type LogRecord, type Mark, type Revision, type Store } from "./log.ts";

/** A record as it was applied: with the revision that it replaced, if that was in memory. */
export interface Applied {
  record: LogRecord;
  replaced?: Revision;
  replacedIncident?: IncidentRevision;
}

function horizonOf(cti: number): number {
  return Math.floor((cti - REVIVAL_MS) / MINUTE_MS) * MINUTE_MS;
}

/** What memory holds of the log's state: the latest revision of every trip and incident that lasts to the horizon. */
export class LiveWindow {
  readonly ledger = new Ledger();
  /** Told of each trip that enters memory, is replaced there or leaves it, be the change committed or not. */
  onChange?: (id: string, before: Trip | undefined, after: Trip | undefined) => void;
  readonly #trips = new Map<string, { revision: Revision; slot: Slot }>();
  readonly #pieces = new Map<Plan, Slot>();
  readonly #awaitingWork = new Map<string, Trip>();
  readonly #leased = new Map<string, Trip>();
  readonly #byArrival = new ByTime<Revision>(({ trip }) => trip.plan.arriveAt);
  readonly #leasedByDeparture = new ByTime<Trip>(({ plan }) => plan.departAt);
  readonly #incidentRevisions = new Map<string, IncidentRevision>();
  /** The revisions that `onChange` has been told of ahead of their records. */
  readonly #expected = new Map<string, Trip>();
  #incidents?: ReadonlyMap<string, Incident>;
  #mark = EMPTY_LOG;
  #horizon = -Infinity;
  #forgottenAt = 0;

  static async load(store: Store, mark?: Mark): Promise<LiveWindow> {
    const live = new LiveWindow();
    live.#mark = mark ?? (await store.lastMark());
    live.#horizon = horizonOf(live.#mark.cti);
    live.#forgottenAt = live.#mark.position;
    for await (const page of store.select({ asOf: live.#mark.position, from: live.#horizon })) {
      for (const revision of page) live.#set(revision.trip.id, revision);
    }
    for await (const page of store.incidents?.({ asOf: live.#mark.position, from: live.#horizon }) ?? []) {
      for (const revision of page) live.#setIncident(revision.incident.id, revision);
    }
    for await (const page of store.remnants?.pieces({ asOf: live.#mark.position, from: live.#horizon }) ?? []) {
      for (const { plan } of page) live.#pieces.set(plan, live.ledger.book(plan));
    }
    return live;
  }

  /** The last record applied, which may not be committed yet. */
  get mark(): Mark {
    return this.#mark;
  }

  /** Memory can answer for any time from here on. Only when it moves do trips leave memory. */
  get horizon(): number {
    return this.#horizon;
  }

  /** A trip that memory lacks has had no revision since this position. */
  get forgottenAt(): number {
    return this.#forgottenAt;
  }

  get size(): number {
    return this.#trips.size;
  }

  /** The trips that silence could lose. */
  get leased(): ReadonlyMap<string, Trip> {
    return this.#leased;
  }

  /** The leased trips that have left by a time, in no order. */
  leasedLeftBy(time: number): Trip[] {
    return this.#leasedByDeparture.between(-Infinity, time);
  }

  /** The trips that arrive during `[from, to]`, in the order in which they were booked. */
  arriving(from: number, to: number): Trip[] {
    const revisions = this.#byArrival.between(from, to);
    return revisions.sort((a, b) => a.bookedPosition - b.bookedPosition).map(({ trip }) => trip);
  }

  get(id: string): Revision | undefined {
    return this.#trips.get(id)?.revision;
  }

  *trips(): Iterable<Trip> {
    for (const { revision } of this.#trips.values()) yield revision.trip;
  }

  /** It looks at every trip. */
  idsBookedAt(positions: ReadonlySet<number>): string[] {
    const ids = [];
    for (const [id, { revision }] of this.#trips) if (positions.has(revision.bookedPosition)) ids.push(id);
    return ids;
  }

  /** What erased trips have left in the ledger: a plan for each stay on a segment. */
  pieces(): Iterable<Plan> {
    return this.#pieces.keys();
  }

  /** Lets go of a trip, and counts the pieces of its plan in its place. */
  reduce(id: string, piecesOf: (plan: Plan) => Plan[]): void {
    const plan = this.get(id)?.trip.plan;
    if (!plan) return;
    this.#set(id, undefined);
    for (const piece of piecesOf(plan)) this.#pieces.set(piece, this.ledger.book(piece));
  }

  /**
   * In the order in which they were made, without the withdrawn ones, which last for no time. It is the same object
   * until an incident changes, and a new one then.
   */
  get incidents(): ReadonlyMap<string, Incident> {
    return (this.#incidents ??= new Map(
      [...this.#incidentRevisions.values()]
        .filter(({ incident }) => incident.start < incident.end)
        .sort((a, b) => a.openedPosition - b.openedPosition)
        .map(({ incident }) => [incident.id, incident]),
    ));
  }

  incidentRevision(id: string): IncidentRevision | undefined {
    return this.#incidentRevisions.get(id);
  }

  /** The trips whose `dueAt` is the earliest of all, in the order of their ids, if that is no later than `by`. */
  nextDue(by: number): { at: number; trips: Trip[] } | undefined {
    const waiting = [...this.#awaitingWork.values()];
    const at = waiting.reduce((earliest, trip) => Math.min(earliest, dueAt(trip) ?? Infinity), Infinity);
    if (at > by) return undefined;
    return { at, trips: waiting.filter((trip) => dueAt(trip) === at).sort((a, b) => (a.id < b.id ? -1 : 1)) };
  }

  apply(record: LogRecord): Applied {
    this.#mark = record;
    if (record.incident) {
      const replacedIncident = this.incidentRevision(record.incident.id);
      this.#setIncident(record.incident.id, record);
      return { record, replacedIncident };
    }
    if (!record.trip) return { record };
    const replaced = this.get(record.trip.id);
    this.#set(record.trip.id, record);
    return { record, replaced };
  }

  /** Lets a revision count for the forecast before its record is applied. The function takes it back if none was. */
  expect(trip: Trip): () => void {
    const { id } = trip;
    this.onChange?.(id, this.#expected.get(id) ?? this.get(id)?.trip, trip);
    this.#expected.set(id, trip);
    return () => {
      if (this.#expected.get(id) === trip && this.#expected.delete(id)) this.onChange?.(id, trip, this.get(id)?.trip);
    };
  }

  /** Takes back the last records applied, so as to stand at the mark before them. */
  undo(applied: readonly Applied[], mark: Mark): void {
    for (const { record, replaced, replacedIncident } of applied.toReversed()) {
      if (record.trip) this.#set(record.trip.id, replaced);
      if (record.incident) this.#setIncident(record.incident.id, replacedIncident);
    }
    this.#mark = mark;
  }

  /** Lets go of the trips and incidents that ended long ago and that the store is known to hold. */
  forget(committed: Mark): void {
    const horizon = horizonOf(committed.cti);
    if (horizon <= this.#horizon) return;
    this.#horizon = horizon;
    this.#forgottenAt = committed.position;
    for (const { id, plan } of this.arriving(-Infinity, horizon)) {
      if (plan.arriveAt < horizon && (this.get(id)?.position ?? 0) <= committed.position) this.#set(id, undefined);
    }
    for (const [piece, slot] of this.#pieces) {
      if (piece.arriveAt < horizon && this.#pieces.delete(piece)) this.ledger.release(slot);
    }
    for (const [id, { incident, position }] of this.#incidentRevisions) {
      if (incident.end < horizon && position <= committed.position) this.#setIncident(id, undefined);
    }
  }

  #setIncident(id: string, revision: IncidentRevision | undefined): void {
    if (revision) this.#incidentRevisions.set(id, revision);
    else this.#incidentRevisions.delete(id);
    this.#incidents = undefined;
  }

  #set(id: string, revision: Revision | undefined): void {
    const held = this.#trips.get(id);
    if (held) {
      this.ledger.release(held.slot);
      this.#byArrival.delete(held.revision);
      this.#leasedByDeparture.delete(held.revision.trip);
    }
    if (revision) this.#byArrival.add(revision);
    if (revision && isLeased(revision.trip)) this.#leasedByDeparture.add(revision.trip);
    if (revision) this.#trips.set(id, { revision, slot: this.ledger.book(revision.trip.plan) });
    else this.#trips.delete(id);
    if (revision && dueAt(revision.trip) !== undefined) this.#awaitingWork.set(id, revision.trip);
    else this.#awaitingWork.delete(id);
    if (revision && isLeased(revision.trip)) this.#leased.set(id, revision.trip);
    else this.#leased.delete(id);
    const before = this.#expected.get(id) ?? held?.revision.trip;
    this.#expected.delete(id);
    if (before !== revision?.trip) this.onChange?.(id, before, revision?.trip);
  }
}
