import { ALL_CLASSES } from "../osm/access.ts";
import { count, type Extract, type Way } from "../osm/extract.ts";

/** The part of a way between two junctions. */
export interface Stretch {
  way: Way;
  /** Rows of the extract's nodes. */
  nodes: number[];
}

export interface Cuts {
  /** Sorted by way id, so that the graph does not depend on the order of the file. */
  stretches: Stretch[];
  /** Ways that name a node that the map lacks, and how many such nodes there are. */
  waysWithGaps: number;
  missingNodes: number;
}

/** Cuts ways at gaps, junctions and barriers, and wherever else it takes to give each segment its own id. */
export function cutWays(extract: Extract): Cuts {
  const missing = new Set<number>();
  const runs: Stretch[] = [];
  let waysWithGaps = 0;
  for (const way of [...extract.ways.values()].sort((a, b) => a.id - b.id)) {
    const runsBefore = runs.length;
    let nodes: number[] = [];
    let hasGap = false;
    for (const id of way.nodes) {
      const row = extract.nodes.rowOf(id);
      if (row < 0) {
        if (nodes.length > 1) runs.push({ way, nodes });
        nodes = [];
        if (Number.isNaN(id)) continue;
        missing.add(id);
        hasGap = true;
      } else if (nodes.length === 0 || row !== nodes[nodes.length - 1]) nodes.push(row);
    }
    if (nodes.length > 1) runs.push({ way, nodes });
    if (runs.length === runsBefore) count(extract.skipped.ways, "fewer than two nodes in the map");
    else if (hasGap) waysWithGaps++;
  }

  // 0: on no road; 1: inside one road; 2: a junction.
  const role = new Uint8Array(extract.nodes.count);
  for (const { nodes } of runs) {
    for (const node of nodes) role[node] = role[node] === 0 ? 1 : 2;
    role[nodes[0]] = role[nodes[nodes.length - 1]] = 2;
  }
  for (const [node, rules] of extract.nodeRules) {
    if (rules.classes !== ALL_CLASSES || rules.localClasses !== 0 || rules.timed) role[node] = 2;
  }
  for (const { viaNode } of extract.restrictions) {
    const node = viaNode === undefined ? -1 : extract.nodes.rowOf(viaNode);
    if (node >= 0) role[node] = 2;
  }

  const stretches: Stretch[] = [];
  /** By node: the last way, counted from 1, that passed it. */
  const passedBy = new Int32Array(role.length);
  for (let first = 0, last = 0; first < runs.length; first = last) {
    const { way } = runs[first];
    const parts: Stretch[] = [];
    let repeats = false;
    for (; last < runs.length && runs[last].way === way; last++) {
      const { nodes } = runs[last];
      for (let from = 0, to = 0; to < nodes.length; to++) {
        if (role[nodes[to]] !== 2) continue;
        repeats ||= passedBy[nodes[to]] === first + 1;
        passedBy[nodes[to]] = first + 1;
        if (to > 0) parts.push({ way, nodes: nodes.slice(from, (from = to) + 1) });
      }
    }
    for (const part of repeats ? withOwnIds(way, parts) : parts) stretches.push(part);
  }
  return { stretches, waysWithGaps, missingNodes: missing.size };
}

/** Cuts the loops and parallel parts of a way that passes a junction twice, and drops what it merely retraces. */
function withOwnIds(way: Way, parts: Stretch[]): Stretch[] {
  const taken = new Set<string>();
  const claim = (nodes: number[]): Stretch[] => {
    const [from, to] = [nodes[0], nodes[nodes.length - 1]];
    const key = way.rules.forward && way.rules.backward && from > to ? `${to}:${from}` : `${from}:${to}`;
    if (from !== to && !taken.has(key)) {
      taken.add(key);
      return [{ way, nodes }];
    }
    const middle = nodes.length >> 1;
    return nodes.length > 2 ? [...claim(nodes.slice(0, middle + 1)), ...claim(nodes.slice(middle))] : [];
  };
  // A part with no inner node cannot be cut again, so it has the first claim to its id.
  return parts.toSorted((a, b) => a.nodes.length - b.nodes.length).flatMap(({ nodes }) => claim(nodes));
}
