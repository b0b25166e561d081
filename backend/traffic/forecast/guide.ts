import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Prices } from "../../../routing/search/routes.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import type { Conditions } from "./conditions.ts";
import { harmIn } from "./harm.ts";
import { QUEUE_MS, type Cell, type Timetable } from "./timetable.ts";

const WINDOW_MIN = 20;
/**
 * A segment's queue may be shorter than the guide says in this many minutes of the window. With none, a search would be
 * exact within the window, but one lull would hide a standing queue, and it would reach half as many segments again.
 */
const LULLS = 6;
/** Routes that leave within this long of a pass go by its guide. */
export const GUIDED_MS = 5 * MINUTE_MS;
/** On a map smaller than this a search is short enough unguided, and so always exact. */
export const LARGE_MAP = 20_000;

/** A figure's least in the window but for its lulls, on the segments where that is above 0. */
function seldomBeaten(timetable: Timetable, now: number, figureOf: (cell: Cell) => number): Map<SegmentIndex, number> {
  const first = Math.floor(now / MINUTE_MS);
  const figures = new Map<SegmentIndex, number[]>();
  const collect = (segment: SegmentIndex, _: number, cell: Cell) => {
    const figure = figureOf(cell);
    if (figure > 0 && !figures.get(segment)?.push(figure)) figures.set(segment, [figure]);
  };
  timetable.forEach(collect, first, first + WINDOW_MIN);
  const lasting = [...figures].filter(([, { length }]) => length >= WINDOW_MIN - LULLS);
  return new Map(lasting.map(([segment, all]) => [segment, all.sort((a, b) => b - a)[WINDOW_MIN - 1 - LULLS]]));
}

/** The harm to others that each segment seldom falls below in the coming minutes. */
export function pricesOf(timetable: Timetable, now: number): Prices {
  return seldomBeaten(timetable, now, (cell) => harmIn(timetable, cell, 0));
}

/**
 * For each segment, a time that the forecast seldom beats in the coming minutes. Bounds made from these let a search
 * see a jam from afar, where free-flow bounds have it try every way round. Undefined where that is not worth it.
 */
export function guideOf(timetable: Timetable, conditions: Conditions, now: number): Float32Array | undefined {
  const { graph, knowledge } = conditions;
  if (graph.segmentCount < LARGE_MAP) return undefined;
  const queues = seldomBeaten(timetable, now, (cell) => timetable.values[cell + QUEUE_MS]);
  const end = now + WINDOW_MIN * MINUTE_MS;
  const guide = new Float32Array(graph.segmentCount).map((_, segment) => conditions.driveMs(segment, end));
  let slowed = false;
  for (let segment = 0; segment < guide.length; segment++) {
    const ownMs = Math.min(guide[segment], conditions.driveMs(segment, now)) + (queues.get(segment) ?? 0);
    guide[segment] = Math.floor(Math.max(ownMs, knowledge.measuredMs(segment, end)));
    slowed ||= guide[segment] > graph.freeFlowMsOf(segment);
  }
  return slowed ? guide : undefined;
}
