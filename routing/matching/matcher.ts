import { distanceM } from "../graph/geo.ts";
import { positionOf } from "../graph/measure.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { Place } from "../graph/roads.ts";
import type { RouteFinder } from "../search/routes.ts";
import { joinLegs, legsOf, timeLeg } from "./legs.ts";
import type { Fix, Match, MatchOptions, TimedSpan } from "./matches.ts";
import type { Hypothesis } from "./model.ts";
import { observationsOf } from "./observations.ts";
import { Transitions } from "./transitions.ts";
import { likeliestDrives } from "./viterbi.ts";

export type { Fix, Match, MatchedFix, Matching, MatchOptions, TimedSpan } from "./matches.ts";

/** The mean cost of a fix at which confidence is a half. On the right road, a fix costs 1 or 2. */
const DOUBTFUL_COST = 5;

function confidenceOf(drive: Hypothesis[]): number {
  const meanCost = (drive[drive.length - 1].cost - drive[0].cost) / (drive.length - 1);
  return Math.round(1000 / (1 + (meanCost / DOUBTFUL_COST) ** 3)) / 1000;
}

/** Finds the roads that a trace of positions was driven on. It keeps nothing between traces. */
export class Matcher {
  readonly #graph: RoadGraph;
  readonly #router: Pick<RouteFinder, "freeFlow">;

  constructor(graph: RoadGraph, router: Pick<RouteFinder, "freeFlow">) {
    this.#graph = graph;
    this.#router = router;
  }

  /** Fixes with times may come in any order, and more than once. */
  match(fixes: readonly Fix[], options: MatchOptions = {}): Match {
    const steps = this.stepwise(fixes, options);
    for (;;) {
      const step = steps.next();
      if (step.done) return step.value;
    }
  }

  /** The same, pausing after each fix, so that a server can do other work during a long trace. */
  *stepwise(fixes: readonly Fix[], options: MatchOptions = {}): Generator<void, Match> {
    const match: Match = { matchings: [], places: fixes.map(() => undefined) };
    const transitions = new Transitions(this.#graph, options);
    for (const run of observationsOf(fixes, options)) {
      for (const drive of yield* likeliestDrives(run, transitions)) yield* this.#add(match, fixes, drive, options);
    }
    return match;
  }

  *#add({ matchings, places }: Match, fixes: readonly Fix[], drive: Hypothesis[], { vehicle }: MatchOptions) {
    const [graph, freeFlow] = [this.#graph, this.#router.freeFlow(vehicle)];
    const put = (fix: number, place: Place, alternatives: number) => {
      const position = positionOf(place, graph);
      const offM = distanceM(position, fixes[fix].position);
      places[fix] = { ...place, position, distanceM: offM, matching: matchings.length, alternatives };
    };
    const [{ observation: first, point, alternatives }] = drive;
    put(first.index, { segment: point.segment, offsetM: point.offsetM }, alternatives);
    const indexes = [first.index];
    const legs: TimedSpan[][] = [];
    let at = first.at ?? 0;
    for (const { fix, spans, alternatives } of legsOf(graph, fixes, drive)) {
      const leg = timeLeg(graph, freeFlow, spans, at, first.at === undefined ? undefined : Math.round(fixes[fix].at!));
      const { segment, toM, exitAt } = leg[leg.length - 1];
      put(fix, { segment, offsetM: toM }, alternatives);
      indexes.push(fix);
      legs.push(leg);
      at = exitAt;
      yield;
    }
    matchings.push({ fixes: indexes, legs, spans: joinLegs(legs), confidence: confidenceOf(drive) });
  }
}
