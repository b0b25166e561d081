import type { Fix } from "../../../routing/tracking/tracker.ts";
import type { Trip } from "../../trips/trip.ts";
import type { History, Selection } from "../log.ts";
import type { Traffic } from "../traffic.ts";
import { Contacts, type Hearsay } from "./contacts.ts";
import { erasedBy, isTripOf, keyOf, type Identity } from "./identity.ts";
import { Register } from "./register.ts";
import { Rota } from "./rota.ts";
import type { VehicleStore } from "./vehicle-store.ts";

/** A fix that may be further out than this is a sign of life, and no more. */
const WORST_ACCURACY_M = 200;

interface Parts {
  traffic: Pick<Traffic, "journal" | "notebook" | "dispatcher" | "duty">;
  store: History;
  vehicles: VehicleStore;
}

/** All that is known of the fleets' vehicles: what is written down, what they drive, and when they were heard. */
export class Garage {
  readonly register: Register;
  readonly rota: Rota;
  /** What this node has heard. */
  readonly contacts: Contacts;
  readonly #hearsay: (owner?: string) => Promise<Hearsay[]>;
  readonly #forgetTrackers: (keys: Set<string>) => Promise<unknown>;
  readonly #parts: Parts;

  private constructor(parts: Parts, register: Register, rota: Rota) {
    const { journal, dispatcher, duty } = parts.traffic;
    this.#parts = parts;
    this.register = register;
    this.rota = rota;
    this.contacts = new Contacts(dispatcher.leases, () => dispatcher.now);
    this.#hearsay = duty.everywhere("contacts", (owner?: string) => {
      const isWanted = (one: Identity) => owner === undefined || one.owner === owner;
      const trips = [...rota.vehicles()].filter(isWanted).flatMap((one) => rota.tripsOf(one).map(({ id }) => id));
      return this.contacts.hearsay(isWanted, trips);
    });
    this.#forgetTrackers = duty.everywhere("forget-trackers", (keys: Set<string>) =>
      this.contacts.forget((sender) => keys.has(keyOf(sender))),
    );
    journal.on("vehicle-erased", (id, owner) => {
      rota.forget({ id, owner });
      this.contacts.forget(erasedBy({ id, owner }));
    });
  }

  static async open(parts: Parts): Promise<Garage> {
    const { journal, notebook, duty } = parts.traffic;
    const register = await Register.open(journal, notebook, duty);
    return new Garage(parts, register, await Rota.open(journal, parts.vehicles));
  }

  /** Those that are written down, and those that have had a trip lately. */
  vehicles(): Identity[] {
    return [...new Map([...this.rota.vehicles(), ...this.register.list()].map((one) => [keyOf(one), one])).values()];
  }

  /** What all nodes have heard of one owner's vehicles and trackers, or of everybody's. */
  async heard(owner?: string): Promise<Contacts> {
    const { journal, dispatcher } = this.#parts.traffic;
    return journal.defers ? Contacts.of(await this.#hearsay(owner), () => dispatcher.now) : this.contacts;
  }

  isKnown(vehicle: Identity): boolean {
    return this.register.get(vehicle) !== undefined || this.rota.has(vehicle);
  }

  /** Notes that a tracker has spoken, and gives the id of the vehicle that it speaks for. */
  hearTracker(tracker: Identity, fixes: readonly Fix[]): string {
    const { now } = this.#parts.traffic.dispatcher;
    const [latest] = fixes
      .filter(({ position: [lon, lat], accuracyM = 0 }) => accuracyM <= WORST_ACCURACY_M && (lon !== 0 || lat !== 0))
      .filter(({ position: [lon, lat] }) => Math.abs(lon) <= 180 && Math.abs(lat) <= 90)
      .sort((a, b) => b.at - a.at);
    this.contacts.hear("tracker", tracker, latest && { position: latest.position, at: Math.min(latest.at, now) });
    return this.register.adopterOf(tracker) ?? tracker.id;
  }

  /** As they are now, in the order of booking, a page at a time. */
  async *trips(selection: Pick<Selection, "from" | "to" | "vehicle" | "owner">): AsyncIterable<Trip[]> {
    const { store, traffic } = this.#parts;
    for await (const page of store.select({ ...selection, asOf: traffic.journal.committed.position }))
      yield page.map(({ trip }) => trip);
  }

  /** A vehicle's trips during `[from, to)` that are not cancelled, in the order of departure. */
  async shiftOf(vehicle: Identity, from: number, to: number): Promise<Trip[]> {
    const found: Trip[] = [];
    for await (const page of this.trips({ from, to: to - 1, vehicle: vehicle.id, owner: vehicle.owner }))
      found.push(...page.filter((trip) => isTripOf(trip, vehicle) && trip.ended !== "cancelled"));
    return found.sort((a, b) => a.plan.departAt - b.plan.departAt);
  }

  /** Deletes a vehicle's notes, and then empties all that the store has had of them and on `otherTopics`. */
  async erase(vehicle: Identity, otherTopics: readonly string[]): Promise<void> {
    const trackers = new Set((await this.register.erase(vehicle)).map(keyOf));
    await this.#forgetTrackers(trackers);
    await this.#parts.traffic.notebook.emptyDeleted({
      topics: [...Register.TOPICS, ...otherTopics],
      key: keyOf(vehicle),
      prefix: vehicle.owner === undefined ? keyOf({ ...vehicle, owner: "" }) : undefined,
    });
  }
}
