import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, type Trip } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import type { LiveWindow } from "../live-window.ts";
import type { Forecast } from "./forecast.ts";
import { passagesOf } from "./passages.ts";
import { FLOW, minuteOf, type Minute } from "./timetable.ts";

export const HORIZONS_MIN = [5, 15, 30, 60];
/** Forecasts are noted this often, each for the vehicles that enter a segment during this many minutes. */
const SPAN_MIN = 5;
const SEGMENTS_NOTED = 300;
const TRIPS_NOTED = 200;
const KEPT_MS = 90 * DAY_MS;

/** Sums, so that those of several hours can be added. Times are in milliseconds. */
export interface Tally {
  passages: number;
  takenMs: number;
  errorMs: number;
  freeFlowErrorMs: number;
  flowError: number;
  arrivals: number;
  arrivalErrorMs: number;
}
const noTally = (): Tally => ({
  passages: 0,
  takenMs: 0,
  errorMs: 0,
  freeFlowErrorMs: 0,
  flowError: 0,
  arrivals: 0,
  arrivalErrorMs: 0,
});

/** What was forecast for the span around a minute. */
interface Note {
  horizon: number;
  minute: Minute;
  segments: Map<SegmentIndex, { travelMs: number; flow: number }>;
}

const spanOf = (minute: Minute) => [minute - SPAN_MIN / 2, minute + SPAN_MIN / 2].map((edge) => edge * MINUTE_MS);

/**
 * Notes what is forecast for the busiest segments and for some trips, and compares it with the plans once those are
 * final. A silent vehicle counts as having kept to its plan, so only the arrivals are free of the forecast's own say.
 */
export class Scorer {
  /** By the start of the hour that was forecast, a tally for each horizon. */
  readonly hours = new Map<number, Tally[]>();
  #notes: Note[] = [];
  readonly #arrivals = new Map<string, { horizon: number; arriveAt: number }[]>();
  #notedAt = -Infinity;

  /** To be called after each pass. */
  review(forecast: Forecast, live: LiveWindow, atlas: Atlas, now: number): void {
    // A vehicle that entered by the end of the span has been given as long again to leave.
    const isFinal = ({ minute }: Note) => (minute + SPAN_MIN) * MINUTE_MS <= live.mark.cti;
    for (const note of this.#notes.filter(isFinal)) this.#compare(note, forecast, live, atlas);
    this.#notes = this.#notes.filter((note) => !isFinal(note));
    if (now < this.#notedAt + SPAN_MIN * MINUTE_MS) return;
    this.#notedAt = now;
    this.#noteSegments(forecast, minuteOf(now));
    this.#noteTrips(live, now);
    for (const hour of this.hours.keys()) if (hour < now - KEPT_MS) this.hours.delete(hour);
  }

  /** Takes in a revision of a trip. */
  report({ id, reason, effectiveAt }: Trip): void {
    if (reason === "arrived") {
      for (const { horizon, arriveAt } of this.#arrivals.get(id) ?? []) {
        const tally = this.#tallyOf(effectiveAt, horizon);
        tally.arrivals++;
        tally.arrivalErrorMs += Math.abs(effectiveAt - arriveAt);
      }
    }
    // No forecast answers for a driver's change of mind.
    if (["arrived", "cancelled", "replan", "stopped", "lost"].includes(reason)) this.#arrivals.delete(id);
  }

  /** A tally for each horizon, of the hours that touch `[from, to)`. */
  total(from: number, to: number): Tally[] {
    const totals = HORIZONS_MIN.map(noTally);
    for (const [hour, tallies] of this.hours) {
      if (hour + HOUR_MS <= from || hour >= to) continue;
      tallies.forEach((tally, horizon) => {
        for (const key of Object.keys(tally) as (keyof Tally)[]) totals[horizon][key] += tally[key];
      });
    }
    return totals;
  }

  #noteSegments(forecast: Forecast, present: Minute): void {
    const { timetable, conditions } = forecast;
    const minutes = [0, ...HORIZONS_MIN].map((ahead) => present + ahead);
    const flows = minutes.map((middle) => {
      const flow = new Map<SegmentIndex, number>();
      const add = (segment: SegmentIndex, _: Minute, cell: number) =>
        flow.set(segment, (flow.get(segment) ?? 0) + timetable.values[cell + FLOW] / conditions.weight);
      timetable.forEach(add, Math.ceil(middle - SPAN_MIN / 2), middle + SPAN_MIN / 2);
      return flow;
    });
    const busiest = flows.map((flow) => [...flow].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, SEGMENTS_NOTED));
    HORIZONS_MIN.forEach((_, horizon) => {
      const minute = minutes[horizon + 1];
      // With those that are busy now, so that traffic which was not foreseen at all counts against the forecast.
      const noted = [...busiest[0], ...busiest[horizon + 1]].map(([segment]) => {
        const travelMs = forecast.travelTime(segment, minute * MINUTE_MS);
        return [segment, { travelMs, flow: flows[horizon + 1].get(segment) ?? 0 }] as const;
      });
      if (noted.length > 0) this.#notes.push({ horizon, minute, segments: new Map(noted) });
    });
  }

  #noteTrips(live: LiveWindow, now: number): void {
    for (const id of this.#arrivals.keys()) if (!live.get(id)) this.#arrivals.delete(id);
    const room = HORIZONS_MIN.map(() => TRIPS_NOTED);
    const until = now + (Math.max(...HORIZONS_MIN) + SPAN_MIN) * MINUTE_MS;
    for (const { id, plan, controls, ended, stop } of live.arriving(now, until)) {
      const horizon = HORIZONS_MIN.findIndex(
        (ahead) => Math.abs((plan.arriveAt - now) / MINUTE_MS - ahead) < SPAN_MIN / 2,
      );
      if (horizon < 0 || ended || stop || controls.speed.model !== "forecast" || room[horizon]-- <= 0) continue;
      this.#arrivals.set(id, [...(this.#arrivals.get(id) ?? []), { horizon, arriveAt: plan.arriveAt }]);
    }
  }

  #compare({ horizon, minute, segments }: Note, forecast: Forecast, live: LiveWindow, atlas: Atlas): void {
    const [from, to] = spanOf(minute);
    if (from < live.horizon) return; // The clock has jumped, and the plans have left memory.
    const tally = this.#tallyOf(minute * MINUTE_MS, horizon);
    const flows = new Map<SegmentIndex, number>();
    for (const plan of live.ledger.plansDuring(from, to, new Set(segments.keys()))) {
      for (const { segment, travelMs } of passagesOf(plan, from, to, atlas.roads, atlas, forecast.turnShare)) {
        const noted = segments.get(segment);
        if (!noted) continue;
        flows.set(segment, (flows.get(segment) ?? 0) + 1);
        tally.passages++;
        tally.takenMs += travelMs;
        tally.errorMs += Math.abs(noted.travelMs - travelMs);
        tally.freeFlowErrorMs += Math.abs(
          atlas.roads.freeFlowMsOf(segment) + forecast.knowledge.signalMs(segment) - travelMs,
        );
      }
    }
    for (const [segment, { flow }] of segments) tally.flowError += Math.abs(flow - (flows.get(segment) ?? 0));
  }

  #tallyOf(time: number, horizon: number): Tally {
    const hour = Math.floor(time / HOUR_MS) * HOUR_MS;
    const tallies = this.hours.get(hour) ?? HORIZONS_MIN.map(noTally);
    this.hours.set(hour, tallies);
    return tallies[horizon];
  }
}
