import FlatQueue from "flatqueue";
import { distanceM, type Position } from "../graph/geo.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { SegmentIndex } from "../graph/roads.ts";
import { BACKWARD, type StateIndex } from "../graph/tables.ts";
import { DELAYS_MS } from "../graph/turn-delay.ts";
import { bitOf } from "../osm/access.ts";
import { UNITS_PER_DEGREE } from "../osm/elements.ts";
import { ROAD_CLASS_ROWS } from "../osm/road-classes.ts";
import { pointsWithin, type RoadPoint } from "../search/snap.ts";
import type { MatchOptions } from "./matches.ts";
import { BEAM, COSTS, DETOUR_M, emissionCost, errorCost, longestDriveM, searchRadiusM, strictnessOf } from "./model.ts";
import type { Hypothesis, Observation, Trail } from "./model.ts";

const MAX_CANDIDATES = 48;
/** Bounds the work for one fix, however far it is from the last. */
const MAX_SETTLED = 20_000;
const BACK_ROADS = new Set(["service", "track"].map((name) => ROAD_CLASS_ROWS.get(name)));

/** A hypothesis to go on from, and its cost with the fixes left out since. */
export interface Source {
  hypothesis: Hypothesis;
  cost: number;
}

interface Origin extends Source {
  straightM: number;
  longestM: number;
}

/** A drive from an origin up to `fromM` on a state's segment. */
interface Label extends Trail {
  origin: Origin;
  drivenM: number;
  /** All of its cost but that of its length. */
  toll: number;
}

/**
 * One step of the model: from the hypotheses so far to those for the next observation. A transition's cost grows with
 * its length, so a single A* search from all sources at once finds the best source for every candidate. It moves
 * between the router's own states, and so obeys the same one-way streets and turn restrictions.
 */
export class Transitions {
  readonly #graph: RoadGraph;
  readonly #classBit: number;
  readonly #excludes: MatchOptions["excludes"];

  constructor(graph: RoadGraph, { vehicle, excludes }: MatchOptions) {
    this.#graph = graph;
    this.#classBit = bitOf(vehicle?.class ?? "car");
    this.#excludes = excludes;
  }

  /** The places where the vehicle may have been, nearest first. */
  candidatesOf(observation: Observation): RoadPoint[] {
    const usable = (segment: SegmentIndex) =>
      (this.#graph.tables.segments.classes[segment] & this.#classBit) !== 0 && !this.#excludes?.(segment);
    return pointsWithin(this.#graph, observation.position, searchRadiusM(observation.accuracyM), usable)
      .filter((point) => emissionCost(observation, point) < Infinity)
      .slice(0, MAX_CANDIDATES);
  }

  /** The best hypothesis for each state in which a candidate can be reached. Sources come oldest first. */
  advance(sources: Source[], observation: Observation, candidates: RoadPoint[]): Map<StateIndex, Hypothesis> {
    const { turns, segments } = this.#graph.tables;
    const targets = new Map(candidates.map((point) => [point.segment, point]));
    const radiusM = candidates[candidates.length - 1].distanceM;
    const reached = new Map<StateIndex, Hypothesis>();
    const queue = new FlatQueue<Label>();
    const latest = sources.at(-1)?.hypothesis.observation;
    const strictness = latest ? strictnessOf(latest, observation) : 1;
    let best = Infinity;

    const arrive = (label: Label, point: RoadPoint, drivenM: number, toll: number) => {
      const { origin, state } = label;
      if (drivenM > origin.longestM) return;
      const detour = Math.abs(drivenM - origin.straightM) / DETOUR_M;
      const cost = origin.cost + strictness * (detour + toll) + emissionCost(observation, point);
      if (cost >= (reached.get(state)?.cost ?? Infinity)) return;
      const stayed = !label.before && point.segment === origin.hypothesis.point.segment;
      const trail = stayed ? undefined : label;
      reached.set(state, { observation, point, state, cost, previous: origin.hypothesis, trail, alternatives: 0 });
      best = Math.min(best, cost);
    };
    const enter = (label: Label) => {
      const { origin, state, fromM, drivenM, toll } = label;
      const segment = turns.segment[state];
      const perM = this.#tollPerM(segment);
      const target = targets.get(segment);
      if (target && target.offsetM >= fromM) {
        arrive(label, target, drivenM + target.offsetM - fromM, toll + perM * (target.offsetM - fromM));
      }
      const restM = segments.lengthM[segment] - fromM;
      const leastM = drivenM + restM + Math.max(0, distanceM(this.#endOf(segment), observation.position) - radiusM);
      if (leastM > origin.longestM) return;
      queue.push(label, origin.cost + strictness * ((leastM - origin.straightM) / DETOUR_M + toll + perM * restM));
    };

    for (const source of sources) {
      const { observation: from, point, state } = source.hypothesis;
      const straightM = distanceM(from.position, observation.position);
      const origin = { ...source, straightM, longestM: longestDriveM(from, observation, straightM) };
      const label = { origin, state, fromM: point.offsetM, drivenM: 0, toll: 0 };
      enter(label);
      // Noise can put a standing vehicle's fix behind the last one.
      const behind = targets.get(point.segment);
      if (behind && behind.offsetM < point.offsetM) {
        const backM = point.offsetM - behind.offsetM;
        arrive(label, behind, 0, errorCost(backM, Math.hypot(from.accuracyM, observation.accuracyM)));
      }
      // At a junction, turning round is one of the turns, which a sign may forbid.
      const [opposite, restM] = [segments.opposite[point.segment], segments.lengthM[point.segment] - point.offsetM];
      if (opposite >= 0 && restM > 0 && point.offsetM > 0 && segments.classes[opposite] & this.#classBit) {
        enter({
          origin,
          state: opposite,
          fromM: restM,
          drivenM: 0,
          toll: COSTS.uTurn + DELAYS_MS.uTurn * COSTS.perTurnMs,
        });
      }
    }

    const settled = new Set<StateIndex>();
    while (queue.length > 0 && queue.peekValue()! < best + BEAM && settled.size < MAX_SETTLED) {
      const before = queue.pop()!;
      if (settled.has(before.state)) continue;
      settled.add(before.state);
      const segment = turns.segment[before.state];
      const restM = segments.lengthM[segment] - before.fromM;
      for (let turn = turns.first[before.state]; turn < turns.first[before.state + 1]; turn++) {
        const state = turns.to[turn];
        if (!(turns.lastResortClasses[turn] & this.#classBit) || this.#excludes?.(turns.segment[state])) continue;
        const turnToll =
          turns.delayMs[turn] * COSTS.perTurnMs + (turns.classes[turn] & this.#classBit ? 0 : COSTS.uTurn);
        const toll = before.toll + this.#tollPerM(segment) * restM + turnToll;
        enter({ origin: before.origin, state, fromM: 0, before, drivenM: before.drivenM + restM, toll });
      }
    }
    return reached;
  }

  #tollPerM(segment: SegmentIndex): number {
    const { roadClass, localClasses } = this.#graph.tables.segments;
    return BACK_ROADS.has(roadClass[segment]) || localClasses[segment] & this.#classBit ? COSTS.perBackRoadM : 0;
  }

  #endOf(segment: SegmentIndex): Position {
    const { segments, stretches } = this.#graph.tables;
    const stretch = segments.stretch[segment];
    const point =
      segments.flags[segment] & BACKWARD ? stretches.firstPoint[stretch] : stretches.firstPoint[stretch + 1] - 1;
    return [stretches.lon[point] / UNITS_PER_DEGREE, stretches.lat[point] / UNITS_PER_DEGREE];
  }
}
