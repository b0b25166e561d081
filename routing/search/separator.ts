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
  for (const [east, north] of DIRECTIONS) {
    // With more nodes than this, not even a perfectly even cut would be better.
    const sides = minimumCut(cell, endsOf(cell, east, north), bestScore * (count / 2) ** 2 - 1);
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
 * By Menger's theorem, from the most paths between the ends that share no node. A path enters a node and then leaves
 * it. To enter a node that a path already uses is to push that path back, to leave the node before it another way.
 */
function minimumCut({ first, neighbours }: Cell, ends: Uint8Array, limit: number): Uint8Array | undefined {
  const count = ends.length;
  /** The node before this one on its path. */
  const before = new Int32Array(count).fill(UNUSED);
  /** The steps from a source to leaving a node, or 0; and the node that was entered to get there. */
  const steps = new Int32Array(count);
  const entry = new Int32Array(count);
  const entered = new Uint8Array(count);
  const queue = new Int32Array(count);
  const nextTry = new Int32Array(count);
  const trail: number[] = [];
  let size = 0;
  const enter = (node: number, step: number) => {
    entered[node] = 1;
    const left = before[node] === UNUSED ? node : before[node];
    if (left === FROM_SOURCE) return;
    steps[left] = step;
    entry[left] = node;
    nextTry[left] = first[node];
    queue[size++] = left;
  };

  // No path needs a source that has only sources round it, so those count as entered once and for all.
  const inner = new Uint8Array(count);
  const rim: number[] = [];
  for (let node = 0; node < count; node++) {
    if (ends[node] !== SOURCE) continue;
    let edge = first[node];
    while (edge < first[node + 1] && ends[neighbours[edge]] === SOURCE) edge++;
    if (edge < first[node + 1]) rim.push(node);
    else inner[node] = 1;
  }

  for (let found = true, paths = 0; found;) {
    steps.fill(0);
    entered.set(inner);
    size = 0;
    for (let i = 0; i < rim.length; i++) enter(rim[i], 1);
    const sinks: number[] = [];
    for (let i = 0; i < size; i++) {
      const node = queue[i];
      if (ends[node] === SINK) {
        sinks.push(node);
        continue;
      }
      if (!entered[node]) enter(node, steps[node] + 1);
      for (let edge = first[node]; edge < first[node + 1]; edge++) {
        if (!entered[neighbours[edge]]) enter(neighbours[edge], steps[node] + 1);
      }
    }
    found = sinks.length > 0;

    // Walks back from each sink, always to fewer steps and never to a node tried before, whose steps are made negative.
    for (const sink of sinks) {
      if (steps[sink] < 0) continue;
      steps[sink] *= -1;
      trail.push(sink);
      while (trail.length > 0) {
        const left = trail[trail.length - 1];
        const node = entry[left];
        if (ends[node] === SOURCE) {
          if (++paths >= limit) return undefined;
          for (let from = FROM_SOURCE, step; (step = trail.pop()) !== undefined; from = step) {
            before[entry[step]] = from === entry[step] ? UNUSED : from;
          }
        } else if (nextTry[left] > first[node + 1]) trail.pop();
        else {
          const edge = nextTry[left]++;
          const from = edge < first[node + 1] ? neighbours[edge] : node;
          if (steps[from] <= 0 || steps[from] >= -steps[left] || ends[from] === SINK) continue;
          steps[from] *= -1;
          trail.push(from);
        }
      }
    }
  }
  for (let node = 0; node < count; node++)
    entered[node] = inner[node] || steps[node] > 0 ? NEAR : entered[node] ? SEPARATOR : FAR;
  return entered;
}
