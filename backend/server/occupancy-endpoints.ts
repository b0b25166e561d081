import { shownTimeline } from "../traffic/shown-timeline.ts";
import { isShown } from "../traffic/suppression.ts";
import { datasetOf } from "./dataset.ts";
import { lineMeetsBox } from "./line-in-box.ts";
import { Occupancy, OccupancyQuery, Timeline, TimelineQuery } from "../protocol/occupancy.ts";
import { Id, writeTime } from "../protocol/values.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";
import type { Replay } from "../traffic/imports/replay.ts";
import { peaks } from "../traffic/peaks.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";

const dataset = Id.optional().describe("Asks about a data set of recorded traces, and not about the log");

/** The log as of a mark, or a data set. */
type Source = Pick<Replay, "at" | "during" | "visitPlans" | "finalUntil">;

export function occupancyEndpoints({ atlas, dispatcher, occupancy }: Traffic, imports?: ImportDesk): Endpoint[] {
  function asking<Answer>(
    name: string | undefined,
    knownAt: number | undefined,
    ask: (source: Source) => Promise<Answer>,
  ) {
    const recorded = datasetOf({ dataset: name, knownAt }, imports);
    if (recorded) return ask(recorded.replay);
    return occupancy.asKnown(knownAt, (mark) =>
      ask({
        at: (time, extent) => occupancy.at(time, extent, mark),
        during: (from, to, extent) => occupancy.during(from, to, extent, mark),
        visitPlans: (from, to, extent, visit) => occupancy.visitPlans(from, to, extent, mark, visit),
        finalUntil: mark.cti,
      }),
    );
  }

  return [
    endpoint(
      {
        method: "get",
        path: "/v1/occupancy",
        summary: "Vehicles on each segment at an instant",
        query: OccupancyQuery.safeExtend({ dataset }),
        answer: Occupancy,
      },
      ({ query: { at = dispatcher.now, knownAt, dataset, bbox, ...topic }, caller: { leastCount } }) => {
        const extent = atlas.segmentsOf(topic);
        return asking(dataset, knownAt, async (source) => {
          // The forms that one segment has had on different maps share its id, and so its count.
          const byId = new Map<string, number>();
          (await source.at(at, extent)).forEach((count, segment) => {
            if (count === 0 || extent?.has(segment) === false) return;
            if (bbox && !lineMeetsBox(atlas.lineOf(segment), bbox)) return;
            const id = atlas.idOf(segment);
            byId.set(id, (byId.get(id) ?? 0) + count);
          });
          return {
            at: writeTime(at),
            final: at < source.finalUntil,
            leastCount,
            segments: [...byId].filter(([, count]) => isShown(count, leastCount)).map(([id, count]) => ({ id, count })),
          };
        });
      },
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/occupancy/timeline",
        summary: "Vehicles on a segment, a road or the map over time",
        query: TimelineQuery.safeExtend({ dataset }),
        answer: Timeline,
      },
      ({ query: { from, to, knownAt, dataset, stepS, ...topic }, caller: { leastCount } }) => {
        const extent = atlas.segmentsOf(topic);
        return asking(dataset, knownAt, async (source) => {
          const all = await source.during(from, to, extent);
          const rows =
            extent || leastCount === undefined
              ? all.filter(({ payload }) => isShown(payload.count, leastCount))
              : await shownTimeline(
                  all,
                  (from, to, visit) => source.visitPlans(from, to, undefined, visit),
                  leastCount,
                );
          const exact = rows.map(({ start, end, payload }) => ({ start, end, count: payload.count }));
          const intervals = stepS ? peaks(exact, from, to, stepS * 1000) : exact;
          return {
            leastCount,
            finalUntil: writeTime(source.finalUntil),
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
