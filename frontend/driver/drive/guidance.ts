import type { Trip } from "../../../backend/protocol/trips.ts";
import type { Position } from "../../../backend/protocol/values.ts";

/** A manoeuvre stays up until the vehicle is this far past it, since a fix is no better than that. */
const PASSED_M = 8;
/** The manoeuvre after the next is shown too if it follows within this. */
const SOON_AFTER_M = 150;

/** The schema of a trip leaves the fields of a step open. docs/reference/routing.md describes them. */
export type Step = Trip["steps"][number] & {
  type: string;
  modifier?: string;
  exit?: number;
  name: string;
  position: Position;
};

export interface Guidance {
  step: Step;
  inM: number;
  following?: Step;
  /** This step and all after it. */
  ahead: Step[];
}

/** Measured from the destination, because the part already driven changes with each revision and may have jumps. */
export function guidanceOf(trip: Pick<Trip, "steps">, remainingM: number): Guidance | undefined {
  const steps = trip.steps as Step[];
  if (steps.length === 0) return undefined;
  let index = steps.length - 1;
  let toEndM = steps[index].distanceM;
  while (index > 0 && toEndM + steps[index - 1].distanceM < remainingM + PASSED_M) toEndM += steps[--index].distanceM;
  const step = steps[index];
  return {
    step,
    inM: Math.max(0, remainingM - toEndM),
    following: step.distanceM <= SOON_AFTER_M ? steps[index + 1] : undefined,
    ahead: steps.slice(index),
  };
}

export interface Announcement {
  /** The same for one manoeuvre at one stage in every revision, so that nothing is said twice. */
  key: string;
  /** Absent when it is time to act. */
  inM?: number;
}

/** What there is to say of the next manoeuvre: once when it is far, once to get ready, and once to act. */
export function announcementOf({ step, inM }: Guidance, speedMs: number): Announcement {
  const stage = inM <= Math.max(40, 6 * speedMs) ? "now" : inM <= Math.max(250, 30 * speedMs) ? "soon" : "far";
  return {
    key: `${step.position.join()} ${step.text} ${stage}`,
    inM: stage === "now" ? undefined : inM,
  };
}
