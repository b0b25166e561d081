/**
 * The queues that stand throughout each stretch of the coming hours. The router makes lower bounds of them, and its routes
 * stay exact because the forecast never beats them: a travel time is at least the queue and `leastDriveMs`, and until
 * the next pass no cancellation takes a queue below `floorOf`.
 */
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Jam } from "../../../routing/search/routes.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import { leastDriveMs } from "./doubt.ts";
import { QUEUE_MS, type Minute, type Timetable } from "./timetable.ts";

/** A trip that outlasts the jam in which it leaves is searched for again unguided, so they are long and overlap. */
const MINUTES = { apart: 10, long: 80, ahead: 140 };
/** With less delay than this on the whole map, making the bounds costs more than they save. */
const LEAST_DELAY_MS = 15 * MINUTE_MS;
/** Covers the rounding of 32-bit values. */
const MARGIN_MS = 2;

export type Floor = (segment: SegmentIndex, minute: Minute) => number;

export function jamsOf(timetable: Timetable, graph: RoadGraph, now: number): Jam[] {
  const first = Math.floor(now / MINUTE_MS);
  const byMinute = new Map<Minute, Map<SegmentIndex, number>>();
  const collect = (segment: SegmentIndex, from: Minute, cell: number) => {
    if ((from - first) % MINUTES.apart !== 0) return;
    const driveMs = leastDriveMs(graph, segment) - MARGIN_MS;
    let queueMs = timetable.values[cell + QUEUE_MS];
    for (let minute = from + 1; driveMs + queueMs > graph.freeFlowMsOf(segment); minute++) {
      if (minute > from + MINUTES.long) {
        byMinute.set(from, (byMinute.get(from) ?? new Map<SegmentIndex, number>()).set(segment, driveMs + queueMs));
        return;
      }
      queueMs = Math.min(queueMs, timetable.values[timetable.find(segment, minute) + QUEUE_MS]);
    }
  };
  timetable.forEach(collect, first, first + MINUTES.ahead + 1);
  const delayOf = (leastMs: Jam["leastMs"]) =>
    [...leastMs].reduce((sum, [segment, ms]) => sum + ms - graph.freeFlowMsOf(segment), 0);
  return [...byMinute]
    .filter(([, leastMs]) => delayOf(leastMs) >= LEAST_DELAY_MS)
    .sort(([a], [b]) => a - b)
    .map(([minute, leastMs]) => ({ from: minute * MINUTE_MS, until: (minute + MINUTES.long) * MINUTE_MS, leastMs }));
}

/** The shortest that each queue may become while the router goes by these jams. */
export function floorOf(jams: readonly Jam[], graph: RoadGraph): Floor {
  return (segment, minute) => {
    let floorMs = 0;
    for (const { from, until, leastMs } of jams) {
      const ms = from <= minute * MINUTE_MS && minute * MINUTE_MS <= until ? leastMs.get(segment) : undefined;
      if (ms !== undefined) floorMs = Math.max(floorMs, ms - leastDriveMs(graph, segment) + MARGIN_MS);
    }
    return floorMs;
  };
}
