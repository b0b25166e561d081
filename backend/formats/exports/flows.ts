/** Vehicles an hour on segments and through turns, with the same fields in CSV and in GeoJSON. */
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { writeTime } from "../../protocol/values.ts";
import type { SegmentEntry, TurnEntry } from "../../traffic/flows/census.ts";
import { csvOf, type Cell } from "./csv.ts";
import { featureCollectionOf, lineFeature, roundDegrees } from "./geojson.ts";

const TIMES = ["start", "end", "localStart"];
const FIGURES = ["basis", "modelledVph", "backgroundVph", "declaredVph", "measuredVph", "measuredKmh", "geh"];

/** Rows, each with the segments that it is drawn along. */
export interface FlowSheet {
  columns: string[];
  rows: AsyncIterable<[row: Record<string, Cell>, along: SegmentIndex[]]>;
}

function timesOf({ start, end }: SegmentEntry | TurnEntry, { localMs }: RoadGraph) {
  const localStart = writeTime(localMs(start)).slice(0, 19).replace("T", " ");
  return { start: writeTime(start), end: writeTime(end), localStart };
}

export const junctionIdOf = (graph: RoadGraph, approach: SegmentIndex) =>
  String(graph.tables.junctions.nodeId[graph.headOf(approach)]);

export function segmentSheet(entries: AsyncIterable<SegmentEntry>, graph: RoadGraph): FlowSheet {
  async function* rows(): FlowSheet["rows"] {
    for await (const entry of entries) {
      const { segment, comparison } = entry;
      const about = { segment: graph.idOf(segment), road: graph.nameOf(segment), class: graph.classOf(segment) };
      yield [{ ...timesOf(entry, graph), ...about, ...comparison }, [segment]];
    }
  }
  return { columns: [...TIMES, "segment", "road", "class", ...FIGURES], rows: rows() };
}

export function turnSheet(entries: AsyncIterable<TurnEntry>, graph: RoadGraph): FlowSheet {
  async function* rows(): FlowSheet["rows"] {
    for await (const entry of entries) {
      const { from, to, turn } = entry;
      yield [{ ...timesOf(entry, graph), junction: junctionIdOf(graph, from), ...turn }, [from, to]];
    }
  }
  const about = ["junction", "fromSegment", "fromRoad", "toSegment", "toRoad", "turn", "angle"];
  return { columns: [...TIMES, ...about, ...FIGURES], rows: rows() };
}

export function flowsCsv({ columns, rows }: FlowSheet, decimal: "point" | "comma") {
  async function* cells() {
    for await (const [row] of rows) yield row;
  }
  return csvOf(columns, cells(), decimal);
}

export function flowsGeoJson({ rows }: FlowSheet, graph: RoadGraph) {
  async function* features() {
    for await (const [row, along] of rows) {
      const line = along.flatMap((segment, index) => graph.lineOf(segment).slice(index === 0 ? 0 : 1));
      yield lineFeature(
        line.map((position) => position.map(roundDegrees)),
        row,
      );
    }
  }
  return featureCollectionOf(features());
}
