import FlatQueue from "flatqueue";
import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { reversedTurns, type StateIndex } from "../../routing/graph/tables.ts";
import { bitOf } from "../../routing/osm/access.ts";

/** Metres, by segment. */
export type Reach = Map<SegmentIndex, number>;

const CAR = bitOf("car");
/** How many distances are remembered, at about 40 bytes each. */
const MOST_KEPT = 500_000;

/**
 * Searches of the roads that stop at a distance. They take the turns that a car may, and so keep to one-way streets
 * and turn restrictions. A road that is closed to cars can be started from and ended on, but is no short cut.
 */
export class RoadSearch {
  readonly #graph: RoadGraph;
  /** The oldest is first. */
  readonly #kept = new Map<SegmentIndex, { limitM: number; reach: Reach }>();
  #keptSize = 0;
  #reversed: ReturnType<typeof reversedTurns> | undefined;

  constructor(graph: RoadGraph) {
    this.#graph = graph;
  }

  /** From the end of one segment to the start of each that is within the limit, and perhaps of more. */
  reachOf(segment: SegmentIndex, limitM: number): Reach {
    const kept = this.#kept.get(segment);
    if (kept && kept.limitM >= limitM) return kept.reach;
    const reach = this.onFrom(new Map([[segment, 0]]), limitM);
    this.#keptSize += reach.size - (kept?.reach.size ?? 0);
    this.#kept.delete(segment);
    this.#kept.set(segment, { limitM, reach });
    if (this.#keptSize <= MOST_KEPT) return reach;
    for (const [oldest, { reach }] of this.#kept) {
      if (this.#keptSize <= MOST_KEPT / 2) break;
      this.#kept.delete(oldest);
      this.#keptSize -= reach.size;
    }
    return reach;
  }

  /** Given the metres driven by the ends of some segments, those driven by the start of each segment. */
  onFrom(ends: Reach, limitM: number): Reach {
    const { first, to } = this.#graph.tables.turns;
    return this.#search(ends, limitM, (state, visit) => {
      for (let turn = first[state]; turn < first[state + 1]; turn++) visit(turn, to[turn]);
    });
  }

  /** Given the metres left from the starts of some segments, those left from the end of each segment. */
  backFrom(starts: Reach, limitM: number): Reach {
    const { into, from } = (this.#reversed ??= reversedTurns(this.#graph.tables.turns));
    const { segment } = this.#graph.tables.turns;
    const states = new Map(starts);
    for (let copy = this.#graph.segmentCount; copy < segment.length; copy++) {
      const metres = starts.get(segment[copy]);
      if (metres !== undefined) states.set(copy, metres);
    }
    const steps: Steps = (state, visit) => {
      for (let row = into.first[state]; row < into.first[state + 1]; row++) visit(into.rows[row], from[into.rows[row]]);
    };
    // A drive begins in a segment's own state, and never in a copy, which stands for having come a certain way.
    return this.#search(states, limitM, steps, (state) => state < this.#graph.segmentCount);
  }

  /** A label is twice a state, plus one once the search has been on a road for cars. */
  #search(seeds: Map<StateIndex, number>, limitM: number, steps: Steps, counts?: (state: StateIndex) => boolean) {
    const { turns, segments } = this.#graph.tables;
    const isOpen = (state: StateIndex) => (segments.classes[turns.segment[state]] & CAR) !== 0;
    const reach: Reach = new Map();
    const settled = new Set<number>();
    const queue = new FlatQueue<number>();
    for (const [state, metres] of seeds) if (metres <= limitM) queue.push(2 * state + Number(isOpen(state)), metres);
    while (queue.length > 0) {
      const metres = queue.peekValue()!;
      const label = queue.pop()!;
      if (settled.has(label)) continue;
      settled.add(label);
      const wasOpen = isOpen(label >> 1);
      steps(label >> 1, (turn, state) => {
        const open = isOpen(state);
        if (!(turns.classes[turn] & (wasOpen && open ? CAR : ~0)) || (open && !wasOpen && label & 1)) return;
        const segment = turns.segment[state];
        if (!reach.has(segment) && (counts?.(state) ?? true)) reach.set(segment, metres);
        const onM = metres + segments.lengthM[segment];
        if (onM <= limitM) queue.push(2 * state + (open ? 1 : label & 1), onM);
      });
    }
    return reach;
  }
}

type Steps = (state: StateIndex, visit: (turn: number, next: StateIndex) => void) => void;
