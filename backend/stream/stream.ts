import { maximum, minimum, top, type Aggregate, type Compare } from "./aggregates.ts";
import { Circuit, type Step } from "./circuit.ts";
import type { Change } from "./events.ts";
import type { Interval, Key, Operator } from "./operator.ts";
import { aggregate } from "./operators/aggregate.ts";
import { batches, lastRows } from "./operators/count-windows.ts";
import { door, type LatePolicy } from "./operators/door.ts";
import { finalOnly } from "./operators/final-only.ts";
import { groupApply } from "./operators/group-apply.ts";
import { join } from "./operators/join.ts";
import { clip, during, ends, hopping, range, shift } from "./operators/lifetimes.ts";
import { expand, filter, project, sample, union } from "./operators/rows.ts";
import { semiJoin } from "./operators/semi-join.ts";
import { coalesce, distinct, tally } from "./operators/tally.ts";
import { dstream, istream, rstream } from "./operators/to-stream.ts";

/** The key of a left row and the key of a right row, which must be equal. Without it, every pair is tried. */
export type On<Left, Right> = readonly [(left: Left) => Key, (right: Right) => Key];
type When<Left, Right> = (left: Left, right: Right) => boolean | readonly Interval[];

function keysOf<Left, Right>([left, right]: On<Left, Right> = [() => 0, () => 0]) {
  return { leftKeys: (payload: Left) => [left(payload)], rightKeys: (payload: Right) => [right(payload)] };
}

/**
 * A query, written by chaining. It is only a description, and may be opened any number of times. The operators that
 * the methods stand for say what each one does.
 */
export class Stream<Payload> {
  readonly #step: Step;

  private constructor(step: Step) {
    this.#step = step;
  }

  static source<Payload>(): Stream<Payload> {
    return new Stream({ inputs: [] });
  }

  /** Starts a run. The sources become its inputs, in the order given. */
  open<Inputs extends unknown[]>(
    ...sources: { [Index in keyof Inputs]: Stream<Inputs[Index]> }
  ): Circuit<Inputs[number], Payload> {
    return new Circuit(
      sources.map((source) => source.#step),
      this.#step,
    );
  }

  /** Goes through any operator, one's own included. This stream is its input 0, and `other` its input 1. */
  through<Out, Other = never>(make: () => Operator<Payload | Other, Out>, other?: Stream<Other>): Stream<Out> {
    return new Stream({ make, inputs: other ? [this.#step, other.#step] : [this.#step] });
  }

  late(policy: LatePolicy, onLate?: (change: Change<Payload>) => void): Stream<Payload> {
    return this.through(() => door(policy, onLate));
  }

  finalOnly(): Stream<Payload> {
    return this.through(finalOnly<Payload>);
  }

  filter(test: (payload: Payload) => boolean): Stream<Payload> {
    return this.through(() => filter(test));
  }

  project<Out>(map: (payload: Payload, start: number) => Out): Stream<Out> {
    return this.through(() => project(map));
  }

  expand<Out>(map: (payload: Payload) => readonly Out[]): Stream<Out> {
    return this.through(() => expand(map));
  }

  sample(share: number): Stream<Payload> {
    return this.through(() => sample<Payload>(share));
  }

  union(other: Stream<Payload>): Stream<Payload> {
    return this.through(union<Payload>, other);
  }

  join<Other, Out>(
    other: Stream<Other>,
    combine: (left: Payload, right: Other) => Out | undefined,
    on?: On<Payload, Other>,
  ): Stream<Out> {
    return this.through(() => join({ ...keysOf(on), combine }), other);
  }

  semiJoin<Other>(other: Stream<Other>, on?: On<Payload, Other>, when?: When<Payload, Other>): Stream<Payload> {
    return this.through(() => semiJoin({ ...keysOf(on), when }), other);
  }

  antiJoin<Other>(other: Stream<Other>, on?: On<Payload, Other>, when?: When<Payload, Other>): Stream<Payload> {
    return this.through(() => semiJoin({ ...keysOf(on), when, anti: true }), other);
  }

  groupApply<GroupKey extends Key, Out>(
    keyOf: (payload: Payload) => GroupKey,
    branch: (group: Stream<Payload>) => Stream<Out>,
  ): Stream<{ key: GroupKey; value: Out }> {
    const group = Stream.source<Payload>();
    const result = branch(group);
    return this.through(() => groupApply(keyOf, () => result.open(group)));
  }

  distinct(): Stream<Payload> {
    return this.through(distinct<Payload>);
  }

  coalesce(): Stream<Payload> {
    return this.through(coalesce<Payload>);
  }

  range(ms: number): Stream<Payload> {
    return this.through(() => range<Payload>(ms));
  }

  hopping(sizeMs: number, hopMs: number): Stream<Payload> {
    return this.through(() => hopping<Payload>(sizeMs, hopMs));
  }

  tumbling(ms: number): Stream<Payload> {
    return this.hopping(ms, ms);
  }

  lastRows(count: number, keyOf?: (payload: Payload) => Key): Stream<Payload> {
    return this.through(() => lastRows(count, keyOf));
  }

  batches(count: number): Stream<Payload[]> {
    return this.through(() => batches<Payload>(count));
  }

  shift(ms: number): Stream<Payload> {
    return this.through(() => shift<Payload>(ms));
  }

  clip(from: number, to?: number): Stream<Payload> {
    return this.through(() => clip<Payload>(from, to));
  }

  during(when: (payload: Payload) => readonly Interval[]): Stream<Payload> {
    return this.through(() => during(when));
  }

  starts(): Stream<Payload> {
    return this.range(1);
  }

  ends(): Stream<Payload> {
    return this.through(ends<Payload>);
  }

  count(): Stream<number> {
    return this.through(() => tally<Payload, number>({ result: (count) => count }));
  }

  sum(pick: (payload: Payload) => number): Stream<number> {
    return this.through(() => tally({ terms: (payload: Payload) => [pick(payload)], result: (_, [sum]) => sum }));
  }

  average(pick: (payload: Payload) => number): Stream<number> {
    return this.through(() =>
      tally({ terms: (payload: Payload) => [pick(payload)], result: (count, [sum]) => sum / count }),
    );
  }

  minimum<Value extends number | string>(pick: (payload: Payload) => Value): Stream<Value> {
    return this.aggregate(minimum(pick));
  }

  maximum<Value extends number | string>(pick: (payload: Payload) => Value): Stream<Value> {
    return this.aggregate(maximum(pick));
  }

  top(k: number, compare: Compare<Payload>): Stream<Payload> {
    return this.through(() => aggregate({ aggregate: top(k, compare), result: (payloads) => payloads }));
  }

  aggregate<Value>(by: Aggregate<Payload, Value>): Stream<Value> {
    return this.through(() => aggregate({ aggregate: by, result: (value) => [value] }));
  }

  istream(): Stream<Payload> {
    return this.through(istream<Payload>);
  }

  dstream(): Stream<Payload> {
    return this.through(dstream<Payload>);
  }

  rstream(): Stream<Payload> {
    return this.through(rstream<Payload>);
  }
}
