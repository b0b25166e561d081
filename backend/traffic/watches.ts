/** What a subscription can watch. Each is a table that follows from the log, and a way to keep it up to date. */
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import type { Payload } from "../protocol/events.ts";
import { Count } from "../stream/count.ts";
import { changesBetween, type Change, type Row } from "../stream/events.ts";
import { MINUTE_MS, type Trip } from "../trips/trip.ts";
import type { Atlas } from "./atlas.ts";
import type { Mark } from "./log.ts";
import type { Occupancy } from "./occupancy.ts";
import { isShown } from "./suppression.ts";
import type { TripFinder } from "./trip-finder.ts";

export type BookingChange = Change<{ segment: SegmentIndex }>;

export interface Watch<Content = Payload> {
  /** The segments whose bookings concern it, or the id of its trip. */
  keys: Iterable<SegmentIndex | string>;
  /** The rows that reach `since`, whole, as they were at a mark. */
  tableAt(mark: Mark, since: number): Promise<Row<Content>[]>;
  /** Whether the subscriber is told of a row. Since a row keeps its content, what it is told still folds. */
  shows?(content: Content): boolean;
  /** Takes up from a table that `tableAt` gave. */
  follow(table: Row<Content>[]): Follower<Content>;
}

export interface Follower<Content = Payload> {
  /** Turns one revision's changes of bookings into changes of the table. */
  apply(changes: BookingChange[]): Change<Content>[];
  advance?(cti: number): void;
}

/** A trip's bookings that reach `since`. Within one trip, a start and a segment name a booking for as long as it lasts. */
export function bookingRows(trip: Trip | undefined, since: number, atlas: Atlas): Row<{ segment: SegmentIndex }>[] {
  return (trip?.plan.bookings() ?? [])
    .filter(({ exitAt }) => exitAt >= since)
    .map(({ segment, enterAt: start, exitAt: end }) => {
      return { id: `${start.toString(36)}-${atlas.idOf(segment)}`, start, end, payload: { segment } };
    });
}

/** What a revision changed, and nothing else. */
export function bookingChanges(before: Trip | undefined, after: Trip, cti: number, atlas: Atlas): BookingChange[] {
  return changesBetween(bookingRows(before, cti, atlas), bookingRows(after, cti, atlas));
}

export function watchCount(
  segments: ReadonlySet<SegmentIndex>,
  occupancy: Occupancy,
  leastCount?: number,
): Watch<{ count: number }> {
  return {
    keys: segments,
    shows: ({ count }) => isShown(count, leastCount),
    async tableAt(mark, since) {
      // The row that spans `since` must have its true start, since that is part of its id. Look back until it shows.
      for (let from = since - 15 * MINUTE_MS; ; from -= 3 * (since - from)) {
        const rows = (await occupancy.during(from, Infinity, segments, mark)).filter(({ end }) => end >= since);
        if (rows.at(0)?.start !== from) return rows;
      }
    },
    follow: (table) => new Count(table),
  };
}

export function watchTrip(id: string, trips: TripFinder, atlas: Atlas): Watch {
  const named = <Item extends Row<{ segment: SegmentIndex }>>({ payload: { segment }, ...item }: Item) => {
    return { ...item, payload: { trip: id, segment: atlas.idOf(segment), road: atlas.nameOf(segment) } };
  };
  return {
    keys: [id],
    tableAt: async (mark, since) => bookingRows(await trips.find(id, mark), since, atlas).map(named),
    follow: () => ({ apply: (changes) => changes.map((change) => ({ ...change, payload: named(change).payload })) }),
  };
}
