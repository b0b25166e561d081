import { OFF_ROAD } from "../../trips/plan.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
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

/** The vehicles on the whole map at each whole minute. An hour of the store is read once, and one at a time. */
export class Volumes {
  readonly #sources: Sources;
  readonly #hours = new Shelf<Int32Array>({ most: MOST_HOURS });
  readonly #reading = new Turns();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** At `from`, which is a whole minute, and each step after it, up to and including `to`. */
  async during(name: SourceName, from: number, to: number, stepMs: number, signal?: AbortSignal): Promise<number[]> {
    const counts: number[] = [];
    for (let time = from; time <= to;) {
      signal?.throwIfAborted();
      const start = Math.floor(time / HOUR_MS) * HOUR_MS;
      const hour = await this.#sources.ask(name, (source) => this.#hour(source, start));
      for (; time <= to && time < start + HOUR_MS; time += stepMs) counts.push(hour[(time - start) / MINUTE_MS]);
    }
    return counts;
  }

  #hour(source: Source, from: number): Promise<Int32Array> {
    if (source.inMemory(from)) return countHour(source, from);
    return this.#hours.get(`${source.keyUntil(from + HOUR_MS)} ${from}`, () =>
      this.#reading.take(() => countHour(source, from)),
    );
  }
}
