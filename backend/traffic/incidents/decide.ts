/** From a request to an incident's next revision. Nothing here writes. */
import type { IncidentEdit, IncidentRequest } from "../../protocol/incidents.ts";
import { Problem } from "../../protocol/problem.ts";
import { writeTime } from "../../protocol/values.ts";
import { digestOf } from "../../trips/declare.ts";
import type { Atlas } from "../atlas.ts";
import { statusAt, type Effect, type Incident } from "./incident.ts";
import { segmentsAt, type Where } from "./place.ts";

export interface Setting {
  atlas: Atlas;
  now: number;
}

const AMOUNT_OF = { closed: undefined, lanes: "lanesLost", capacity: "capacityShare", speed: "kmh" } as const;
type Amounts = Pick<IncidentRequest, "effect" | "lanesLost" | "capacityShare" | "kmh">;

function effectOf(given: Amounts): Effect {
  const { effect } = given;
  const amount = AMOUNT_OF[effect];
  for (const [other, field] of Object.entries(AMOUNT_OF)) {
    if (field && field !== amount && given[field] !== undefined) {
      throw new Problem("invalid-request", `${field}: goes with the effect "${other}", not "${effect}"`);
    }
  }
  if (!amount) return { effect: "closed" };
  if (given[amount] === undefined) throw new Problem("invalid-request", `${amount}: is required with "${effect}"`);
  return { effect, [amount]: given[amount] } as Effect;
}

function checkOrder(start: number, end: number): void {
  if (end > start) return;
  throw new Problem("invalid-request", `end: ${writeTime(end)} is not after the start, ${writeTime(start)}`);
}

/** The first revision of the incident that a request describes. Without an id it gets one made from the request. */
export function incidentOf(request: IncidentRequest & Where, { atlas, now }: Setting): Incident {
  const { start = now, description } = request;
  const end = request.end ?? Infinity;
  const effect = effectOf(request);
  if (request.start !== undefined) checkOrder(start, end);
  if (end <= now) throw new Problem("in-the-past", `end: ${writeTime(end)} has passed; it is now ${writeTime(now)}`);
  const declaration = digestOf(request);
  return {
    id: request.id ?? declaration,
    revision: 1,
    knownAt: now,
    start,
    end,
    segments: segmentsAt(request, atlas),
    ...effect,
    ...(description && { description }),
    declaration,
  };
}

/** The incident itself if the edit changes nothing. A place replaces the old one whole. */
export function edited(incident: Incident, edit: IncidentEdit, { atlas, now }: Setting): Incident {
  const { id, revision, source, declaration } = incident;
  const { start = incident.start, effect = incident.effect, description = incident.description } = edit;
  const end = edit.end === undefined ? incident.end : (edit.end ?? Infinity);
  if (edit.start !== undefined || edit.end !== undefined) checkOrder(start, end);
  const moves = (edit.segments ?? edit.road ?? edit.geometry ?? edit.heading ?? edit.bothDirections) !== undefined;
  const next: Incident = {
    id,
    revision,
    knownAt: incident.knownAt,
    start,
    end,
    segments: moves ? segmentsAt(edit, atlas) : incident.segments,
    ...(!moves && incident.unmapped && { unmapped: incident.unmapped }),
    ...effectOf({ ...(effect === incident.effect && incident), ...edit, effect }),
    ...(description && { description }),
    ...(source && { source }),
    declaration,
  };
  return digestOf(next) === digestOf(incident) ? incident : { ...next, revision: revision + 1, knownAt: now };
}

/** Ends it now, or withdraws it if it has not begun. One that is over stays as it is. */
export function ended(incident: Incident, now: number): Incident {
  if (statusAt(incident, now) === "ended") return incident;
  return { ...incident, revision: incident.revision + 1, knownAt: now, end: Math.max(incident.start, now) };
}
