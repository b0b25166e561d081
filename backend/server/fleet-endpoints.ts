import { positionOf } from "../../routing/graph/measure.ts";
import { Deviations, DeviationsQuery, Fleet, FleetQuery, Messages, MessagesQuery } from "../protocol/insight.ts";
import { TripRevisions, TripRevisionsQuery } from "../protocol/insight.ts";
import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import { unknownTrip } from "../traffic/dispatcher.ts";
import { changeBetween } from "../traffic/insight/changes.ts";
import { fleetAt } from "../traffic/insight/fleet.ts";
import { MessageMeter } from "../traffic/insight/message-meter.ts";
import type { Look, ViewpointParts } from "../traffic/insight/viewpoint.ts";
import { cursorOf, EMPTY_LOG, markOfCursor } from "../traffic/log.ts";
import { endOf, splitAtTime, startOf } from "../trips/stretches.ts";
import { DAY_MS, type Trip } from "../trips/trip.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";
import { lineOf, roundPosition, summaryOf } from "./trip-view.ts";

export function fleetEndpoints(parts: ViewpointParts, look: Look): Endpoint[] {
  const { atlas, journal, store, chronicle } = parts;
  const meter = new MessageMeter(parts);

  function revisionOf(trip: Trip) {
    const drive = trip.plan.drive(atlas);
    const [behind] = splitAtTime(drive, trip.effectiveAt);
    const place = behind.length > 0 ? endOf(behind) : startOf(drive);
    return {
      ...summaryOf(trip, { atlas, now: trip.knownAt }),
      effectiveAt: writeTime(trip.effectiveAt),
      position: roundPosition(positionOf(place, atlas)),
      road: atlas.nameOf(place.segment),
    };
  }

  async function positionBefore(cursor: string | undefined): Promise<number> {
    if (cursor === undefined) return Infinity;
    const mark = await markOfCursor(cursor, store);
    if (!mark) throw new Problem("invalid-request", `before: "${cursor}" is not a cursor of this server's log`);
    return mark.position - 1;
  }

  return [
    endpoint(
      {
        method: "get",
        path: "/v1/fleet",
        summary: "How many vehicles are driving, stopped, lost and planned",
        query: FleetQuery,
        answer: Fleet,
      },
      ({ query, caller: { leastCount } }) =>
        look({ about: "fleet", ...query, leastCount }, (view) => fleetAt(query.at ?? view.now, view)),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/fleet/messages",
        summary: "The messages that drivers sent in an hour, against what trackers would have",
        query: MessagesQuery,
        answer: Messages,
      },
      ({ query }) =>
        look({ about: "messages", ...query }, (view) =>
          meter.hourUpTo(Math.min(query.at ?? Infinity, view.now), query.fixEveryS, view),
        ),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/deviations",
        summary: "Deviations from plans, newest first, with what each changed",
        query: DeviationsQuery,
        answer: Deviations,
      },
      ({ query }) =>
        look({ about: "deviations", ...query }, async ({ mark, now }) => {
          await journal.confirmed();
          const upTo = Math.min(mark.position, await positionBefore(query.before));
          const { position: after } = await store.lastMark(now - DAY_MS);
          const found = await chronicle.deviations({ after, upTo, reasons: query.reason, limit: query.limit });
          return {
            cursor: cursorOf(found.at(-1)?.after ?? EMPTY_LOG),
            deviations: found.map(({ before, after }) => ({
              ...revisionOf(after.trip),
              change: changeBetween(before.trip.plan, after.trip.plan, atlas),
            })),
          };
        }),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/trips/:id/revisions",
        summary: "A trip's revisions, with what each changed",
        query: TripRevisionsQuery,
        answer: TripRevisions,
      },
      ({ id, query }) =>
        look({ about: `revisions of ${id}`, ...query }, async ({ mark, now }) => {
          await journal.confirmed();
          // The one before the first that is wanted says what that changed.
          const extra = Math.min(1, query.after);
          const { total, part } = await chronicle.revisionsOf(
            id,
            mark.position,
            query.after - extra,
            query.limit + extra,
          );
          if (total === 0 && query.knownAt === undefined) throw unknownTrip(id);
          if (total === 0) throw new Problem("not-found", `knownAt: no trip "${id}" was known at ${writeTime(now)}`);
          const revisions = part.map(({ trip }, index) => ({
            ...revisionOf(trip),
            change: index > 0 ? changeBetween(part[index - 1].trip.plan, trip.plan, atlas) : undefined,
            geometry: { type: "LineString" as const, coordinates: lineOf(trip.plan.drive(atlas), atlas) },
          }));
          return { total, revisions: revisions.slice(extra) };
        }),
    ),
  ];
}
