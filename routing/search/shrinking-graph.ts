import type { GraphTables, JunctionIndex } from "../graph/tables.ts";

/** The junctions as an undirected graph. To contract one is to remove it and join all its neighbours. */
export class ShrinkingGraph {
  /** -1 until contracted. */
  readonly rank: Int32Array;
  contracted = 0;
  readonly #degree: Int32Array;
  /** Each junction's neighbours are in a slot of `#pool`, which is given up for a larger one when it is full. */
  readonly #start: Int32Array;
  readonly #room: Int32Array;
  #pool: Int32Array;
  #used = 0;

  constructor({ segments, junctions }: GraphTables) {
    const count = junctions.nodeId.length;
    this.rank = new Int32Array(count).fill(-1);
    [this.#degree, this.#start, this.#room] = [0, 0, 0].map(() => new Int32Array(count));
    this.#pool = new Int32Array(8 * count);
    for (let segment = 0; segment < segments.head.length; segment++) {
      if (segments.opposite[segment] < segment) this.#join(segments.tail[segment], segments.head[segment]);
    }
  }

  neighboursOf(junction: JunctionIndex): Int32Array {
    return this.#pool.subarray(this.#start[junction], this.#start[junction] + this.#degree[junction]);
  }

  /** Contracts some junctions, always one with the fewest neighbours, until that is more than `maxDegree`. */
  contract(junctions: Int32Array, maxDegree: number): void {
    const [degree, start] = [this.#degree, this.#start];
    const chosen = new Uint8Array(degree.length);
    // A queue for each degree. An entry is stale if the junction's degree has changed since.
    const queues: JunctionIndex[][] = [];
    const fronts: number[] = [];
    let lowest = 0;
    const enqueue = (junction: JunctionIndex) => {
      if (!chosen[junction] || degree[junction] > maxDegree) return;
      while (queues.length <= degree[junction]) fronts[queues.push([]) - 1] = 0;
      queues[degree[junction]].push(junction);
      lowest = Math.min(lowest, degree[junction]);
    };
    for (const junction of junctions) {
      chosen[junction] = 1;
      enqueue(junction);
    }
    while (lowest < queues.length) {
      if (fronts[lowest] === queues[lowest].length) {
        lowest++;
        continue;
      }
      const junction = queues[lowest][fronts[lowest]++];
      if (this.rank[junction] >= 0 || degree[junction] !== lowest) continue;
      this.rank[junction] = this.contracted++;
      const from = start[junction];
      const to = from + degree[junction];
      for (let i = from; i < to; i++) this.#forget(this.#pool[i], junction);
      for (let i = from; i < to; i++) {
        for (let j = i + 1; j < to; j++) this.#join(this.#pool[i], this.#pool[j]);
        enqueue(this.#pool[i]);
      }
    }
  }

  #join(a: JunctionIndex, b: JunctionIndex): void {
    for (let i = this.#start[a], end = i + this.#degree[a]; i < end; i++) if (this.#pool[i] === b) return;
    this.#add(a, b);
    this.#add(b, a);
  }

  #add(junction: JunctionIndex, neighbour: JunctionIndex): void {
    const start = this.#start[junction];
    const degree = this.#degree[junction];
    if (degree === this.#room[junction]) {
      const room = (this.#room[junction] = Math.max(4, 2 * degree));
      if (this.#used + room > this.#pool.length) {
        const larger = new Int32Array(2 * (this.#used + room));
        larger.set(this.#pool);
        this.#pool = larger;
      }
      if (degree > 0) this.#pool.copyWithin(this.#used, start, start + degree);
      this.#start[junction] = this.#used;
      this.#used += room;
    }
    this.#pool[this.#start[junction] + this.#degree[junction]++] = neighbour;
  }

  #forget(junction: JunctionIndex, neighbour: JunctionIndex): void {
    let i = this.#start[junction];
    while (this.#pool[i] !== neighbour) i++;
    this.#pool[i] = this.#pool[this.#start[junction] + --this.#degree[junction]];
  }
}
