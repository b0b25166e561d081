/**
 * Steady streams never block each other, but real queues do, and where a jam spreads cannot be told from a matrix. So
 * wherever traffic is seen to stand, the roads that lead there are suspected too, the nearer the more.
 */
import FlatQueue from "flatqueue";
import { segmentsEntering } from "../../../routing/graph/network.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";

import { MINUTE_MS } from "../../trips/trip.ts";
import type { KnowledgeData } from "../forecast/knowledge.ts";
import { LONGEST_DELAY_MS } from "./congestion.ts";
import { CRAWLING, fadedMs, type Delay, type Delays } from "./delays.ts";

/** No single red light holds a vehicle for longer than this beyond what was forecast. */
const STANDING_MS = MINUTE_MS;
/** Each stretch of this length just behind a standstill is taken to cost as much again, and those at the reach nothing. */
const BEHIND = { stretchM: 300, reachM: 750 };
/** Bounds the work of a pass. */
const MOST_STANDSTILLS = 500;

type Reported = Pick<KnowledgeData, "holdUpMs" | "holdUpAt">;

function standstillsOf(measured: Delays, { holdUpMs, holdUpAt }: Reported, graph: RoadGraph, now: number) {
  const seen = [...measured];
  for (let segment = 0; segment < graph.segmentCount; segment++)
    if (holdUpMs[segment] > 0) seen.push([segment, { delayMs: holdUpMs[segment], at: holdUpAt[segment] }]);
  const stands = ([segment, delay]: [SegmentIndex, Delay]) =>
    fadedMs(delay, now) > 0 && delay.delayMs > Math.max(STANDING_MS, graph.freeFlowMsOf(segment) * (1 / CRAWLING - 1));
  return seen
    .filter(stands)
    .sort(([, one], [, other]) => fadedMs(other, now) - fadedMs(one, now))
    .slice(0, MOST_STANDSTILLS);
}

/** The segments from which one can be reached, with the metres from middle to middle. */
function behind(standing: SegmentIndex, graph: RoadGraph): Map<SegmentIndex, number> {
  const metres = new Map([[standing, 0]]);
  const queue = new FlatQueue<SegmentIndex>();
  for (let ahead: SegmentIndex | undefined = standing; ahead !== undefined; ahead = queue.pop()) {
    for (const segment of segmentsEntering(graph.tables, graph.tailOf(ahead))) {
      const awayM = (metres.get(ahead) ?? 0) + (graph.lengthOf(ahead) + graph.lengthOf(segment)) / 2;
      if (awayM >= (metres.get(segment) ?? BEHIND.reachM) || !graph.isTurnLegal(segment, ahead)) continue;
      metres.set(segment, awayM);
      queue.push(segment, awayM);
    }
  }
  return metres;
}

/** What each segment is suspected to cost, by the worst standstill that detectors have measured or vehicles reported. */
export function tailbacksOf(measured: Delays, reported: Reported, graph: RoadGraph, now: number): Delays {
  const tailbacks: Delays = new Map();
  for (const [standing, { delayMs, at }] of standstillsOf(measured, reported, graph, now)) {
    for (const [segment, awayM] of behind(standing, graph)) {
      const share =
        (Math.min(graph.lengthOf(segment), BEHIND.stretchM / 2) / BEHIND.stretchM) * (1 - awayM / BEHIND.reachM);
      const delay = { delayMs: Math.min(LONGEST_DELAY_MS, share * delayMs), at };
      if (fadedMs(delay, now) > fadedMs(tailbacks.get(segment), now)) tailbacks.set(segment, delay);
    }
  }
  return tailbacks;
}
