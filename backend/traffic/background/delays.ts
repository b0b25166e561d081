/** Delays that were seen on the roads, and how long they are believed. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { MINUTE_MS } from "../../trips/trip.ts";

/** Below this share of the free-flow speed, traffic crawls. */
export const CRAWLING = 0.25;
const FADE_MS = 30 * MINUTE_MS;

/** What each vehicle was losing on a segment, and when. */
export interface Delay {
  delayMs: number;
  at: number;
}

export type Delays = Map<SegmentIndex, Delay>;

export function fadedMs(delay: Delay | undefined, time: number): number {
  return delay ? delay.delayMs * Math.max(0, 1 - Math.abs(time - delay.at) / FADE_MS) : 0;
}
