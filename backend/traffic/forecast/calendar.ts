import { HOUR_MS, MINUTE_MS, type Trip } from "../../trips/trip.ts";

/** Whole hours since 1970. */
export type Hour = number;

/** Every pass takes the trips that leave within this long, and those of further hours while they are this few in all. */
const EVERY_PASS = { ms: 2 * HOUR_MS, trips: 50_000 };
/** A later hour is simulated again once this share of its trips has changed. */
const STALE_SHARE = 0.02;

const REACH_STEP_MS = 10 * MINUTE_MS;

const hourOf = ({ plan }: Trip): Hour => Math.floor(plan.departAt / HOUR_MS);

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

  /** A pass made now takes the trips that leave before this time, which may be infinite. */
  reachAt(now: number): number {
    const least = Math.ceil((now + EVERY_PASS.ms) / REACH_STEP_MS) * REACH_STEP_MS;
    let count = 0;
    for (const [hour, { trips }] of [...this.#hours].sort(([a], [b]) => a - b)) {
      if (trips.size === 0 && (hour + 1) * HOUR_MS < now) this.#hours.delete(hour);
      count += trips.size;
      if (count > EVERY_PASS.trips && (hour + 1) * HOUR_MS > least) return Math.max(least, hour * HOUR_MS);
    }
    return Infinity;
  }

  /** Those that leave during `[from, to)`. */
  *trips(from: number, to: number): Iterable<Trip> {
    for (const [hour, { trips }] of from < to ? this.#hours : []) {
      if ((hour + 1) * HOUR_MS <= from || hour * HOUR_MS >= to) continue;
      for (const trip of trips.values()) if (trip.plan.departAt >= from && trip.plan.departAt < to) yield trip;
    }
  }

  /** Of the hours that last beyond a reach, the stale one with the most changes. It then counts as up to date. */
  takeStalest(reach: number): Hour | undefined {
    const first = Math.floor(reach / HOUR_MS);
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
