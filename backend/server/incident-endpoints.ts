import { readWzdx, WzdxFeed } from "../formats/wzdx.ts";
import {
  ImportQuery,
  ImportResult,
  IncidentEdit,
  IncidentPage,
  IncidentQuery,
  IncidentRequest,
  IncidentsQuery,
  Incident as IncidentView,
  MovedTripList,
  MovedTripsQuery,
} from "../protocol/incidents.ts";
import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import type { Atlas } from "../traffic/atlas.ts";
import { unknownIncident } from "../traffic/incidents/desk.ts";
import { statusAt, type Incident } from "../traffic/incidents/incident.ts";
import { MovedTrips } from "../traffic/incidents/moved-trips.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";
import { lineMeetsBox } from "./line-in-box.ts";

export function incidentViewOf(incident: Incident, atlas: Atlas, now: number): IncidentView {
  const { id, revision, knownAt, start, end, segments, unmapped, declaration, ...rest } = incident;
  const all = [...segments, ...(unmapped ?? [])];
  return {
    id,
    revision,
    knownAt: writeTime(knownAt),
    status: statusAt(incident, now),
    ...(start === end && { withdrawn: true }),
    start: writeTime(start),
    end: end < Infinity ? writeTime(end) : null,
    ...rest,
    segments: segments.map((segment) => atlas.idOf(segment)),
    ...(unmapped && { unmapped: unmapped.map((segment) => atlas.idOf(segment)) }),
    roads: [...new Set(all.map((segment) => atlas.nameOf(segment)))].filter(Boolean),
    geometry: { type: "MultiLineString", coordinates: all.map((segment) => atlas.lineOf(segment)) },
  };
}

export function incidentEndpoints({ atlas, dispatcher, occupancy, incidents, journal }: Traffic): Endpoint[] {
  const moved = new MovedTrips(journal);
  const timeOf = (knownAt = Infinity) => Math.min(dispatcher.now, knownAt);
  const view = (incident: Incident, knownAt?: number) => incidentViewOf(incident, atlas, timeOf(knownAt));
  const [all, one] = ["/v1/incidents", "/v1/incidents/:id"];

  return [
    endpoint(
      {
        method: "post",
        path: all,
        summary: "Close roads, or cut their lanes, capacity or speed",
        body: IncidentRequest,
        answer: IncidentView,
        creates: true,
      },
      async ({ body }) => {
        const { incident, created } = await incidents.open(body);
        return created ? new Created(`${all}/${encodeURIComponent(incident.id)}`, view(incident)) : view(incident);
      },
    ),
    endpoint(
      { method: "get", path: all, summary: "List incidents", query: IncidentsQuery, answer: IncidentPage },
      async ({ query }) => {
        const { knownAt, bbox } = query;
        const inBox = ({ segments, unmapped = [] }: Incident) =>
          !bbox || [...segments, ...unmapped].some((segment) => lineMeetsBox(atlas.lineOf(segment), bbox));
        const page = await occupancy.asKnown(knownAt, (mark) => incidents.list(query, mark, timeOf(knownAt), inBox));
        return { ...page, incidents: page.incidents.map((incident) => view(incident, knownAt)) };
      },
    ),
    endpoint(
      {
        method: "get",
        path: one,
        summary: "An incident, as it is or as it was believed",
        query: IncidentQuery,
        answer: IncidentView,
      },
      async ({ id, query: { knownAt } }) => {
        const incident = await occupancy.asKnown(knownAt, (mark) => incidents.find(id, mark.position));
        if (incident) return view(incident, knownAt);
        if (knownAt === undefined) throw unknownIncident(id);
        throw new Problem("not-found", `knownAt: no incident "${id}" was known at ${writeTime(knownAt)}`);
      },
    ),
    endpoint(
      {
        method: "get",
        path: `${one}/trips`,
        summary: "The trips that an incident has moved",
        query: MovedTripsQuery,
        answer: MovedTripList,
      },
      async ({ id, query }) => {
        if (!(await occupancy.asKnown(undefined, (mark) => incidents.find(id, mark.position))))
          throw unknownIncident(id);
        const trips = moved.by(id);
        const summary = {
          trips: trips.length,
          rerouted: trips.filter(({ rerouted }) => rerouted).length,
          blocked: trips.filter(({ blocked }) => blocked).length,
          laterS: trips.reduce((sum, { laterS }) => sum + laterS, 0),
        };
        return { summary, trips: trips.slice(0, query.limit) };
      },
    ),
    endpoint(
      { method: "patch", path: one, summary: "Edit an incident", body: IncidentEdit, answer: IncidentView },
      async ({ id, body }) => view(await incidents.edit(id, body)),
    ),
    endpoint(
      { method: "delete", path: one, summary: "End an incident now, or withdraw a planned one", answer: IncidentView },
      async ({ id }) => view(await incidents.end(id)),
    ),
    endpoint(
      {
        method: "post",
        path: `${all}/import`,
        summary: "Bring a source's incidents in line with its WZDx feed",
        query: ImportQuery,
        body: WzdxFeed,
        upload: true,
        answer: ImportResult,
      },
      ({ query, body }) => incidents.import(readWzdx(body, query.source), query),
    ),
  ];
}
