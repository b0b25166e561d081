import { groupRows, type GraphTables, type SegmentTables } from "../graph/tables.ts";

/**
 * A customizable contraction hierarchy over the junctions (Dibbelt, Strasser and Wagner): the shortcuts alone, which
 * hold for any weights. Junctions are numbered by rank, and each has arcs only to higher ranks, in rising order. The
 * first is to its parent, and all are to its ancestors.
 */
export interface Hierarchy {
  /** By junction. */
  rank: Int32Array;
  firstArc: Int32Array;
  arcHead: Int32Array;
  /** By segment: the arc between its two junctions. */
  arc: Int32Array;
}

/** By arc: the least cost from its lower end to its higher end, and back. */
export interface ArcWeights {
  up: Float64Array;
  down: Float64Array;
}

/** By segment: the ranks of its two junctions. */
export function endsByRank({ tail, head }: SegmentTables, rank: Int32Array): { lower: Int32Array; higher: Int32Array } {
  const [lower, higher] = [new Int32Array(tail.length), new Int32Array(tail.length)];
  for (let segment = 0; segment < tail.length; segment++) {
    lower[segment] = Math.min(rank[tail[segment]], rank[head[segment]]);
    higher[segment] = Math.max(rank[tail[segment]], rank[head[segment]]);
  }
  return { lower, higher };
}

export function buildHierarchy({ segments }: GraphTables, rank: Int32Array): Hierarchy {
  const count = rank.length;
  const { lower, higher } = endsByRank(segments, rank);
  const own = groupRows(lower, count);
  const firstArc = new Int32Array(count + 1);
  const arc = new Int32Array(lower.length);
  const [firstChild, nextSibling, addedTo] = [0, 0, 0].map(() => new Int32Array(count).fill(-1));
  const arcTo = new Int32Array(count);
  let arcHead = new Int32Array(4 * count);
  let end = 0;
  // Contracting a junction joins all its higher neighbours. It is enough to hand them to the lowest of them.
  for (let node = 0; node < count; node++) {
    if (arcHead.length < end + count) {
      const longer = new Int32Array(2 * arcHead.length);
      longer.set(arcHead);
      arcHead = longer;
    }
    for (let i = own.first[node]; i < own.first[node + 1]; i++) {
      const head = higher[own.rows[i]];
      if (addedTo[head] !== node) addedTo[(arcHead[end++] = head)] = node;
    }
    for (let child = firstChild[node]; child >= 0; child = nextSibling[child]) {
      for (let i = firstArc[child] + 1; i < firstArc[child + 1]; i++) {
        if (addedTo[arcHead[i]] !== node) addedTo[(arcHead[end++] = arcHead[i])] = node;
      }
    }
    const start = firstArc[node];
    firstArc[node + 1] = end;
    if (end === start) continue;
    if (end - start > 1) arcHead.subarray(start, end).sort();
    nextSibling[node] = firstChild[arcHead[start]];
    firstChild[arcHead[start]] = node;
    for (let i = start; i < end; i++) arcTo[arcHead[i]] = i;
    for (let i = own.first[node]; i < own.first[node + 1]; i++) arc[own.rows[i]] = arcTo[higher[own.rows[i]]];
  }
  return { rank, firstArc, arcHead: arcHead.slice(0, end), arc };
}

/** Gives every arc its weight, from the weight of each segment. */
export function customize({ segments }: GraphTables, hierarchy: Hierarchy, weights: Float64Array): ArcWeights {
  const { rank, firstArc, arcHead, arc } = hierarchy;
  const up = new Float64Array(arcHead.length).fill(Infinity);
  const down = up.slice();
  for (let segment = 0; segment < weights.length; segment++) {
    const side = rank[segments.tail[segment]] < rank[segments.head[segment]] ? up : down;
    side[arc[segment]] = Math.min(side[arc[segment]], weights[segment]);
  }
  const weighted = { up, down };
  for (let node = 0; node < rank.length; node++)
    relaxTriangles(firstArc[node], firstArc[node + 1], hierarchy, weighted);
  return weighted;
}

/** Any two arcs of a junction make a way round the arc between their heads. */
function relaxTriangles(start: number, end: number, { firstArc, arcHead }: Hierarchy, { up, down }: ArcWeights): void {
  for (let low = start; low < end - 1; low++) {
    const upLow = up[low];
    const downLow = down[low];
    let top = firstArc[arcHead[low]];
    for (let high = low + 1; high < end; high++, top++) {
      const head = arcHead[high];
      while (arcHead[top] !== head) top++;
      const upward = downLow + up[high];
      const downward = down[high] + upLow;
      if (upward < up[top]) up[top] = upward;
      if (downward < down[top]) down[top] = downward;
    }
  }
}
