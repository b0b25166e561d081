import { OFF_ROAD } from "../../trips/plan.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { NumberList } from "../number-list.ts";
import { shownTotal, type LeastCount } from "../suppression.ts";
import { Turns } from "../turns.ts";
import { Shelf } from "./shelf.ts";
import type { Source, SourceName, Sources } from "./sources.ts";

const MINUTES = HOUR_MS / MINUTE_MS;
const MOST_HOURS = 5000;

async function countHour(source: Source, from: number): Promise<Int32Array> {
  const counts = new Int32Array(MINUTES + 1);
  const minuteOf = (time: number) => Math.min(MINUTES, Math.max(0, Math.ceil((time - from) / MINUTE_MS)));
  const add = (start: number, end: number, vehicles: number) => {
    counts[minuteOf(start)] += vehicles;
    counts[minuteOf(end)] -= vehicles;
  };
  await source.visitPlans(from, from + HOUR_MS, (plan) => {
    add(plan.departAt, plan.arriveAt, 1);
    // No time in a plan is negative, so this finds only gaps, and much faster than a loop over the entries.
    for (let cell = -1; (cell = plan.entries.indexOf(OFF_ROAD, cell + 1)) >= 0;)
      add(plan.enterAt(cell / 2), plan.exitAt(cell / 2), -1);
  });
  for (let minute = 1; minute < MINUTES; minute++) counts[minute] += counts[minute - 1];
  return counts;
}

/** Slower, since it takes each segment's count to tell which vehicles are hidden. */
async function countShownHour(source: Source, from: number, leastCount: number): Promise<Int32Array> {
  const segmentsAt = Array.from({ length: MINUTES }, () => new NumberList());
  await source.visitPlans(from, from + HOUR_MS, (plan) => {
    const first = Math.max(0, Math.ceil((plan.departAt - from) / MINUTE_MS));
    for (let minute = first; minute < MINUTES && from + minute * MINUTE_MS < plan.arriveAt; minute++) {
      const segment = plan.segmentAt(from + minute * MINUTE_MS);
      if (segment !== OFF_ROAD) segmentsAt[minute].push(segment);
    }
  });
  return Int32Array.from(segmentsAt, ({ items, size }) => {
    const counts = new Map<number, number>();
    for (const segment of items.subarray(0, size)) counts.set(segment, (counts.get(segment) ?? 0) + 1);
    return shownTotal(counts.values(), leastCount);
  });
}

/** The vehicles on the whole map at each whole minute. An hour of the store is read once, and one at a time. */
export class Volumes {
  readonly #sources: Sources;
  readonly #hours = new Shelf<Int32Array>({ most: MOST_HOURS });
  readonly #reading = new Turns();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** At `from`, which is a whole minute, and each step after it, up to and including `to`. */
  async during(
    name: SourceName,
    from: number,
    to: number,
    stepMs: number,
    signal?: AbortSignal,
    leastCount?: number,
  ): Promise<number[]> {
    const counts: number[] = [];
    for (let time = from; time <= to;) {
      signal?.throwIfAborted();
      const start = Math.floor(time / HOUR_MS) * HOUR_MS;
      const hour = await this.#sources.ask(name, (source) => this.#hour(source, start, leastCount));
      for (; time <= to && time < start + HOUR_MS; time += stepMs) counts.push(hour[(time - start) / MINUTE_MS]);
    }
    return counts;
  }

  #hour(source: Source, from: number, leastCount: LeastCount): Promise<Int32Array> {
    const count = () => (leastCount === undefined ? countHour(source, from) : countShownHour(source, from, leastCount));
    if (source.inMemory(from)) return count();
    return this.#hours.get(`${source.keyUntil(from + HOUR_MS)} ${from} ${leastCount}`, () => this.#reading.take(count));
  }
}
