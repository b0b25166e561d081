/** Which trips are worth reconsidering, and in what order. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { MINUTE_MS, type Trip } from "../../trips/trip.ts";
import type { Incident } from "../incidents/incident.ts";
import type { PassResult } from "./pass.ts";

/** Bounds the routes that one pass can cost. */
const MOST_A_PASS = 1000;
/** A trip rests this long between two looks, or for this share of the time until it departs. */
const REST = { ms: 40_000, share: 0.05 };

/** Picks, pass after pass, the trips whose routes have worsened most and that have waited longest for a look. */
export class Review {
  #lookedAt = new Map<string, number>();

  /** With `restless`, even a trip that was planned a moment ago may be picked. */
  pick(
    { ids, arriveAt, queuedMs }: PassResult,
    tripOf: (id: string) => Trip | undefined,
    now: number,
    restless = false,
  ): string[] {
    const lookedAt = new Map<string, number>();
    const candidates: { id: string; urgency: number }[] = [];
    ids.forEach((id, index) => {
      const trip = tripOf(id);
      if (!trip || trip.ended) return;
      const last = this.#lookedAt.get(id);
      if (last !== undefined) lookedAt.set(id, last);
      const driftMs =
        trip.controls.speed.model === "forecast" ? Math.abs(arriveAt[index] - trip.plan.arriveAt) || 0 : 0;
      const restedMs = now - (last ?? trip.knownAt);
      const restMs = Math.max(REST.ms, REST.share * (trip.plan.departAt - now));
      // Those booked after a trip may have spoilt its plan at once.
      if (!restless && restedMs < restMs && (last !== undefined || driftMs < MINUTE_MS)) return;
      candidates.push({ id, urgency: (driftMs + queuedMs[index] + 1000) * Math.max(1, restedMs / restMs) });
    });
    const picked = candidates.sort((a, b) => b.urgency - a.urgency).slice(0, MOST_A_PASS);
    for (const { id } of picked) lookedAt.set(id, now);
    this.#lookedAt = lookedAt;
    return picked.map(({ id }) => id);
  }
}

export interface Disturbed {
  id: string;
  incident: string;
}

/** The trips on whose way an incident has begun, changed or ended, and those that it had sent another way. */
export function disturbedBy(
  before: ReadonlyMap<string, Incident>,
  after: ReadonlyMap<string, Incident>,
  trips: Iterable<Trip>,
  now: number,
): Disturbed[] {
  const bySegment = new Map<SegmentIndex, Incident[]>();
  const changed = new Set<string>();
  for (const incident of [...after.values(), ...before.values()]) {
    if (before.get(incident.id) === after.get(incident.id) || incident.end <= now) continue;
    changed.add(incident.id);
    for (const segment of incident.segments)
      if (!bySegment.get(segment)?.push(incident)) bySegment.set(segment, [incident]);
  }
  if (changed.size === 0) return [];

  const disturbed: (Disturbed & { at: number })[] = [];
  for (const { id, plan, ended, advice, blockedBy } of trips) {
    if (ended || plan.arriveAt <= now) continue;
    const [met] = plan.bookings(bySegment).flatMap(({ segment, enterAt, exitAt }) => {
      const incident = bySegment
        .get(segment)
        ?.find(({ start, end }) => enterAt <= end && exitAt > Math.max(start, now));
      return incident ? { id, incident: incident.id, at: enterAt } : [];
    });
    const earlier = [blockedBy, advice?.incident].find((incident) => incident !== undefined && changed.has(incident));
    if (met) disturbed.push(met);
    else if (earlier !== undefined) disturbed.push({ id, incident: earlier, at: plan.departAt });
  }
  // Those nearest to it have the fewest ways round, and choose first.
  return disturbed.sort((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1));
}
