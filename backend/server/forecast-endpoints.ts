import type { Box } from "../../routing/graph/geo.ts";
import type { SegmentIndex } from "../../routing/graph/roads.ts";
import {
  Bottlenecks,
  BottlenecksQuery,
  ForecastQuery,
  ForecastSettings,
  Score,
  ScoreQuery,
  SegmentSpeeds,
} from "../protocol/forecast.ts";
import { Problem } from "../protocol/problem.ts";
import { tenths, writeTime } from "../protocol/values.ts";
import { WhatIf, WhatIfRequest } from "../protocol/what-if.ts";
import { bottlenecksOf } from "../traffic/forecast/bottlenecks.ts";
import { HORIZONS_MIN } from "../traffic/forecast/scorer.ts";
import { Survey } from "../traffic/forecast/survey.ts";
import type { Mark } from "../traffic/log.ts";
import { SharedAnswers } from "../traffic/shared-answers.ts";
import { isShown, shownCount, type LeastCount } from "../traffic/suppression.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { waitMsAt } from "../trips/closures.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../trips/trip.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";
import { lineMeetsBox } from "./line-in-box.ts";
import { roundPosition } from "./trip-view.ts";

/** An empty segment is listed if it is slowed by at least this much. */
const NOTABLE_MS = 3000;

const ratio = (sum: number, count: number) => (count > 0 ? Math.round((sum / count) * 1000) / 1000 : null);

