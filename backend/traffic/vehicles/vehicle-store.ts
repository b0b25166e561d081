import type { Identity } from "./identity.ts";

export interface VehicleStore {
  /** The vehicles that have had a trip which lasts to a time, each with the end of its last. */
  usedSince(time: number): Promise<(Identity & { until: number })[]>;
}
