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
  const { segments, turns } = tables;
  const bit = bitOf(vehicleClass);
  const exitMs = new Float32Array(segments.head.length).fill(Infinity);
  const entryMs = exitMs.slice();
  const forEachTurn = (visit: (from: number, to: number, delayMs: number) => void) => {
    for (let state = 0; state < turns.segment.length; state++) {
      for (let turn = turns.first[state]; turn < turns.first[state + 1]; turn++) {
        if (turns.lastResortClasses[turn] & bit)
          visit(turns.segment[state], turns.segment[turns.to[turn]], turns.delayMs[turn]);
      }
    }
  };
  forEachTurn((from, _, delayMs) => (exitMs[from] = Math.min(exitMs[from], delayMs)));
  forEachTurn((from, to, delayMs) => (entryMs[to] = Math.min(entryMs[to], delayMs - exitMs[from])));
  const finite = (delayMs: number) => (delayMs === Infinity ? 0 : delayMs);
  const topKmh = TOP_KMH[vehicleClass];
  return {
    vehicleClass,
    freeFlowMs: segments.freeFlowMs.map((ms, segment) =>
      Math.max(ms, Math.round((3600 * segments.lengthM[segment]) / topKmh)),
    ),
    exitMs: exitMs.map(finite),
    entryMs: entryMs.map(finite),
    ...connectivityOf(tables, bit),
  };
}
