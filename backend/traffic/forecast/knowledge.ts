import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { DELAYS_MS } from "../../../routing/graph/turn-delay.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";

/** An hour of the local week, from 0 for the first of Monday, or `ANY_HOUR`. */
export type WeekHour = number;
export const ANY_HOUR = 168;
/** 1 January 1970 was a Thursday. */
const FIRST_HOUR = 72;

/** The cells of `Knowledge.city`: what holds for the whole map, each as a departure from what was assumed. */
export const CRUISE_SHARE = 0;
export const SIGNAL_MS = 1;
export const TURN_SHARE = 2;
export const CITY_CELLS = 3;

/** A hold-up is forgotten over this long, or over twice its own length if that is more. */
const FADE_MS = 4 * MINUTE_MS;

/** What is usual on each segment, as departures from what the map suggests. */
export interface Typical {
  extraMs: Float32Array;
  /** The natural logarithm of the factor on the time that each vehicle holds up the exit. */
  service: Float32Array;
}

/** Arrays that threads share. The main thread writes them, and a pass reads them. */
export interface KnowledgeData {
  city: Float64Array;
  /** By `WeekHour`. An hour in which nothing was learned has none. */
  typical: (Typical | undefined)[];
  /** Lateness that vehicles have reported on a segment, and when. */
  holdUpMs: Float32Array;
  holdUpAt: Float64Array;
  /** The time to drive a segment at a speed measured by others, and how long that holds. */
  measuredMs: Float32Array;
  measuredFrom: Float64Array;
  measuredUntil: Float64Array;
  /** The share of all vehicles that declare their trips. */
  declaredShare: number;
}

const floats = (count: number) => new Float32Array(new SharedArrayBuffer(4 * count));
const doubles = (count: number) => new Float64Array(new SharedArrayBuffer(8 * count));

/** All that the forecast knows of the roads besides the map, the plans and the incidents. */
export class Knowledge {
  readonly data: KnowledgeData;
  /** The hours that may have been written to since they were last saved. */
  readonly changedHours = new Set<WeekHour>();
  readonly #graph: RoadGraph;
  readonly #always: Typical;
  #hour = { start: 0, end: 0, weekHour: 0 };

  constructor(graph: RoadGraph, data?: KnowledgeData) {
    const count = graph.segmentCount;
    this.#graph = graph;
    this.data = data ?? {
      city: doubles(CITY_CELLS),
      typical: [],
      holdUpMs: floats(count),
      holdUpAt: doubles(count),
      measuredMs: floats(count),
      measuredFrom: doubles(count),
      measuredUntil: doubles(count),
      declaredShare: 1,
    };
    this.#always = this.typicalOf(ANY_HOUR);
  }

  /** It says nothing of signals: `signalMs` gives back what it takes from them. */
  get turnShare(): number {
    return 1 + this.data.city[TURN_SHARE];
  }

  /** The part of a signal's usual delay that is in the segment's time, and not in the turn's. It is not a delay. */
  signalMs(segment: SegmentIndex): number {
    return this.#graph.hasSignal(segment) ? -this.data.city[TURN_SHARE] * DELAYS_MS.signal : 0;
  }

  /** Data that will not change under a reader. Hours other than the present and the last are not written to. */
  copyAt(now: number): KnowledgeData {
    const { city, typical, holdUpMs, holdUpAt, measuredMs, measuredFrom, measuredUntil } = this.data;
    const written = [ANY_HOUR, this.weekHourOf(now), this.weekHourOf(now - HOUR_MS)];
    return {
      ...this.data,
      city: city.slice(),
      typical: typical.map((own, hour) =>
        own && written.includes(hour) ? { extraMs: own.extraMs.slice(), service: own.service.slice() } : own,
      ),
      holdUpMs: holdUpMs.slice(),
      holdUpAt: holdUpAt.slice(),
      measuredMs: measuredMs.slice(),
      measuredFrom: measuredFrom.slice(),
      measuredUntil: measuredUntil.slice(),
    };
  }

  /** The figures of an hour, to write to. */
  typicalOf(hour: WeekHour): Typical {
    const count = this.#graph.segmentCount;
    this.changedHours.add(hour);
    return (this.data.typical[hour] ??= { extraMs: floats(count), service: floats(count) });
  }

  weekHourOf(time: number): WeekHour {
    if (time < this.#hour.start || time >= this.#hour.end) {
      const localMs = this.#graph.localMs(time);
      const start = time - (localMs % HOUR_MS);
      this.#hour = { start, end: start + HOUR_MS, weekHour: (Math.floor(localMs / HOUR_MS) + FIRST_HOUR) % ANY_HOUR };
    }
    return this.#hour.weekHour;
  }

  hourEndOf(time: number): number {
    this.weekHourOf(time);
    return this.#hour.end;
  }

  /**
   * What a segment usually takes beyond free flow and the declared vehicles' queues. It may be negative. Like a
   * hold-up, it falls at half the pace of time at most, so that the two together keep vehicles in order.
   */
  typicalMs(segment: SegmentIndex, time: number): number {
    const { city, typical } = this.data;
    const hour = this.weekHourOf(time);
    const thisHour = typical[hour]?.extraMs[segment] ?? 0;
    const hourBefore = typical[(hour + ANY_HOUR - 1) % ANY_HOUR]?.extraMs[segment] ?? 0;
    return (
      this.#graph.freeFlowMsOf(segment) * city[CRUISE_SHARE] +
      (this.#graph.hasSignal(segment) ? city[SIGNAL_MS] - city[TURN_SHARE] * DELAYS_MS.signal : 0) +
      this.#always.extraMs[segment] +
      Math.max(thisHour, hourBefore - (time - this.#hour.start) / 2)
    );
  }

  serviceFactor(segment: SegmentIndex, time: number): number {
    const log = this.#always.service[segment] + (this.data.typical[this.weekHourOf(time)]?.service[segment] ?? 0);
    return log === 0 ? 1 : Math.exp(log);
  }

  holdUpMs(segment: SegmentIndex, time: number): number {
    const ms = this.data.holdUpMs[segment];
    if (ms === 0) return 0;
    return ms * Math.min(1, Math.max(0, 1 - (time - this.data.holdUpAt[segment]) / Math.max(FADE_MS, 2 * ms)));
  }

  setHoldUp(segment: SegmentIndex, ms: number, time: number): void {
    this.data.holdUpMs[segment] = ms;
    this.data.holdUpAt[segment] = time;
  }

  /** The time to drive a segment by a measured speed, or 0. No vehicle is slowed by it beyond its end. */
  measuredMs(segment: SegmentIndex, time: number): number {
    const ms = this.data.measuredMs[segment];
    if (ms === 0 || time < this.data.measuredFrom[segment]) return 0;
    return Math.min(ms, this.data.measuredUntil[segment] - time + this.#graph.freeFlowMsOf(segment));
  }
}
