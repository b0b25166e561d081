import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { DELAYS_MS } from "../../../routing/graph/turn-delay.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { EXTRA_MS, figureOf, packHour, SERVICE, unpackHour, type Figures, type PackedHour } from "./packed-hour.ts";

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
/** What is smaller than this is not worth keeping once its hour is over. */
const NEGLIGIBLE = { extraMs: 100, service: 0.01 };

/** What is usual on each segment, as departures from what the map suggests. */
export interface Typical {
  extraMs: Float32Array;
  /** The natural logarithm of the factor on the time that each vehicle holds up the exit. */
  service: Float32Array;
}

/** Arrays that threads share. The main thread writes them, and a pass reads them. */
export interface KnowledgeData {
  city: Float64Array;
  /** By `WeekHour`: the hours that are being learned, and the others. One in which nothing was learned is in neither. */
  typical: (Typical | undefined)[];
  packed: (PackedHour | undefined)[];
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
  /** Kept for the next hour, since the garbage collector does not count shared memory and would leave it lying. */
  #spare?: Typical;
  #hour = { start: 0, end: 0, weekHour: 0 };

  constructor(graph: RoadGraph, data?: KnowledgeData) {
    const count = graph.segmentRoom;
    this.#graph = graph;
    this.data = data ?? {
      city: doubles(CITY_CELLS),
      typical: [],
      packed: [],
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

  /** Data that will not change under a reader. */
  copyAt(now: number): KnowledgeData {
    const { city, typical, holdUpMs, holdUpAt, measuredMs, measuredFrom, measuredUntil } = this.data;
    const copy = new Knowledge(this.#graph, {
      ...this.data,
      city: city.slice(),
      typical: typical.map((own) => own && { extraMs: own.extraMs.slice(), service: own.service.slice() }),
      packed: [...this.data.packed],
      holdUpMs: holdUpMs.slice(),
      holdUpAt: holdUpAt.slice(),
      measuredMs: measuredMs.slice(),
      measuredFrom: measuredFrom.slice(),
      measuredUntil: measuredUntil.slice(),
    });
    copy.packAt(now);
    return copy.data;
  }

  /** The figures of an hour, to write to. */
  typicalOf(hour: WeekHour): Typical {
    const count = this.#graph.segmentRoom;
    this.changedHours.add(hour);
    const { typical, packed } = this.data;
    if (typical[hour]) return typical[hour];
    const opened = this.#spare ?? { extraMs: floats(count), service: floats(count) };
    for (const [segment, extraMs, service] of unpackHour(packed[hour])) {
      opened.extraMs[segment] = extraMs;
      opened.service[segment] = service;
    }
    this.#spare = packed[hour] = undefined;
    return (typical[hour] = opened);
  }

  /** The figures of an hour that are worth keeping. */
  figuresOf(hour: WeekHour): Figures[] {
    const open = this.data.typical[hour];
    if (!open) return unpackHour(this.data.packed[hour]);
    const { extraMs, service } = open;
    const rows: Figures[] = [];
    for (let segment = 0; segment < extraMs.length; segment++) {
      if (Math.abs(extraMs[segment]) > NEGLIGIBLE.extraMs || Math.abs(service[segment]) > NEGLIGIBLE.service)
        rows.push([segment, extraMs[segment], service[segment]]);
    }
    return rows;
  }

  /** Takes in stored figures. */
  recall(hour: WeekHour, rows: readonly Figures[]): void {
    const open = this.data.typical[hour];
    if (!open) return void (this.data.packed[hour] = packHour(rows));
    for (const [segment, extraMs, service] of rows) {
      open.extraMs[segment] = extraMs;
      open.service[segment] = service;
    }
  }

  /** Packs all hours but the present one and the last. No pass may be reading them. */
  packAt(now: number): void {
    const { typical, packed } = this.data;
    const kept = [ANY_HOUR, this.weekHourOf(now - HOUR_MS), this.weekHourOf(now)];
    typical.forEach((open, hour) => {
      if (!open || kept.includes(hour)) return;
      packed[hour] = packHour(this.figuresOf(hour));
      typical[hour] = undefined;
      this.#spare = { extraMs: open.extraMs.fill(0), service: open.service.fill(0) };
    });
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
    const { city } = this.data;
    const hour = this.weekHourOf(time);
    const thisHour = this.#extraMs(hour, segment);
    const hourBefore = this.#extraMs((hour + ANY_HOUR - 1) % ANY_HOUR, segment);
    return (
      this.#graph.freeFlowMsOf(segment) * city[CRUISE_SHARE] +
      (this.#graph.hasSignal(segment) ? city[SIGNAL_MS] - city[TURN_SHARE] * DELAYS_MS.signal : 0) +
      this.#always.extraMs[segment] +
      Math.max(thisHour, hourBefore - (time - this.#hour.start) / 2)
    );
  }

  serviceFactor(segment: SegmentIndex, time: number): number {
    const hour = this.weekHourOf(time);
    const hourly = this.data.typical[hour]?.service[segment] ?? figureOf(this.data.packed[hour], segment, SERVICE);
    const log = this.#always.service[segment] + hourly;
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

  #extraMs(hour: WeekHour, segment: SegmentIndex): number {
    return this.data.typical[hour]?.extraMs[segment] ?? figureOf(this.data.packed[hour], segment, EXTRA_MS);
  }
}
