import fc from "fast-check";
import { expect, test } from "vitest";
import { countAt, fold, peakOf, stepsOf } from "../../../frontend/api/counts.ts";

const iso = (ms) => (ms === null ? null : new Date(ms).toISOString());
const insert = (id, start, end, count) => ({
  kind: "insert",
  id,
  start: iso(start),
  end: iso(end),
  payload: { count },
});
const retract = (id, start, end, newEnd) => ({
  kind: "retract",
  id,
  start: iso(start),
  end: iso(end),
  newEnd: iso(newEnd),
});

test("a retraction shortens, lengthens or deletes a row, and a deleted id can be used again", () => {
  const table = fold(new Map(), [
    insert("shorter", 0, null, 1),
    insert("longer", 10, 20, 2),
    insert("deleted", 30, 40, 3),
    insert("reused", 50, 60, 1),
    { kind: "cti", time: iso(0) },
    retract("shorter", 0, null, 10),
    retract("longer", 10, 20, 25),
    retract("deleted", 30, 40, 30),
    retract("reused", 50, 60, 50),
    insert("reused", 50, 55, 4),
  ]);
  expect(Object.fromEntries(table)).toEqual({
    shorter: { start: 0, end: 10, count: 1 },
    longer: { start: 10, end: 25, count: 2 },
    reused: { start: 50, end: 55, count: 4 },
  });
});

test("rows that are wholly final can be forgotten", () => {
  const table = fold(new Map(), [insert("old", 0, 10, 1), insert("current", 10, 30, 2)]);
  expect([...fold(table, [], 20).keys()]).toEqual(["current"]);
});

test("the steps give the same count and peak as adding up the intervals", () => {
  const interval = fc
    .tuple(fc.nat(60), fc.integer({ min: 1, max: 30 }), fc.integer({ min: 1, max: 5 }))
    .map(([start, length, count]) => ({ start, end: start + length, count }));
  fc.assert(
    fc.property(fc.array(interval), (intervals) => {
      const steps = stepsOf(intervals, 10, 50);
      const times = Array.from({ length: 40 }, (_, index) => 10 + index);
      const naive = times.map((time) =>
        intervals.reduce((sum, { start, end, count }) => sum + (start <= time && time < end ? count : 0), 0),
      );
      expect(times.map((time) => countAt(steps, time))).toEqual(naive);
      const most = Math.max(...naive.slice(10));
      expect(peakOf(steps, 20)).toEqual({ count: most, time: times[naive.indexOf(most, 10)] });
    }),
    { seed: 1 },
  );
});
