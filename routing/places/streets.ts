/** From the many pieces that share a name, to the streets that a person would count. */
import { distanceM, METRES_PER_DEGREE, type Position } from "../graph/geo.ts";
import { positionOf } from "../graph/measure.ts";
import type { RoadGraph } from "../graph/road-graph.ts";
import type { Named } from "./gazetteer.ts";
import { wordsOf } from "./words.ts";

/** Pieces in the same or neighbouring squares of this size are one street. */
const SQUARE_M = 500;

/** Pieces are known by their middles, and a van may park round the corner. */
const RADIUS_M = { margin: 100, most: 1000 };

export interface Street extends Named {
  /** How far from `position` a door on it may be. */
  radiusM: number;
}

interface Piece extends Named {
  drivable?: boolean;
}

function* piecesOf(graph: RoadGraph): Iterable<Piece> {
  for (let segment = 0; segment < graph.segmentCount; segment++) {
    const name = graph.nameOf(segment);
    if (!name || (graph.oppositeOf(segment) ?? Infinity) < segment) continue;
    const position = positionOf({ segment, offsetM: graph.lengthOf(segment) / 2 }, graph);
    const ref = graph.refOf(segment);
    yield { name, position, aliases: ref ? ref.split(";") : undefined, drivable: true };
  }
}

export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

function* connected(pieces: Piece[]): Iterable<Piece[]> {
  const eastScale = Math.cos((pieces[0].position[1] * Math.PI) / 180);
  const line = (degrees: number) => Math.floor((degrees * METRES_PER_DEGREE) / SQUARE_M);
  const squares = groupBy(pieces, ({ position: [lon, lat] }) => `${line(lon * eastScale)},${line(lat)}`);
  for (const first of squares.keys()) {
    const found: Piece[][] = [];
    for (const open = [first]; open.length > 0;) {
      const key = open.pop() as string;
      const within = squares.get(key);
      if (!within) continue;
      squares.delete(key);
      found.push(within);
      const [x, y] = key.split(",").map(Number);
      for (const east of [-1, 0, 1]) for (const north of [-1, 0, 1]) open.push(`${x + east},${y + north}`);
    }
    yield found.flat();
  }
}

/** It is placed at its middle piece, and on one that a car can reach if it has any. */
function streetOf(pieces: Piece[]): Street {
  const drivable = pieces.filter((piece) => piece.drivable);
  const positions = (drivable.length > 0 ? drivable : pieces).map(({ position }) => position);
  const mean = (axis: number) => positions.reduce((sum, position) => sum + position[axis], 0) / positions.length;
  const centre: Position = [mean(0), mean(1)];
  const position = positions.reduce((best, one) => (distanceM(one, centre) < distanceM(best, centre) ? one : best));
  const furthestM = positions.reduce((most, one) => Math.max(most, distanceM(one, position)), 0);
  const radiusM = Math.min(RADIUS_M.most, RADIUS_M.margin + 10 * Math.round(furthestM / 10));
  return {
    name: pieces[0].name,
    position,
    radiusM,
    aliases: [...new Set(pieces.flatMap(({ aliases = [] }) => aliases))],
  };
}

/** The graph's named roads, together with other ways, such as those for walking. */
export function streetsOf(graph: RoadGraph, ways: readonly Named[]): Street[] {
  const byName = groupBy<Piece>([...piecesOf(graph), ...ways], ({ name }) => name);
  // Mappers write one street's name with and without its capitals and accents.
  const spellings = groupBy(byName.values(), ([{ name }]) => wordsOf(name).join(" ") || name);
  return [...spellings.values()].flatMap((pieces) => [...connected(pieces.flat())].map(streetOf));
}
