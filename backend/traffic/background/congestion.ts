/** What a steady stream of vehicles does to a road, by the same lanes and rights of way as the forecast's queues. */
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { foesOf, junctionAfter } from "../forecast/right-of-way.ts";
import { NumberList } from "../number-list.ts";
import type { Tree, Turn } from "./tree.ts";

const LONGEST_GAP_WAIT_MS = 30_000;
/** The share of a random queue's wait that is lost where a stream has to stop, and where it only rolls on. */
const RANDOM_SHARE = { stopping: 0.5, rolling: 0.05 };
/** Above this load the wait grows by the overload, and no longer by chance. */
const FULLEST = 0.9;
/** An overload is taken to have lasted this long, and all vehicles that it could not serve to be waiting. */
const OVERLOAD_MS = 5 * MINUTE_MS;
export const LONGEST_DELAY_MS = 4 * MINUTE_MS;

/** A turn's foes are in `foes` from its own index in `firstFoe` up to the next, each as its turn and the gap needed. */
export interface RightsOfWay {
  firstFoe: Int32Array;
  foes: Int32Array;
}

/** Only among the turns that are in use. */
export function rightsOfWay(graph: RoadGraph, { fromOf, toOf }: Tree, isUsed: (turn: Turn) => boolean): RightsOfWay {
  const { first } = graph.tables.turns;
  const firstFoe = new Int32Array(toOf.length + 1);
  const foes = new NumberList();
  for (let turn = 0; turn < toOf.length; firstFoe[++turn] = foes.size) {
    const from = fromOf[turn];
    if (!isUsed(turn) || graph.enteringEndOf(from).length < 2) continue;
    const junction = junctionAfter(graph, from);
    const own = junction.find(({ segment }) => segment === from);
    for (const { movement, gapMs } of own ? foesOf(graph, junction, own, own.movements[turn - first[from]]) : []) {
      const foe = toOf.indexOf(movement.to, first[movement.from]);
      if (!isUsed(foe)) continue;
      foes.push(foe);
      foes.push(gapMs);
    }
  }
  return { firstFoe, foes: foes.items.slice(0, foes.size) };
}

export interface Stream {
  vph(turn: Turn): number;
  /** What incidents and learning make of the time for which each vehicle holds up a segment's exit. */
  serviceFactor(segment: SegmentIndex): number;
}

export class Congestion {
  readonly #graph: RoadGraph;
  readonly #rights: RightsOfWay;

  constructor(graph: RoadGraph, rights: RightsOfWay) {
    this.#graph = graph;
    this.#rights = rights;
  }

  /** The share of the time for which a segment's exit is busy, the mean wait for a gap, and the vehicles that leave. */
  exitOf(segment: SegmentIndex, stream: Stream): { load: number; gapWaitMs: number; vph: number } {
    const graph = this.#graph;
    const { first, to, segment: segmentOf } = graph.tables.turns;
    const lanes = graph.lanesOf(segment);
    const laneMs = (lanes * HOUR_MS) / graph.capacityVphOf(segment);
    let [vph, waitedMs, busiestLaneMs] = [0, 0, 0];
    for (let turn = first[segment]; turn < first[segment + 1]; turn++) {
      const turning = stream.vph(turn);
      if (turning === 0) continue;
      const waitMs = this.#gapWaitMs(turn, graph.greenShareOf(segment), stream);
      const used = Math.min(lanes, graph.lanesOf(segmentOf[to[turn]]));
      vph += turning;
      waitedMs += turning * waitMs;
      busiestLaneMs = Math.max(busiestLaneMs, (turning * (laneMs + waitMs)) / used);
    }
    if (vph === 0) return { load: 0, gapWaitMs: 0, vph };
    const busyMs = Math.max(busiestLaneMs, (vph * laneMs + waitedMs) / lanes);
    return { load: (stream.serviceFactor(segment) * busyMs) / HOUR_MS, gapWaitMs: waitedMs / vph, vph };
  }

  /** What each vehicle loses on a segment, and the load of its exit. */
  of(segment: SegmentIndex, stream: Stream): { delayMs: number; load: number } {
    const { load, gapWaitMs, vph } = this.exitOf(segment, stream);
    if (vph === 0) return { delayMs: 0, load };
    const stops = gapWaitMs > 0 || this.#graph.hasSignal(segment);
    const steady = Math.min(FULLEST, load);
    const serviceMs = (load * HOUR_MS) / vph;
    const randomMs = (RANDOM_SHARE[stops ? "stopping" : "rolling"] * serviceMs * steady) / (1 - steady);
    const overload = load > 1 ? Math.max(0, load * this.#shareLetIn(segment, stream) - 1) : 0;
    return { delayMs: Math.min(LONGEST_DELAY_MS, gapWaitMs + randomMs + overload * OVERLOAD_MS), load };
  }

  /** Vehicles that wait at the exit before cannot also wait at this one, or a long road would count one queue many times. */
  #shareLetIn(segment: SegmentIndex, stream: Stream): number {
    const { junctions, turns } = this.#graph.tables;
    const junction = this.#graph.tailOf(segment);
    let [coming, letIn] = [0, 0];
    for (let index = junctions.firstEntering[junction]; index < junctions.firstEntering[junction + 1]; index++) {
      const from = junctions.entering[index];
      for (let turn = turns.first[from]; turn < turns.first[from + 1]; turn++) {
        const vph = turns.segment[turns.to[turn]] === segment ? stream.vph(turn) : 0;
        coming += vph;
        if (vph > 0) letIn += vph / Math.max(1, this.exitOf(from, stream).load);
      }
    }
    return coming > 0 ? letIn / coming : 1;
  }

  /** Adams's formula, as in the forecast's queues. */
  #gapWaitMs(turn: Turn, greenShare: number, stream: Stream): number {
    const { firstFoe, foes } = this.#rights;
    let [rate, inGap] = [0, 0];
    for (let index = firstFoe[turn]; index < firstFoe[turn + 1]; index += 2) {
      const foeRate = stream.vph(foes[index]) / HOUR_MS;
      rate += foeRate;
      inGap += (foeRate * foes[index + 1]) / greenShare;
    }
    return rate === 0 ? 0 : Math.min(LONGEST_GAP_WAIT_MS, (Math.exp(inGap) - 1 - inGap) / rate);
  }
}

/** Each segment's delay under the vehicles an hour of each turn. */
export function steadyDelays(graph: RoadGraph, tree: Tree, vph: Float32Array): (segment: SegmentIndex) => number {
  const congestion = new Congestion(
    graph,
    rightsOfWay(graph, tree, (turn) => vph[turn] > 0),
  );
  const stream = { vph: (turn: Turn) => vph[turn], serviceFactor: () => 1 };
  return (segment) => congestion.of(segment, stream).delayMs;
}
