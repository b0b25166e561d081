/** What each route asks of the server, where that is more than an ordinary request does. */
import type { Request } from "express";
import { MOST_IN_BATCH } from "../../protocol/trips.ts";
import { MANY_ROUTES_COST, type AT_ONCE } from "./allowances.ts";
import type { Deferrable } from "./backlog.ts";

export interface Demand {
  /** A probe must be answered however busy its address is, and so must a sign-in with a valid key. */
  free?: true;
  /** It has an allowance of its own. */
  rationed?: "sign-in" | "erasure";
  waits?: Deferrable;
  holds?: keyof typeof AT_ONCE | "subscriptions";
  /** Once the body is read, and with the 1 that every request costs. */
  cost?: (request: Request) => number;
}

/** One that is too long is refused for that. */
function tripsIn({ body }: Request): number {
  const { trips } = Object(body) as { trips?: unknown };
  return Array.isArray(trips) && trips.length <= MOST_IN_BATCH ? trips.length : 1;
}

const TABLE: [Demand, string][] = [
  [{ free: true }, `GET /healthz, GET /readyz`],
  [{ free: true, rationed: "sign-in" }, `POST /v1/session`],
  [{ rationed: "erasure" }, `DELETE /v1/trips/:id, DELETE /v1/vehicles/:id`],
  [{ waits: "bookings" }, `POST /v1/trips, POST /v1/vehicles/:id/trips`],
  [{ waits: "bookings", holds: "batches", cost: tripsIn }, `POST /v1/trips/batch`],
  [{ waits: "suggestions" }, `POST /v1/routes`],
  [{ waits: "suggestions", cost: () => MANY_ROUTES_COST }, `POST /v1/routes/departures`],
  [{ waits: "suggestions", cost: ({ path }) => (/^\/(table|match)\//.test(path) ? MANY_ROUTES_COST : 1) }, `GET osrm`],
  [{ waits: "studies" }, `POST /v1/what-if, POST /v1/what-ifs, POST /v1/what-ifs/:id/run, POST /v1/what-if/comparison`],
  [
    { waits: "studies", holds: "exports" },
    `GET /v1/exports/trips.geojson, GET /v1/exports/segments.csv, GET /v1/exports/segments.geojson`,
  ],
  [{ waits: "studies", holds: "exports" }, `GET /v1/exports/stops.csv, GET /v1/exports/outcome.csv`],
  [
    { holds: "uploads" },
    `POST /v1/imports, POST /v1/incidents/import, POST /v1/speeds/import, POST /v1/sources/:id/import,
     POST /v1/zones/import`,
  ],
  [
    { holds: "queries" },
    `POST /v1/queries/run, POST /v1/queries/stream, GET /v1/queries/:id/result, GET /v1/views/:id/result`,
  ],
  [{ waits: "studies" }, `GET /v1/flows, GET /v1/flows/series, GET /v1/forecast/outcome`],
  [
    { waits: "studies", holds: "exports" },
    `GET /v1/exports/flows.csv, GET /v1/exports/flows.geojson, GET /v1/exports/turns.csv, GET /v1/exports/turns.geojson`,
  ],
  [
    { holds: "uploads" },
    `POST /v1/demand/zones, POST /v1/demand/matrix, POST /v1/demand/profile, POST /v1/detectors/import,
     POST /v1/readings/import`,
  ],
  [{ holds: "subscriptions" }, `GET /v1/queries/:id/events`],
];

export const DEMANDS: ReadonlyMap<string, Demand> = new Map(
  TABLE.flatMap(([demand, actions]) => actions.split(/,\s+/).map((action) => [action, demand])),
);
