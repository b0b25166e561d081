import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Stretch } from "../../trips/stretches.ts";
import { HOUR_MS } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import type { Extent } from "../occupancy.ts";
import { isShown, shownCount } from "../suppression.ts";
import { plansIn, type Edition } from "./edition.ts";
import type { Pace } from "./pace.ts";

/** A window holds no more pairs of segment and interval than this, unless one interval has more. */
const MOST_CELLS = 1_000_000;
const [ENTERED, COUNT, MS, METRES, VEHICLES, LAST_VEHICLE, SUMS] = [0, 1, 2, 3, 4, 5, 6];

export interface Scope {
  from: number;
  to: number;
  extent: Extent;
  /** An interval in which fewer vehicles used a segment is left out. */
  leastCount?: number;
}

/** What vehicles did on one segment in one interval. */
export interface Usage {
  segment: SegmentIndex;
  start: number;
  end: number;
  state: "final" | "provisional" | "forecast";
  entered: number;
  /** Vehicles on it at `start`. */
  count: number;
  vehicleMs: number;
  vehicleM: number;
}

/** The sums of some intervals that follow on from each other. */
class Window {
  readonly sums = new Map<SegmentIndex, Float64Array>();
  readonly #scope: Scope;
  readonly #intervalMs: number;
  #vehicle = 0;

  constructor(scope: Scope, intervalMs: number) {
    this.#scope = scope;
    this.#intervalMs = intervalMs;
  }

  add(drive: readonly Stretch[]): void {
    const { from, to, extent } = this.#scope;
    this.#vehicle++;
    let last: Stretch | undefined;
    for (const stretch of drive) {
      const { segment, enterAt, exitAt } = stretch;
      if (enterAt === exitAt) continue;
      const entering = last?.segment !== segment || last.exitAt !== enterAt;
      last = stretch;
      if (enterAt < to && exitAt > from && extent?.has(segment) !== false) this.#spread(stretch, entering);
    }
  }

  #spread({ segment, fromM, toM, enterAt, exitAt }: Stretch, entering: boolean): void {
    const [{ from, to }, intervalMs] = [this.#scope, this.#intervalMs];
    let sums = this.sums.get(segment);
    if (!sums) this.sums.set(segment, (sums = new Float64Array(SUMS * Math.ceil((to - from) / intervalMs))));
    const first = Math.max(0, Math.floor((enterAt - from) / intervalMs));
    for (let cell = SUMS * first, start = from + first * intervalMs; start < Math.min(to, exitAt); cell += SUMS) {
      const ms = Math.min(exitAt, start + intervalMs, to) - Math.max(enterAt, start);
      if (entering && enterAt >= start) sums[cell + ENTERED]++;
      if (enterAt <= start) sums[cell + COUNT]++;
      if (sums[cell + LAST_VEHICLE] !== this.#vehicle) sums[cell + VEHICLES]++;
      sums[cell + LAST_VEHICLE] = this.#vehicle;
      sums[cell + MS] += ms;
      sums[cell + METRES] += ((toM - fromM) * ms) / (exitAt - enterAt);
      start += intervalMs;
    }
  }
}

/** Each segment and interval that had a vehicle, in order of time. It reads an hour or so at a time. */
export async function* usageOf(
  edition: Edition,
  { from, to, extent, leastCount }: Scope,
  intervalMs: number,
  atlas: Atlas,
  pace: Pace,
): AsyncIterable<Usage> {
  const fitting = Math.min(HOUR_MS / intervalMs, MOST_CELLS / (extent?.size ?? atlas.segmentCount));
  const windowMs = Math.max(1, Math.floor(fitting)) * intervalMs;
  for (let opens = from; opens < to; opens += windowMs) {
    const closes = Math.min(to, opens + windowMs);
    const window = new Window({ from: opens, to: closes, extent }, intervalMs);
    await pace.rest();
    for await (const plan of plansIn(edition, opens, closes, extent)) {
      window.add(plan.drive(atlas));
      if (pace.due) await pace.rest();
    }
    const used = [...window.sums].sort(([a], [b]) => a - b);
    for (let cell = 0, start = opens; start < closes; cell += SUMS, start += intervalMs) {
      const end = Math.min(closes, start + intervalMs);
      const state = end <= edition.finalUntil ? "final" : end <= edition.now ? "provisional" : "forecast";
      for (const [segment, sums] of used) {
        if (sums[cell + MS] === 0 || !isShown(sums[cell + VEHICLES], leastCount)) continue;
        const [entered, count] = [
          shownCount(sums[cell + ENTERED], leastCount),
          shownCount(sums[cell + COUNT], leastCount),
        ];
        yield { segment, start, end, state, entered, count, vehicleMs: sums[cell + MS], vehicleM: sums[cell + METRES] };
        if (pace.due) await pace.rest();
      }
    }
  }
}
