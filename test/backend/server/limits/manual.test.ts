import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MOST } from "../../../../backend/cql/limits.ts";
import { MOST_IN_FILE } from "../../../../backend/formats/bulk.ts";
import { LONGEST_VALUE, MOST_COLUMNS } from "../../../../backend/formats/imports/sizes.ts";
import { MOST_FILE_MB } from "../../../../backend/formats/text-file.ts";
import { MOST_WAITING as SEARCHES } from "../../../../backend/places/place-finder.ts";
import { MOST_ROWS } from "../../../../backend/protocol/catalog.ts";
import { MOST_EXPORT_DAYS } from "../../../../backend/protocol/exports.ts";
import { MOST_NESTING } from "../../../../backend/protocol/nesting.ts";
import { MOST_LOCATIONS } from "../../../../backend/protocol/osmand.ts";
import { OSRM_LIMITS } from "../../../../backend/protocol/osrm.ts";
import { MOST_IN_BATCH } from "../../../../backend/protocol/trips.ts";
import { MOST_VEHICLES } from "../../../../backend/protocol/vehicles.ts";
import { MOST_CHANGES, MOST_EXTRA_TRIPS } from "../../../../backend/protocol/what-if.ts";
import { MOST_SAVED } from "../../../../backend/queries/shelves.ts";
import { MOST_CELLS, MOST_DEMAND_ZONES, MOST_PERIODS } from "../../../../backend/protocol/demand.ts";
import { MOST_DETECTORS, MOST_READING_DAYS, MOST_READINGS_IN_BATCH } from "../../../../backend/protocol/detectors.ts";
import { MOST_FLOW_DAYS, MOST_FLOW_STEPS } from "../../../../backend/protocol/flows.ts";
import { MOST_PROFILES } from "../../../../backend/traffic/background/model.ts";
import * as LIMITS from "../../../../backend/server/limits/allowances.ts";
import { LONGEST_IN_BACKLOG_MS, MOST_IN_BACKLOG } from "../../../../backend/server/limits/backlog.ts";
import { MOST_BODY_MB } from "../../../../backend/server/problems.ts";
import { MOST_SUBSCRIPTIONS } from "../../../../backend/server/sockets.ts";
import { MOST_SHIFT_DAYS } from "../../../../backend/server/vehicle-endpoints.ts";
import { MOST_OF_A_TRIP } from "../../../../backend/traffic/arrival-links.ts";
import { MOST as CORRECTION } from "../../../../backend/traffic/corrections/decide.ts";
import { MOST_CORRECTIONS } from "../../../../backend/traffic/corrections/desk.ts";
import { MOST_CORRIDORS } from "../../../../backend/traffic/corridors/desk.ts";
import { ONE_DRIVER } from "../../../../backend/traffic/forecast/drivers.ts";
import { ONE_PAIR, WITNESS_MS } from "../../../../backend/traffic/forecast/witnesses.ts";
import { MOST_WAITING as IMPORTS } from "../../../../backend/traffic/imports/desk.ts";
import { MOST_PENDING, MOST_PENDING_OF_DRIVER } from "../../../../backend/traffic/incidents/report-inbox.ts";
import { MOST_WAITING as TRIALS } from "../../../../backend/traffic/what-if/laboratory.ts";
import * as WHAT_IFS from "../../../../backend/traffic/what-if/saved.ts";
import { FURTHEST_DEPARTURE_MS } from "../../../../backend/trips/declare.ts";
import { LONGEST_TRIP_MS } from "../../../../backend/trips/timing.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../../backend/trips/trip.ts";
import { MOST_OPENED } from "../../../../routing/graph/edits.ts";
import { ELEMENT_LIMITS, LIMITS as MAP } from "../../../../routing/osm/extract.ts";

const { ALLOWANCES, AT_ONCE, COST, DRIVER, ERASURES } = LIMITS;
const rateOf = (role) => [ALLOWANCES[role].perS, ALLOWANCES[role].burst];
const allOf = (role) => [...rateOf(role), ALLOWANCES[role].sockets, ALLOWANCES[role].subscriptions];

