import type { Position } from "../../routing/graph/geo.ts";
import type { Intent, Report, Status } from "../protocol/trips.ts";
import type { Plan } from "./plan.ts";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** The control parameters: all that a plan is made from. */
export type Controls = Omit<OwnedIntent, "id" | "departAt"> & { chosen?: true; calls?: Call[] };

/**
 * What is known of one stop of a round, beside what its plan says. A round has one for each via and one for its
 * destination. They are among the controls, since they decide which stops a route leads to.
 */
export interface Call {
  /** When it was to be reached as it was first booked. */
  plannedAt?: number;
  /** These three are as they were reported. */
  reachedAt?: number;
  leftAt?: number;
  skippedAt?: number;
}

/** The server marks an intent with the fleet or the driver that sent it. No request can give this field. */
export type OwnedIntent = Intent & { owner?: string };

/** What is kept of the controls once a route has been made from them. The plan itself says what was to be followed. */
export function kept({ follow, ...controls }: Controls): Controls {
  return follow ? { ...controls, chosen: true } : controls;
}

export interface Stop {
  position: Position;
  since: number;
  /** When the vehicle is presumed to go on. */
  until: number;
  /** The driver gave no end, so `until` is ours to extend. */
  open: boolean;
}

/** What a revision that the driver did not ask for has changed. */
export interface Advice {
  /** False where only the times have moved. */
  rerouted: boolean;
  /** How much sooner the new route arrives than the old one now would. Absent if the old one is closed for good. */
  savedS?: number;
  /** How much later the trip arrives than by the revision before. */
  laterS: number;
  incident?: string;
  /** How often the forecast has moved the trip since its driver last reported. */
  moves: number;
}

/** Why the server revises a trip with no word from its driver: the outlook has changed, or time has run out. */
export const ADVICE_REASONS = ["forecast", "incident", "map"] as const;
export const LAPSE_REASONS = ["still-stopped", "lost"] as const;
const UNASKED = [...ADVICE_REASONS, ...LAPSE_REASONS];

export const isUnasked = ({ reason }: Trip) => UNASKED.some((one) => one === reason);

/** One revision of a trip. It never changes: a report makes the next one. */
export interface Trip {
  id: string;
  revision: number;
  reason: "declared" | Report["kind"] | (typeof UNASKED)[number];
  /** When the revision became known, and when it takes effect. */
  knownAt: number;
  effectiveAt: number;
  /** A digest of the request that booked the trip, to tell a retry from a clash of ids. */
  declaration: string;
  controls: Controls;
  plan: Plan;
  stop?: Stop;
  ended?: "arrived" | "cancelled" | "lost";
  /** The highest `seq` and the latest `at` among the reports that took effect. */
  seq?: number;
  reportedAt?: number;
  /** The last time at which the plan holds a position that the vehicle reported. */
  sightedAt?: number;
  advice?: Advice;
  /** The closure that the plan waits for or runs into, for want of a better way. */
  blockedBy?: string;
  /** The plan uses roads that the map has lost or that a correction forbids, and there is no other way. */
  noRoute?: true;
}

/** The same trip in the one compact layout. An object that was built by spreading takes four times the memory. */
export function compact(trip: Trip): Trip {
  return {
    id: trip.id,
    revision: trip.revision,
    reason: trip.reason,
    knownAt: trip.knownAt,
    effectiveAt: trip.effectiveAt,
    declaration: trip.declaration,
    controls: trip.controls,
    plan: trip.plan,
    stop: trip.stop,
    ended: trip.ended,
    seq: trip.seq,
    reportedAt: trip.reportedAt,
    sightedAt: trip.sightedAt,
    advice: trip.advice,
    blockedBy: trip.blockedBy,
    noRoute: trip.noRoute,
  } satisfies Record<keyof Trip, unknown>;
}

export function statusAt({ ended, stop, plan }: Trip, time: number): Status {
  if (ended) return ended;
  if (time < plan.departAt) return "planned";
  if (stop && (stop.open || time < stop.until)) return "stopped";
  return time < plan.arriveAt ? "driving" : "arrived";
}
