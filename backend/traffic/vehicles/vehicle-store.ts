import type { Identity } from "./identity.ts";

export interface VehicleStore {
  /** The vehicles that have had a trip which lasts to a time, each with the end of its last. */
  usedSince(time: number): Promise<(Identity & { until: number })[]>;
  /** Empties every note on these topics that a vehicle has had up to a position. Without an owner, everybody's. */
  emptyNotes(topics: readonly string[], vehicle: Identity, upTo: number): Promise<void>;
}
