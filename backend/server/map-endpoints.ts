import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { MapSegments, MapSummary, Segment } from "../protocol/map.ts";
import type { Atlas } from "../traffic/atlas.ts";
import { inSlices } from "../traffic/imports/slices.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";
import { roundMetres, roundPosition } from "./trip-view.ts";

export type MapLabel = Pick<MapSummary, "name" | "demo" | "backdrops">;

/** A city has 100,000 segments, so it pauses after each. */
function* columnsOf({ roads }: Atlas): Generator<void, MapSegments> {
  const columns: MapSegments = { ids: [], names: [], classes: [], lines: [], opposites: [] };
  for (let segment = 0; segment < roads.mappedCount; segment++) {
    columns.ids.push(roads.idOf(segment));
    columns.names.push(roads.nameOf(segment));
    columns.classes.push(roads.classOf(segment));
    columns.lines.push(roads.lineOf(segment).flatMap(roundPosition));
    columns.opposites.push(roads.mapped.segments.opposite[segment]);
    yield;
  }
  return columns;
}

/** Each field is there only where it has something to say. */
function rulesOf(segment: SegmentIndex, roads: RoadGraph): Pick<Segment, "greenShare" | "barred" | "bannedTurns"> {
  const banned = roads.leavingEndOf(segment).filter((next) => roads.isTurnBanned(segment, next));
  return {
    greenShare: roads.hasSignal(segment) ? roads.greenShareOf(segment) : undefined,
    barred: roads.isBarred(segment) || undefined,
    bannedTurns: banned.length > 0 ? banned.map((next) => roads.idOf(next)) : undefined,
  };
}

export function mapEndpoints(atlas: Atlas, label: MapLabel): Endpoint[] {
  const { bounds, mappedCount: segmentCount, timeZone, drivingSide } = atlas.roads;
  return [
    endpoint({ method: "get", path: "/v1/map", summary: "The map in use", answer: MapSummary }, () => {
      return { ...label, bounds, segmentCount, timeZone, drivingSide, attribution: "© OpenStreetMap contributors" };
    }),
    endpoint(
      {
        method: "get",
        path: "/v1/map/segments",
        summary: "Every segment, for drawing",
        answer: MapSegments,
        unchanging: true,
      },
      () => inSlices(columnsOf(atlas)),
    ),
    endpoint({ method: "get", path: "/v1/segments/:id", summary: "A segment", answer: Segment }, ({ id }) => {
      const [segment] = atlas.segmentsOf({ segment: id }) ?? [];
      const { line, lengthM, ...details } = atlas.describe(segment);
      const geometry = { type: "LineString" as const, coordinates: line.map(roundPosition) };
      const rules = atlas.isRetired(segment) ? undefined : rulesOf(segment, atlas.roads);
      return { ...details, lengthM: roundMetres(lengthM), ...rules, geometry };
    }),
  ];
}
