import { parse, Problem } from "../protocol/problem.ts";
import {
  BatchRequest,
  BatchResults,
  DetailQuery,
  Intent,
  MOST_IN_BATCH,
  Report,
  RevisionsQuery,
  Trip,
  TripPage,
  TripQuery,
  TripsQuery,
} from "../protocol/trips.ts";
import { writeTime } from "../protocol/values.ts";
import { unknownTrip } from "../traffic/dispatcher.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { OwnedIntent } from "../trips/trip.ts";
import type { Caller } from "./access/caller.ts";
import type { Keyring } from "./access/keyring.ts";
import { Created, endpoint, type Call, type Endpoint } from "./endpoint.ts";
import { detailsOf, summaryOf, type Viewing } from "./trip-view.ts";

const VIEWS = { summary: summaryOf, full: detailsOf };

const owned = (intent: Intent, { owner }: Caller): OwnedIntent => (owner === undefined ? intent : { ...intent, owner });

function intentOrProblem(body: unknown, index: number, caller: Caller): Intent | Problem {
  try {
    return owned(parse(Intent, body, `trips[${index}]`), caller);
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}

export function tripEndpoints({ atlas, dispatcher, occupancy, trips }: Traffic, keyring?: Keyring): Endpoint[] {
  const viewing = ({ acceptLanguage }: Call<unknown, unknown>): Viewing => ({
    atlas,
    now: dispatcher.now,
    acceptLanguage,
  });

  return [
    endpoint(
      { method: "post", path: "/v1/trips", summary: "Book a trip", body: Intent, answer: Trip, creates: true },
      async (call) => {
        const { trip, created } = await dispatcher.book(owned(call.body, call.caller));
        const details = { ...detailsOf(trip, viewing(call)), token: keyring?.tokenFor(call.caller, trip) };
        return created ? new Created(`/v1/trips/${encodeURIComponent(trip.id)}`, details) : details;
      },
    ),
    endpoint(
      {
        method: "post",
        path: "/v1/trips/batch",
        summary: "Book trips in order",
        query: DetailQuery,
        body: BatchRequest,
        answer: BatchResults,
      },
      async (call) => {
        const { length } = call.body.trips;
        if (length > MOST_IN_BATCH)
          throw new Problem("too-large", `trips: ${length} were sent; the limit is ${MOST_IN_BATCH}`);
        const results = await dispatcher.bookAll(
          call.body.trips.map((body, index) => intentOrProblem(body, index, call.caller)),
        );
        const view = viewing(call);
        return {
          results: results.map((result) =>
            result instanceof Problem
              ? { error: result.toJSON() }
              : Object.assign(VIEWS[call.query.detail](result.trip, view), {
                  token: keyring?.tokenFor(call.caller, result.trip),
                }),
          ),
        };
      },
    ),
    endpoint(
      { method: "get", path: "/v1/trips", summary: "List trips", query: TripsQuery, answer: TripPage },
      async (call) => {
        const view = viewing(call);
        const page = await trips.list(call.query, view.now, call.caller.owner);
        return { ...page, trips: page.trips.map((trip) => VIEWS[call.query.detail](trip, view)) };
      },
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/trips/:id",
        summary: "A trip, as it is or as it was believed",
        query: TripQuery,
        answer: Trip,
      },
      async (call) => {
        const { knownAt } = call.query;
        const trip = await occupancy.asKnown(knownAt, (mark) => trips.find(call.id, mark));
        if (trip) return detailsOf(trip, { ...viewing(call), now: Math.min(dispatcher.now, knownAt ?? Infinity) });
        if (knownAt === undefined) throw unknownTrip(call.id);
        throw new Problem("not-found", `knownAt: no trip "${call.id}" was known at ${writeTime(knownAt)}`);
      },
    ),
    endpoint(
      { method: "post", path: "/v1/trips/:id/reports", summary: "Report a deviation", body: Report, answer: Trip },
      async (call) => {
        if (["phone", "trip"].includes(call.caller.role) && "vehicle" in call.body)
          throw new Problem(
            "forbidden",
            "vehicle: a paired phone or a trip's token may not give the trip to another vehicle",
          );
        return detailsOf(await dispatcher.report(call.id, call.body), viewing(call));
      },
    ),
    endpoint(
      { method: "post", path: "/v1/trips/:id/heartbeat", summary: "Renew a trip's lease", answer: Trip },
      async (call) => detailsOf(await dispatcher.heartbeat(call.id), viewing(call)),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/revisions",
        summary: "The revisions made since a cursor",
        query: RevisionsQuery,
        answer: TripPage,
      },
      async (call) => {
        const page = await trips.revisions(call.query.after, call.query.limit, call.caller.owner);
        // Each has the status that it had when it was made, so that a page reads the same whenever it is read.
        const view = VIEWS[call.query.detail];
        return { ...page, trips: page.trips.map((trip) => view(trip, { ...viewing(call), now: trip.knownAt })) };
      },
    ),
  ];
}
