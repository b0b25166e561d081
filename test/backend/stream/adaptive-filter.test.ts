import fc from "fast-check";
import { expect, test } from "vitest";
import { adaptiveFilter, insertion } from "../../../backend/stream/index.ts";
import { SEED as seed } from "../../support/chance.ts";

const rowsOf = (length, payloadOf) => Array.from({ length }, (_, i) => insertion(`r${i}`, 0, 1, payloadOf(i)));

/** Each condition reads the field of its name, and moves the clock by its cost in microseconds. */
function filterOf(costs, declared = {}) {
  let time = 0;
  const conditions = Object.entries(costs).map(([label, us]) => ({
    label,
    test: (payload) => ((time += us / 1000), payload[label]),
    ...declared[label],
  }));
  return adaptiveFilter(conditions, () => time);
}

test("the order follows the data", () => {
  const filter = filterOf({ a: 1, b: 1 });
  filter.apply(rowsOf(2000, (i) => ({ a: true, b: i % 11 === 0 })));
  expect(filter.order).toEqual(["b", "a"]);
  filter.apply(rowsOf(2000, (i) => ({ a: i % 11 === 0, b: true })));
  expect(filter.order).toEqual(["a", "b"]);
  expect(filter.detail()).toMatch(/^a \(1 µs, passes \d+ %\), then b \(1 µs, passes 100 %\)$/);
});

test("a condition that only repeats an earlier one goes behind one that adds something", () => {
  const filter = filterOf({ echo: 1.2, other: 1, first: 1 });
  filter.apply(rowsOf(1000, (i) => ({ first: i % 3 === 0, echo: i % 3 === 0, other: i % 4 > 0 })));
  expect(filter.order).toEqual(["first", "other", "echo"]);
});

test("what is declared counts in place of what is measured", () => {
  const rows = rowsOf(1000, (i) => ({ a: i % 11 === 0, b: i % 2 === 0 }));
  for (const declared of [{ cost: 500 }, { selectivity: 0.99 }]) {
    const filter = filterOf({ a: 1, b: 1 }, { a: declared });
    filter.apply(rows);
    expect(filter.order).toEqual(["b", "a"]);
  }
});

test("reordering changes neither the result nor which rows are errors", () => {
  const verdict = fc.constantFrom("pass", "pass", "reject", "throw");
  const phases = fc.array(fc.array(fc.tuple(verdict, verdict, verdict), { minLength: 1, maxLength: 4 }), {
    minLength: 2,
    maxLength: 4,
  });
  const orders = new Set();
  const error = new Error("bad row");
  const unchanged = fc.property(phases, (phases) => {
    let time = 0;
    const conditions = [0, 1, 2].map((index) => ({
      label: String(index),
      test(verdicts) {
        time += 0.001 * (index + 1);
        if (verdicts[index] === "throw") throw error;
        return verdicts[index] === "pass";
      },
    }));
    const filter = adaptiveFilter(conditions, () => time);
    const rows = phases.flatMap((kinds) => rowsOf(600, (i) => kinds[i % kinds.length]));
    const outcomes = rows.map((row) => {
      try {
        return filter.apply([row]).length > 0 ? "pass" : "reject";
      } catch {
        return "throw";
      }
    });
    const expected = rows.map(({ payload }) => ["reject", "throw", "pass"].find((worst) => payload.includes(worst)));
    expect(outcomes.join()).toBe(expected.join());
    orders.add(filter.order.join());
  });
  fc.assert(unchanged, { seed, numRuns: 30 });
  expect(orders.size).toBeGreaterThan(2);
});
