import { REVIVAL_MS } from "../trips/revise.ts";
import { dueAt } from "../trips/stops.ts";
import { MINUTE_MS, type Trip } from "../trips/trip.ts";
import { Ledger, type Slot } from "./ledger.ts";
import { EMPTY_LOG, type LogRecord, type Mark, type Revision, type Store } from "./log.ts";

/** A record as it was applied: with the revision that it replaced, if that was in memory. */
export interface Applied {
  record: LogRecord;
  replaced?: Revision;
}

function horizonOf(cti: number): number {
  return Math.floor((cti - REVIVAL_MS) / MINUTE_MS) * MINUTE_MS;
}

/** The part of the log's state that memory holds: the latest revision of every trip that lasts to the horizon. */
export class LiveWindow {
  readonly ledger = new Ledger();
  readonly #trips = new Map<string, { revision: Revision; slot: Slot }>();
  readonly #awaitingWork = new Map<string, Trip>();
  #mark = EMPTY_LOG;
  #horizon = -Infinity;

  static async load(store: Store): Promise<LiveWindow> {
    const live = new LiveWindow();
    live.#mark = await store.lastMark();
    live.#horizon = horizonOf(live.#mark.cti);
    for await (const page of store.select({ asOf: live.#mark.position, from: live.#horizon })) {
      for (const revision of page) live.#set(revision.trip.id, revision);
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

  get size(): number {
    return this.#trips.size;
  }

  get(id: string): Revision | undefined {
    return this.#trips.get(id)?.revision;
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
    if (!record.trip) return { record };
    const replaced = this.get(record.trip.id);
    this.#set(record.trip.id, record);
    return { record, replaced };
  }

  /** Takes back the last records applied, so as to stand at the mark before them. */
  undo(applied: readonly Applied[], mark: Mark): void {
    for (const { record, replaced } of applied.toReversed()) if (record.trip) this.#set(record.trip.id, replaced);
    this.#mark = mark;
  }

  /** Lets go of the trips that ended long ago and that the store is known to hold. */
  forget(committed: Mark): void {
    const horizon = horizonOf(committed.cti);
    if (horizon <= this.#horizon) return;
    this.#horizon = horizon;
    for (const [id, { revision }] of this.#trips) {
      if (revision.trip.plan.arriveAt < horizon && revision.position <= committed.position) this.#set(id, undefined);
    }
  }

  #set(id: string, revision: Revision | undefined): void {
    const held = this.#trips.get(id);
    if (held) this.ledger.release(held.slot);
    if (revision) this.#trips.set(id, { revision, slot: this.ledger.book(revision.trip.plan) });
    else this.#trips.delete(id);
    if (revision && dueAt(revision.trip) !== undefined) this.#awaitingWork.set(id, revision.trip);
    else this.#awaitingWork.delete(id);
  }
}
