// What the load benchmarks stand on: clocks that other processes cannot disturb, and a runtime to feed.
import assert from "node:assert/strict";
import { filter, insertion } from "../../../backend/stream/index.ts";
import { Runtime } from "../../../backend/stream/runtime/index.ts";

export function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export function box(signature, make, inputs, more = {}) {
  return { kind: signature.split(" ")[0], label: signature, signature, inputs, make, ...more };
}

export const sinkOf = (deliver = () => {}) => ({ size: 0, deliver, stop: ({ message }) => assert.fail(message) });

export const UNLIMITED = { memoryMb: Infinity, queryMb: Infinity, queueMb: Infinity, lagMs: Infinity };

/** Its time is the CPU time that is really spent, the scheduler's included, plus what the boxes are said to cost. */
export class Simulation {
  #offsetMs = -cpuMs();
  #epoch = 0;
  now = () => cpuMs() + this.#offsetMs;

  constructor(policy) {
    this.runtime = new Runtime({ now: this.now, contents: () => [], policy, ...UNLIMITED });
  }

  costing(input, name, ms, test = () => true) {
    return box(`filter ${name}`, () => filter((payload) => ((this.#offsetMs += ms), test(payload))), [input]);
  }

  /** Feeds each of `{ at, source, payloads }` when it is due, and works until all is done. */
  play(arrivals, afterFeeding = () => {}) {
    while (this.runtime.run(1000));
    this.#offsetMs -= this.now();
    for (const { at, source, payloads } of arrivals) {
      const waitMs = at - this.now();
      if (waitMs > 0 && !this.runtime.run(waitMs)) this.#offsetMs += Math.max(0, at - this.now());
      const epoch = ++this.#epoch;
      const rows = payloads.map((payload, index) => insertion(`${epoch}.${index}`, 0, 1, payload));
      this.runtime.feed({ epoch, changes: new Map([[source, rows]]) });
      afterFeeding();
    }
    while (this.runtime.run(1000));
  }
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const upTo = (length) => Array.from({ length }, (_, index) => index);
export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
