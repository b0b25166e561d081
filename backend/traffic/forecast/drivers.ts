import type { Plan } from "../../trips/plan.ts";
import { MINUTE_MS, statusAt, type Trip } from "../../trips/trip.ts";
import { Buckets } from "../buckets.ts";

/** What the forecast takes from one driver's key. */
export const ONE_DRIVER = {
  /** Two, since a trip may have been abandoned, or may run into the next. */
  vehicles: 2,
  /** A trip is taken to need its vehicle for at least this long, whatever speed it claims. */
  shortestTripMs: 5 * MINUTE_MS,
  /** Reports, and silent arrivals, that teach what is typical or ease a hold-up. */
  lessons: { perS: 1 / 3600, burst: 3 },
};

/** The owner of a trip that a driver's key has booked. Fleets and operators are trusted with many vehicles. */
export const driverOf = ({ controls: { owner } }: Trip) => (owner?.startsWith("key:") ? owner : undefined);

export type Change = [id: string, before: Trip | undefined, after: Trip | undefined];

/** Those that one driver could make, preferring the later of any that overlap. */
function plausible(trips: Iterable<Trip>): Map<string, Trip> {
  const neededFrom = Array<number>(ONE_DRIVER.vehicles).fill(Infinity);
  const picked = new Map<string, Trip>();
  for (const trip of [...trips].sort((a, b) => b.plan.departAt - a.plan.departAt || (a.id < b.id ? -1 : 1))) {
    const { departAt, arriveAt } = trip.plan;
    const vehicle = neededFrom.findIndex((time) => Math.max(arriveAt, departAt + ONE_DRIVER.shortestTripMs) <= time);
    if (vehicle < 0) continue;
    neededFrom[vehicle] = departAt;
    picked.set(trip.id, trip);
  }
  return picked;
}

/** Anybody may be given a driver's key, so its trips weigh no more than one driver's can, however many it books. */
export class Drivers {
  readonly #open = new Map<string, { trips: Map<string, Trip>; counted: Map<string, Trip> }>();
  readonly #ignored = new WeakSet<Plan>();
  readonly #lessons = new Buckets();
  readonly #omens = new Buckets();

  /** Takes in a change to a driver's trip, and gives the changes to what the forecast counts. */
  change(driver: string, id: string, after: Trip | undefined): Change[] {
    const { trips = new Map<string, Trip>(), counted: was = new Map<string, Trip>() } = this.#open.get(driver) ?? {};
    if (after && !after.ended) trips.set(id, after);
    else trips.delete(id);
    const counted = plausible(trips.values());
    if (trips.size > 0) this.#open.set(driver, { trips, counted });
    else this.#open.delete(driver);

    if (after?.ended) this.#ignored.add(after.plan);
    for (const { id, plan } of trips.values()) {
      if (counted.has(id)) this.#ignored.delete(plan);
      else this.#ignored.add(plan);
    }
    return [...new Set([...was.keys(), ...counted.keys()])]
      .map((id): Change => [id, was.get(id), counted.get(id)])
      .filter(([, before, after]) => before !== after);
  }

  ignores(plan: Plan): boolean {
    return this.#ignored.has(plan);
  }

  /** The ids of a driver's trips that are planned or under way. */
  unfinished(driver: string, now: number): string[] {
    const trips = [...(this.#open.get(driver)?.trips.values() ?? [])];
    return trips.filter((trip) => statusAt(trip, now) !== "arrived").map(({ id }) => id);
  }

  /** Asking uses up one of a driver's lessons. */
  mayTeach(trip: Trip, now: number): boolean {
    const driver = driverOf(trip);
    return !driver || this.#lessons.take(driver, ONE_DRIVER.lessons, 1, now) === 0;
  }

  /** Whether a trip that leaves at once is a sign of more to come. Booking and cancelling over and over is none. */
  foretells(trip: Trip, now: number): boolean {
    const driver = driverOf(trip);
    return !driver || this.#omens.take(driver, { perS: 1000 / ONE_DRIVER.shortestTripMs, burst: 1 }, 1, now) === 0;
  }
}