export function forecastEndpoints({ atlas, dispatcher, occupancy, lookout, laboratory }: Traffic): Endpoint[] {
  const { roads } = atlas;
  const surveyOf = (mark: Mark, now: number, leastCount: LeastCount) =>
    new Survey(lookout.forecast, occupancy, atlas, mark, now, leastCount);
  const inBox = (segment: SegmentIndex, bbox?: Box) => !bbox || lineMeetsBox(roads.lineOf(segment), bbox);
  const jams = new SharedAnswers();
  const settings = () => ({ declaredShare: lookout.forecast.knowledge.data.declaredShare });

  return [
    endpoint(
      {
        method: "get",
        path: "/v1/forecast",
        summary: "Speeds and delays at an instant",
        query: ForecastQuery,
        answer: SegmentSpeeds,
      },
      ({ query: { at: asked, bbox, ...topic }, caller: { leastCount } }) => {
        const [extent, now, { forecast }] = [atlas.segmentsOf(topic), dispatcher.now, lookout];
        const at = asked ?? now;
        return occupancy.asKnown(undefined, async (mark) => {
          const [counts, travelMsOf] = await Promise.all([
            occupancy.at(at, extent, mark),
            surveyOf(mark, now, leastCount).travelTimesAt(at, extent),
          ]);
          const segments: SegmentSpeeds["segments"] = [];
          for (const segment of extent ?? counts.keys()) {
            if (atlas.isRetired(segment)) continue;
            const isTold = isShown(counts[segment], leastCount);
            const [count, travelMs] = isTold
              ? [counts[segment], travelMsOf(segment)]
              : [0, roads.freeFlowMsOf(segment)];
            const delayMs = Math.max(0, travelMs - roads.freeFlowMsOf(segment));
            const closed = waitMsAt(segment, at, { outlook: forecast }) > 0 || undefined;
            if (!((extent && isTold) || count > 0 || closed || delayMs >= NOTABLE_MS) || !inBox(segment, bbox))
              continue;
            segments.push({
              id: roads.idOf(segment),
              name: roads.nameOf(segment),
              count,
              estimatedCount: tenths(count * forecast.conditions.weight),
              travelS: tenths(travelMs / 1000),
              delayS: tenths(delayMs / 1000),
              kmh: tenths((roads.lengthOf(segment) * 3600) / travelMs),
              closed,
            });
          }
          const source = at < now ? ("history" as const) : ("forecast" as const);
          return { at: writeTime(at), source, madeAt: writeTime(forecast.madeAt), ...settings(), leastCount, segments };
        });
      },
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/forecast/bottlenecks",
        summary: "Jams, ranked by the time lost in them",
        query: BottlenecksQuery,
        answer: Bottlenecks,
      },
      ({ query, caller: { leastCount } }) => {
        const { bbox, limit, knownAt, mostSegments, ...span } = query;
        const now = Math.min(dispatcher.now, knownAt ?? Infinity);
        // Earlier forecasts are not kept, but the plans that they timed are.
        const forecastFrom = knownAt !== undefined && knownAt < dispatcher.now ? Infinity : now;
        const { from = span.to !== undefined && span.to <= now ? span.to - HOUR_MS : now, to = from + HOUR_MS } = span;
        if (to - from > DAY_MS)
          throw new Problem("invalid-request", `to: is over a day after from, ${writeTime(from)}`);
        const timeOf = (minute: number) => writeTime(Math.min(to, Math.max(from, minute * MINUTE_MS)));
        const answerAt = async (mark: Mark) => {
          const found = await bottlenecksOf(surveyOf(mark, forecastFrom, leastCount), roads, from, to);
          const shown = found
            .filter(({ segments }) => segments.some((segment) => inBox(segment, bbox)))
            .slice(0, limit);
          const bottlenecks = shown.map(({ segments, lostMs, peakMs, peak, first, last }) => {
            const listed = segments.slice(0, mostSegments);
            const lines = listed.map((segment) => roads.lineOf(segment).map(roundPosition));
            return {
              segment: roads.idOf(segments[0]),
              name: segments.map((segment) => roads.nameOf(segment)).find(Boolean) ?? "",
              position: lines[0][lines[0].length - 1],
              lostVehicleS: Math.round(lostMs / 1000),
              peakDelayS: Math.round(peakMs / 1000),
              peakAt: timeOf(peak),
              start: timeOf(first - 0.5),
              end: timeOf(last + 0.5),
              lengthM: Math.round(segments.reduce((sum, segment) => sum + roads.lengthOf(segment), 0)),
              segments: listed.map((segment) => roads.idOf(segment)),
              geometry: { type: "MultiLineString" as const, coordinates: lines },
            };
          });
          return { from: writeTime(from), to: writeTime(to), leastCount, bottlenecks };
        };
        return jams.get({ ...query, leastCount }, () => occupancy.asKnown(knownAt, answerAt));
      },
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/forecast/score",
        summary: "The forecast's error against what then happened",
        query: ScoreQuery,
        answer: Score,
      },
      ({ query: { to = dispatcher.now, from = Math.max(0, to - DAY_MS) }, caller: { leastCount } }) => ({
        leastCount,
        from: writeTime(from),
        to: writeTime(to),
        horizons: lookout.scorer.total(from, to).map((tally, horizon) => {
          const [passages, arrivals] = [tally.passages, tally.arrivals].map((count) => shownCount(count, leastCount));
          const takenMs = passages && tally.takenMs;
          return {
            aheadMin: HORIZONS_MIN[horizon],
            passages,
            travelTimeErrorS: ratio(tally.errorMs / 1000, passages),
            travelTimeError: ratio(tally.errorMs, takenMs),
            freeFlowError: ratio(tally.freeFlowErrorMs, takenMs),
            flowError: ratio(tally.flowError, passages),
            arrivals,
            arrivalErrorS: ratio(tally.arrivalErrorMs / 1000, arrivals),
          };
        }),
      }),
    ),
    endpoint(
      { method: "get", path: "/v1/forecast/settings", summary: "The declared share", answer: ForecastSettings },
      settings,
    ),
    endpoint(
      {
        method: "put",
        path: "/v1/forecast/settings",
        summary: "Set the declared share",
        body: ForecastSettings,
        answer: ForecastSettings,
      },
      ({ body }) => lookout.setDeclaredShare(body.declaredShare).then(settings),
    ),
    endpoint(
      {
        method: "post",
        path: "/v1/what-if",
        summary: "Try incidents, corrections or extra demand on a copy of the present state",
        body: WhatIfRequest,
        answer: WhatIf,
      },
      ({ body }) => laboratory.try(body),
    ),
  ];
}
