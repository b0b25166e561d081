import { Problem } from "../protocol/problem.ts";
import type { Status, TripsQuery } from "../protocol/trips.ts";
import { statusAt, type Trip } from "../trips/trip.ts";
import type { Atlas } from "./atlas.ts";
import type { Journal } from "./journal.ts";
import { cursorOf, EMPTY_LOG, markOfCursor, type Mark, type Revision, type Selection, type Store } from "./log.ts";

export interface Page {
  cursor: string;
  trips: Trip[];
}

/** How the store can narrow a search for a status. `statusAt` has the last word. */
const ENDINGS: Record<Status, NonNullable<Selection["ended"]>> = {
  planned: [null],
  driving: [null],
  stopped: [null],
  arrived: [null, "arrived"],
  cancelled: ["cancelled"],
  lost: ["lost"],
};

/** Looks trips up: one by its id, a listing, or the feed of revisions. */
export class TripFinder {
  readonly #journal: Journal;
  readonly #store: Store;
  readonly #atlas: Atlas;

  constructor(journal: Journal, store: Store, atlas: Atlas) {
    this.#journal = journal;
    this.#store = store;
    this.#atlas = atlas;
  }

  /** The trip's latest revision as of a mark. As with `Occupancy`, memory is read before the first `await`. */
  async find(id: string, mark: Mark): Promise<Trip | undefined> {
    const held = this.#journal.live.get(id);
    if (held && held.position <= mark.position) return held.trip;
    await this.#journal.confirmed();
    return (await this.#store.trips([id], mark.position)).at(0)?.trip;
  }

  /** Whether an id that names no trip once did. */
  async isGone(id: string): Promise<boolean> {
    return (await this.#store.remnants?.isGone(id)) ?? false;
  }

  /** Every revision made after a cursor, oldest first. */
  async revisions(after: string | undefined, limit: number, owner?: string): Promise<Page> {
    const from = await this.#markOf(after);
    const { committed } = this.#journal;
    const revisions = await this.#store.revisions(from.position, committed.position, limit, owner);
    const reached =
      revisions.length === limit ? revisions[limit - 1] : from.position > committed.position ? from : committed;
    return { cursor: cursorOf(reached), trips: revisions.map(({ trip }) => trip) };
  }

  /** The trips that match, as they are now, in the order in which they were booked. */
  async list(query: TripsQuery, now: number, owner?: string): Promise<Page> {
    const { status, at, vehicle, limit } = query;
    if (at !== undefined && (query.from ?? query.to) !== undefined) {
      throw new Problem("invalid-request", "at: give either at, or from and to");
    }
    const { from = at ?? 0, to = at === undefined ? Infinity : at + 1 } = query;
    if (to < from) throw new Problem("invalid-request", "to: must not be before from");
    const segments = this.#atlas.segmentsOf(query);
    const matches = ({ trip }: Revision) =>
      (!status || status.includes(statusAt(trip, now))) &&
      (segments
        ? trip.plan.bookings(segments).some(({ enterAt, exitAt }) => enterAt < to && exitAt > from)
        : trip.plan.departAt < to && (trip.plan.arriveAt > from || trip.plan.departAt >= from));

    const bookedAfter = (await this.#markOf(query.after)).position;
    const { committed } = this.#journal;
    // A trip that is not over reaches into the time that is not final, which spares the store a search of history.
    const notOver = status?.every((one) => one === "planned" || one === "driving" || one === "stopped");
    const reaching = notOver && committed.cti <= to ? Math.max(from, committed.cti) : from;
    const ended = status?.flatMap((one) => ENDINGS[one]);
    const found: Revision[] = [];
    const selection = { asOf: committed.position, from: reaching, to, segments, vehicle, owner, ended, bookedAfter };
    for await (const page of this.#store.select(selection)) {
      found.push(...page.filter(matches).slice(0, limit - found.length));
      if (found.length === limit) break;
    }
    const reached = found.length === limit ? await this.#store.markAt(found[limit - 1].bookedPosition) : committed;
    return { cursor: cursorOf(reached ?? committed), trips: found.map(({ trip }) => trip) };
  }

  async #markOf(cursor: string | undefined): Promise<Mark> {
    const mark = cursor === undefined ? EMPTY_LOG : await markOfCursor(cursor, this.#store);
    if (!mark) throw new Problem("invalid-request", `after: "${cursor}" is not a cursor of this server's log`);
    return mark;
  }
}
