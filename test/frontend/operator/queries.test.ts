import { describe, expect, test } from "vitest";
import { review, spellsOf } from "../../../frontend/operator/alerts/spells.ts";
import { whenOf } from "../../../frontend/operator/alerts/wording.ts";
import { diagramOf } from "../../../frontend/operator/monitor/diagram.ts";
import { sortingOf } from "../../../frontend/operator/queries/query-text.ts";

const MINUTE_MS = 60_000;
const COLUMNS = [
  { name: "road", type: "text" },
  { name: "cars", type: "number" },
];

/** Each row is [road, cars, start, end], in minutes. */
const spells = (...rows) =>
  spellsOf(
    rows.map(([road, cars, start, end]) => ({
      start: start * MINUTE_MS,
      end: end * MINUTE_MS,
      values: { road, cars },
    })),
    COLUMNS,
    0,
  );
const written = (list) =>
  list.map(({ values, start, end }) => [values.road, values.cars, start / MINUTE_MS, end / MINUTE_MS]);

describe("alerts", () => {
  test("rows of one thing that touch are one alert, with the peak of each number", () => {
    const joined = spells(["A", 5, 14, 18], ["B", 3, 13, 15], ["A", 4, 12, 14], ["A", 4, 30, 31]);
    expect(written(joined)).toEqual([
      ["A", 5, 12, 18],
      ["A", 4, 30, 31],
      ["B", 3, 13, 15],
    ]);
    expect(whenOf(joined[0], 0)).toBe("in 12 min, for 6 min");
    expect(whenOf(joined[0], 14 * MINUTE_MS)).toBe("now, for another 4 min");
  });

  test("rows that hold at once and differ only by a number are different things", () => {
    expect(spells(["A", 1, 0, 5], ["A", 2, 1, 6])).toHaveLength(2);
  });

  test("one that moves or merges is the same; one that goes is withdrawn; one that returns fires again", () => {
    const first = review([], spells(["A", 4, 10, 12], ["A", 4, 13, 15], ["B", 4, 10, 12]), 0, 0);
    expect(first.fired).toHaveLength(3);
    const second = review(first.alerts, spells(["A", 4, 11, 16]), 0, 7);
    expect(second.fired).toEqual([]);
    expect(second.withdrawn).toMatchObject([{ values: { road: "B" }, withdrawnAt: 7 }]);
    expect(second.alerts).toHaveLength(2);
    const third = review(second.alerts, spells(["A", 4, 11, 16], ["B", 4, 10, 12]), 0, 8);
    expect(written(third.fired)).toEqual([["B", 4, 10, 12]]);
    expect(third.alerts.map(({ withdrawnAt }) => withdrawnAt)).toEqual([undefined, undefined]);
  });

  test("one that is over is not withdrawn when the events begin again without it", () => {
    const { alerts } = review([], spells(["A", 4, 1, 2]), 0, 0);
    expect(review(alerts, [], 5 * MINUTE_MS, 5 * MINUTE_MS)).toEqual({ alerts, fired: [], withdrawn: [] });
  });
});

test.each([
  ["SELECT * FROM t WHERE road = 'order by cars' -- order by road", []],
  ["SELECT * FROM t ORDER BY Cars DESC, 1 LIMIT 5;", ["cars true", "road false"]],
  ["SELECT * FROM t ORDER BY count(*) DESC", undefined],
  ["SELECT * FROM t ORDER BY cars NULLS FIRST", undefined],
  ["SELECT * FROM (SELECT * FROM t ORDER BY cars LIMIT 5) x", undefined],
])("the page sorts by itself only where it can: %s", (cql, expected) => {
  expect(sortingOf(cql, COLUMNS)?.map(({ column, descending }) => `${column} ${descending}`)).toEqual(expected);
});

test("a thousand queries of one shape fold into one line of stacks, and one of them unfolds", () => {
  const ids = Array.from({ length: 1000 }, (_, index) => `q${index}`);
  const boxes = [
    { id: "source", kind: "source", label: "occupancy", queries: ids },
    ...ids.flatMap((id) => ["filter", "output"].map((kind) => ({ id: `${kind} ${id}`, kind, queries: [id] }))),
  ];
  const arrows = ids.flatMap((id) => [
    { from: "source", to: `filter ${id}`, input: 0, queued: 2 },
    { from: `filter ${id}`, to: `output ${id}`, input: 0, queued: 0 },
  ]);
  const folded = diagramOf({ boxes, arrows }, ids);
  expect(folded.stacks.map(({ boxes }) => boxes.length)).toEqual([1, 1000, 1000]);
  expect(folded.arrows.map(({ queued }) => queued)).toEqual([2000, 0]);
  expect(diagramOf({ boxes, arrows }, ["q7"]).stacks.map(({ id }) => id)).toEqual(["source", "filter q7", "output q7"]);
});
