/** An incident as the form holds it, and the requests that it becomes. */
import type { Incident, IncidentEdit, IncidentRequest } from "../../../backend/protocol/incidents.ts";
import type { Network } from "../../map/network.ts";
import type { Selection } from "../desk.ts";

export interface Place {
  by: "segments" | "road";
  segments: string[];
  bothDirections: boolean;
  road: string;
}

export interface Draft extends Place {
  effect: Incident["effect"];
  lanesLost: string;
  capacityPercent: string;
  kmh: string;
  start?: number;
  end?: number;
  description: string;
}

export function newDraft({ segment, road }: Selection): Draft {
  return {
    by: road ? "road" : "segments",
    segments: segment ? [segment] : [],
    bothDirections: false,
    road: road ?? "",
    effect: "closed",
    lanesLost: "1",
    capacityPercent: "50",
    kmh: "30",
    description: "",
  };
}

function amountsOf({
  lanesLost = 1,
  capacityShare = 0.5,
  kmh = 30,
}: Pick<Incident, "lanesLost" | "capacityShare" | "kmh">) {
  const capacityPercent = String(Number((100 * capacityShare).toPrecision(12)));
  return { lanesLost: String(lanesLost), capacityPercent, kmh: String(kmh) };
}

export function draftOf(incident: Incident): Draft {
  const { segments, effect, start, end, description = "" } = incident;
  return {
    ...newDraft({}),
    ...{ segments, effect, description },
    ...amountsOf(incident),
    start: Date.parse(start),
    end: end ? Date.parse(end) : undefined,
  };
}

/** The form knows segments and whole roads, and no geometry. */
export const isPlacedByName = ({ geometry }: IncidentRequest) => geometry === undefined;

/** Of an incident that is so far only part of a what-if. */
export function draftOfRequest(request: IncidentRequest): Draft {
  const { road, segments = [], bothDirections = false, effect, start, end, description } = request;
  const place = { ...newDraft({ road }), segments, bothDirections };
  return { ...place, ...amountsOf(request), effect, description: description ?? "", start, end: end ?? undefined };
}

/** The ids of all that it covers. */
export function segmentsOf({ by, road, segments, bothDirections }: Place, network: Network): string[] {
  const picked = by === "road" ? (network.roads.get(road) ?? []) : network.indexesOf(segments);
  const opposites = bothDirections ? picked.map((segment) => network.opposites[segment]) : [];
  return [...new Set([...picked, ...opposites])].flatMap((segment) => network.ids[segment] ?? []);
}

export function requestOf(draft: Draft, network: Network): IncidentRequest {
  const { effect, start, end, description } = draft;
  return {
    segments: segmentsOf(draft, network),
    effect,
    ...(effect === "lanes" && { lanesLost: Number(draft.lanesLost) }),
    ...(effect === "capacity" && { capacityShare: Number(draft.capacityPercent) / 100 }),
    ...(effect === "speed" && { kmh: Number(draft.kmh) }),
    start,
    end: end ?? null,
    description: description.trim(),
  };
}

/** Only what the operator changed, so that what another changed meanwhile stands. */
export function editOf(before: Draft, after: Draft, network: Network): IncidentEdit {
  const was: Record<string, unknown> = requestOf(before, network);
  const fields = Object.entries(requestOf(after, network));
  return Object.fromEntries(fields.filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(was[name])));
}
