import { bansOf } from "./graph/bans.ts";
import { buildNetwork } from "./graph/build-network.ts";
import { buildTurns } from "./graph/build-turns.ts";
import { cutWays } from "./graph/cut-ways.ts";
import type { Box } from "./graph/geo.ts";
import { findDisconnected, measureRoads, type ImportReport } from "./graph/import-report.ts";
import { inferDrivingSide, inferTimeZone } from "./graph/locale.ts";
import { RoadGraph } from "./graph/road-graph.ts";
import { boundsOf, buildSpatialIndex } from "./graph/spatial-index.ts";
import type { GraphTables } from "./graph/tables.ts";
import { Extract, type Tally } from "./osm/extract.ts";
import { ContentError } from "./osm/map-error.ts";
import { readMapFile } from "./osm/read-file.ts";
import { prepareSearch, type SearchTables } from "./search/router.ts";

/** The options that change what is prepared. */
export interface ImportOptions {
  bbox?: Box;
  /** An IANA name. Default, as for the side: inferred from where the roads are. */
  timeZone?: string;
  drivingSide?: "left" | "right";
}

/** `share` is how much of that stage is done, from 0 to 1. */
export type OnProgress = (stage: string, share: number) => void;

export interface PreparedMap {
  graph: GraphTables;
  search: SearchTables;
  report: ImportReport;
}

const sum = (tally: Tally) => Object.values(tally).reduce((total, count) => total + count, 0);

/** The whole import, from a file to all that a router needs. */
export async function prepareMap(
  file: string,
  bytes: number,
  options: ImportOptions,
  onProgress: OnProgress,
): Promise<PreparedMap> {
  const { tables, facts } = await importGraph(file, bytes, options, onProgress);
  onProgress("preparing routes", 0);
  const search = prepareSearch(tables);
  const graph = new RoadGraph(tables);
  const { read, skipped } = facts;
  const report: ImportReport = {
    ...facts,
    bounds: tables.bounds,
    timeZone: tables.timeZone,
    drivingSide: tables.drivingSide,
    inferred: { timeZone: !options.timeZone, drivingSide: !options.drivingSide },
    kept: {
      ways: read.ways - sum(skipped.ways),
      junctions: graph.junctionCount,
      segments: graph.segmentCount,
      turns: tables.turns.to.length,
      restrictions: read.restrictions - sum(skipped.restrictions),
      ...measureRoads(graph),
    },
    disconnected: findDisconnected(graph, search.car.reach, search.car.zone),
  };
  onProgress("preparing routes", 1);
  return { graph: tables, search, report };
}

/** Apart from `prepareMap`, so that the file's elements can be freed before the hierarchy is built. */
async function importGraph(file: string, bytes: number, options: ImportOptions, onProgress: OnProgress) {
  const extract = new Extract(options.bbox);
  const readFile = () => readMapFile(file, extract, (read) => onProgress("reading the map", Math.min(1, read / bytes)));
  onProgress("reading the map", 0);
  const format = await readFile();
  if (extract.droppedTooSoon) {
    extract.rewind();
    await readFile();
  }
  onProgress("reading the map", 1);

  onProgress("building the road graph", 0);
  const { stretches, waysWithGaps, missingNodes } = cutWays(extract);
  if (stretches.length === 0) throw new ContentError(whyNoRoads(extract, options.bbox));
  const network = buildNetwork(extract, stretches);
  onProgress("building the road graph", 0.5);
  const timeZone = options.timeZone ?? inferTimeZone(network.stretches);
  const drivingSide = options.drivingSide ?? inferDrivingSide(network.stretches);
  const turns = buildTurns(network, bansOf(network, extract.restrictions, extract.skipped.restrictions), drivingSide);
  const bounds = boundsOf(network.stretches);
  const spatialIndex = buildSpatialIndex(network.stretches, bounds);
  onProgress("building the road graph", 1);

  const tables: GraphTables = { ...network, turns, spatialIndex, bounds, timeZone, drivingSide };
  let unreadConditions = 0;
  for (const { rules } of extract.ways.values()) unreadConditions += rules.unreadConditions;
  const { read, skipped } = extract;
  return { tables, facts: { format, read, skipped, gaps: { ways: waysWithGaps, missingNodes }, unreadConditions } };
}

function whyNoRoads({ read, skipped, ways }: Extract, bbox: Box | undefined): string {
  if (read.ways > 0 && read.nodes === 0) return 'has ways but none of their nodes. In Overpass, ask with "out geom;"';
  if (bbox && (ways.size > 0 || skipped.ways["outside the box"])) {
    return `has no roads inside the box ${bbox.join(",")}, which is read as west, south, east, north`;
  }
  const reasons = Object.entries(skipped.ways).map(([reason, count]) => `${reason}: ${count}`);
  return read.ways === 0
    ? "has no roads: there are no ways in it"
    : `has no roads to drive on. Ways skipped, ${reasons.join("; ")}`;
}
