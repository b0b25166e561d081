import { Problem } from "../../protocol/problem.ts";
import { MOST_VEHICLES, type VehicleRequest } from "../../protocol/vehicles.ts";
import { SOLE_DUTY, type Duty } from "../duty.ts";
import type { Journal } from "../journal.ts";
import type { Notebook, Shelf } from "../notebook.ts";
import { Turns } from "../turns.ts";
import { erasedBy, keyOf, type Identity } from "./identity.ts";

/** Stored formats. Each note's key is its vehicle's, which is how an erasure finds them all. */
export type SavedVehicle = Identity & VehicleRequest;
interface SavedAdoption extends Identity {
  tracker: string;
}

/** The vehicles that somebody has written down, and the trackers that they have adopted. */
export class Register {
  static readonly TOPICS = ["vehicle", "adoption"] as const;
  /** Writes a vehicle down if it is not yet, so that it stays listed with no trips. */
  readonly keep: (vehicle: Identity) => Promise<void>;
  /** In place of the one that it had. */
  readonly adopt: (vehicle: Identity, tracker: string) => Promise<void>;
  readonly save: (vehicle: Identity, details: VehicleRequest) => Promise<void>;
  readonly #journal: Journal;
  readonly #notebook: Notebook;
  readonly #vehicles: Shelf<SavedVehicle>;
  readonly #adoptions: Shelf<SavedAdoption>;
  /** Each change goes by what the one before has written, and the shelves show that only once it is committed. */
  readonly #turns = new Turns();
  #byTracker?: Map<string, SavedAdoption>;

  private constructor(
    journal: Journal,
    notebook: Notebook,
    vehicles: Shelf<SavedVehicle>,
    adoptions: Shelf<SavedAdoption>,
    duty: Duty,
  ) {
    this.#journal = journal;
    this.#notebook = notebook;
    this.#vehicles = vehicles;
    this.#adoptions = adoptions;
    const inTurn = <Given extends unknown[]>(name: string, work: (...given: Given) => Promise<void>) =>
      duty.atHolder(name, (...given: Given) => this.#turns.take(() => work(...given)));
    this.save = inTurn("save-vehicle", this.#save.bind(this));
    this.keep = inTurn("keep-vehicle", this.#keep.bind(this));
    this.adopt = inTurn("adopt-tracker", this.#adopt.bind(this));
    adoptions.on("change", () => (this.#byTracker = undefined));
  }

  static async open(journal: Journal, notebook: Notebook, duty = SOLE_DUTY): Promise<Register> {
    return new Register(journal, notebook, await notebook.shelf("vehicle"), await notebook.shelf("adoption"), duty);
  }

  list(): SavedVehicle[] {
    return this.#vehicles.list();
  }

  get(vehicle: Identity): SavedVehicle | undefined {
    return this.#vehicles.get(keyOf(vehicle));
  }

  trackerOf(vehicle: Identity): string | undefined {
    return this.#adoptions.get(keyOf(vehicle))?.tracker;
  }

  /** The id of the vehicle that has adopted a tracker. Both have the same owner. */
  adopterOf(tracker: Identity): string | undefined {
    this.#byTracker ??= new Map(this.#adoptions.list().map((one) => [keyOf({ ...one, id: one.tracker }), one]));
    return this.#byTracker.get(keyOf(tracker))?.id;
  }

  #save(vehicle: Identity, details: VehicleRequest): Promise<void> {
    return this.#journal.answer(() => this.#write(vehicle, details));
  }

  #keep(vehicle: Identity): Promise<void> {
    return this.#journal.answer(() => (this.get(vehicle) ? undefined : this.#write(vehicle, {})));
  }

  #adopt(vehicle: Identity, tracker: string): Promise<void> {
    const { id, owner } = vehicle;
    return this.#journal.answer(() => {
      const adopter = this.adopterOf({ id: tracker, owner }) ?? id;
      if (adopter !== id)
        throw new Problem("in-use", `tracker: vehicle "${adopter}" has adopted "${tracker}"; release it there first`);
      if (!this.get(vehicle)) this.#write(vehicle, {});
      this.#notebook.write({ topic: "adoption", key: keyOf(vehicle), body: { id, owner, tracker } });
    });
  }

  async release(vehicle: Identity): Promise<void> {
    if (this.trackerOf(vehicle) !== undefined) await this.#adoptions.delete(keyOf(vehicle));
  }

  /** For the holder of the duty. Gives the trackers that the vehicles had. */
  erase(erased: Identity): Promise<Identity[]> {
    return this.#turns.take(() => this.#erase(erased));
  }

  async #erase(erased: Identity): Promise<Identity[]> {
    const adoptions = this.#adoptions.list().filter(erasedBy(erased));
    const vehicles = this.list().filter(erasedBy(erased));
    await Promise.all([
      ...adoptions.map((one) => this.#adoptions.delete(keyOf(one))),
      ...vehicles.map((one) => this.#vehicles.delete(keyOf(one))),
    ]);
    return adoptions.map(({ tracker, owner }) => ({ id: tracker, owner }));
  }

  #write({ id, owner }: Identity, details: VehicleRequest): void {
    const mayBeFull = this.#vehicles.size >= MOST_VEHICLES && !this.get({ id, owner });
    if (mayBeFull && this.list().filter((one) => one.owner === owner).length >= MOST_VEHICLES)
      throw new Problem("too-many", `id: a fleet may have ${MOST_VEHICLES} vehicles; erase one first`);
    this.#notebook.write({ topic: "vehicle", key: keyOf({ id, owner }), body: { id, owner, ...details } });
  }
}
