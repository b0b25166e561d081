import { HOUR_MS, type Trip } from "../../trips/trip.ts";

/** Whole hours since 1970. */
export type Hour = number;

/** Every pass takes the trips that leave within this long, and those of further hours while they are this few in all. */
const EVERY_PASS = { ms: 2 * HOUR_MS, trips: 50_000 };
/** A later hour is simulated again once this share of its trips has changed. */
const STALE_SHARE = 0.02;

export const hourOf = ({ plan }: Trip): Hour => Math.floor(plan.departAt / HOUR_MS);

/** The trips by the hour in which they leave. It bounds the work of a pass, however many are booked far ahead. */
export class Calendar {
  readonly #hours = new Map<Hour, { trips: Map<string, Trip>; changes: number }>();

  change(id: string, before: Trip | undefined, after: Trip | undefined): void {
    if (before) this.#touch(hourOf(before)).delete(id);
    if (after) this.#touch(hourOf(after)).set(id, after);
  }

  /** The roads have changed under every hour. */
  outdate(): void {
    for (const hour of this.#hours.values()) hour.changes += STALE_SHARE * hour.trips.size;
  }

  /** The first hour that a pass made now leaves out, or infinity. */
  reachAt(now: number): Hour {
    let count = 0;
    for (const [hour, { trips }] of [...this.#hours].sort(([a], [b]) => a - b)) {
      if (trips.size === 0 && (hour + 1) * HOUR_MS < now) this.#hours.delete(hour);
      count += trips.size;
      if (count > EVERY_PASS.trips && hour * HOUR_MS >= now + EVERY_PASS.ms) return hour;
    }
    return Infinity;
  }

  /** Those that leave in the hours `[from, to)`. */
  *trips(from: Hour, to: Hour): Iterable<Trip> {
    for (const [hour, { trips }] of this.#hours) if (hour >= from && hour < to) yield* trips.values();
  }

  /** Of the hours from `first` on, the stale one with the most changes. It then counts as up to date. */
  takeStalest(first: Hour): Hour | undefined {
    const [stalest] = [...this.#hours]
      .filter(([hour, { trips, changes }]) => hour >= first && changes > 0 && changes >= STALE_SHARE * trips.size)
      .sort(([a, one], [b, other]) => other.changes - one.changes || a - b);
    if (!stalest) return undefined;
    stalest[1].changes = 0;
    return stalest[0];
  }

  #touch(hour: Hour): Map<string, Trip> {
    let entry = this.#hours.get(hour);
    if (!entry) this.#hours.set(hour, (entry = { trips: new Map(), changes: 0 }));
    entry.changes++;
    return entry.trips;
  }
}
