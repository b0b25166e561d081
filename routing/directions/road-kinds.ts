/** What a road is to a driver who has to recognise it. */
import type { RoadGraph } from "../graph/road-graph.ts";
import type { SegmentIndex } from "../graph/roads.ts";
import type { Signs } from "./manoeuvre.ts";

/** The rank of service roads. Beside a street, a driver sees them as entrances and not as ways on. */
const SERVICE_RANK = 1;

export const isLink = (graph: RoadGraph, segment: SegmentIndex) => graph.classOf(segment).endsWith("_link");
export const isFerry = (graph: RoadGraph, segment: SegmentIndex) => graph.classOf(segment) === "ferry";
export const isMinor = (graph: RoadGraph, segment: SegmentIndex) => graph.rankOf(segment) <= SERVICE_RANK;

export function isHighway(graph: RoadGraph, segment: SegmentIndex): boolean {
  const roadClass = graph.classOf(segment);
  return roadClass === "motorway" || roadClass === "trunk";
}

function listOf(text: string): string[] {
  return text.split(";").flatMap((item) => item.trim() || []);
}

/** Mappers differ on "A1" and "A 1", on capitals, and on the "de" of "Rua de Camões". */
const keyOf = (text: string) => text.replace(/ \p{Ll}{1,3}(?= )| /gu, "").toLowerCase();

export function shareRef(graph: RoadGraph, a: SegmentIndex, b: SegmentIndex): boolean {
  const [refs, others] = [graph.refOf(a), graph.refOf(b)];
  if (refs === "" || others === "") return false;
  return refs === others || listOf(keyOf(refs)).some((ref) => listOf(keyOf(others)).includes(ref));
}

/** Whether a driver would call the two one road. A highway goes by its number, whatever its bridges are named. */
export function isSameRoad(graph: RoadGraph, a: SegmentIndex, b: SegmentIndex): boolean {
  const [name, other] = [graph.streetNameOf(a), graph.streetNameOf(b)];
  if (name !== "" && (name === other || keyOf(name) === keyOf(other))) return true;
  if (shareRef(graph, a, b)) return !name || !other || isHighway(graph, b);
  return graph.wayIdOf(a) === graph.wayIdOf(b);
}

export function signsOf(graph: RoadGraph, segment: SegmentIndex): Signs {
  const halves = [graph.destinationRefOf(segment), graph.destinationOf(segment)];
  return {
    name: graph.streetNameOf(segment),
    ref: graph.refOf(segment) || undefined,
    destinations: halves.flatMap((half) => listOf(half).join(", ") || []).join(": ") || undefined,
    mode: isFerry(graph, segment) ? "ferry" : "driving",
  };
}