const FIGURES = {
  "a body, packed or unpacked": [MOST_BODY_MB],
  "a socket's message": [LIMITS.MOST_MESSAGE_BYTES / 1e6],
  "nesting of JSON": [MOST_NESTING],
  "time to send a body": [LIMITS.SLOWEST_BODY_MS / 1000],
  "a file, packed or unpacked": [MOST_FILE_MB],
  "parts of a file": Object.values(MOST_IN_FILE),
  "a file's cells": [MOST_COLUMNS, LONGEST_VALUE],
  "a batch": [MOST_IN_BATCH],
  "rows in one request": [MOST_ROWS],
  "a tracker's message": [MOST_LOCATIONS],
  "booking horizon": [FURTHEST_DEPARTURE_MS / DAY_MS],
  "a trip": [LONGEST_TRIP_MS / HOUR_MS],
  "an OSRM request": [OSRM_LIMITS.routeCoordinates, OSRM_LIMITS.matchCoordinates, OSRM_LIMITS.tableCells],
  "a what-if": [MOST_EXTRA_TRIPS, MOST_CHANGES, MOST_CHANGES],
  "a saved what-if": [WHAT_IFS.MOST_BYTES.request / 1000],
  "a correction": [CORRECTION.segments, CORRECTION.positions, MOST_OPENED],
  kept: [MOST_CORRECTIONS, WHAT_IFS.MOST_SAVED],
  "a vehicle's shift": [MOST_SHIFT_DAYS],
  "a fleet's added vehicles": [MOST_VEHICLES],
  "a paired phone": allOf("phone"),
  "an export": [MOST_EXPORT_DAYS],
  "background demand": [MOST_DEMAND_ZONES, MOST_CELLS, MOST_PROFILES, MOST_PERIODS],
  detectors: [MOST_DETECTORS, MOST_READINGS_IN_BATCH, MOST_READING_DAYS],
  flows: [MOST_FLOW_DAYS, MOST_FLOW_STEPS],
  "a query's text": [MOST.characters, MOST.nesting, MOST.expressionDepth],
  "a query's plan": [MOST.relations, MOST.terms, MOST.columns, MOST.boxes],
  "a map": [MAP.nodes, MAP.roads, MAP.segments],
  "a map's element": [ELEMENT_LIMITS.megabytes, ELEMENT_LIMITS.nesting],
  "saved on the server": [...Object.values(MOST_SAVED), MOST_CORRIDORS],
  "arrival links": [MOST_OF_A_TRIP],
  "pending incident reports": [MOST_PENDING, MOST_PENDING_OF_DRIVER],
  "waiting on the server": [IMPORTS, TRIALS, SEARCHES],
  "one socket": [MOST_SUBSCRIPTIONS],
  "one key, at once": Object.values(AT_ONCE),
  ...Object.fromEntries(["admin", "operator", "fleet", "viewer", "driver"].map((role) => [`\`${role}\``, allOf(role)])),
  "a trip's token": allOf("trip"),
  ...Object.fromEntries(["tracker", "detector", "tiles", "osrm"].map((role) => [`\`${role}\``, rateOf(role)])),
  "an address with no key": rateOf("nobody"),
  "wrong keys from an address": Object.values(LIMITS.WRONG_KEYS),
  "sign-ins with a key": Object.values(LIMITS.SIGN_INS),
  "a fleet's erasures": [Math.round(ERASURES.fleet.perS * 3600), ERASURES.fleet.burst],
  "a driver's erasures": [Math.round(ERASURES.driver.perS * 86_400), ERASURES.driver.burst],
  "what costs one more": [COST.bodyBytes / 1024, COST.publishedRows],
  "what costs more still": [LIMITS.MANY_ROUTES_COST],
  "a driver's trips": [DRIVER.unfinishedTrips],
  "a driver's bookings": [DRIVER.bookings.perS * 60, DRIVER.bookings.burst],
  "a driver's weight": [ONE_DRIVER.vehicles, ONE_DRIVER.shortestTripMs / MINUTE_MS],
  "a driver's lessons": [ONE_DRIVER.lessons.perS * 3600, ONE_DRIVER.lessons.burst],
  "a driver's hold-up": [WITNESS_MS / MINUTE_MS],
  "the same two drivers": [ONE_PAIR.perS * 3600, ONE_PAIR.burst],
  "the backlog": [MOST_IN_BACKLOG, LONGEST_IN_BACKLOG_MS / 1000],
  "uncommitted records": [LIMITS.MOST_UNCOMMITTED],
};

test("the table in the manual has the figures that the code has", () => {
  const rows = readFileSync(new URL("../../../../docs/reference/limits.md", import.meta.url), "utf8")
    .split("\n")
    .filter((line) => line.startsWith("|"))
    .slice(2)
    .map((line) => line.split("|").map((cell) => cell.trim()));
  const stated = rows.map(([, name, limit]) => [name, limit.replaceAll(",", "").match(/\d+/g).map(Number)]);
  expect(Object.fromEntries(stated)).toEqual(FIGURES);
});
