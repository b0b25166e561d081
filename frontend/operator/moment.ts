import type { ClockReading } from "../../backend/protocol/clock.ts";
import { HOUR_MS, MINUTE_MS } from "./wording.ts";

/** How much time the slider and the charts cover, and the steps of the slider and of the chart behind it. */
export const SPANS = [
  { label: "90 min", pastMs: 30 * MINUTE_MS, aheadMs: HOUR_MS, sliderStepMs: 10_000, chartStepS: 60 },
  { label: "6 h", pastMs: 3 * HOUR_MS, aheadMs: 3 * HOUR_MS, sliderStepMs: MINUTE_MS, chartStepS: 180 },
  { label: "48 h", pastMs: 24 * HOUR_MS, aheadMs: 24 * HOUR_MS, sliderStepMs: MINUTE_MS, chartStepS: 900 },
];
export type Span = (typeof SPANS)[number];

/** The instant that the page shows, and the times around it, in Unix milliseconds. */
export interface Moment {
  at: number;
  /** Whether `at` follows the clock. */
  live: boolean;
  now: number;
  finalUntil: number;
  /** The window. It moves a minute at a time, so that what is fetched for it lasts that long. */
  from: number;
  to: number;
}

export function momentOf(clock: ClockReading, span: Span, chosenAt: number | undefined): Moment {
  const now = Date.parse(clock.now);
  const minute = Math.floor(now / MINUTE_MS) * MINUTE_MS;
  return {
    at: chosenAt ?? now,
    live: chosenAt === undefined,
    now,
    finalUntil: Date.parse(clock.finalUntil),
    from: minute - span.pastMs,
    to: minute + span.aheadMs,
  };
}

export type Certainty = "final" | "provisional" | "forecast";

export const CERTAINTIES: Record<Certainty, { name: string; meaning: string }> = {
  final: { name: "Final", meaning: "These figures will never change" },
  provisional: { name: "Provisional", meaning: "A late report may still correct these figures" },
  forecast: { name: "Forecast", meaning: "From the trips booked so far" },
};

export function certaintyOf({ at, now, finalUntil }: Pick<Moment, "at" | "now" | "finalUntil">): Certainty {
  if (at < finalUntil) return "final";
  return at <= now ? "provisional" : "forecast";
}
