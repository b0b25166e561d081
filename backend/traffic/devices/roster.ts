import { REVIVAL_MS } from "../../trips/revise.ts";
import { HOUR_MS, MINUTE_MS, type Trip } from "../../trips/trip.ts";
import type { Journal } from "../journal.ts";

/** A vehicle's fixes are held against its trip from this long before it is due to leave. */
const EARLY_MS = 10 * MINUTE_MS;

/** Each owner names its own vehicles, so that nobody's trip can catch the fixes of another's. No id has a line break. */
export const vehicleKey = (id: string, owner?: string) => (owner === undefined ? id : `${id}\n${owner}`);

const vehicleKeyOf = ({ controls: { vehicle, owner } }: Trip) =>
  vehicle?.id === undefined ? undefined : vehicleKey(vehicle.id, owner);

/** Which trip each vehicle is on. */
export class Roster {
  readonly #journal: Journal;
  readonly #tripIds = new Map<string, Set<string>>();
  #sweptAt: number;

  constructor(journal: Journal) {
    const { live } = journal;
    this.#journal = journal;
    this.#sweptAt = live.horizon;
    for (const trip of live.trips()) this.#add(trip);
    journal.on("committed", (group) => {
      for (const { record } of group) if (record.trip) this.#add(record.trip);
      if (live.horizon >= this.#sweptAt + HOUR_MS) this.#sweep();
    });
    journal.on("reduced", (_, cause) => cause === "erasure" && this.#sweep());
  }

  /** The first that is under way, or else the last that is overdue, or else the next that is about to leave. */
  tripOf(vehicle: string, at: number): Trip | undefined {
    const open = [...(this.#tripIds.get(vehicle) ?? [])]
      .flatMap((id) => this.#journal.live.get(id)?.trip ?? [])
      .filter((trip) => vehicleKeyOf(trip) === vehicle) // It may have been given to another since.
      .filter(({ ended }) => ended === undefined || ended === "lost")
      .filter(({ plan }) => plan.departAt - EARLY_MS <= at && at < plan.arriveAt + REVIVAL_MS)
      .sort((a, b) => a.plan.departAt - b.plan.departAt);
    const departed = open.filter(({ plan }) => plan.departAt <= at);
    return departed.find(({ plan }) => at < plan.arriveAt) ?? departed.at(-1) ?? open.at(0);
  }

  #add(trip: Trip): void {
    const key = vehicleKeyOf(trip);
    if (key !== undefined) this.#tripIds.set(key, (this.#tripIds.get(key) ?? new Set()).add(trip.id));
  }

  #sweep(): void {
    const { live } = this.#journal;
    this.#sweptAt = live.horizon;
    for (const [vehicle, ids] of this.#tripIds) {
      for (const id of ids) if (!live.get(id)) ids.delete(id);
      if (ids.size === 0) this.#tripIds.delete(vehicle);
    }
  }
}
