/** An undirected graph in the plane. The neighbours of `i` are rows `first[i]` up to `first[i + 1]`. */
export interface Cell {
  first: Int32Array;
  neighbours: Int32Array;
  x: Float32Array;
  y: Float32Array;
}

/** The values of a cut, by node. No edge joins the near side to the far side. */
export const [NEAR, FAR, SEPARATOR] = [0, 1, 2];

const DIRECTIONS = [
  [1, 0],
  [0, 1],
  [1, 1],
  [1, -1],
];
/** Few searches cross the cut of a smaller cell, so it is not worth trying the diagonals. */
const LARGE_CELL = 3000;
/** The share of the nodes at each end of a direction that must end up on different sides. */
const END_SHARE = 0.3;
const SAMPLES = 100;
const [UNUSED, FROM_SOURCE] = [-1, -2];
const [SOURCE, SINK] = [1, 2];

/** Few nodes that split a cell about evenly, by inertial flow (Schild and Sommer): on a map, its bridges and passes. */
export function bisect(cell: Cell): Uint8Array | undefined {
  const count = cell.x.length;
  let best: Uint8Array | undefined;
  let bestScore = Infinity;
  for (const [east, north] of count > LARGE_CELL ? DIRECTIONS : DIRECTIONS.slice(0, 2)) {
    // With more nodes than this, not even a perfectly even cut would be better.
    const sides = new Flow(cell, endsOf(cell, east, north)).cut(bestScore * (count / 2) ** 2 - 1);
    if (!sides) continue;
    const sizes = new Int32Array(3);
    for (let node = 0; node < count; node++) sizes[sides[node]]++;
    const score = (sizes[SEPARATOR] + 1) / (sizes[NEAR] * sizes[FAR]);
    if (score < bestScore) [best, bestScore] = [sides, score];
  }
  return best;
}

function endsOf({ x, y }: Cell, east: number, north: number): Uint8Array {
  // The golden ratio spreads the samples without falling in step with the rows of a grid.
  const samples = new Float32Array(SAMPLES);
  for (let i = 0; i < SAMPLES; i++) {
    const node = Math.floor(((i * 0.618034) % 1) * x.length);
    samples[i] = east * x[node] + north * y[node];
  }
  samples.sort();
  const [low, high] = [samples[SAMPLES * END_SHARE], samples[SAMPLES * (1 - END_SHARE)]];
  const ends = new Uint8Array(x.length);
  for (let node = 0; node < x.length; node++) {
    const along = Math.fround(east * x[node] + north * y[node]);
    ends[node] = along <= low ? SOURCE : along >= high ? SINK : 0;
  }
  return ends;
}

/**
 * A least cut between the ends, from the most paths between them that share no node (Menger's theorem). A path enters a
 * node and then leaves it. To enter a node that a path already uses is to push that path back, and to leave the node
 * before it another way.
 */
class Flow {
  readonly #first: Int32Array;
  readonly #neighbours: Int32Array;
  readonly #ends: Uint8Array;
  /** No path needs a source that has only sources round it, so those count as entered once and for all. */
  readonly #inner: Uint8Array;
  readonly #rim: number[] = [];
  /** The node before this one on its path. */
  readonly #before: Int32Array;
  /** The steps from a source to leaving a node, or 0, negated once it is tried; and the node entered to get there. */
  readonly #steps: Int32Array;
  readonly #entry: Int32Array;
  readonly #entered: Uint8Array;
  readonly #queue: Int32Array;
  #queued = 0;

  constructor({ first, neighbours }: Cell, ends: Uint8Array) {
    this.#first = first;
    this.#neighbours = neighbours;
    this.#ends = ends;
    this.#inner = new Uint8Array(ends.length);
    this.#before = new Int32Array(ends.length).fill(UNUSED);
    this.#steps = new Int32Array(ends.length);
    this.#entry = new Int32Array(ends.length);
    this.#entered = new Uint8Array(ends.length);
    this.#queue = new Int32Array(ends.length);
    for (let node = 0; node < ends.length; node++) {
      if (ends[node] !== SOURCE) continue;
      let edge = first[node];
      while (edge < first[node + 1] && ends[neighbours[edge]] === SOURCE) edge++;
      if (edge < first[node + 1]) this.#rim.push(node);
      else this.#inner[node] = 1;
    }
  }

  /** Undefined if the separator would have `limit` nodes or more. */
  cut(limit: number): Uint8Array | undefined {
    for (let paths = 0; paths < limit;) {
      const sinks = this.#spread();
      if (sinks.length === 0) return this.#sides();
      for (const sink of sinks) if (this.#addPath(sink)) paths++;
    }
    return undefined;
  }

  /** Counts the steps to every node that a new path could reach, and returns the sinks among them. */
  #spread(): number[] {
    const first = this.#first;
    const neighbours = this.#neighbours;
    const entered = this.#entered;
    const sinks: number[] = [];
    this.#steps.fill(0);
    entered.set(this.#inner);
    this.#queued = 0;
    for (let i = 0; i < this.#rim.length; i++) this.#enter(this.#rim[i], 1);
    for (let i = 0; i < this.#queued; i++) {
      const node = this.#queue[i];
      if (this.#ends[node] === SINK) {
        sinks.push(node);
        continue;
      }
      const step = this.#steps[node] + 1;
      if (entered[node] === 0) this.#enter(node, step);
      for (let edge = first[node], end = first[node + 1]; edge < end; edge++) {
        if (entered[neighbours[edge]] === 0) this.#enter(neighbours[edge], step);
      }
    }
    return sinks;
  }

  #enter(node: number, step: number): void {
    this.#entered[node] = 1;
    const left = this.#before[node] === UNUSED ? node : this.#before[node];
    if (left === FROM_SOURCE) return;
    this.#steps[left] = step;
    this.#entry[left] = node;
    this.#queue[this.#queued++] = left;
  }

  /** Walks back from a sink, always to fewer steps and never to a node tried before. */
  #addPath(sink: number): boolean {
    const trail = this.#queue;
    let length = 0;
    for (let left = sink; ; left = this.#stepBack(trail[length - 1])) {
      if (left >= 0) this.#steps[(trail[length++] = left)] *= -1;
      else if (--length === 0) return false;
      if (this.#ends[this.#entry[trail[length - 1]]] === SOURCE) break;
    }
    for (let from = FROM_SOURCE; length > 0; from = trail[--length]) {
      const node = this.#entry[trail[length - 1]];
      this.#before[node] = from === node ? UNUSED : from;
    }
    return true;
  }

  /** An untried node that is one step nearer a source, or -1. */
  #stepBack(left: number): number {
    const node = this.#entry[left];
    const wanted = -this.#steps[left] - 1;
    for (let edge = this.#first[node], end = this.#first[node + 1]; edge <= end; edge++) {
      const from = edge < end ? this.#neighbours[edge] : node;
      if (this.#steps[from] === wanted && this.#ends[from] !== SINK) return from;
    }
    return -1;
  }

  #sides(): Uint8Array {
    const sides = this.#entered;
    for (let node = 0; node < sides.length; node++) {
      sides[node] = this.#inner[node] || this.#steps[node] > 0 ? NEAR : sides[node] ? SEPARATOR : FAR;
    }
    return sides;
  }
}
