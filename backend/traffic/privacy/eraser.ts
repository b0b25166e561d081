import type { Erased } from "../../protocol/erasure.ts";
import { Problem } from "../../protocol/problem.ts";
import { fleetOfOwner } from "../../trips/owner.ts";
import { statusAt } from "../../trips/trip.ts";
import { goneTrip, unknownTrip, type Dispatcher } from "../dispatcher.ts";
import { SOLE_DUTY, type Duty } from "../duty.ts";
import type { ImportDesk } from "../imports/desk.ts";
import { Turns } from "../turns.ts";
import { batchOf, isOpen, reduce, type ReducingParts } from "./reduce.ts";
import type { Whose, WholeTrip } from "./remnant-store.ts";
import type { Rewriter } from "./rewriter.ts";

export interface PrivacyParts extends ReducingParts {
  dispatcher: Dispatcher;
  imports?: ImportDesk;
  /** Both are for a node of a cluster. */
  duty?: Duty;
  rewriter?: Rewriter;
  /** Ends all that queries hold or are reading, and starts the registered ones again. */
  restartQueries?: () => Promise<void>;
  /** Erases what is written down of a vehicle: its description, its tracker and its pairing. */
  eraseNotes?: (vehicle: { id: string; owner?: string }) => Promise<void>;
}

/** Erases trips on request. What they added to the counts stays, as after the retention period. */
export class Eraser {
  /** Data sets have no owner, so they are searched only for a caller who may erase anybody's trip. */
  readonly eraseTrip: (id: string, owner: string | undefined, inDatasets: boolean) => Promise<Erased>;
  readonly eraseVehicle: (vehicle: string, owner?: string) => Promise<Erased>;
  readonly #parts: PrivacyParts;
  readonly #turns = new Turns();
  /** The store may have let go of these without saying so, and then only this list leads to what memory has of them. */
  #unfinished: WholeTrip[] = [];

  constructor(parts: PrivacyParts) {
    this.#parts = parts;
    const { duty = SOLE_DUTY } = parts;
    this.eraseTrip = duty.atHolder("erase-trip", this.#eraseTrip.bind(this));
    this.eraseVehicle = duty.atHolder("erase-vehicle", this.#eraseVehicle.bind(this));
  }

  async #eraseTrip(id: string, owner: string | undefined, inDatasets: boolean): Promise<Erased> {
    const erased = await this.#erase({ id, owner }, inDatasets);
    if (erased.trips + erased.recordedTrips + erased.rejections > 0) return erased;
    throw (await this.#parts.remnants.isGone(id)) ? goneTrip(id) : unknownTrip(id);
  }

  async #eraseVehicle(vehicle: string, owner?: string): Promise<Erased> {
    await this.#refuseIfTakenOver(vehicle, owner);
    await this.#parts.eraseNotes?.({ id: vehicle, owner });
    const erased = await this.#erase({ vehicle, owner }, owner === undefined);
    const { journal, rewriter } = this.#parts;
    if (rewriter) await rewriter.wipe({ id: vehicle, owner });
    else journal.emit("vehicle-erased", vehicle, owner);
    return erased;
  }

  /** A trip goes whole, and would be cancelled under the vehicle that drives it now. */
  async #refuseIfTakenOver(vehicle: string, owner?: string): Promise<void> {
    const { journal, remnants, dispatcher } = this.#parts;
    await journal.settled();
    for (const { id } of await remnants.find({ vehicle, owner })) {
      const trip = journal.live.get(id)?.trip;
      if (!trip || trip.controls.vehicle?.id === vehicle) continue;
      if (["arrived", "cancelled", "lost"].includes(statusAt(trip, dispatcher.now))) continue;
      const advice = "erase this one once that is over, or erase the trip first";
      throw new Problem("in-use", `id: trip "${id}" was this vehicle's, and another vehicle has it now; ${advice}`);
    }
  }

  /** The log comes last, so that whoever asks again after a crash still finds the trips by which to reach the rest. */
  async #erase(whose: Whose, inDatasets: boolean): Promise<Erased> {
    const { journal, remnants, imports, rewriter } = this.#parts;
    await journal.settled();
    const trips = await remnants.find(whose);
    const ids = "id" in whose ? [whose.id] : trips.map(({ id }) => id);
    // A driver has no imports, and a token's trip was not booked by one.
    const fleet = fleetOfOwner(whose.owner);
    const hasImports = inDatasets || fleet !== undefined;
    const imported = hasImports ? await imports?.erase(whose, ids, inDatasets ? undefined : fleet) : undefined;
    await this.#turns.take(() => (rewriter ? this.#eraseEverywhere(trips, rewriter) : this.#eraseFromLog(trips)));
    // The map's caches may hold a data set's drives.
    if (imported?.recordedTrips) await (rewriter?.wipe() ?? journal.emit("reduced", new Set(), "erasure"));
    return { trips: trips.length, recordedTrips: 0, rejections: 0, ...imported };
  }

  async #eraseFromLog(found: WholeTrip[]): Promise<void> {
    const { journal, remnants, restartQueries } = this.#parts;
    const trips = [...this.#unfinished, ...found];
    if (trips.length === 0) return;
    // An import may book a cancelled trip afresh, so it takes one look at them all with no pause before the seal.
    for (let open; (open = trips.filter((trip) => this.#isOpen(trip))).length > 0;) {
      await Promise.all(open.map(({ id }) => this.#cancel(id)));
    }
    journal.seal((this.#unfinished = trips));
    await remnants.lock.rewrite(async () => {
      // They begin again by reading the store, which waits until this is done.
      await restartQueries?.();
      for (const rest = [...trips]; rest.length > 0;) {
        await reduce(rest.splice(0, batchOf(rest).length), "erasure", this.#parts);
      }
    });
    this.#unfinished = [];
  }

  async #eraseEverywhere(trips: WholeTrip[], rewriter: Rewriter): Promise<void> {
    for (let rest = trips; rest.length > 0; rest = await rewriter.reduce(rest, "erasure")) {
      await Promise.all(rest.filter((trip) => this.#isOpen(trip)).map(({ id }) => this.#cancel(id)));
    }
  }

  #isOpen(trip: WholeTrip): boolean {
    return isOpen(trip, this.#parts.journal.live, this.#parts.dispatcher.now);
  }

  async #cancel(id: string): Promise<void> {
    await this.#parts.dispatcher.report(id, { kind: "cancelled" }).catch((error: unknown) => {
      if (!(error instanceof Problem && error.code === "trip-ended")) throw error;
    });
  }
}
