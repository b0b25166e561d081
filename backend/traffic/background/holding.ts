/**
 * Busy exits hold vehicles back, so while traffic grows fewer come through than set out, and afterwards more. A real
 * exit's capacity is known only roughly, so this begins well below the map's figure for it.
 */
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import type { Assignment } from "./assignment.ts";
import { Congestion, type RightsOfWay } from "./congestion.ts";
import { turningDuring, type LoadingData } from "./loading.ts";
import type { Turn } from "./tree.ts";

/** Of those held back in each of the last few spans of this length, the share that has not come through yet. */
const STILL_HELD = { spanMs: 20 * MINUTE_MS, shares: [1, 1, 1, 0.5] };
/** A jam outlasts the flow that made it, and blocks those who come in this many spans after. */
const LINGERING_SPANS = 2;
/** Of the map's capacity, what an exit achieves in a jam, where queues stand in each other's way. */
const JAMMED_CAPACITY = 0.83;
/** A turn that keeps more than this share even in the busiest hour is left alone. */
const FREE = 0.99;

const shareLetThrough = (load: number) => 1 / Math.cbrt(1 + load ** 3);

/** By turn: the load that each of its vehicles an hour stands for, at the fullest exit that they have come through. */
export function strainsOf(assignment: Assignment, vehicles: Float64Array, graph: RoadGraph, rights: RightsOfWay) {
  const { routes, turns, tree, peak } = assignment;
  const [wanted, through] = [0, 0].map(() => new Float32Array(tree.toOf.length));
  routes.forEach(({ first, end, profile }, route) => {
    for (let step = first; step < end; step++) wanted[turns[step]] += vehicles[route] * peak[profile];
  });
  const congestion = new Congestion(graph, rights);
  const stream = { vph: (turn: Turn) => wanted[turn], serviceFactor: () => 1 };
  const shares = wanted.map(
    (vph, turn) => vph && shareLetThrough(congestion.exitOf(tree.fromOf[turn], stream).load / JAMMED_CAPACITY),
  );
  routes.forEach(({ first, end, profile }, route) => {
    for (let step = first, share = 1; step < end; step++) {
      share = Math.min(share, shares[turns[step]]);
      through[turns[step]] += share * vehicles[route] * peak[profile];
    }
  });
  return wanted.map((vph, turn) => (through[turn] < FREE * vph ? Math.cbrt((vph / through[turn]) ** 3 - 1) / vph : 0));
}

/** The vehicles an hour that get through each turn during `[from, to)`. Of the past, the counts have told that already. */
export function passingDuring(data: LoadingData, graph: RoadGraph, from: number, to: number): (turn: Turn) => number {
  const wanted = turningDuring(data, graph, from, to);
  if (to <= data.countedAt) return wanted;
  const { spanMs, shares } = STILL_HELD;
  const [heldBefore, heldAfter] = [Math.max(from, data.countedAt), to].map((time) => {
    const spans = Array.from({ length: shares.length + LINGERING_SPANS }, (_, age) => {
      const end = time - age * spanMs;
      // Today's scaling must not fade on the way back, or a matrix that is too high would leave a jam that never was.
      return turningDuring({ ...data, countedAt: Math.min(data.countedAt, end) }, graph, end - spanMs, end);
    });
    return (turn: Turn) => {
      const vphs = spans.map((vphOf) => vphOf(turn));
      return shares.reduce((sum, share, age) => {
        const load = data.strains[turn] * Math.max(...vphs.slice(age, age + 1 + LINGERING_SPANS));
        return sum + (share * vphs[age] * (1 - shareLetThrough(load)) * spanMs) / HOUR_MS;
      }, 0);
    };
  });
  return (turn) =>
    data.strains[turn] === 0
      ? wanted(turn)
      : Math.max(0, wanted(turn) - ((heldAfter(turn) - heldBefore(turn)) * HOUR_MS) / (to - from));
}
