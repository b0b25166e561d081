import type { Tally } from "../osm/extract.ts";
import type { MapFormat } from "../osm/read-file.ts";
import { ROAD_CLASSES } from "../osm/road-classes.ts";
import { REACHED_FROM_CORE, REACHES_CORE } from "./connectivity.ts";
import type { Box, Position } from "./geo.ts";
import type { RoadGraph } from "./road-graph.ts";

/** What an import read, skipped and left disconnected. Plain JSON. */
export interface ImportReport {
  format: MapFormat;
  bounds: Box;
  timeZone: string;
  drivingSide: "left" | "right";
  /** Which of the two came from where the map is, and not from an option. */
  inferred: { timeZone: boolean; drivingSide: boolean };
  /** In the file. */
  read: { nodes: number; ways: number; restrictions: number };
  /** In the graph. `km` counts a two-way road once. */
  kept: {
    ways: number;
    junctions: number;
    segments: number;
    turns: number;
    restrictions: number;
    km: number;
    segmentsByClass: Tally;
  };
  /** By reason. */
  skipped: { ways: Tally; restrictions: Tally };
  /** Ways that were split because they name nodes that are not in the file or the box, and how many such nodes. */
  gaps: { ways: number; missingNodes: number };
  /** Conditions on access that are not times, such as `wet`. They are ignored. */
  unreadConditions: number;
  /** A car's segments that have no way to the main network, no way from it, or neither, with the largest islands. */
  disconnected: { segments: number; noWayOut: number; noWayIn: number; islands: number; largestIslands: Island[] };
}

export interface Island {
  segments: number;
  /** One of its segments, and where that begins. */
  segment: string;
  position: Position;
}

const ISLANDS_LISTED = 5;

export function measureRoads(graph: RoadGraph): { km: number; segmentsByClass: Tally } {
  const { lengthM, opposite, roadClass } = graph.tables.segments;
  const counts = new Int32Array(ROAD_CLASSES.length);
  let metres = 0;
  for (let segment = 0; segment < graph.segmentCount; segment++) {
    counts[roadClass[segment]]++;
    if (opposite[segment] < segment) metres += lengthM[segment];
  }
  const byClass = ROAD_CLASSES.map(({ name }, row) => [name, counts[row]] as const).filter(([, count]) => count > 0);
  return { km: Math.round(metres / 100) / 10, segmentsByClass: Object.fromEntries(byClass) };
}

export function findDisconnected(graph: RoadGraph, reach: Uint8Array, zone: Int32Array): ImportReport["disconnected"] {
  let [segments, noWayOut, noWayIn] = [0, 0, 0];
  const islands = new Map<number, { segments: number; first: number }>();
  for (let segment = 0; segment < graph.segmentCount; segment++) {
    if (reach[segment] === (REACHES_CORE | REACHED_FROM_CORE) || !graph.allows(segment)) continue;
    segments++;
    if (reach[segment] === REACHED_FROM_CORE) noWayOut++;
    else if (reach[segment] === REACHES_CORE) noWayIn++;
    else {
      const island = islands.get(zone[segment]) ?? { segments: 0, first: segment };
      island.segments++;
      islands.set(zone[segment], island);
    }
  }
  const largestIslands = [...islands.values()]
    .sort((a, b) => b.segments - a.segments)
    .slice(0, ISLANDS_LISTED)
    .map(({ segments, first }) => ({ segments, segment: graph.idOf(first), position: graph.lineOf(first)[0] }));
  return { segments, noWayOut, noWayIn, islands: islands.size, largestIslands };
}
