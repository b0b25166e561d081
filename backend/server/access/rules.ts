/** Who may do what. An administrator may do everything, and what is not listed here nobody else may. */
import type { Caller } from "./caller.ts";

export interface Rule {
  roles: readonly Caller["role"][];
  /** It is about one trip, which a fleet, a driver, a token or a phone's vehicle must own. */
  trip?: true;
  /** It tells of vehicles, and its handler suppresses what stems from fewer than the caller's `leastCount`. */
  counts?: true;
  /** What the audit log calls it. */
  audit?: "read trips" | "change a trip" | "change roads" | "change access" | "query" | "erase";
}

const STAFF = ["operator"] as const;
const BOOKERS = [...STAFF, "fleet", "driver"] as const;
const PEOPLE = [...BOOKERS, "viewer"] as const;
const EVERYONE = [...PEOPLE, "osrm", "tiles", "tracker", "detector", "trip", "phone", "nobody"] as const;

/** Routes are as in the OpenAPI document. Socket messages begin with "socket". */
const TABLE: [Rule, string][] = [
  // The token of an arrival link is its own key.
  [
    { roles: EVERYONE },
    `GET /healthz, GET /readyz, GET /openapi.json, GET /v1/session, POST /v1/session, DELETE /v1/session,
     GET /v1/shares/:id, DELETE /v1/shares/:id, socket unsubscribe`,
  ],
  // An arrival link's page draws OpenStreetMap's roads, which are no secret.
  [{ roles: EVERYONE }, `GET /v1/map, GET /v1/map/segments, GET /v1/clock`],
  [
    { roles: PEOPLE },
    `GET /v1/segments/:id, GET /v1/map/retired, GET /v1/places, GET /v1/incidents,
     GET /v1/map/opened, GET /v1/corrections, GET /v1/corrections/:id`,
  ],
  [{ roles: [...PEOPLE, "phone"] }, `GET /v1/incidents/:id`],
  [
    { roles: [...STAFF, "viewer"] },
    `GET /metrics, GET /v1/forecast/settings, GET /v1/corridors, GET /v1/corridors/:id`,
  ],

  [{ roles: STAFF }, `GET /v1/cluster`],

  [{ roles: [...BOOKERS, "osrm"] }, `GET osrm`],
  [{ roles: BOOKERS }, `POST /v1/routes, POST /v1/routes/departures, POST /v1/trips`],
  [{ roles: [...BOOKERS, "phone"] }, `POST /v1/incident-reports`],
  [{ roles: [...STAFF, "fleet"] }, `POST /v1/trips/batch`],
  [{ roles: [...STAFF, "fleet", "tracker"] }, `GET /osmand, POST /osmand`],
  [
    { roles: [...BOOKERS, "trip"], trip: true, audit: "read trips" },
    `GET /v1/trips/:id/revisions, POST /v1/trips/:id/shares`,
  ],
  [
    { roles: [...BOOKERS, "trip", "phone"], trip: true, audit: "read trips" },
    `GET /v1/trips/:id, POST /v1/trips/:id/heartbeat, socket subscribe trip`,
  ],
  [{ roles: [...BOOKERS, "trip", "phone"], trip: true, audit: "change a trip" }, `POST /v1/trips/:id/reports`],
  [{ roles: [...BOOKERS, "trip"], trip: true, audit: "erase" }, `DELETE /v1/trips/:id`],
  // These leave out what is not the caller's own.
  [
    { roles: [...STAFF, "fleet"] },
    `GET /v1/imports, POST /v1/imports, GET /v1/imports/:id, DELETE /v1/imports/:id,
     GET /v1/addresses, POST /v1/addresses, DELETE /v1/addresses/:id`,
  ],
  [{ roles: BOOKERS, audit: "erase" }, `DELETE /v1/vehicles/:id`],
  [{ roles: BOOKERS, audit: "read trips" }, `GET /v1/trips`],
  [
    { roles: [...STAFF, "fleet"], audit: "read trips" },
    `GET /v1/revisions, GET /v1/observed, GET /v1/exports/trips.geojson`,
  ],
  [{ roles: [...STAFF, "fleet"], audit: "read trips" }, `GET /v1/vehicles, GET /v1/stops, GET /v1/exports/stops.csv`],
  [{ roles: [...STAFF, "fleet", "phone"], audit: "read trips" }, `GET /v1/vehicles/:id/shift`],
  [{ roles: [...STAFF, "fleet"] }, `PUT /v1/vehicles/:id, POST /v1/vehicles/:id/trips`],
  [
    { roles: [...STAFF, "fleet"], audit: "change access" },
    `PUT /v1/vehicles/:id/tracker, DELETE /v1/vehicles/:id/tracker,
     POST /v1/vehicles/:id/pairing, DELETE /v1/vehicles/:id/pairing`,
  ],
  [
    { roles: STAFF, audit: "read trips" },
    `GET /v1/roads/trips, GET /v1/deviations, GET /v1/incidents/:id/trips,
     GET /v1/datasets/:id/trips, GET /v1/corridors/:id/diagram, POST /v1/what-if`,
  ],

  [
    { roles: [...STAFF, "viewer"], counts: true },
    `GET /v1/occupancy, GET /v1/occupancy/timeline, GET /v1/occupancy/volume, GET /v1/forecast,
     GET /v1/forecast/bottlenecks, GET /v1/roads/series, GET /v1/exports/segments.csv, GET /v1/exports/segments.geojson,
     GET /v1/forecast/score, GET /v1/fleet, GET /v1/corridors/:id/travel-times, socket subscribe road, socket view`,
  ],
  [{ roles: [...STAFF, "viewer", "tiles"], counts: true }, `GET /v1/tiles.json, GET /v1/tiles/:z/:x/:y.mvt`],
  [
    { roles: STAFF },
    `GET /v1/roads/flows, GET /v1/roads/cause, GET /v1/fleet/messages, GET /v1/speeds, GET /v1/phone,
     GET /v1/incident-reports, GET /v1/incident-reports/:id, POST /v1/incident-reports/:id/dismiss,
     POST /v1/corridors, PATCH /v1/corridors/:id, DELETE /v1/corridors/:id,
     GET /v1/datasets, GET /v1/datasets/:id, DELETE /v1/datasets/:id,
     GET /v1/what-ifs, POST /v1/what-ifs, GET /v1/what-ifs/:id, PATCH /v1/what-ifs/:id, DELETE /v1/what-ifs/:id,
     POST /v1/what-ifs/:id/run, POST /v1/what-if/comparison,
     GET /v1/crowds, POST /v1/crowds, GET /v1/crowds/:id, DELETE /v1/crowds/:id,
     GET /v1/forecast/outcome, GET /v1/exports/outcome.csv`,
  ],
  [
    { roles: STAFF, audit: "change roads" },
    `POST /v1/incidents, PATCH /v1/incidents/:id, DELETE /v1/incidents/:id, POST /v1/incidents/import,
     POST /v1/incident-reports/:id/confirm, POST /v1/speeds, DELETE /v1/speeds, POST /v1/speeds/import,
     POST /v1/corrections, PATCH /v1/corrections/:id, DELETE /v1/corrections/:id`,
  ],

  [{ roles: [...STAFF, "detector"] }, `POST /v1/readings, POST /v1/readings/import`],
  // Flows hold declared vehicles exactly, however few, so they are not for viewers.
  [
    { roles: STAFF },
    `GET /v1/demand, GET /v1/demand/zones, GET /v1/demand/matrix, GET /v1/demand/profile,
     GET /v1/detectors, GET /v1/detectors/:id, GET /v1/detectors/:id/readings,
     GET /v1/flows, GET /v1/flows/series, GET /v1/flows/turns,
     GET /v1/exports/flows.csv, GET /v1/exports/flows.geojson, GET /v1/exports/turns.csv, GET /v1/exports/turns.geojson`,
  ],
  [
    { roles: STAFF, audit: "change roads" },
    `POST /v1/demand/zones, POST /v1/demand/matrix, POST /v1/demand/profile,
     DELETE /v1/demand/zones, DELETE /v1/demand/matrix, DELETE /v1/demand/profile,
     POST /v1/detectors, POST /v1/detectors/import, DELETE /v1/detectors, DELETE /v1/detectors/:id,
     DELETE /v1/detectors/:id/readings`,
  ],

  // A query can pick out any one trip, so it is for those who may read them all.
  [
    { roles: STAFF, audit: "query" },
    `POST /v1/queries, POST /v1/queries/run, POST /v1/queries/stream, GET /v1/queries/:id/result,
     GET /v1/queries/:id/events, GET /v1/views/:id/result, socket subscribe query, socket ask`,
  ],
  [
    { roles: STAFF },
    `GET /v1/queries, GET /v1/queries/:id, PATCH /v1/queries/:id, DELETE /v1/queries/:id, POST /v1/queries/check,
     POST /v1/queries/:id/resume, GET /v1/queries/:id/plan, GET /v1/query-monitor, PUT /v1/query-monitor/settings,
     GET /v1/catalog, GET /v1/views, POST /v1/views, GET /v1/views/:id, DELETE /v1/views/:id,
     GET /v1/sources, POST /v1/sources, GET /v1/sources/:id, DELETE /v1/sources/:id, POST /v1/sources/:id/rows,
     POST /v1/sources/:id/import, socket publish,
     GET /v1/zones, POST /v1/zones, GET /v1/zones/:id, DELETE /v1/zones/:id, POST /v1/zones/import`,
  ],

  [{ roles: [] }, `PUT /v1/clock, PUT /v1/forecast/settings, GET /v1/keys`],
  [{ roles: [], audit: "read trips" }, `GET /v1/backup`],
  [{ roles: [], audit: "change access" }, `POST /v1/restore`],
  [{ roles: [], audit: "change access" }, `POST /v1/keys, DELETE /v1/keys/:id`],
];

export const RULES: ReadonlyMap<string, Rule> = new Map(
  TABLE.flatMap(([rule, actions]) => actions.split(/,\s+/).map((action) => [action, rule])),
);
