import type { IncidentsQuery } from "../../protocol/incidents.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Atlas } from "../atlas.ts";
import { statusAt, type Incident } from "./incident.ts";

/** Which incidents a listing's filters let through, and the earliest time at which one of those can end. */
export function filterOf(query: IncidentsQuery, atlas: Atlas, now: number) {
  const { status, source, at } = query;
  if (at !== undefined && (query.from ?? query.to) !== undefined) {
    throw new Problem("invalid-request", "at: give either at, or from and to");
  }
  const { from = at ?? 0, to = at === undefined ? Infinity : at + 1 } = query;
  if (to < from) throw new Problem("invalid-request", "to: must not be before from");
  const timed = from > 0 || to < Infinity;
  const wanted = atlas.segmentsOf(query);
  const matches = (incident: Incident) =>
    (!status || status.includes(statusAt(incident, now))) &&
    (source === undefined || incident.source === source) &&
    (!timed || Math.max(incident.start, from) < Math.min(incident.end, to)) &&
    (!wanted || [...incident.segments, ...(incident.unmapped ?? [])].some((segment) => wanted.has(segment)));
  return { matches, from: status && !status.includes("ended") ? Math.max(from, now) : from };
}
