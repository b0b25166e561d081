import { setImmediate } from "node:timers/promises";
import { positionOf } from "../../routing/graph/measure.ts";
import { Problem } from "../protocol/problem.ts";
import { Departures, DeparturesRequest, Routes, RoutesRequest, type Suggestion } from "../protocol/trips.ts";
import { writeTime } from "../protocol/values.ts";
import { explain } from "../traffic/forecast/explain.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { checkDeparture } from "../trips/declare.ts";
import { MINUTE_MS, type Trip } from "../trips/trip.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";
import { detailsOf, roundPosition } from "./trip-view.ts";

const MOST_STEPS = 48;
/** A later departure has to save more than this to be the better one. */
const WORTH_WAITING_S = 15;

const seconds = (ms: number) => Math.round(ms / 1000);

/** Both ends of a window, and the whole minutes between them, thinned out evenly if they are many. */
function timesIn(from: number, to: number): number[] {
  const stepMs = Math.max(1, Math.ceil((to - from) / MOST_STEPS / MINUTE_MS)) * MINUTE_MS;
  const times = [from];
  for (let time = Math.floor(from / MINUTE_MS) * MINUTE_MS + stepMs; time < to; time += stepMs) times.push(time);
  return to > from ? [...times, to] : times;
}

export function suggestionEndpoints({ atlas, dispatcher, lookout }: Traffic): Endpoint[] {
  const explained = (trip: Trip) => explain(trip, lookout.forecast, dispatcher.situation());

  function suggestionOf(trip: Trip, acceptLanguage?: string): Suggestion {
    const { delayMs, delays, earliest, latest } = explained(trip);
    return {
      ...detailsOf(trip, { atlas, now: dispatcher.now, acceptLanguage }),
      delayS: seconds(delayMs),
      delays: delays.map(({ segment, delayMs, cause, incident }) => ({
        name: atlas.nameOf(segment),
        segment: atlas.idOf(segment),
        position: roundPosition(positionOf({ segment, offsetM: atlas.lengthOf(segment) / 2 }, atlas)),
        delayS: seconds(delayMs),
        cause,
        incident,
      })),
      arrival: { earliest: writeTime(earliest), latest: writeTime(latest) },
    };
  }

  return [
    endpoint(
      {
        method: "post",
        path: "/v1/routes",
        summary: "Plan a trip without booking it",
        body: RoutesRequest,
        answer: Routes,
      },
      ({ body: { alternatives, ...intent }, acceptLanguage }) => {
        return { routes: dispatcher.suggest(intent, alternatives).map((trip) => suggestionOf(trip, acceptLanguage)) };
      },
    ),
    endpoint(
      {
        method: "post",
        path: "/v1/routes/departures",
        summary: "The best time to leave within a window",
        body: DeparturesRequest,
        answer: Departures,
      },
      async ({ body: { from = dispatcher.now, to, ...intent } }) => {
        checkDeparture(from, "from", dispatcher.situation());
        checkDeparture(to, "to", dispatcher.situation());
        if (to < from) throw new Problem("invalid-request", `to: is before from, ${writeTime(from)}`);
        const departures: Departures["departures"] = [];
        let refusal: Problem | undefined;
        for (const departAt of timesIn(from, to)) {
          try {
            const [trip] = dispatcher.suggest({ ...intent, departAt }, 0);
            const { arriveAt } = trip.plan;
            const [durationS, delayS] = [arriveAt - departAt, explained(trip).delayMs].map(seconds);
            departures.push({ departAt: writeTime(departAt), arriveAt: writeTime(arriveAt), durationS, delayS });
          } catch (error) {
            // The way may be closed for only a part of the window.
            if (!(error instanceof Problem) || error.code !== "no-route") throw error;
            refusal = error;
          }
          await setImmediate();
        }
        const leastS = Math.min(...departures.map(({ durationS }) => durationS));
        const best = departures.find(({ durationS }) => durationS <= leastS + WORTH_WAITING_S);
        if (!best) throw refusal ?? new Problem("no-route", "destination: cannot be reached");
        return { best, departures };
      },
    ),
  ];
}
