import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { Congestion, type RightsOfWay, type Stream } from "./congestion.ts";
import { fadedMs, type Delays } from "./delays.ts";
import type { Fit } from "./model.ts";
import type { Turn } from "./tree.ts";
import { sharesDuring, type Week } from "./week.ts";

/** What the last hour's counts say holds in full for this long before and after, and has faded out after that long. */
const TODAY_MS = { holds: HOUR_MS, gone: 4 * HOUR_MS };
/** Delays are worked out for instants this far apart. None is as long, so the line between two keeps vehicles in order. */
const SLOT_MS = 5 * MINUTE_MS;
const REMEMBERED_SLOTS = 4;
const MOST_STREAMS = 1000;

/** The background on the roads, as it travels between threads and nodes. It holds for any time, past or to come. */
export interface LoadingData extends RightsOfWay {
  /** Of the demand. */
  digest: string;
  week: Week;
  lagMs: number;
  /** A turn's rows are those from its own index up to the next. */
  firstRow: Int32Array;
  /** By row, its index in `spans`. The first span is all time, and each other is that of some detours. */
  spanOf: Int32Array;
  spans: [from: number, to: number][];
  /** By row and then by profile, two numbers: the vehicles on a usual day, and today. A detour takes some away. */
  vehicles: Float32Array;
  /** By turn, as `strainsOf` gives them. */
  strains: Float32Array;
  /** By the serial of a route, what the counts make of its vehicles. 0 for one that there is not. */
  factors: { usual: Float32Array; today: Float32Array };
  covered: Uint8Array;
  /** When the last reading ended. */
  countedAt: number;
  /** At the detectors that measure speed. */
  slow: Delays;
  tailbacks?: Delays;
  fit: Fit;
}

/** The vehicles an hour that take each turn during `[from, to)`. With `undiverted`, as if no road were closed. */
export function turningDuring(data: LoadingData, graph: RoadGraph, from: number, to: number, undiverted = false) {
  const { week, lagMs, firstRow, spanOf, spans, vehicles, countedAt } = data;
  const width = 2 * week.length;
  const rates: number[][] = [];
  function ratesOf(span: number): number[] {
    const [start, end] = [Math.max(from, spans[span][0]), Math.min(to, spans[span][1])];
    const sums = new Array<number>(width).fill(0);
    // In pieces, since today fades, and the clocks may change.
    for (let time = start; time < end && !(undiverted && span > 0); time += HOUR_MS / 4) {
      const until = Math.min(end, time + HOUR_MS / 4);
      const awayMs = Math.abs((time + until) / 2 - countedAt);
      const today = Math.min(1, Math.max(0, (TODAY_MS.gone - awayMs) / (TODAY_MS.gone - TODAY_MS.holds)));
      sharesDuring(week, graph, time - lagMs, until - lagMs).forEach((share, profile) => {
        sums[2 * profile] += ((1 - today) * share * HOUR_MS) / (to - from);
        sums[2 * profile + 1] += (today * share * HOUR_MS) / (to - from);
      });
    }
    return sums;
  }
  return (turn: Turn): number => {
    let vph = 0;
    for (let row = firstRow[turn]; row < firstRow[turn + 1]; row++) {
      const own = (rates[spanOf[row]] ??= ratesOf(spanOf[row]));
      for (let column = 0; column < width; column++) vph += own[column] * vehicles[row * width + column];
    }
    // What a detour takes away may leave a rounding error.
    return vph < 0.01 ? 0 : vph;
  };
}

export function enteringVph(graph: RoadGraph, segment: SegmentIndex, turning: (turn: Turn) => number): number {
  const { junctions, turns } = graph.tables;
  const junction = graph.tailOf(segment);
  let vph = 0;
  for (let index = junctions.firstEntering[junction]; index < junctions.firstEntering[junction + 1]; index++) {
    const from = junctions.entering[index];
    for (let turn = turns.first[from]; turn < turns.first[from + 1]; turn++)
      if (turns.segment[turns.to[turn]] === segment) vph += turning(turn);
  }
  return vph;
}

/** What the background costs a vehicle. Nothing is worked out until a search asks, so any day costs the same. */
export class Loading {
  readonly data: LoadingData;
  readonly #graph: RoadGraph;
  readonly #congestion: Congestion;
  readonly #serviceFactor: (segment: SegmentIndex, time: number) => number;
  readonly #streams = new Map<number, Stream>();
  /** A few cells for each segment: the slot that it was last asked about, and the answers. */
  readonly #slots: Int32Array;
  readonly #delaysMs: Float32Array;
  readonly #loads: Float32Array;

  constructor(data: LoadingData, graph: RoadGraph, serviceFactor: (segment: SegmentIndex, time: number) => number) {
    this.data = data;
    this.#graph = graph;
    this.#congestion = new Congestion(graph, data);
    this.#serviceFactor = serviceFactor;
    this.#slots = new Int32Array(REMEMBERED_SLOTS * graph.segmentCount);
    this.#delaysMs = new Float32Array(this.#slots.length);
    this.#loads = new Float32Array(this.#slots.length);
  }

  delayMs(segment: SegmentIndex, enterAt: number): number {
    const slot = Math.floor(enterAt / SLOT_MS);
    const before = this.#delaysMs[this.#cellOf(segment, slot)];
    return before + (this.#delaysMs[this.#cellOf(segment, slot + 1)] - before) * (enterAt / SLOT_MS - slot);
  }

  /** The share of the time for which the background keeps a segment's exit busy. */
  load(segment: SegmentIndex, time: number): number {
    return this.#loads[this.#cellOf(segment, Math.round(time / SLOT_MS))];
  }

  /** The background's vehicles an hour that enter each segment during `[from, to)`. */
  vphDuring(from: number, to: number): (segment: SegmentIndex) => number {
    const turning = turningDuring(this.data, this.#graph, from, to);
    return (segment) => enteringVph(this.#graph, segment, turning);
  }

  #cellOf(segment: SegmentIndex, slot: number): number {
    const cell = REMEMBERED_SLOTS * segment + (slot & (REMEMBERED_SLOTS - 1));
    if (this.#slots[cell] === slot) return cell;
    const { delayMs, load } = this.#congestion.of(segment, this.#streamAt(slot));
    const [{ slow, tailbacks }, time] = [this.data, slot * SLOT_MS];
    this.#slots[cell] = slot;
    this.#delaysMs[cell] = Math.max(delayMs, fadedMs(slow.get(segment), time), fadedMs(tailbacks?.get(segment), time));
    this.#loads[cell] = load;
    return cell;
  }

  #streamAt(slot: number): Stream {
    let stream = this.#streams.get(slot);
    if (stream) return stream;
    const time = slot * SLOT_MS;
    const vph = turningDuring(this.data, this.#graph, time - SLOT_MS / 2, time + SLOT_MS / 2);
    stream = { vph, serviceFactor: (segment) => this.#serviceFactor(segment, time) };
    if (this.#streams.size === MOST_STREAMS) this.#streams.clear();
    this.#streams.set(slot, stream);
    return stream;
  }
}
