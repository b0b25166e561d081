import { setImmediate } from "node:timers/promises";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import { backgroundSteps } from "../background/totals.ts";
import type { Mark } from "../log.ts";
import type { Extent, Occupancy } from "../occupancy.ts";
import { isShown, type LeastCount } from "../suppression.ts";
import type { Forecast } from "./forecast.ts";
import { passagesOf, type Passage } from "./passages.ts";
import { FLOW, minuteOf, type Minute } from "./timetable.ts";

/** The past's speed at an instant is the mean of the vehicles that entered within this long of it. */
const AROUND_MS = 2.5 * MINUTE_MS;
/** Under a least count, the vehicles that enter a segment in so many minutes are told of together, or not at all. */
const POOL_MINUTES = 5;

/** Vehicles that enter a segment in a minute, and what each of them loses. */
export type Visit = (segment: SegmentIndex, minute: Minute, vehicles: number, delayMs: number) => void;

/** Answers how slow the roads are at any time: by the plans up to now, and by the forecast from then on. */
export class Survey {
  readonly #forecast: Forecast;
  readonly #occupancy: Pick<Occupancy, "visitPlans">;
  readonly #atlas: Atlas;
  readonly #mark: Mark;
  readonly #now: number;
  readonly #leastCount: LeastCount;

  constructor(
    forecast: Forecast,
    occupancy: Pick<Occupancy, "visitPlans">,
    atlas: Atlas,
    mark: Mark,
    now: number,
    leastCount?: number,
  ) {
    this.#leastCount = leastCount;
    this.#forecast = forecast;
    this.#occupancy = occupancy;
    this.#atlas = atlas;
    this.#mark = mark;
    this.#now = now;
  }

  /** The time to drive each segment of the present map, for a vehicle that enters at an instant. */
  async travelTimesAt(at: number, extent: Extent): Promise<(segment: SegmentIndex) => number> {
    const { roads } = this.#atlas;
    if (at >= this.#now) return (segment) => roads.freeFlowMsOf(segment) + this.#forecast.delayMs(segment, at);
    const sums = new Map<SegmentIndex, { count: number; ms: number }>();
    await this.#visitPassages(at - AROUND_MS, Math.min(this.#now, at + AROUND_MS), extent, ({ segment, travelMs }) => {
      const { count = 0, ms = 0 } = sums.get(segment) ?? {};
      sums.set(segment, { count: count + 1, ms: ms + travelMs });
    });
    return (segment) => {
      const sum = sums.get(segment);
      return sum && isShown(sum.count, this.#leastCount)
        ? Math.max(1, sum.ms / sum.count - this.#forecast.knowledge.signalMs(segment))
        : roads.freeFlowMsOf(segment);
    };
  }

  /** Visits the traffic of `[from, to)`. In the past each vehicle is a visit of its own, unless there is a least count. */
  async visitDelays(from: number, to: number, visit: Visit): Promise<void> {
    await this.#visitDeclared(from, to, visit);
    // Nobody is behind the background's vehicles, so they need no least count, and must not help others to reach it.
    for (const step of backgroundSteps(this.#forecast, Math.max(from, this.#now), to, visit)) {
      step();
      await setImmediate();
    }
  }

  async #visitDeclared(from: number, to: number, visit: Visit): Promise<void> {
    if (this.#leastCount === undefined) return this.#visitEach(from, to, visit);
    const pools = new Map<number, { segment: SegmentIndex; first: Minute; vehicles: number; lostMs: number }>();
    await this.#visitEach(from, to, (segment, minute, vehicles, delayMs) => {
      const first = minute - (minute % POOL_MINUTES);
      const key = first * this.#atlas.segmentCount + segment;
      const pool = pools.get(key) ?? { segment, first, vehicles: 0, lostMs: 0 };
      pool.vehicles += vehicles;
      pool.lostMs += vehicles * delayMs;
      pools.set(key, pool);
    });
    for (const { segment, first, vehicles, lostMs } of pools.values()) {
      if (!isShown(Math.round(vehicles / this.#forecast.conditions.weight), this.#leastCount)) continue;
      for (let minute = first; minute < first + POOL_MINUTES; minute++)
        visit(segment, minute, vehicles / POOL_MINUTES, lostMs / vehicles);
    }
  }

  async #visitEach(from: number, to: number, visit: Visit): Promise<void> {
    const { timetable, conditions } = this.#forecast;
    const ahead = Math.max(from, this.#now);
    if (ahead < to) {
      timetable.forEach(
        (segment, minute, cell) => {
          visit(segment, minute, timetable.values[cell + FLOW], this.#forecast.delayMs(segment, minute * MINUTE_MS));
        },
        minuteOf(ahead),
        to / MINUTE_MS,
      );
    }
    if (from >= this.#now) return;
    await this.#visitPassages(from, Math.min(to, this.#now), undefined, ({ segment, enterAt, travelMs }) => {
      const delayMs = travelMs - conditions.graph.freeFlowMsOf(segment) - conditions.knowledge.signalMs(segment);
      visit(segment, minuteOf(enterAt), conditions.weight, Math.max(0, delayMs));
    });
  }

  #visitPassages(from: number, to: number, extent: Extent, visit: (passage: Passage) => void): Promise<void> {
    return this.#occupancy.visitPlans(from, to, extent, this.#mark, (plan) =>
      passagesOf(plan, from, to, this.#atlas.roads, this.#atlas, this.#forecast.turnShare).forEach(visit),
    );
  }
}
