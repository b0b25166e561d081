import FlatQueue from "flatqueue";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { bitOf } from "../../../routing/osm/access.ts";
import { chanceOf } from "./chance.ts";
import type { Habit } from "./habits.ts";

/** A row of the map's turns that leaves a segment's plain state, and so stands for the move between two segments. */
export type Turn = number;

const CAR = bitOf("car");

export interface Growth {
  habit: Habit;
  /** Which driver of that habit. */
  seed: number;
  /** It stops once it has reached all of these, or has looked at `mostStates`. */
  targets: ReadonlySet<SegmentIndex>;
  mostStates?: number;
  barred?: ReadonlySet<SegmentIndex>;
}

/** The cheapest ways from some segments to many others at once, which the router has no query for. */
export class Tree {
  /** By turn, the segment that it leaves and the one that it enters. */
  readonly fromOf: Int32Array;
  readonly toOf: Int32Array;
  readonly #graph: RoadGraph;
  readonly #queue = new FlatQueue<number>();
  /** By state. A stamp is that of the last growth to find it, or its negative once it is settled. */
  readonly #stamps: Int32Array;
  readonly #costs: Float64Array;
  readonly #before: Int32Array;
  /** By segment: the first of its states to be settled, in the growth of `#reachedIn`. */
  readonly #reachedAs: Int32Array;
  readonly #reachedIn: Int32Array;
  #stamp = 0;

  constructor(graph: RoadGraph) {
    const { segment, first, to } = graph.tables.turns;
    this.#graph = graph;
    this.toOf = to.map((state) => segment[state]);
    this.fromOf = new Int32Array(to.length);
    segment.forEach((from, state) => this.fromOf.fill(from, first[state], first[state + 1]));
    this.#stamps = new Int32Array(segment.length);
    this.#costs = new Float64Array(segment.length);
    this.#before = new Int32Array(segment.length);
    this.#reachedAs = new Int32Array(graph.segmentCount);
    this.#reachedIn = new Int32Array(graph.segmentCount);
  }

  /** Returns whether it ran out of roads. */
  grow(sources: readonly SegmentIndex[], { habit, seed, targets, mostStates = Infinity, barred }: Growth): boolean {
    const { turns, segments } = this.#graph.tables;
    const [queue, stamps, costs, before, stamp] = [this.#queue, this.#stamps, this.#costs, this.#before, ++this.#stamp];
    const { driveMs, turnShare, disagreement } = habit;
    queue.clear();
    for (const source of sources) {
      [stamps[source], costs[source], before[source]] = [stamp, 0, -1];
      queue.push(source, 0);
    }
    for (let [wanted, left] = [targets.size, mostStates]; wanted > 0 && left > 0;) {
      const state = queue.pop();
      if (state === undefined) return true;
      if (stamps[state] === -stamp) continue;
      stamps[state] = -stamp;
      left--;
      const from = turns.segment[state];
      if (this.#reachedIn[from] !== stamp) {
        this.#reachedIn[from] = stamp;
        this.#reachedAs[from] = state;
        if (targets.has(from)) wanted--;
      }
      for (let turn = turns.first[state]; turn < turns.first[state + 1]; turn++) {
        const next = turns.to[turn];
        const to = this.toOf[turn];
        if (stamps[next] === -stamp || !(turns.classes[turn] & CAR) || driveMs[to] === Infinity || barred?.has(to))
          continue;
        // By the street's name where it has one, or the errors would cancel along it.
        const opinion = 1 + disagreement * (2 * chanceOf(seed, segments.name[to] || -to) - 1);
        const cost = costs[state] + turnShare * turns.delayMs[turn] + opinion * driveMs[to];
        if (stamps[next] === stamp && costs[next] <= cost) continue;
        stamps[next] = stamp;
        costs[next] = cost;
        before[next] = state;
        queue.push(next, cost);
      }
    }
    return false;
  }

  reaches(segment: SegmentIndex): boolean {
    return this.#reachedIn[segment] === this.#stamp;
  }

  /** The way to a segment that it reaches. */
  turnsTo(segment: SegmentIndex): Turn[] {
    const { turns } = this.#graph.tables;
    const way: Turn[] = [];
    for (let state = this.#reachedAs[segment]; this.#before[state] >= 0; state = this.#before[state]) {
      const from = turns.segment[this.#before[state]];
      let turn = turns.first[from];
      while (turn < turns.first[from + 1] - 1 && this.toOf[turn] !== turns.segment[state]) turn++;
      way.push(turn);
    }
    return way.reverse();
  }
}
