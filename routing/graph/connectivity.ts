import { reversedTurns, type GraphTables } from "./tables.ts";

/** Bits of `Connectivity.reach`. */
export const REACHES_CORE = 1;
export const REACHED_FROM_CORE = 2;

/** Public roads that all reach each other are a core if they are this long, or half as long as the longest such set. */
const CORE_M = 100_000;

/** How each segment hangs together with the rest, for one class of vehicle. */
export interface Connectivity {
  reach: Uint8Array;
  /**
   * Roads outside the cores form zones where they touch: an estate, a car park, and all that lies behind its gate. A
   * trip may use the local-only roads of the zones that its waypoints are in. Zero in a core.
   */
  zone: Int32Array;
}

export function connectivityOf(tables: GraphTables, classBit: number): Connectivity {
  const { segments, turns } = tables;
  const stateCount = turns.segment.length;
  const component = strongComponents(tables, classBit);
  const [sizes, lengthsM] = [new Int32Array(stateCount), new Float64Array(stateCount)];
  let longestM = 0;
  for (let state = 0; state < stateCount; state++) {
    const lengthM = (lengthsM[component[state]] += segments.lengthM[turns.segment[state]]);
    if (++sizes[component[state]] > 1) longestM = Math.max(longestM, lengthM);
  }
  const core: number[] = [];
  const inCore = new Uint8Array(segments.head.length);
  for (let state = 0; state < stateCount; state++) {
    if (sizes[component[state]] < 2 || lengthsM[component[state]] < Math.min(CORE_M, longestM / 2)) continue;
    core.push(state);
    inCore[turns.segment[state]] = 1;
  }

  const reach = new Uint8Array(segments.head.length);
  const flood = (bit: number, first: Int32Array, turnAt: Int32Array | undefined, farEnd: Int32Array) => {
    const seen = new Uint8Array(stateCount);
    const stack = core.slice();
    for (const state of core) seen[state] = 1;
    for (let state; (state = stack.pop()) !== undefined;) {
      reach[turns.segment[state]] |= bit;
      for (let i = first[state]; i < first[state + 1]; i++) {
        const turn = turnAt ? turnAt[i] : i;
        if (!(turns.lastResortClasses[turn] & classBit) || seen[farEnd[turn]]) continue;
        seen[farEnd[turn]] = 1;
        stack.push(farEnd[turn]);
      }
    }
  };
  const { into, from } = reversedTurns(turns);
  flood(REACHED_FROM_CORE, turns.first, undefined, turns.to);
  flood(REACHES_CORE, into.first, into.rows, from);

  // A map of one-way roads may have no core at all. Then nothing is an island, and only local roads form zones.
  if (core.length === 0) {
    reach.fill(REACHES_CORE | REACHED_FROM_CORE);
    segments.localClasses.forEach((local, segment) => (inCore[segment] = local & classBit ? 0 : 1));
  }
  return { reach, zone: zonesOf(tables, classBit, inCore) };
}

function zonesOf({ segments, junctions }: GraphTables, classBit: number, inCore: Uint8Array): Int32Array {
  const parent = junctions.exitRef.map((_, junction) => junction);
  const rootOf = (junction: number): number => {
    while (parent[junction] !== junction) junction = parent[junction] = parent[parent[junction]];
    return junction;
  };
  const zoned = (segment: number) => !inCore[segment] && segments.classes[segment] & classBit;
  segments.head.forEach((head, segment) => {
    if (zoned(segment)) parent[rootOf(head)] = rootOf(segments.tail[segment]);
  });
  return segments.head.map((head, segment) => (zoned(segment) ? rootOf(head) + 1 : 0));
}

/** Tarjan's algorithm over the turns onto public roads. A component is named by one of its states. */
function strongComponents({ segments, turns }: GraphTables, classBit: number): Int32Array {
  const stateCount = turns.segment.length;
  const component = new Int32Array(stateCount).fill(-1);
  const [visit, low] = [new Int32Array(stateCount), new Int32Array(stateCount)];
  const nextTurn = turns.first.slice();
  const [calls, open]: number[][] = [[], []];
  let visits = 0;
  for (let root = 0; root < stateCount; root++) {
    if (visit[root] === 0) calls.push(root);
    while (calls.length > 0) {
      const state = calls[calls.length - 1];
      if (visit[state] === 0) {
        visit[state] = low[state] = ++visits;
        open.push(state);
      }
      if (nextTurn[state] < turns.first[state + 1]) {
        const turn = nextTurn[state];
        const next = turns.to[turn];
        if (turns.lastResortClasses[turn] & ~segments.localClasses[turns.segment[next]] & classBit) {
          if (visit[next] === 0) {
            calls.push(next);
            continue;
          }
          if (component[next] < 0) low[state] = Math.min(low[state], low[next]);
        }
        nextTurn[state]++;
        continue;
      }
      calls.pop();
      if (low[state] === visit[state]) while (component[state] < 0) component[open.pop()!] = state;
    }
  }
  return component;
}
