import { aStar } from "ngraph.path";
import type { Place, Span } from "../graph/roads.ts";
import type { GraphTables, StateIndex } from "../graph/tables.ts";
import type { Costs } from "./costs.ts";
import type { Hierarchy } from "./hierarchy.ts";
import { Horizon } from "./horizon.ts";

/** A vehicle at a place, and what it took to get there. */
export interface Progress {
  state: StateIndex;
  offsetM: number;
  cost: number;
  /** Since departure. */
  atMs: number;
}

export interface Arrival<Source extends Progress = Progress> extends Progress {
  source: Source;
  /** The first and the last may have no length. */
  spans: Span[];
}

/** A node as ngraph.path sees it: the best way yet found to the end of a state's segment. */
class Label {
  readonly id: number;
  state = 0;
  cost = Infinity;
  atMs = 0.5;
  /** No route on from here costs less. */
  bound = 0.5;
  /** What the last step cost. */
  step = 0.5;
  /** The row of the source that the route set out from. */
  source = 0;
  settled = false;

  constructor(id: number) {
    this.id = id;
  }
}

// The search runs between two labels that stand for no segment, so that it can have several starts and ends.
const START = 0;
const GOAL = 1;

type Visit = (label: Label) => void;

/**
 * A* by ngraph.path, over a graph that is made up as it is asked for. Only steps that improve a label are shown to it,
 * because it tells `distance` nothing of the time, and puts even blocked nodes on its heap.
 */
export class Search {
  readonly #tables: GraphTables;
  readonly #horizon: Horizon;
  readonly #finder: { find(from: number, to: number): Label[] };
  /** Used again by every search. A state's label is in use if its id is below `#labelCount` and it names the state. */
  readonly #labels = [new Label(START), new Label(GOAL)];
  readonly #labelOf: Int32Array;
  #labelCount = 0;

  #costs!: Costs;
  #targets: Place[] = [];
  #sources: Progress[] = [];

  #reachedOffsetM = 0;

  constructor(tables: GraphTables, hierarchy: Hierarchy) {
    this.#tables = tables;
    this.#horizon = new Horizon(hierarchy);
    this.#labelOf = new Int32Array(tables.turns.segment.length);

    const graph = {
      getNode: (id: number) => this.#labels[id],
      forEachLinkedNode: (id: number, visit: Visit) => (id === START ? this.#setOut(visit) : this.#expand(id, visit)),
    };
    const options = { oriented: true, distance: (to: Label) => to.step, heuristic: (from: Label) => from.bound };
    // Its types ask for a whole ngraph.graph, but it calls only these two methods.
    this.#finder = (aStar as unknown as (...parts: unknown[]) => { find(): Label[] })(graph, options);
  }

  /** How many states the last search reached. */
  get reached(): number {
    return this.#labelCount - 2;
  }

  /** Sets where the following searches go. They share the bounds that any of them works out. */
  aim(costs: Costs, targets: Place[]): void {
    const { tail } = this.#tables.segments;
    this.#costs = costs;
    this.#targets = targets;
    // The part of the last segment is left out of the bound: it is small, and then holds for any travel time.
    const seeds = targets.map(({ segment }) => ({
      junction: tail[segment],
      cost: costs.metric.perTurnMs * costs.profile.entryMs[segment],
    }));
    this.#horizon.aim(costs.bounds, costs.prospect?.later ?? [], seeds);
  }

  /** The cheapest way from any source to any target. */
  run<Source extends Progress>(sources: Source[]): Arrival<Source> | undefined {
    const { turns, segments } = this.#tables;
    const goal = this.#labels[GOAL];
    goal.cost = this.#costs.prospect?.mostCost ?? Infinity;
    goal.bound = 0;
    this.#labelCount = 2;
    this.#sources = sources;

    const path = this.#finder.find(START, GOAL);
    if (path.length === 0) return undefined;

    const spans: Span[] = [];
    for (let i = path.length - 2; i >= 0; i--) {
      const segment = turns.segment[path[i].state];
      spans.push({ segment, fromM: 0, toM: i === 0 ? this.#reachedOffsetM : segments.lengthM[segment] });
    }
    const source = sources[goal.source];
    spans[0].fromM = source.offsetM;
    return { state: goal.state, offsetM: this.#reachedOffsetM, cost: goal.cost, atMs: goal.atMs, source, spans };
  }

  #setOut(visit: Visit): void {
    const start = this.#labels[START];
    start.cost = 0;
    this.#sources.forEach(({ state, offsetM, cost, atMs }, row) => {
      start.source = row;
      this.#enter(start, state, offsetM, cost, atMs, visit);
    });
  }

  #expand(id: number, visit: Visit): void {
    const { turns } = this.#tables;
    const costs = this.#costs;
    const from = this.#labels[id];

    from.settled = true;
    for (let turn = turns.first[from.state], end = turns.first[from.state + 1]; turn < end; turn++) {
      const turnCost = costs.turn(turn, from.atMs);
      if (turnCost === Infinity) continue;
      this.#enter(from, turns.to[turn], 0, turnCost, from.atMs + costs.turnMs(turns.delayMs[turn]), visit);
    }
  }

  /** Drives on along a state's segment: to any target on it, and to its end. */
  #enter(from: Label, state: StateIndex, fromM: number, entryCost: number, atMs: number, visit: Visit): void {
    const { turns, segments } = this.#tables;
    const costs = this.#costs;
    const goal = this.#labels[GOAL];
    const segment = turns.segment[state];
    for (let i = 0; i < this.#targets.length; i++) {
      const target = this.#targets[i];
      if (target.segment !== segment || target.offsetM < fromM) continue;
      const step = entryCost + costs.drive(segment, fromM, target.offsetM, atMs);
      if (!(from.cost + step < goal.cost)) continue;
      this.#reachedOffsetM = target.offsetM;
      goal.state = state;
      this.#improve(goal, from, step, atMs, visit);
    }

    const id = this.#labelOf[state];
    let label = id > GOAL && id < this.#labelCount && this.#labels[id].state === state ? this.#labels[id] : undefined;
    if (label?.settled) return;
    const step = entryCost + costs.drive(segment, fromM, segments.lengthM[segment], atMs);
    if (!(from.cost + step < (label ? label.cost : Infinity))) return;
    const bound =
      costs.metric.perTurnMs * costs.profile.exitMs[segment] +
      this.#horizon.from(segments.head[segment], atMs + costs.drivenMs);
    if (!label) {
      if (!(from.cost + step + bound < goal.cost)) return;
      label = this.#labels[this.#labelCount] ??= new Label(this.#labelCount);
      this.#labelOf[state] = this.#labelCount++;
      label.state = state;
      label.settled = false;
    }
    label.bound = bound;
    this.#improve(label, from, step, atMs, visit);
  }

  #improve(label: Label, from: Label, step: number, enteredMs: number, visit: Visit): void {
    label.step = step;
    label.cost = from.cost + step;
    label.atMs = enteredMs + this.#costs.drivenMs;
    label.source = from.source;
    visit(label);
  }
}
