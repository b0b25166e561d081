import fc from "fast-check";
import { expect, test } from "vitest";
import { HistoryTable, insertion, multiJoin } from "../../../backend/stream/index.ts";
import { box, rowsOf, scan, upTo, World } from "./runtime/plans.ts";
import { seed } from "./runtime/random-runs.ts";

const names = ["a", "b", "c"];
const tie = (one, other, keyOf) => [one, other].map((input) => ({ input, keysOf: (value) => [keyOf(value)] }));

test("in whatever order it comes to probe, it gives what comparing all triples does", () => {
  const TIES = [tie(0, 1, (value) => value % 5), tie(0, 2, (value) => value % 7), tie(1, 2, (value) => value % 2)];
  const combine = (values) => (values[0] === values[2] ? undefined : values.join());
  const edit = fc.tuple(...[2, 2, 6, 8, 40].map((most) => fc.noBias(fc.nat(most))));
  const orders = new Set();
  const agrees = fc.property(fc.array(edit, { minLength: 280, maxLength: 300 }), fc.boolean(), (edits, cyclic) => {
    const ties = TIES.slice(0, cyclic ? 3 : 2);
    const operator = multiJoin({ names, ties, combine });
    const [output, tables] = [new HistoryTable(), names.map(() => [])];
    let cti = 0;
    for (const [index, [input, kind, delay, length, value]] of edits.entries()) {
      const old = kind === 0 && tables[input].filter(({ start, end }) => end >= cti && start < end).at(-1 - delay);
      const row = old || insertion(`r${index}`, cti + delay, cti + delay + length + 1, value);
      const newEnd = Math.max(cti, row.start) + (length >> 1);
      output.fold(operator.apply([old ? { ...old, kind: "retract", newEnd } : { ...row }], input));
      if (old) old.end = newEnd;
      else tables[input].push(row);
      if (index % 10 === 9) output.fold([{ kind: "cti", time: operator.advance(++cti).cti }]);
      orders.add(operator.detail());
    }
    const holds = (rows) => (ends) =>
      new Set(ends.map(({ input, keysOf }) => keysOf(rows[input].payload)[0])).size === 1;
    const expected = tables[0]
      .flatMap((a) => tables[1].filter((b) => holds([a, b])(ties[0])).flatMap((b) => tables[2].map((c) => [a, b, c])))
      .filter((rows) => ties.every(holds(rows)))
      .map((rows) => ({
        start: Math.max(...rows.map(({ start }) => start)),
        end: Math.min(...rows.map(({ end }) => end)),
        payload: combine(rows.map(({ payload }) => payload)),
      }))
      .filter(({ start, end, payload }) => start < end && payload !== undefined);
    const written = (rows) => rows.map(({ start, end, payload }) => `${start} ${end} ${payload}`).sort();
    expect(written(output.rows)).toEqual(written(expected));
    const byId = (rows) => new Map(rows.map((row) => [row.id, row]));
    expect(byId(operator.contents())).toEqual(byId(output.rows.filter(({ end }) => end >= cti)));
  });
  fc.assert(agrees, { seed, numRuns: 6, endOnFailure: true });
  expect(orders.size).toBeGreaterThan(1);
});

test("a change looks first where it finds the least, and that follows the data", () => {
  const operator = multiJoin({ names, ties: [tie(0, 1, Number), tie(0, 2, Number)], combine: () => 0 });
  operator.apply(rowsOf([1, 1, 1]), 1);
  operator.apply(rowsOf([2, 2, 2]), 2);
  operator.apply(rowsOf(upTo(300).fill(1)), 0);
  expect(operator.detail()).toMatch(/^a change of a looks in c, then b;/);
  operator.apply(rowsOf(upTo(300).fill(2)), 0);
  expect(operator.detail()).toMatch(/^a change of a looks in b, then c;/);
});

test("one row that meets too many others suspends the query", () => {
  const world = new World();
  const make = () => multiJoin({ names, ties: [tie(0, 1, () => 0), tie(0, 2, () => 0)], combine: () => undefined });
  const result = world.add("q", box("join", make, names.map(scan), { multiplies: true }));
  world.feed({ b: rowsOf(upTo(750)), c: rowsOf(upTo(750)) });
  world.feed({ a: rowsOf([0]) });
  world.settle();
  expect(result.stopped).toEqual({ kind: "suspended", message: "One row of a join met more than 500000 others" });
});
