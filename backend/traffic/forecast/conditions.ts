import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { HOUR_MS } from "../../trips/trip.ts";
import { Loading, type LoadingData } from "../background/loading.ts";
import type { Knowledge } from "./knowledge.ts";
import type { Restrictions } from "./restrictions.ts";

const CHANGING_MS = 10_000;
const BACKGROUND_STEADY_MS = 60_000;
/** Declared vehicles get the time that the background leaves at an exit, and at least this share. */
const LEAST_LEFT = 0.3;

/** The roads as a vehicle would find them if no declared vehicle were in its way. Every time here keeps vehicles in order. */
export class Conditions {
  readonly graph: RoadGraph;
  readonly knowledge: Knowledge;
  readonly restrictions: Restrictions;
  readonly background?: Loading;
  /** How many vehicles each declared one stands for. A matrix accounts for the others, so with one it is 1. */
  readonly weight: number;

  constructor(graph: RoadGraph, knowledge: Knowledge, restrictions: Restrictions, background?: LoadingData) {
    this.graph = graph;
    this.knowledge = knowledge;
    this.restrictions = restrictions;
    this.background = background && new Loading(background, graph, (segment, time) => this.#slowness(segment, time));
    this.weight = background ? 1 : 1 / knowledge.data.declaredShare;
  }

  /** The time to drive a segment, which may be below free flow where the map is known to be too gloomy. */
  driveMs(segment: SegmentIndex, enterAt: number): number {
    const waitMs = this.background?.delayMs(segment, enterAt) ?? 0;
    return waitMs + this.#aloneMs(segment, enterAt + waitMs);
  }

  #aloneMs(segment: SegmentIndex, enterAt: number): number {
    const { knowledge, restrictions } = this;
    const learnedMs = knowledge.typicalMs(segment, enterAt) + knowledge.holdUpMs(segment, enterAt);
    const ms = Math.max(0, this.graph.freeFlowMsOf(segment) + learnedMs);
    return restrictions.touches(segment) ? Math.max(ms, restrictions.limitedMs(segment, enterAt)) : ms;
  }

  /** Until when a segment's conditions stay as they are at a time, near enough for a simulation. */
  steadyUntil(segment: SegmentIndex, time: number): number {
    const { knowledge } = this;
    if (this.restrictions.touches(segment)) return 0;
    const changing = knowledge.holdUpMs(segment, time) > 0 || knowledge.measuredMs(segment, time) > 0;
    if (changing) return time + CHANGING_MS;
    return this.background ? time + BACKGROUND_STEADY_MS : knowledge.hourEndOf(time);
  }

  /** What learning, incidents and the background make of the time for which each vehicle holds up a segment's exit. */
  serviceFactor(segment: SegmentIndex, time: number): number {
    return this.#slowness(segment, time) / Math.max(LEAST_LEFT, 1 - (this.background?.load(segment, time) ?? 0));
  }

  #slowness(segment: SegmentIndex, time: number): number {
    const factor = this.knowledge.serviceFactor(segment, time);
    return this.restrictions.touches(segment) ? factor / this.restrictions.capacityShare(segment, time) : factor;
  }

  /** That time itself, where nothing has to be given way to. */
  serviceMs(segment: SegmentIndex, time: number): number {
    return (HOUR_MS / this.graph.capacityVphOf(segment)) * this.serviceFactor(segment, time);
  }
}
