import { lineMeetsBox } from "./line-in-box.ts";
import { Occupancy, OccupancyQuery, Timeline, TimelineQuery } from "../protocol/occupancy.ts";
import { writeTime } from "../protocol/values.ts";
import { peaks } from "../traffic/peaks.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";

export function occupancyEndpoints({ atlas, dispatcher, occupancy }: Traffic): Endpoint[] {
  return [
    endpoint(
      {
        method: "get",
        path: "/v1/occupancy",
        summary: "Vehicles on each segment at an instant",
        query: OccupancyQuery,
        answer: Occupancy,
      },
      ({ query: { at = dispatcher.now, knownAt, bbox, ...topic } }) => {
        const extent = atlas.segmentsOf(topic);
        return occupancy.asKnown(knownAt, async (mark) => {
          // The forms that one segment has had on different maps share its id, and so its count.
          const byId = new Map<string, number>();
          (await occupancy.at(at, extent, mark)).forEach((count, segment) => {
            if (count === 0 || extent?.has(segment) === false) return;
            if (bbox && !lineMeetsBox(atlas.lineOf(segment), bbox)) return;
            const id = atlas.idOf(segment);
            byId.set(id, (byId.get(id) ?? 0) + count);
          });
          return { at: writeTime(at), final: at < mark.cti, segments: [...byId].map(([id, count]) => ({ id, count })) };
        });
      },
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/occupancy/timeline",
        summary: "Vehicles on a segment, a road or the map over time",
        query: TimelineQuery,
        answer: Timeline,
      },
      ({ query: { from, to, knownAt, stepS, ...topic } }) => {
        const extent = atlas.segmentsOf(topic);
        return occupancy.asKnown(knownAt, async (mark) => {
          const rows = await occupancy.during(from, to, extent, mark);
          const exact = rows.map(({ start, end, payload }) => ({ start, end, count: payload.count }));
          const intervals = stepS ? peaks(exact, from, to, stepS * 1000) : exact;
          return {
            finalUntil: writeTime(mark.cti),
            intervals: intervals.map(({ start, end, count }) => ({
              start: writeTime(start),
              end: writeTime(end),
              count,
            })),
          };
        });
      },
    ),
  ];
}
