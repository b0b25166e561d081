import { HOUR_MS, MINUTE_MS } from "./wording.ts";

/** How much time the slider and the charts cover, and the steps of the slider, of its buttons and of its chart. */
export const SPANS = [
  {
    id: "90m",
    label: "90 min",
    pastMs: 30 * MINUTE_MS,
    aheadMs: HOUR_MS,
    sliderStepMs: 10_000,
    stepMs: MINUTE_MS,
    chartStepS: 60,
  },
  {
    id: "6h",
    label: "6 h",
    pastMs: 3 * HOUR_MS,
    aheadMs: 3 * HOUR_MS,
    sliderStepMs: MINUTE_MS,
    stepMs: 5 * MINUTE_MS,
    chartStepS: 60,
  },
  {
    id: "48h",
    label: "48 h",
    pastMs: 24 * HOUR_MS,
    aheadMs: 24 * HOUR_MS,
    sliderStepMs: MINUTE_MS,
    stepMs: HOUR_MS,
    chartStepS: 300,
  },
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

/**
 * Where the window begins, unless it lies round the present. It stays where it was `placed` for as long as it holds
 * `at`, or it would slide from under a drag.
 */
export function placeWindow(span: Span, now: number, at: number | undefined, placed?: number): number | undefined {
  const holds = (from: number) => at === undefined || (from <= at && at <= from + span.pastMs + span.aheadMs);
  if (at === undefined) return undefined;
  if (placed !== undefined && holds(placed)) return placed;
  if (holds(windowOf(span, now).from)) return undefined;
  return Math.round((at - span.pastMs) / (5 * span.stepMs)) * 5 * span.stepMs;
}

export function windowOf(span: Span, now: number, placed?: number): Pick<Moment, "from" | "to"> {
  const from = placed ?? Math.floor(now / MINUTE_MS) * MINUTE_MS - span.pastMs;
  return { from, to: from + span.pastMs + span.aheadMs };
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
