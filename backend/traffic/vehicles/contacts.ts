import type { Position } from "../../protocol/values.ts";
import { DAY_MS, HOUR_MS } from "../../trips/trip.ts";
import type { Leases } from "../leases.ts";
import { keyOf, type Identity } from "./identity.ts";

const REMEMBERED_MS = DAY_MS;
/** No longer than the rest of a tracker's fixes are held. */
const POSITION_MS = HOUR_MS;
const MOST_OF_A_KIND = 20_000;

export interface Contact extends Identity {
  at: number;
  fix?: { position: Position; at: number };
}

const later = (before: Contact["fix"], fix: Contact["fix"]) =>
  before && before.at > (fix?.at ?? -Infinity) ? before : fix;

/** What one node has heard, for another to show. */
export interface Hearsay {
  tracker: Contact[];
  phone: Contact[];
  /** When the holder of each trip's lease was last heard. */
  leases: [trip: string, at: number][];
}

/**
 * When each tracker and each phone was last heard. It is not in the log, or every fix would be a record, so a restart
 * forgets it. All that the fleet page knows of such things comes through here.
 */
export class Contacts {
  readonly #leases: Pick<Leases, "heardOf">;
  readonly #now: () => number;
  /** The one that has been silent for longest comes first. */
  readonly #heard = { tracker: new Map<string, Contact>(), phone: new Map<string, Contact>() };
  /** How many sockets each vehicle's phones have open. */
  readonly #connected = new Map<string, number>();

  constructor(leases: Pick<Leases, "heardOf">, now: () => number) {
    this.#leases = leases;
    this.#now = now;
  }

  /** The latest that any node has heard, to be read at once and dropped. */
  static of(all: readonly Hearsay[], now: () => number): Contacts {
    const leases = new Map(all.flatMap((one) => one.leases).sort(([, a], [, b]) => a - b));
    const contacts = new Contacts({ heardOf: (trip) => leases.get(trip) ?? 0 }, now);
    for (const kind of ["tracker", "phone"] as const) {
      const heard = contacts.#heard[kind];
      for (const contact of all.flatMap((one) => one[kind]).sort((a, b) => a.at - b.at))
        heard.set(keyOf(contact), { ...contact, fix: later(heard.get(keyOf(contact))?.fix, contact.fix) });
    }
    return contacts;
  }

  hearsay(isWanted: (sender: Identity) => boolean, trips: readonly string[]): Hearsay {
    const { tracker, phone } = this.#heard;
    // One that has been connected for long may have left the map of those heard.
    const connected = [...this.#connected.keys()].map((key): Contact => {
      const [id, owner] = key.split("\n");
      return { id, owner, at: this.#now() };
    });
    return {
      tracker: [...tracker.values()].filter(isWanted),
      phone: [...phone.values(), ...connected].filter(isWanted),
      leases: trips.map((trip) => [trip, this.#leases.heardOf(trip, this.#now())]),
    };
  }

  /** A tracker goes by the id that it sends, and a phone by its vehicle's. */
  hear(kind: "tracker" | "phone", sender: Identity, fix?: Contact["fix"]): void {
    const [heard, key, at] = [this.#heard[kind], keyOf(sender), this.#now()];
    const before = heard.get(key)?.fix;
    heard.delete(key);
    for (const [oldest, contact] of heard) {
      if (heard.size < MOST_OF_A_KIND && contact.at > at - REMEMBERED_MS) break;
      heard.delete(oldest);
    }
    const { id, owner } = sender;
    heard.set(key, { id, owner, at, fix: later(before, fix) });
  }

  /** The vehicle's phone is heard all the time, until the returned function is called, once. */
  hold(vehicle: Identity): () => void {
    const key = keyOf(vehicle);
    this.#connected.set(key, (this.#connected.get(key) ?? 0) + 1);
    this.hear("phone", vehicle);
    return () => {
      const left = (this.#connected.get(key) ?? 1) - 1;
      if (left > 0) this.#connected.set(key, left);
      else if (this.#connected.delete(key)) this.hear("phone", vehicle);
    };
  }

  ofTracker(tracker: Identity): Contact | undefined {
    const contact = this.#heard.tracker.get(keyOf(tracker));
    return contact?.fix && contact.fix.at <= this.#now() - POSITION_MS ? { ...contact, fix: undefined } : contact;
  }

  /** A paired phone's, or that of any app which holds the lease of the vehicle's trip. */
  ofPhone(vehicle: Identity, trip?: string): number | undefined {
    const key = keyOf(vehicle);
    if (this.#connected.has(key)) return this.#now();
    const leaseAt = trip === undefined ? 0 : this.#leases.heardOf(trip, this.#now());
    return Math.max(this.#heard.phone.get(key)?.at ?? 0, leaseAt) || undefined;
  }

  /** Those heard within the hour. */
  trackers(): Contact[] {
    const since = this.#now() - POSITION_MS;
    return [...this.#heard.tracker.values()].filter(({ at }) => at > since);
  }

  forget(isErased: (sender: Identity) => boolean): void {
    for (const heard of Object.values(this.#heard)) {
      for (const [key, contact] of heard) if (isErased(contact) && heard.delete(key)) this.#connected.delete(key);
    }
  }
}
