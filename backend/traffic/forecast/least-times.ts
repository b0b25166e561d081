import { MINUTE_MS } from "../../trips/trip.ts";
import type { Conditions } from "./conditions.ts";
import { QUEUE_MS, type Timetable } from "./timetable.ts";

/** A longer window would hold for longer routes, but the least delay in it would too often be none. */
const WINDOW_MIN = 20;
/** Routes that leave within this long of a pass are guided by its least times. */
export const GUIDED_MS = 5 * MINUTE_MS;
/** On a map smaller than this a search is short enough unguided, and so always exact. */
const LARGE_MAP = 20_000;

/**
 * For each segment, a time that the forecast does not beat within the window. Bounds made from these let a search see
 * a jam from afar, where free-flow bounds have it try every way round. Undefined where that is not worth it.
 */
export function leastTimesOf(timetable: Timetable, conditions: Conditions, now: number): Float32Array | undefined {
  const { graph, knowledge } = conditions;
  if (graph.segmentCount < LARGE_MAP) return undefined;
  const first = Math.floor(now / MINUTE_MS);
  const minutesSeen = new Uint8Array(graph.segmentCount);
  const leastMs = new Float32Array(graph.segmentCount).fill(Infinity);
  const see = (segment: number, _: number, cell: number) => {
    minutesSeen[segment]++;
    leastMs[segment] = Math.min(leastMs[segment], timetable.values[cell + QUEUE_MS]);
  };
  timetable.forEach(see, first, first + WINDOW_MIN + 1);

  let slowed = false;
  const leastAt = [now, now + WINDOW_MIN * MINUTE_MS].map((time) =>
    leastMs.map((queueMs, segment) => {
      const ownMs = conditions.driveMs(segment, time) + (minutesSeen[segment] > WINDOW_MIN ? queueMs : 0);
      return Math.floor(Math.max(ownMs, knowledge.measuredMs(segment, time)));
    }),
  );
  for (let segment = 0; segment < leastMs.length; segment++) {
    leastMs[segment] = Math.min(leastAt[0][segment], leastAt[1][segment]);
    slowed ||= leastMs[segment] > graph.freeFlowMsOf(segment);
  }
  return slowed ? leastMs : undefined;
}
