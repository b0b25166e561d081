import assert from "node:assert/strict";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { insertion, join, project, tally } from "../../../backend/stream/index.ts";
import { Runtime } from "../../../backend/stream/runtime/index.ts";
import { BYTES_A_ROW, MB } from "../../../backend/stream/runtime/memory.ts";
import { box, cpuMs, quantile, sinkOf, upTo } from "./rig.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

function heapBytes() {
  collectGarbage();
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

const START = Date.UTC(2030, 0, 1);
const ROADS = upTo(1000).map((road) => `Road ${road}`);

/** Rows like those of `occupancy`. */
const bookings = (count) =>
  upTo(count).map((row) => {
    const start = START + row * 37;
    return insertion(`trip-${row >> 6}:${row & 63}`, start, start + 20_011, [row >> 6, row % 5000, ROADS[row % 1000]]);
  });

const pairing = (keys) => join({ leftKeys: keys, rightKeys: keys, combine: (left, right) => [...left, ...right] });

export function weights() {
  const filled = (operator) => (operator.apply(bookings(100_000), 0), operator);
  const HOLDERS = {
    "a queue": () => ({ rows: bookings(100_000), size: 100_000 }),
    "a join": () => filled(pairing(([, segment]) => [segment])),
    "a grouped count": () => filled(tally({ keyOf: ([, , road]) => road, result: (count, _, row) => [row[2], count] })),
    "a join's output": () => {
      const operator = pairing(() => [0]);
      operator.apply(bookings(320), 0);
      const rows = operator.apply(bookings(320), 1);
      return { rows, size: rows.length };
    },
  };
  const figures = Object.entries(HOLDERS).map(([name, make]) => {
    const before = heapBytes();
    const holder = make();
    return `${name} ${Math.round((heapBytes() - before) / holder.size)}`;
  });
  console.log(
    `Bytes of heap a row, against the estimate of ${BYTES_A_ROW}, or twice that when joined\n  ${figures.join(", ")}`,
  );
}

/** A cross join of 20,000 rows with themselves, beside an alert that is given a row before each slice of work. */
function runAway(whileRunning) {
  const rows = bookings(20_000).map((row) => ({ ...row, end: Infinity }));
  const runtime = new Runtime({ now: () => performance.now(), contents: (source) => (source === "a" ? rows : []) });
  const [latencies, a] = [[], { source: "a" }];
  let [stopped, fedAt] = [undefined, 0];
  const alert = box("project", () => project(Number), [{ source: "alarms" }]);
  const noted = sinkOf(({ changes }) => changes.length > 0 && latencies.push(cpuMs() - fedAt));
  runtime.add("alert", alert, noted, { priority: "top" });
  const cross = box("join", () => pairing(() => [0]), [a, a], { multiplies: true });
  runtime.add("runaway", cross, { ...sinkOf(), stop: (reason) => (stopped = reason) }, { budgetMb: 64 });
  for (let epoch = 1; !stopped; epoch++) {
    // The row comes at the worst moment, just as a slice has begun.
    fedAt = cpuMs();
    runtime.run(1);
    runtime.feed({ epoch, changes: new Map([["alarms", [insertion(`${epoch}`, 0, 1, 1)]]]) });
    while (runtime.doneUpTo("alert") < epoch) runtime.run(0);
    whileRunning(runtime);
  }
  assert.equal(stopped.kind, "suspended");
  return latencies;
}

export function runaway() {
  const before = heapBytes();
  let peak = 0;
  runAway((runtime) => runtime.describe().memoryBytes > 56 * MB && (peak = Math.max(peak, heapBytes() - before)));
  const latencies = upTo(5).flatMap(() => runAway(() => {}));
  const [median, worst] = [0.5, 0.99].map((share) => quantile(latencies, share).toFixed(1));
  console.log("A cross join of 20,000 rows with themselves, with a budget of 64 MB");
  console.log(
    `  suspended with ${Math.round(peak / MB)} MB of heap; an alert waits ${median} ms, and ${worst} ms at the 99th percentile`,
  );
}
