import { connectivityOf, type Connectivity } from "../graph/connectivity.ts";
import type { GraphTables } from "../graph/tables.ts";
import { bitOf } from "../osm/access.ts";
import type { VehicleClass } from "./routes.ts";

export const TOP_KMH: Record<VehicleClass, number> = {
  car: Infinity,
  lorry: 80,
  bus: 90,
  taxi: Infinity,
  emergency: Infinity,
};

/** The map as one class of vehicle meets it. All its arrays are by segment. */
export interface Profile extends Connectivity {
  vehicleClass: VehicleClass;
  freeFlowMs: Uint32Array;
  /**
   * The hierarchy knows no turns, so as much of their delay as can be is put on the segments: no turn costs less than
   * the `exitMs` of the segment it leaves plus the `entryMs` of the one it enters.
   */
  exitMs: Float32Array;
  entryMs: Float32Array;
}

export function buildProfile(tables: GraphTables, vehicleClass: VehicleClass): Profile {
  const { freeFlowMs, lengthM } = tables.segments;
  const bit = bitOf(vehicleClass);
  const topKmh = TOP_KMH[vehicleClass];
  const exitMs = leastDelays(tables, bit);
  return {
    vehicleClass,
    freeFlowMs:
      topKmh === Infinity
        ? freeFlowMs
        : freeFlowMs.map((ms, segment) => Math.max(ms, Math.round((3600 * lengthM[segment]) / topKmh))),
    exitMs,
    entryMs: leastDelays(tables, bit, exitMs),
    ...connectivityOf(tables, bit),
  };
}

/** The least delay of any turn out of each segment; or, given those, the least that is left of any turn into it. */
function leastDelays({ segments, turns }: GraphTables, classBit: number, exitMs?: Float32Array): Float32Array {
  const leastMs = new Float32Array(segments.head.length).fill(Infinity);
  for (let state = 0; state < turns.segment.length; state++) {
    const from = turns.segment[state];
    for (let turn = turns.first[state]; turn < turns.first[state + 1]; turn++) {
      if (!(turns.lastResortClasses[turn] & classBit)) continue;
      const segment = exitMs ? turns.segment[turns.to[turn]] : from;
      leastMs[segment] = Math.min(leastMs[segment], turns.delayMs[turn] - (exitMs ? exitMs[from] : 0));
    }
  }
  for (let segment = 0; segment < leastMs.length; segment++) if (leastMs[segment] === Infinity) leastMs[segment] = 0;
  return leastMs;
}
