/** Forelane as a fleet sees it: over HTTP, with times in seconds of the simulation. */
import { MOST_IN_BATCH } from "../../../backend/protocol/trips.ts";
import { intentOf, timeOf } from "./demand.ts";
import { planOf } from "./reporting.ts";

export function forelaneClient(server, { edgeOfSegment }) {
  const toPlan = (trip) => planOf(trip, edgeOfSegment);
  const accepted = (path, { status, body }) => {
    if (status >= 300) throw new Error(`${path} answered ${status}: ${body.detail}`);
    return body;
  };
  const call = async (method, path, body) => accepted(path, await server[method](path, body));
  let cursor;

  return {
    call,

    setClock: (nowS) => call("put", "/v1/clock", { now: timeOf(nowS) }),

    async book(trips, policy) {
      const results = [];
      for (let first = 0; first < trips.length; first += MOST_IN_BATCH) {
        const batch = trips.slice(first, first + MOST_IN_BATCH).map((trip) => ({ ...intentOf(trip), policy }));
        results.push(...(await call("post", "/v1/trips/batch?detail=full", { trips: batch })).results);
      }
      const failed = results.findIndex(({ error }) => error);
      if (failed >= 0) throw new Error(`${trips[failed].id} was not booked: ${results[failed].error.detail}`);
      return results.map(toPlan);
    },

    plan: async (id) => toPlan(await call("get", `/v1/trips/${id}`)),

    /** The revised plan, or nothing if Forelane finds no road or route from there. */
    async report(id, report) {
      const path = `/v1/trips/${id}/reports`;
      const answer = await server.post(path, report);
      return ["no-route", "off-map"].includes(answer.body.code) ? undefined : toPlan(accepted(path, answer));
    },

    /** Those made since the last call. They are summaries, as most only echo an answer that the fleet has had. */
    async revisions() {
      const revisions = [];
      for (;;) {
        const page = await call("get", `/v1/revisions?limit=1000${cursor ? `&after=${cursor}` : ""}`);
        cursor = page.cursor;
        if (page.trips.length === 0) return revisions;
        revisions.push(...page.trips);
      }
    },

    async close({ edge, startS, endS }) {
      const segments = (await call("get", "/v1/map/segments")).ids.filter((id) => edgeOfSegment(id) === edge);
      await call("post", "/v1/incidents", { segments, start: timeOf(startS), end: timeOf(endS), effect: "closed" });
    },

    async counts(atS) {
      const { segments } = await call("get", `/v1/occupancy?at=${timeOf(atS)}`);
      return segments.map(({ id, count }) => ({ edge: edgeOfSegment(id), count }));
    },
  };
}
