import { wrapDegrees } from "../graph/geo.ts";
import { centreOf } from "../graph/spatial-index.ts";
import { BACKWARD, type GraphTables, type JunctionIndex } from "../graph/tables.ts";
import { UNITS_PER_DEGREE } from "../osm/elements.ts";
import { bisect, FAR, NEAR, SEPARATOR, type Cell } from "./separator.ts";

/** Junctions with no more neighbours than this go first. That adds no edges, and leaves a fraction of the map to cut. */
const SIMPLE_DEGREE = 3;
/** A cell this small is not cut again: fewest neighbours first is as good there, and quicker. */
const SMALL_CELL = 200;

/**
 * The rank of each junction in the hierarchy, by nested dissection: the few junctions that split the map come last,
 * before them those that split each half, and so on. A search's work is about the square of those separators' size.
 */
export function contractionOrder(tables: GraphTables): Int32Array {
  const graph = new ShrinkingGraph(tables);
  const all = graph.rank.map((_, junction) => junction);
  graph.contract(all, SIMPLE_DEGREE);

  const left = all.filter((junction) => graph.rank[junction] < 0);
  const inCells: JunctionIndex[] = [];
  const separators: JunctionIndex[] = [];
  const dissect = (cell: Cell, junctions: Int32Array): void => {
    const sides = junctions.length > SMALL_CELL ? bisect(cell) : undefined;
    if (!sides?.includes(NEAR) || !sides.includes(FAR)) return junctions.forEach((one) => inCells.push(one));
    for (const side of [NEAR, FAR]) dissect(...partOf(cell, junctions, sides, side));
    for (let node = 0; node < sides.length; node++) if (sides[node] === SEPARATOR) separators.push(junctions[node]);
  };
  dissect(cellOf(tables, graph, left), left);

  graph.contract(Int32Array.from(inCells), Infinity);
  for (const junction of separators) graph.rank[junction] = graph.contracted++;
  return graph.rank;
}

/** The junctions as an undirected graph. To contract one is to remove it and join all its neighbours. */
class ShrinkingGraph {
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
      const [from, to] = [start[junction], start[junction] + degree[junction]];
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
    const [start, degree] = [this.#start[junction], this.#degree[junction]];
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

function cellOf(tables: GraphTables, graph: ShrinkingGraph, members: Int32Array): Cell {
  const { segments, stretches, junctions } = tables;
  const [centreLon, centreLat] = centreOf(tables.bounds);
  const nodeOf = new Int32Array(graph.rank.length);
  members.forEach((junction, node) => (nodeOf[junction] = node));
  const [x, y] = [new Float32Array(members.length), new Float32Array(members.length)];
  const first = new Int32Array(members.length + 1);
  const neighbours: number[] = [];
  members.forEach((junction, node) => {
    for (const neighbour of graph.neighboursOf(junction)) neighbours.push(nodeOf[neighbour]);
    first[node + 1] = neighbours.length;
    const leaves = junctions.firstLeaving[junction] < junctions.firstLeaving[junction + 1];
    const segment = leaves
      ? junctions.leaving[junctions.firstLeaving[junction]]
      : junctions.entering[junctions.firstEntering[junction]];
    const stretch = segments.stretch[segment];
    const atFirst = leaves === !(segments.flags[segment] & BACKWARD);
    const point = atFirst ? stretches.firstPoint[stretch] : stretches.firstPoint[stretch + 1] - 1;
    x[node] = wrapDegrees(stretches.lon[point] / UNITS_PER_DEGREE - centreLon) * Math.cos((centreLat * Math.PI) / 180);
    y[node] = stretches.lat[point] / UNITS_PER_DEGREE - centreLat;
  });
  return { first, neighbours: Int32Array.from(neighbours), x, y };
}

/** One side of a cut as a cell of its own, with the junction that each of its nodes stands for. */
function partOf(cell: Cell, junctions: Int32Array, sides: Uint8Array, side: number): [Cell, Int32Array] {
  const renumbered = new Int32Array(sides.length);
  let count = 0;
  for (let node = 0; node < sides.length; node++) if (sides[node] === side) renumbered[node] = count++;
  const [x, y, members] = [new Float32Array(count), new Float32Array(count), new Int32Array(count)];
  const [first, neighbours] = [new Int32Array(count + 1), new Int32Array(cell.neighbours.length)];
  for (let node = 0, edges = 0; node < sides.length; node++) {
    if (sides[node] !== side) continue;
    for (let edge = cell.first[node]; edge < cell.first[node + 1]; edge++) {
      if (sides[cell.neighbours[edge]] === side) neighbours[edges++] = renumbered[cell.neighbours[edge]];
    }
    const row = renumbered[node];
    first[row + 1] = edges;
    x[row] = cell.x[node];
    y[row] = cell.y[node];
    members[row] = junctions[node];
  }
  return [{ first, neighbours: neighbours.subarray(0, first[count]), x, y }, members];
}
