import { unknownTrip } from "../traffic/dispatcher.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { Trip } from "../trips/trip.ts";

type Listener = (trip: Trip) => void;

export interface DriverSubscription {
  /** Sends what the phone has missed, and from then on each revision as it is committed. */
  start(send: Listener): void;
  end(): void;
}

/** Brings each trip's revisions to its driver, and holds its lease for as long as the driver listens. */
export class DriverFeed {
  readonly #traffic: Traffic;
  readonly #listeners = new Map<string, Set<Listener>>();

  constructor(traffic: Traffic) {
    this.#traffic = traffic;
    traffic.journal.on("committed", (group) => {
      for (const { record } of group) {
        if (record.trip) for (const listener of this.#listeners.get(record.trip.id) ?? []) listener(record.trip);
      }
    });
    traffic.journal.on("reduced", (ids) => ids.forEach((id) => this.#listeners.delete(id)));
  }

  /** `known` is the revision that the phone has. Default: the present one. */
  async open(id: string, known?: number): Promise<DriverSubscription> {
    const { dispatcher, journal, trips } = this.#traffic;
    let latest: Trip | undefined;
    let deliver: Listener = (trip) => (latest = trip);
    // Listening comes first, so that a revision committed during the look-up is not missed.
    const listener: Listener = (trip) => deliver(trip);
    const listeners = this.#listeners.get(id) ?? new Set();
    this.#listeners.set(id, listeners.add(listener));
    const stopListening = () => {
      listeners.delete(listener);
      if (listeners.size === 0 && this.#listeners.get(id) === listeners) this.#listeners.delete(id);
    };
    const found = await trips.find(id, journal.committed).catch((error: unknown) => {
      stopListening();
      throw error;
    });
    if (!found) {
      stopListening();
      throw unknownTrip(id);
    }
    const release = dispatcher.leases.hold(id);
    return {
      start(send) {
        const present = latest ?? found;
        if (present.revision > (known ?? found.revision)) send(present);
        deliver = send;
      },
      end() {
        stopListening();
        release();
      },
    };
  }
}
