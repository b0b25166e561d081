import { MapSegments, MapSummary, Segment } from "../protocol/map.ts";
import type { Atlas } from "../traffic/atlas.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";
import { roundMetres, roundPosition } from "./trip-view.ts";

export type MapLabel = Pick<MapSummary, "name" | "demo" | "backdrops">;

function columnsOf({ roads }: Atlas): MapSegments {
  const columns: MapSegments = { ids: [], names: [], classes: [], lines: [], opposites: [] };
  for (let segment = 0; segment < roads.segmentCount; segment++) {
    const details = roads.describe(segment);
    columns.ids.push(details.id);
    columns.names.push(details.name);
    columns.classes.push(details.class);
    columns.lines.push(details.line.flatMap(roundPosition));
    columns.opposites.push(roads.oppositeOf(segment) ?? -1);
  }
  return columns;
}

export function mapEndpoints(atlas: Atlas, label: MapLabel): Endpoint[] {
  const { bounds, segmentCount, timeZone, drivingSide } = atlas.roads;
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
      () => columnsOf(atlas),
    ),
    endpoint({ method: "get", path: "/v1/segments/:id", summary: "A segment", answer: Segment }, ({ id }) => {
      const [segment] = atlas.segmentsOf({ segment: id }) ?? [];
      const { line, lengthM, ...details } = atlas.describe(segment);
      const geometry = { type: "LineString" as const, coordinates: line.map(roundPosition) };
      return { ...details, lengthM: roundMetres(lengthM), geometry };
    }),
  ];
}
