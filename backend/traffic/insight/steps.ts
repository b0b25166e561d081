import type { Ranged } from "../../protocol/insight.ts";
import { Problem } from "../../protocol/problem.ts";
import { writeTime } from "../../protocol/values.ts";
import { DAY_MS, HOUR_MS } from "../../trips/trip.ts";
import type { Viewpoint } from "./viewpoint.ts";

const LONGEST_RANGE_MS = 7 * DAY_MS;
const MOST_STEPS = 1440;

export interface Range {
  from: number;
  to: number;
}

export const rounded = (value: number, digits: number) => Math.round(value * 10 ** digits) / 10 ** digits + 0;

export function rangeOf(asked: Partial<Range>, { now }: Viewpoint): Range {
  const { from = now, to = from + HOUR_MS } = asked;
  if (to <= from) throw new Problem("invalid-request", `to: must be after from, ${writeTime(from)}`);
  if (to - from > LONGEST_RANGE_MS) {
    throw new Problem("invalid-request", `to: is over a week after from, ${writeTime(from)}`);
  }
  return { from, to };
}

export function writeRange({ from, to }: Range, { now, mark }: Viewpoint): Ranged {
  return { from: writeTime(from), to: writeTime(to), now: writeTime(now), finalUntil: writeTime(mark.cti) };
}

/** A range of time in equal steps, of which the last may be cut short. */
export class Steps implements Range {
  readonly from: number;
  readonly to: number;
  readonly stepMs: number;
  readonly count: number;

  constructor({ from, to }: Range, stepMs: number) {
    this.from = from;
    this.to = to;
    this.stepMs = stepMs;
    this.count = Math.ceil((to - from) / stepMs);
  }

  static asked(query: Partial<Range> & { stepS: number }, view: Viewpoint): Steps {
    const steps = new Steps(rangeOf(query, view), query.stepS * 1000);
    if (steps.count <= MOST_STEPS) return steps;
    const leastS = Math.ceil((steps.to - steps.from) / MOST_STEPS / 1000);
    throw new Problem("invalid-request", `stepS: gives over ${MOST_STEPS} steps; this range needs at least ${leastS}`);
  }

  startOf(step: number): number {
    return this.from + step * this.stepMs;
  }

  endOf(step: number): number {
    return Math.min(this.to, this.startOf(step + 1));
  }

  middleOf(step: number): number {
    return (this.startOf(step) + this.endOf(step)) / 2;
  }

  /** The nearest, for a time outside the range. */
  stepAt(time: number): number {
    return Math.max(0, Math.min(this.count - 1, Math.floor((time - this.from) / this.stepMs)));
  }

  map<Value>(valueOf: (step: number) => Value): Value[] {
    return Array.from({ length: this.count }, (_, step) => valueOf(step));
  }

  /** Visits each step that `[start, end)` overlaps, with by how much. */
  spread(start: number, end: number, visit: (step: number, ms: number) => void): void {
    for (let step = this.stepAt(start); step < this.count && this.startOf(step) < end; step++) {
      const ms = Math.min(end, this.endOf(step)) - Math.max(start, this.startOf(step));
      if (ms > 0) visit(step, ms);
    }
  }
}
