import type { JunctionIndex } from "../graph/tables.ts";
import type { ArcWeights, Hierarchy } from "./hierarchy.ts";

/** A junction of the target, with the cost that is still to come there. */
export interface Seed {
  junction: JunctionIndex;
  cost: number;
}

/**
 * The least cost from any junction to a target, worked out only for the junctions that are asked about (Strasser and
 * Zeitz, "CH-Potentials"). Nothing is cleared between targets: a value counts only if it has the present stamp.
 */
export class Potentials {
  readonly #rank: Int32Array;
  readonly #firstArc: Int32Array;
  readonly #arcHead: Int32Array;
  readonly #cost: Float64Array;
  /** `#stamp`: the cost going down the hierarchy is known. One more: the least cost of all is known. */
  readonly #stamps: Float64Array;
  readonly #stack: Int32Array;
  #stamp = 0;
  #up: Float64Array = new Float64Array();

  constructor({ rank, firstArc, arcHead }: Hierarchy) {
    this.#rank = rank;
    this.#firstArc = firstArc;
    this.#arcHead = arcHead;
    this.#cost = new Float64Array(rank.length);
    this.#stamps = new Float64Array(rank.length);
    this.#stack = new Int32Array(rank.length);
  }

  aim({ up, down }: ArcWeights, seeds: Seed[]): void {
    const [firstArc, arcHead, cost, stamps] = [this.#firstArc, this.#arcHead, this.#cost, this.#stamps];
    const stamp = (this.#stamp += 2);
    this.#up = up;
    let size = 0;
    for (const seed of seeds) {
      const start = this.#rank[seed.junction];
      for (let node = start; stamps[node] !== stamp; node = arcHead[firstArc[node]]) {
        stamps[node] = stamp;
        cost[node] = Infinity;
        this.#stack[size++] = node;
        if (firstArc[node] === firstArc[node + 1]) break;
      }
      cost[start] = Math.min(cost[start], seed.cost);
    }
    const ancestors = this.#stack.subarray(0, size).sort();
    for (let i = 0; i < size; i++) {
      const node = ancestors[i];
      const base = cost[node];
      if (base === Infinity) continue;
      for (let arc = firstArc[node], end = firstArc[node + 1]; arc < end; arc++) {
        if (base + down[arc] < cost[arcHead[arc]]) cost[arcHead[arc]] = base + down[arc];
      }
    }
  }

  from(junction: JunctionIndex): number {
    const node = this.#rank[junction];
    if (this.#stamps[node] <= this.#stamp) this.#settle(node);
    return this.#cost[node];
  }

  /** Settles a node's unsettled ancestors from the top down, and then the node. */
  #settle(start: number): void {
    const firstArc = this.#firstArc;
    const arcHead = this.#arcHead;
    const cost = this.#cost;
    const stamps = this.#stamps;
    const up = this.#up;
    const stamp = this.#stamp;
    let size = 0;
    for (let node = start; stamps[node] <= stamp; node = arcHead[firstArc[node]]) {
      this.#stack[size++] = node;
      if (firstArc[node] === firstArc[node + 1]) break;
    }
    while (size > 0) {
      const node = this.#stack[--size];
      let least = stamps[node] === stamp ? cost[node] : Infinity;
      for (let arc = firstArc[node], end = firstArc[node + 1]; arc < end; arc++) {
        const through = up[arc] + cost[arcHead[arc]];
        if (through < least) least = through;
      }
      cost[node] = least;
      stamps[node] = stamp + 1;
    }
  }
}
