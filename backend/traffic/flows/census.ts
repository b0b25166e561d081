import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Comparison, TurnFlow } from "../../protocol/flows.ts";
import { DAY_MS } from "../../trips/trip.ts";
import type { BackgroundModel } from "../background/model.ts";
import type { DetectorDesk } from "../detectors/desk.ts";
import type { Site } from "../detectors/posts.ts";
import type { Pace } from "../exports/pace.ts";
import { compare } from "./comparison.ts";
import { Measurements } from "./measurements.ts";

const STRAIGHT_DEGREES = 35;

export interface Scope {
  from: number;
  to: number;
  stepMs: number;
  /** Of the present map. Default: all of it. */
  segments?: ReadonlySet<SegmentIndex>;
}

interface Interval {
  start: number;
  end: number;
}

export interface SegmentEntry extends Interval {
  segment: SegmentIndex;
  comparison: Comparison;
  checkOnly: boolean;
}

export interface TurnEntry extends Interval {
  from: SegmentIndex;
  to: SegmentIndex;
  turn: TurnFlow;
}

/** Sets what the model says beside what the detectors measured, an interval after another. */
export class Census {
  readonly #graph: RoadGraph;
  readonly #model: BackgroundModel;
  readonly #desk: DetectorDesk;

  constructor(graph: RoadGraph, model: BackgroundModel, desk: DetectorDesk) {
    this.#graph = graph;
    this.#model = model;
    this.#desk = desk;
  }

  async *segments(scope: Scope, pace: Pace): AsyncIterable<SegmentEntry> {
    const { segments } = scope;
    const sites = this.#desk.sites.filter(
      ({ segment, exit }) => exit === undefined && segments?.has(segment) !== false,
    );
    const all = segments ? [...segments].sort((a, b) => a - b) : [...Array(this.#graph.segmentCount).keys()];
    for await (const { start, end, measurements } of this.#intervals(scope, sites)) {
      const flowOf = await this.#model.flows(start, end, segments);
      const hasMatrix = this.#model.fit !== undefined;
      for (const segment of all) {
        if (pace.due) await pace.rest();
        const measured = measurements.during(start, end, segment);
        const comparison = compare(flowOf(segment), measured, hasMatrix);
        yield { start, end, segment, comparison, checkOnly: measured?.checkOnly ?? false };
      }
    }
  }

  /** At the junctions where the scope's segments end. Without any, where those with detectors do. */
  async *turns(scope: Scope, pace: Pace): AsyncIterable<TurnEntry> {
    const graph = this.#graph;
    const approaches = scope.segments ?? this.#desk.sites.map(({ segment }) => segment);
    const junctions = new Set([...approaches].map((segment) => graph.headOf(segment)).sort((a, b) => a - b));
    const sites = this.#desk.sites.filter(
      ({ segment, exit }) => exit !== undefined && junctions.has(graph.headOf(segment)),
    );
    for await (const { start, end, measurements } of this.#intervals(scope, sites)) {
      for (const junction of junctions) {
        if (pace.due) await pace.rest();
        for (const flow of await this.#model.turns(junction, start, end)) {
          const { from, to } = flow;
          const turn = {
            fromSegment: graph.idOf(from),
            fromRoad: graph.nameOf(from),
            toSegment: graph.idOf(to),
            toRoad: graph.nameOf(to),
            turn: this.#kindOf(from, to),
            angle: Math.round(graph.turnAngle(from, to)),
            ...compare(flow, measurements.during(start, end, from, to), false),
          };
          yield { start, end, from, to, turn };
        }
      }
    }
  }

  #kindOf(from: SegmentIndex, to: SegmentIndex): TurnFlow["turn"] {
    if (this.#graph.oppositeOf(from) === to) return "u-turn";
    const angle = this.#graph.turnAngle(from, to);
    return Math.abs(angle) <= STRAIGHT_DEGREES ? "straight" : angle < 0 ? "left" : "right";
  }

  /** Readings are fetched about a day at a time, so that a long range is never all in memory. */
  async *#intervals({ from, to, stepMs }: Scope, sites: Site[]) {
    const lotMs = Math.ceil(DAY_MS / stepMs) * stepMs;
    for (let first = from; first < to; first += lotMs) {
      const last = Math.min(to, first + lotMs);
      const measurements = await Measurements.of(this.#desk, sites, first, last);
      for (let start = first; start < last; start += stepMs)
        yield { start, end: Math.min(last, start + stepMs), measurements };
    }
  }
}
