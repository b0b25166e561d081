import type { SegmentIndex } from "../../routing/graph/roads.ts";
import type { Payload } from "../protocol/events.ts";
import { changesBetween, type Change, type StreamEvent } from "../stream/events.ts";
import { DAY_MS } from "../trips/trip.ts";
import type { Atlas } from "./atlas.ts";
import type { Journal } from "./journal.ts";
import type { Applied } from "./live-window.ts";
import { cursorOf, markOfCursor, type Mark, type Store } from "./log.ts";
import { bookingChanges, type BookingChange, type Follower, type Watch } from "./watches.ts";

/** A subscriber that has been away for longer begins again, since catching up reads all that it missed. */
const LONGEST_ABSENCE_MS = DAY_MS;

export interface Delivery {
  cursor: string;
  reset?: true;
  events: StreamEvent<Payload>[];
}

export interface Subscription {
  /** Delivers the opening events, and from then on those of each commit that concerns the subscription. */
  start(deliver: (delivery: Delivery) => void): void;
  end(): void;
}

/** What one record means for one subscription: the changes of bookings that it watches, or else a new CTI. */
interface Notice {
  mark: Mark;
  changes?: BookingChange[];
}

interface Subscriber {
  /** Its opening table already holds all up to here. */
  openedAt: number;
  inbox: Notice[];
  drain?: () => void;
}

/** Turns committed records into events, for just the subscriptions that each record touches. */
export class Subscriptions {
  readonly #journal: Journal;
  readonly #store: Store;
  readonly #atlas: Atlas;
  readonly #all = new Set<Subscriber>();
  readonly #byKey = new Map<SegmentIndex | string, Set<Subscriber>>();

  constructor(journal: Journal, store: Store, atlas: Atlas) {
    this.#journal = journal;
    this.#store = store;
    this.#atlas = atlas;
    journal.on("committed", (group) => this.#publish(group));
    journal.on("reduced", (ids) => ids.forEach((id) => this.#byKey.delete(id)));
  }

  get size(): number {
    return this.#all.size;
  }

  /**
   * Opens with the difference between the table that the subscriber had at its cursor and the present one. Both
   * follow from the log, so nothing about a subscriber needs to outlast its connection, or this process.
   */
  async open(watch: Watch, after?: string): Promise<Subscription> {
    const seen = after === undefined ? undefined : await markOfCursor(after, this.#store);
    const { mark } = this.#journal.live;
    const resumed =
      seen && seen.position <= mark.position && mark.cti - seen.cti <= LONGEST_ABSENCE_MS ? seen : undefined;
    const since = (resumed ?? mark).cti;
    const subscriber: Subscriber = { openedAt: mark.position, inbox: [] };
    const end = this.#enrol(subscriber, watch);
    try {
      const [table, had] = await Promise.all([
        watch.tableAt(mark, since),
        resumed ? watch.tableAt(resumed, since) : [],
        this.#journal.confirmed(),
      ]);
      const follower = watch.follow(table);
      follower.advance?.(mark.cti);
      const events = [...toldOf(watch, changesBetween(had, table)), { kind: "cti" as const, time: mark.cti }];
      const start: Subscription["start"] = (deliver) => {
        deliver({ cursor: cursorOf(mark), ...(after !== undefined && !resumed && { reset: true }), events });
        subscriber.drain = () => drain(subscriber.inbox, watch, follower, deliver);
        subscriber.drain();
      };
      return { start, end };
    } catch (error) {
      end();
      throw error;
    }
  }

  #enrol(subscriber: Subscriber, { keys }: Watch): () => void {
    this.#all.add(subscriber);
    for (const key of keys) this.#byKey.set(key, (this.#byKey.get(key) ?? new Set()).add(subscriber));
    return () => {
      this.#all.delete(subscriber);
      for (const key of keys) {
        const watching = this.#byKey.get(key);
        if (watching?.delete(subscriber) && watching.size === 0) this.#byKey.delete(key);
      }
    };
  }

  #publish(group: readonly Applied[]): void {
    if (this.#all.size === 0) return;
    const woken = new Set<Subscriber>();
    const notify = (subscriber: Subscriber, notice: Notice) => {
      if (notice.mark.position <= subscriber.openedAt) return;
      subscriber.inbox.push(notice);
      woken.add(subscriber);
    };
    for (const applied of group) {
      const mark = applied.record;
      if (mark.incident ?? mark.note) continue;
      if (!mark.trip) for (const subscriber of this.#all) notify(subscriber, { mark });
      else for (const [subscriber, changes] of this.#touchedBy(applied)) notify(subscriber, { mark, changes });
    }
    for (const subscriber of woken) subscriber.drain?.();
  }

  #touchedBy({ record: { trip, cti }, replaced }: Applied): Map<Subscriber, BookingChange[]> {
    const touched = new Map<Subscriber, BookingChange[]>();
    const before = replaced?.trip;
    const watched =
      trip && (this.#byKey.has(trip.id) || [trip, before].some((one) => one?.plan.bookings(this.#byKey).length));
    if (!watched) return touched;
    for (const change of bookingChanges(before, trip, cti, this.#atlas)) {
      for (const key of [change.payload.segment, trip.id]) {
        for (const subscriber of this.#byKey.get(key) ?? []) {
          if (!touched.get(subscriber)?.push(change)) touched.set(subscriber, [change]);
        }
      }
    }
    return touched;
  }
}

const toldOf = (watch: Watch, changes: Change<Payload>[]) =>
  changes.filter(({ payload }) => watch.shows?.(payload) ?? true);

function drain(inbox: Notice[], watch: Watch, follower: Follower, deliver: (delivery: Delivery) => void): void {
  const notices = inbox.splice(0);
  const events = notices.flatMap(({ mark, changes }): StreamEvent<Payload>[] => {
    if (changes) return toldOf(watch, follower.apply(changes));
    follower.advance?.(mark.cti);
    return [{ kind: "cti", time: mark.cti }];
  });
  if (events.length > 0) deliver({ cursor: cursorOf(notices[notices.length - 1].mark), events });
}
