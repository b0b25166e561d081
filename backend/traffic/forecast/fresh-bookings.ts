/**
 * Makes a booking count before the next pass. Each segment is taken on its own, as a queue that grows while more work
 * arrives in a minute than a minute can serve. That knows nothing of spillback, and the next pass replaces it.
 */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { OFF_ROAD, type Plan } from "../../trips/plan.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import type { Conditions } from "./conditions.ts";
import type { Floor } from "./jams.ts";
import { FLOW, minuteOf, QUEUE_MS, SERVICE_MS, type Minute, type Timetable } from "./timetable.ts";

/** Above this load vehicles begin to get in each other's way at a junction, by this share of their service. */
const CROWDED = { load: 0.5, share: 0.3 };

/** Changes the queue of a minute, and of those after it for as long as they have no time to spare to work that off. */
function lengthen(
  table: Timetable,
  segment: SegmentIndex,
  first: Minute,
  byMs: number,
  carriesOn: boolean,
  floor?: Floor,
): void {
  for (let minute = first, stepMs = byMs; Math.abs(stepMs) > 1; minute++) {
    const leastMs = table.values[table.find(segment, minute - 1) + QUEUE_MS] - (MINUTE_MS - 1);
    const cell = table.open(segment, minute);
    const wasMs = table.values[cell + QUEUE_MS];
    const nowMs = (table.values[cell + QUEUE_MS] = Math.max(floor?.(segment, minute) ?? 0, leastMs, wasMs + stepMs));
    const next = table.find(segment, minute + 1);
    const spareMs = Math.max(0, MINUTE_MS - table.values[next + FLOW] * table.values[next + SERVICE_MS]);
    stepMs = carriesOn ? Math.max(0, nowMs - spareMs) - Math.max(0, wasMs - spareMs) : 0;
    if (Math.abs(stepMs) <= 1) table.keepOrderAfter(segment, minute);
  }
}

/** Adds vehicles to a segment, or with a negative count takes them away. */
function load(
  table: Timetable,
  segment: SegmentIndex,
  enterAt: number,
  count: number,
  conditions: Conditions,
  floor?: Floor,
): void {
  const minute = minuteOf(enterAt);
  const inheritedMs = table.values[table.find(segment, minute - 1) + QUEUE_MS];
  const cell = table.open(segment, minute);
  const plainMs = conditions.serviceMs(segment, enterAt);
  const serviceMs = (table.values[cell + SERVICE_MS] ||= plainMs);
  const before = table.values[cell + FLOW];
  const after = (table.values[cell + FLOW] = Math.max(0, before + count));
  const workMs = Math.max(before, after) * serviceMs;
  const atJunction = serviceMs > 1.1 * plainMs || conditions.graph.hasSignal(segment);
  const crowded = atJunction && workMs > CROWDED.load * MINUTE_MS;
  // Vehicles that an earlier queue lets go come at about the rate that this one serves, give or take one a minute.
  const leewayMs = 2 * serviceMs * conditions.weight;
  const overloaded = inheritedMs + workMs - Math.max(0, leewayMs - inheritedMs) > MINUTE_MS;
  lengthen(
    table,
    segment,
    minute,
    count * serviceMs * (overloaded ? 1 : crowded ? CROWDED.share : 0),
    overloaded,
    floor,
  );
}

/** When a plan enters each segment from a time on. */
function entriesOf(plan: Plan | undefined, from: number, segmentCount: number): Map<SegmentIndex, number> {
  const entries = new Map<SegmentIndex, number>();
  // The last segment is left before its end, where the queue is.
  for (let entry = 0; plan && entry < plan.size - 1; entry++) {
    const segment = plan.segmentOf(entry);
    if (plan.enterAt(entry) < from || segment === OFF_ROAD || segment >= segmentCount) continue;
    entries.set(segment, plan.enterAt(entry));
  }
  return entries;
}

/** Takes what is left of one plan out of a timetable and puts another in. */
export function rebook(
  table: Timetable,
  conditions: Conditions,
  now: number,
  before?: Plan,
  after?: Plan,
  floor?: Floor,
): void {
  const { weight, graph } = conditions;
  const [old, fresh] = [before, after].map((plan) => entriesOf(plan, now, graph.segmentCount));
  for (const [segment, enterAt] of old) {
    if (Math.abs((fresh.get(segment) ?? Infinity) - enterAt) < MINUTE_MS) fresh.delete(segment);
    else load(table, segment, enterAt, -weight, conditions, floor);
  }
  // A plan that ignores the queues is still held up by them, and so reaches the next one later than it says.
  let earliest = 0;
  for (const [segment, plannedAt] of fresh) {
    const enterAt = Math.max(plannedAt, earliest);
    earliest = enterAt + table.queueMs(segment, enterAt);
    load(table, segment, enterAt, weight, conditions);
  }
}
