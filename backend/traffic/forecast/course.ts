import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import { OFF_ROAD, Plan } from "../../trips/plan.ts";
import { MINUTE_MS, type Trip } from "../../trips/trip.ts";
import type { Exits } from "./exits.ts";

/** What a pass needs of a trip, in a form that can be posted to a worker. */
export interface Booked extends Pick<Plan, "departAt" | "entries" | "cuts"> {
  /** It is off the road until then, and in nobody's way. */
  parkedUntil: number;
  /** Its speed model is not the forecast, so it reaches no junction before its plan does. */
  paced: boolean;
  /** It has just been declared, to leave at once. */
  unannounced: boolean;
}

export function bookedOf({ plan, stop, controls, revision, knownAt }: Trip): Booked {
  const { departAt, entries, cuts } = plan;
  return {
    departAt,
    entries,
    cuts,
    parkedUntil: stop?.until ?? 0,
    paced: controls.speed.model !== "forecast",
    unannounced: revision === 1 && !controls.calls && departAt - knownAt < MINUTE_MS,
  };
}

/** A plan as a list of visits to segments, each named by the exit that ends it. */
export interface Course {
  exits: Int32Array;
  /** When the plan leaves each, in milliseconds after `departAt`. */
  leaves: Int32Array;
  departAt: number;
  arriveAt: number;
  parkedUntil: number;
  paced: boolean;
  plan: Plan;
  /** The share of its last segment that it drives. */
  lastShare: number;
}

/** Undefined for a plan that books nothing. Of one that jumps or has outlived its map, only the last sound part. */
export function courseOf(booked: Booked, graph: RoadGraph, exits: Exits): Course | undefined {
  const { departAt, entries, cuts, parkedUntil, paced } = booked;
  const plan = new Plan(departAt, 0, entries, cuts);
  let first = plan.size;
  while (first > 0 && plan.segmentOf(first - 1) !== OFF_ROAD && plan.segmentOf(first - 1) < graph.segmentCount) first--;
  const ways = new Int32Array(2 * (plan.size - first));
  let count = 0;
  for (let entry = first; entry < plan.size; entry++) {
    const segment = plan.segmentOf(entry);
    const next = entry + 1 < plan.size ? plan.segmentOf(entry + 1) : OFF_ROAD;
    if (next === segment) continue;
    ways[plan.size - first + count] = entries[2 * entry + 1];
    ways[count++] = exits.between(segment, next);
  }
  if (count === 0 || plan.arriveAt === departAt) return undefined;
  return {
    exits: ways.subarray(0, count),
    leaves: ways.subarray(plan.size - first, plan.size - first + count),
    departAt,
    arriveAt: plan.arriveAt,
    parkedUntil: Math.max(parkedUntil, plan.enterAt(first)),
    paced,
    plan,
    lastShare: shareOf(plan, plan.size - 1, graph),
  };
}

/** The drives between a round's stays, the last one first. The queues take each for a vehicle of its own. */
export function drivesOf(booked: Booked): Booked[] {
  const { departAt, entries, cuts } = booked;
  const firsts = new Plan(departAt, 0, entries, cuts).entriesAfterStays();
  if (firsts.length === 0) return [booked];
  const drives = [0, ...firsts].map((first, index) => {
    const end = index < firsts.length ? firsts[index] - 1 : entries.length / 2;
    const afterMs = first > 0 ? entries[2 * first - 1] : 0;
    return {
      ...booked,
      departAt: departAt + afterMs,
      entries: entries.slice(2 * first, 2 * end).map((value, cell) => (cell % 2 === 1 ? value - afterMs : value)),
      cuts: cuts.flatMap((entry, cell) =>
        cell % 4 === 0 && first <= entry && entry < end ? [entry - first, ...cuts.slice(cell + 1, cell + 4)] : [],
      ),
    };
  });
  return drives.reverse();
}

/** The share of its segment that an entry of a plan drives. */
export function shareOf(plan: Plan, entry: number, graph: RoadGraph): number {
  const { cuts } = plan;
  for (let cut = 0; cut < cuts.length; cut += 4) {
    if (cuts[cut] === entry) return (cuts[cut + 2] - cuts[cut + 1]) / (graph.lengthOf(plan.segmentOf(entry)) || 1);
  }
  return 1;
}
