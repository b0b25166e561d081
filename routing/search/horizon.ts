import type { JunctionIndex } from "../graph/tables.ts";
import type { LaterBounds } from "./foresight.ts";
import type { ArcWeights, Hierarchy } from "./hierarchy.ts";
import { Potentials, type Seed } from "./potentials.ts";

/**
 * The least cost to a target for a vehicle that is at a junction at some time. It is the highest of all the bounds that
 * hold by then, so it never falls as time passes, which keeps A* exact.
 */
export class Horizon {
  readonly #hierarchy: Hierarchy;
  readonly #potentials: Potentials[] = [];
  #all: LaterBounds[] = [];
  #seeds: Seed[] = [];
  #aimed = 0;

  constructor(hierarchy: Hierarchy) {
    this.#hierarchy = hierarchy;
  }

  aim(always: ArcWeights, later: LaterBounds[], seeds: Seed[]): void {
    const isCovered = later.length > 0 && later[0].fromMs <= 0;
    this.#all = isCovered ? later : [{ fromMs: 0, bounds: () => always }, ...later];
    this.#seeds = seeds;
    this.#aimed = 0;
  }

  from(junction: JunctionIndex, atMs: number): number {
    const all = this.#all;
    let most = 0;
    for (let i = 0; i < all.length && all[i].fromMs <= atMs; i++) {
      if (i === this.#aimed) this.#aimNext();
      const cost = this.#potentials[i].from(junction);
      if (cost > most) most = cost;
    }
    return most;
  }

  #aimNext(): void {
    const next = this.#aimed++;
    (this.#potentials[next] ??= new Potentials(this.#hierarchy)).aim(this.#all[next].bounds(), this.#seeds);
  }
}
