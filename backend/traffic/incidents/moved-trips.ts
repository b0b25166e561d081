import type { MovedTrip } from "../../protocol/incidents.ts";
import type { Trip } from "../../trips/trip.ts";
import type { Journal } from "../journal.ts";

/**
 * Notes which trips each incident in memory has revised, since a trip's next revision no longer says so. After a
 * restart it begins with those whose latest revision still does.
 */
export class MovedTrips {
  readonly #byIncident = new Map<string, Map<string, MovedTrip>>();

  constructor(journal: Journal) {
    for (const trip of journal.live.trips()) this.#note(trip);
    journal.on("committed", (group) => {
      for (const { record } of group) {
        if (record.trip?.reason === "incident") this.#note(record.trip);
        if (!record.incident) continue;
        for (const id of this.#byIncident.keys()) if (!journal.live.incidentRevision(id)) this.#byIncident.delete(id);
      }
    });
    journal.on("reduced", (ids) => {
      for (const moved of this.#byIncident.values()) for (const id of ids) moved.delete(id);
    });
  }

  /** The largest changes first. */
  by(incident: string): MovedTrip[] {
    return [...(this.#byIncident.get(incident)?.values() ?? [])].sort(
      (a, b) => Number(b.blocked) - Number(a.blocked) || Math.abs(b.laterS) - Math.abs(a.laterS),
    );
  }

  #note({ id, controls, advice, blockedBy }: Trip): void {
    if (advice?.incident === undefined) return;
    const moved = this.#byIncident.get(advice.incident) ?? new Map<string, MovedTrip>();
    const { rerouted = false, laterS = 0 } = moved.get(id) ?? {};
    moved.set(id, {
      id,
      vehicle: controls.vehicle?.id,
      rerouted: rerouted || advice.rerouted,
      blocked: blockedBy === advice.incident,
      laterS: laterS + advice.laterS,
    });
    this.#byIncident.set(advice.incident, moved);
  }
}
