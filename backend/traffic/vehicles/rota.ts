import { EventEmitter } from "node:events";
import { DAY_MS, HOUR_MS, type Trip } from "../../trips/trip.ts";
import type { Journal } from "../journal.ts";
import { erasedBy, isTripOf, keyOf, vehicleOf, type Identity } from "./identity.ts";
import type { VehicleStore } from "./vehicle-store.ts";

/** A vehicle that is known only by its trips stays listed for this long after the last. */
const LISTED_MS = DAY_MS;

interface Duties extends Identity {
  until: number;
  trips: Set<string>;
}

/**
 * The vehicles that have trips, and which of the live ones each has. It emits `revised` for each committed revision of
 * a vehicle's trip, and `relieved` for the vehicle that a trip has been taken from.
 */
export class Rota extends EventEmitter<Record<"revised" | "relieved", [vehicle: Identity, trip: string]>> {
  readonly #journal: Journal;
  readonly #duties = new Map<string, Duties>();
  #sweptAt: number;

  private constructor(journal: Journal) {
    super();
    const { live } = journal;
    this.#journal = journal;
    this.#sweptAt = live.horizon;
    for (const trip of live.trips()) this.#add(trip);
    journal.on("committed", (group) => {
      for (const { record, replaced } of group) if (record.trip) this.#take(record.trip, replaced?.trip);
      if (live.horizon >= this.#sweptAt + HOUR_MS) this.#sweep();
    });
    journal.on("reduced", (ids, cause) => {
      for (const vehicle of cause === "erasure" ? this.#duties.values() : []) {
        const erased = [...vehicle.trips].filter((id) => ids.has(id) && vehicle.trips.delete(id));
        if (erased.length > 0 && vehicle.trips.size === 0) this.#duties.delete(keyOf(vehicle));
      }
    });
  }

  static async open(journal: Journal, store: VehicleStore): Promise<Rota> {
    const rota = new Rota(journal);
    for (const { until, ...vehicle } of await store.usedSince(journal.committed.cti - LISTED_MS))
      rota.#list(vehicle, until);
    return rota;
  }

  vehicles(): Identity[] {
    const since = this.#journal.committed.cti - LISTED_MS;
    return [...this.#duties.values()].filter(({ until }) => until >= since);
  }

  has(vehicle: Identity): boolean {
    return (this.#duties.get(keyOf(vehicle))?.until ?? -Infinity) >= this.#journal.committed.cti - LISTED_MS;
  }

  /** Those that memory holds, in the order of departure. */
  tripsOf(vehicle: Identity): Trip[] {
    return [...(this.#duties.get(keyOf(vehicle))?.trips ?? [])]
      .flatMap((id) => this.#journal.live.get(id)?.trip ?? [])
      .filter((trip) => isTripOf(trip, vehicle))
      .sort((a, b) => a.plan.departAt - b.plan.departAt);
  }

  forget(erased: Identity): void {
    for (const [key, vehicle] of this.#duties) if (erasedBy(erased)(vehicle)) this.#duties.delete(key);
  }

  #take(trip: Trip, before: Trip | undefined): void {
    const [vehicle, former] = [this.#add(trip), before && vehicleOf(before)];
    if (vehicle) this.emit("revised", vehicle, trip.id);
    if (former && !isTripOf(trip, former)) this.emit("relieved", former, trip.id);
  }

  #add(trip: Trip): Identity | undefined {
    const vehicle = vehicleOf(trip);
    if (vehicle) this.#list(vehicle, trip.plan.arriveAt).trips.add(trip.id);
    return vehicle;
  }

  #list(vehicle: Identity, until: number): Duties {
    const duties = this.#duties.get(keyOf(vehicle)) ?? { ...vehicle, until, trips: new Set() };
    duties.until = Math.max(duties.until, until);
    this.#duties.set(keyOf(vehicle), duties);
    return duties;
  }

  #sweep(): void {
    const { live } = this.#journal;
    this.#sweptAt = live.horizon;
    for (const [key, vehicle] of this.#duties) {
      for (const id of vehicle.trips) if (!live.get(id)) vehicle.trips.delete(id);
      if (!this.has(vehicle)) this.#duties.delete(key);
    }
  }
}
