import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import type { Forecast } from "../forecast/forecast.ts";
import { minuteOf, type Minute } from "../forecast/timetable.ts";

type Visit = (segment: SegmentIndex, minute: Minute, vehicles: number, delayMs: number) => void;

/** A long time is looked at in longer steps, so that it costs no more. */
const STEPS = { leastMin: 5, most: 12 };
const PIECE = 10_000;

/**
 * Visits the background's vehicles of `[from, to)`, a step at a time, under its first minute. Each loses all that the
 * forecast says of its segment, so also what declared vehicles and incidents cause.
 */
export function visitBackground(forecast: Forecast, from: number, to: number, visit: Visit): void {
  for (const step of backgroundSteps(forecast, from, to, visit)) step();
}

/** The same work in pieces, between which a server can answer others. */
export function* backgroundSteps(forecast: Forecast, from: number, to: number, visit: Visit): Iterable<() => void> {
  const { background, graph } = forecast.conditions;
  if (!background) return;
  const { tables } = graph;
  const stepMs = Math.max(STEPS.leastMin, Math.ceil((to - from) / MINUTE_MS / STEPS.most)) * MINUTE_MS;
  for (let start = from; start < to; start += stepMs) {
    const end = Math.min(to, start + stepMs);
    const vphOf = background.vphDuring(start, end);
    for (let first = 0; first < graph.segmentCount; first += PIECE)
      yield () => {
        // A correction has come in between.
        if (graph.tables !== tables) return;
        for (let segment: SegmentIndex = first; segment < Math.min(graph.segmentCount, first + PIECE); segment++) {
          const vehicles = (vphOf(segment) * (end - start)) / HOUR_MS;
          if (vehicles > 0) visit(segment, minuteOf(start), vehicles, forecast.delayMs(segment, (start + end) / 2));
        }
      };
  }
}
