/** Aurora's four windowed operators, composed from the algebra. Its other four are filter, project, groupApply and join. */
import { gathered } from "./aggregates.ts";
import type { Stream } from "./stream.ts";

/** Such as `(rows) => rows.average(({ kmh }) => kmh)`. */
export type Summary<Payload, Value> = (rows: Stream<Payload>) => Stream<Value>;

/** For each element, a summary of the last `count`. Elements of one millisecond all see the last of them. */
export function slide<Payload, Value>(
  elements: Stream<Payload>,
  count: number,
  summary: Summary<Payload, Value>,
): Stream<Value> {
  return elements.join(summary(elements.lastRows(count)), (_, value) => value);
}

/** For every `count` elements, a function of just those. */
export function tumble<Payload, Value>(
  elements: Stream<Payload>,
  count: number,
  compute: (batch: Payload[]) => Value,
): Stream<Value> {
  return elements.batches(count).project((batch) => compute(batch));
}

/** As `tumble`, but what has been seen is carried from one batch to the next. */
export function latch<Payload, Value>(
  elements: Stream<Payload>,
  count: number,
  summary: Summary<Payload, Value>,
): Stream<Value> {
  const batches = elements.batches(count);
  return batches.join(summary(batches.expand((batch) => batch).range(Infinity)), (_, value) => value);
}

export interface Reading<Payload> {
  time: number;
  payload: Payload;
}

/**
 * Estimates a stream at the times of another, from its elements within `withinMs` either way, which come in order of
 * time. Since it looks ahead, its CTI is that much behind.
 */
export function resample<Payload, Value>(
  elements: Stream<Payload>,
  ticks: Stream<unknown>,
  withinMs: number,
  interpolate: (readings: Reading<Payload>[], time: number) => Value,
): Stream<Reading<Value>> {
  const near = elements
    .project((payload, time) => ({ time, payload }))
    .shift(-withinMs)
    .range(2 * withinMs + 1);
  return ticks
    .starts()
    .project((_, time) => time)
    .distinct()
    .join(near, (time, reading) => ({ time, reading }))
    .aggregate(
      gathered((pairs) => {
        const [{ time }] = pairs;
        const readings = pairs.map(({ reading }) => reading).sort((a, b) => a.time - b.time);
        return { time, payload: interpolate(readings, time) };
      }),
    );
}
