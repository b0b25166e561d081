/** A correction as the form holds it, and the requests that it becomes. */
import type {
  Correction,
  CorrectionEdit,
  CorrectionRequest,
  Direction,
} from "../../../../backend/protocol/corrections.ts";
import type { Network } from "../../../map/network.ts";
import type { Selection } from "../../desk.ts";
import { newDraft, segmentsOf, type Place } from "../draft.ts";

/** An empty field leaves the map's own figure. */
export interface Draft extends Place {
  kind: "road" | "turn";
  lanes: string;
  kmh: string;
  capacityVph: string;
  greenPercent: string;
  direction: Direction | "";
  turnFrom?: string;
  turnTo?: string;
  description: string;
}

export function draftOf(selection: Selection, correction?: Correction): Draft {
  const { lanes, kmh, capacityVph, greenShare, direction, bannedTurn, description = "" } = correction ?? {};
  const { by, segments, bothDirections, road } = newDraft(correction ? {} : selection);
  return {
    ...{ by, bothDirections, road, description },
    segments: correction && !bannedTurn ? correction.segments : segments,
    kind: bannedTurn ? "turn" : "road",
    lanes: String(lanes ?? ""),
    kmh: String(kmh ?? ""),
    capacityVph: String(capacityVph ?? ""),
    greenPercent: greenShare ? String(Number((100 * greenShare).toPrecision(12))) : "",
    direction: direction ?? "",
    turnFrom: bannedTurn?.from,
    turnTo: bannedTurn?.to,
  };
}

export function requestOf(draft: Draft, network: Network): CorrectionRequest {
  const { kind, turnFrom: from, turnTo: to } = draft;
  const description = draft.description.trim() || undefined;
  if (kind === "turn") return { description, bannedTurn: from && to ? { from, to } : undefined };
  const read = (text: string, parts = 1) => (text === "" ? undefined : Number(text) / parts);
  return {
    description,
    segments: segmentsOf(draft, network),
    lanes: read(draft.lanes),
    kmh: read(draft.kmh),
    capacityVph: read(draft.capacityVph),
    greenShare: read(draft.greenPercent, 100),
    direction: draft.direction || undefined,
  };
}

/** Only what the operator changed, so that what another changed meanwhile stands, and so do roads that this map lacks. */
export function editOf(before: Draft, after: Draft, network: Network): CorrectionEdit {
  const was: Record<string, unknown> = requestOf(before, network);
  const changed = Object.entries(requestOf(after, network)).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(was[name]),
  );
  return Object.fromEntries(changed.map(([name, value]) => [name, value ?? null]));
}
