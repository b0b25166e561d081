import { wrapDegrees } from "../graph/geo.ts";
import { centreOf } from "../graph/spatial-index.ts";
import { BACKWARD, groupRows, type GraphTables, type JunctionIndex } from "../graph/tables.ts";
import { UNITS_PER_DEGREE } from "../osm/elements.ts";
import { endsByRank } from "./hierarchy.ts";
import { ShrinkingGraph } from "./shrinking-graph.ts";
import { bisect, FAR, NEAR, SEPARATOR, type Cell } from "./separator.ts";

/** Junctions with so few neighbours go first. That adds no edges, and leaves a fraction of the map to cut. */
const SIMPLE_DEGREE = 3;
/** A cell this small is not cut again: fewest neighbours first is as good there, and quicker. */
const SMALL_CELL = 400;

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
    if (!sides) return junctions.forEach((one) => inCells.push(one));
    for (const side of [NEAR, FAR]) dissect(...partOf(cell, junctions, sides, side));
    for (let node = 0; node < sides.length; node++) if (sides[node] === SEPARATOR) separators.push(junctions[node]);
  };
  dissect(cellOf(tables, graph, left), left);

  graph.contract(Int32Array.from(inCells), Infinity);
  for (const junction of separators) graph.rank[junction] = graph.contracted++;
  return inPostorder(tables, graph.rank);
}

/** Ranks for the same hierarchy, with each junction right after those below it, and so near them in memory. */
function inPostorder({ segments }: GraphTables, rank: Int32Array): Int32Array {
  const count = rank.length;
  const { lower, higher } = endsByRank(segments, rank);
  const edges = groupRows(higher, count);
  // Liu's algorithm for the elimination tree. `top` short-cuts the climb to the highest ancestor known so far.
  const [parent, top] = [new Int32Array(count).fill(-1), new Int32Array(count).fill(-1)];
  const size = new Int32Array(count).fill(1);
  for (let node = 0; node < count; node++) {
    for (let i = edges.first[node]; i < edges.first[node + 1]; i++) {
      for (let below = lower[edges.rows[i]], next; below >= 0 && below !== node; below = next) {
        next = top[below];
        top[below] = node;
        if (next >= 0) continue;
        parent[below] = node;
        size[node] += size[below];
      }
    }
  }
  const [place, free] = [new Int32Array(count), new Int32Array(count + 1)];
  free[0] = count;
  for (let node = count - 1; node >= 0; node--) {
    place[node] = free[node + 1] = free[parent[node] + 1] - 1;
    free[parent[node] + 1] -= size[node];
  }
  return rank.map((node) => place[node]);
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
