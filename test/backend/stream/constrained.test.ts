import fc from "fast-check";
import { expect, test } from "vitest";
import * as algebra from "../../../backend/stream/index.ts";
import { constrainedGroups, constrainedJoin, HistoryTable, insertion } from "../../../backend/stream/index.ts";
import { box, scan, World } from "./runtime/plans.ts";
import { runs, SEED as seed } from "../../support/chance.ts";

const same = (value) => value;
const plainJoin = () => algebra.join({ leftKeys: (value) => [value], rightKeys: (value) => [value], combine: same });
const plainCount = () => algebra.tally({ keyOf: same, result: (count, _, value) => [value, count] });
const plainMaximum = () =>
  algebra.aggregate({ keyOf: same, aggregate: algebra.maximum(same), result: (value) => [value] });

/** One element a millisecond, under a CTI three behind. An element marked `deleted` is taken back at the next. */
function run(operator, elements, lengthMs = Infinity) {
  const table = new HistoryTable();
  let [peak, regretted] = [0, undefined];
  for (const [time, { input = 0, value, deleted }] of elements.entries()) {
    table.fold([{ kind: "cti", time: operator.advance(time - 3).cti }]);
    if (regretted) table.fold(operator.apply([algebra.retraction(regretted.row, time - 1)], regretted.input));
    const row = insertion(`e${time}`, time, time + lengthMs, value);
    table.fold(operator.apply([row], input));
    regretted = deleted && { row, input };
    peak = Math.max(peak, operator.size);
  }
  return { rows: table.rows, peak, violations: operator.violations };
}

/** Each value comes once on the left and three times on the right, nearly in order. */
function nearlyOrdered(values, jitters) {
  return Array.from({ length: values * 4 }, (_, index) => {
    const jitter = jitters[index % jitters.length];
    return { input: Math.sign(index % 4), value: index >> 2, deleted: jitter === 3, at: index + jitter };
  }).sort((a, b) => a.at - b.at);
}

const jitters = fc.array(fc.nat(6), { minLength: 1, maxLength: 23 });
const lengths = fc.constantFrom(Infinity, 1000, 9);
const onBoth = (kind) => [0, 1].map((input) => ({ kind, input, k: 12 }));
const JOINS = {
  ordered: onBoth("ordered"),
  clustered: onBoth("clustered"),
  referential: [{ kind: "referential", input: 1, k: 4 }, onBoth("clustered")[1]],
};

test.each(Object.keys(JOINS))("a join that is promised %s arrival gives the same rows from flat state", (kind) => {
  const exact = fc.property(jitters, lengths, (jitters, lengthMs) => {
    const elements = nearlyOrdered(150, jitters);
    const kept = run(constrainedJoin(plainJoin(), [same, same], JOINS[kind]), elements, lengthMs);
    expect(kept.rows).toEqual(run(plainJoin(), elements, lengthMs).rows);
    expect(kept.violations).toBe(0);
    expect(kept.peak).toBeLessThan(80);
  });
  fc.assert(exact, { seed, numRuns: 15 });
});

test.each([
  ["ordered", plainCount],
  ["clustered", plainCount],
  ["clustered", plainMaximum],
])("so do groups that are promised %s arrival", (kind, make) => {
  const exact = fc.property(jitters, (jitters) => {
    const elements = nearlyOrdered(150, jitters).map((element) => ({ ...element, input: 0 }));
    const kept = run(constrainedGroups(make(), same, [{ kind, k: 12 }]), elements);
    expect(kept.rows).toEqual(run(make(), elements).rows);
    expect([kept.violations, kept.peak < 80]).toEqual([0, true]);
  });
  fc.assert(exact, { seed, numRuns: 10 });
});

test.each([
  ["ordered", 2, [1, 5, 5, 2], 0],
  ["ordered", 2, [1, 5, 5, 5, 2], 1],
  ["clustered", 2, [1, 2, 3, 1], 0],
  ["clustered", 2, [1, 2, 3, 4, 1], 1],
])("%s within %i: %j has %i violations", (kind, k, values, violations) => {
  const elements = values.map((value) => ({ value }));
  expect(run(constrainedGroups(plainCount(), same, [{ kind, k }]), elements).violations).toBe(violations);
});

test("whatever comes, the output is a valid stream, and it is exact unless a violation was counted", () => {
  const element = fc.record({ input: fc.nat(1), value: fc.nat(5), deleted: fc.boolean() });
  const constraint = fc.record({ kind: fc.constantFrom(...Object.keys(JOINS)), input: fc.nat(1), k: fc.nat(6) });
  const elements = fc.array(element, { maxLength: 30, size: "max" });
  const honest = fc.property(elements, fc.array(constraint, { maxLength: 2 }), lengths, (elements, constraints, ms) => {
    const joined = run(constrainedJoin(plainJoin(), [same, same], constraints), elements, ms);
    if (joined.violations === 0) expect(joined.rows).toEqual(run(plainJoin(), elements, ms).rows);
    const own = elements.map((element) => ({ ...element, input: 0 }));
    const promises = constraints.filter(({ kind }) => kind !== "referential");
    const grouped = run(constrainedGroups(plainCount(), same, promises), own, ms);
    if (grouped.violations === 0) expect(grouped.rows).toEqual(run(plainCount(), own, ms).rows);
  });
  fc.assert(honest, { seed, numRuns: runs(300) });
});

test("a seed in any order is no violation, and after one the runtime marks the result approximate", () => {
  const world = new World();
  const elements = (time, values) => values.map((value) => insertion(`${time}.${value}`, time, Infinity, value));
  world.feed({ a: elements(0, [9, 8, 7, 10, 11]) }, { a: 1 });
  const make = () => constrainedGroups(plainCount(), same, [{ kind: "ordered", k: 0 }]);
  const result = world.add("q", box("count", make, [scan("a")]));
  world.feed({ a: elements(1, [12]) }, { a: 2 });
  world.settle();
  expect(result.deliveries.at(-1).approximate).toBeUndefined();
  world.feed({ a: elements(2, [3]) }, { a: 3 });
  world.settle();
  expect([result.deliveries.at(-1).approximate, world.query("q").violations]).toEqual([true, 1]);
});
