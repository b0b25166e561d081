import type { Change, Row } from "../events.ts";
import type { Key } from "../operator.ts";
import type { Perishable } from "./groups.ts";
import { Lane } from "./lane.ts";

/** A group's output when it may have several rows at a time: the first of them in one lane, the second in the next. */
export class Lanes<Payload> implements Perishable {
  readonly #lanes: Lane<Payload>[] = [];
  readonly #name: string;

  constructor(key: Key) {
    this.#name = JSON.stringify(key);
  }

  get width(): number {
    return this.#lanes.length;
  }

  get size(): number {
    let size = 0;
    for (const lane of this.#lanes) size += lane.size;
    return size;
  }

  get firstEnd(): number {
    let first = Infinity;
    for (const lane of this.#lanes) first = Math.min(first, lane.firstEnd);
    return first;
  }

  get rows(): Row<Payload>[] {
    return this.#lanes.flatMap(({ rows }) => rows);
  }

  /** Each slice lasts until the next, and the last until `to`. `payloadOf` gives what it has in the lane, if anything. */
  rewrite<Slice extends { time: number }>(
    lane: number,
    slices: readonly Slice[],
    to: number,
    payloadOf: (slice: Slice) => Payload | undefined,
    changes: Change<Payload>[],
  ): void {
    while (this.#lanes.length <= lane) this.#lanes.push(new Lane(`${this.#lanes.length}:${this.#name}`));
    this.#lanes[lane].rewriteWith(slices[0].time, to, changes, (add) => {
      for (let index = 0; index < slices.length; index++) {
        const payload = payloadOf(slices[index]);
        if (payload !== undefined)
          add(slices[index].time, index + 1 < slices.length ? slices[index + 1].time : to, payload);
      }
    });
  }

  forget(cti: number): void {
    for (const lane of this.#lanes) lane.forget(cti);
    while (this.#lanes.at(-1)?.size === 0) this.#lanes.pop();
  }
}
