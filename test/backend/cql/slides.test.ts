/** The example queries of the STREAM system's CQL. */
import { expect, test } from "vitest";
import { run, source } from "./world.ts";

const DAY = 86_400_000;
const ORDERS = "orderID number, customer, cost number";
const catalog = {
  sources: [
    source("stream", "Orders", ORDERS),
    source("stream", "Fulfillments", "orderID number, clerk"),
    source("stream", "O", ORDERS),
    source("stream", "F", "orderID number, clerk"),
    source("relation", "CurPrice", "stock, price number"),
    source("stream", "S1", "A number, B number"),
    source("stream", "S2", "A number, B number"),
  ],
};
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("the cost of Joe's orders that Sue fulfilled over the last day", () => {
  const result = run(
    `Select Sum(O.cost)
     From Orders O, Fulfillments F [Range 1 Day]
     Where O.orderID = F.orderID And F.clerk = "Sue"
       And O.customer = "Joe"`,
    catalog,
    {
      Orders: [
        [0, 1, "Joe", 10],
        [1, 2, "Joe", 25],
        [2, 3, "Ann", 100],
        [3, 4, "Joe", 1000],
      ],
      Fulfillments: [
        [10, 1, "Sue"],
        [20, 2, "Sue"],
        [30, 3, "Sue"],
        [40, 4, "Bob"],
      ],
    },
  );
  expect(result).toMatchObject({ kind: "relation", names: ["sum"] });
  expect(result.spans).toEqual([
    [10, 20, 10],
    [20, DAY + 10, 35],
    [DAY + 10, DAY + 20, 25],
  ]);
});

test("the dearest of each clerk's five latest fulfillments, in a sample of a tenth", () => {
  const data = {
    Orders: times(1000, (id) => [0, id, "Joe", 5000 - id]),
    Fulfillments: times(1000, (id) => [id + 1, id, id % 2 ? "Sue" : "Bob"]),
  };
  const sampled = run("Select * From Fulfillments Sample(10)", catalog, data).elements;
  expect(sampled.length).toBeGreaterThan(70);
  expect(sampled.length).toBeLessThan(130);
  // Costs fall, so the dearest of five is the earliest.
  const dearest = (name) => 5000 - sampled.filter(([, , clerk]) => clerk === name).at(-5)[1];

  const result = run(
    `Select F.clerk, Max(O.cost)
     From Orders O, Fulfillments F [Partition By clerk Rows 5] 10% Sample
     Where O.orderID = F.orderID
     Group By F.clerk`,
    catalog,
    data,
  );
  expect(result.names).toEqual(["clerk", "max"]);
  expect(result.at(2000)).toEqual([
    ["Bob", dearest("Bob")],
    ["Sue", dearest("Sue")],
  ]);
});

/** Sue's order for 90 is the first of 101 fulfillments, so the last pushes it out. */
const HUNDRED_AND_ONE = {
  O: times(101, (id) => [0, id, "Joe", [90, 20, 30][id] ?? 5]),
  F: times(101, (id) => [id + 1, id, id === 1 ? "Bob" : "Sue"]),
};

test("the same over the last hundred, as a relation", () => {
  const text = `Select F.clerk, Max(O.cost) From O, F [Rows 100] Where O.orderID = F.orderID Group By F.clerk`;
  expect(run(text, catalog, HUNDRED_AND_ONE).spans).toEqual([
    [1, 101, "Sue", 90],
    [2, Infinity, "Bob", 20],
    [101, Infinity, "Sue", 30],
  ]);
});

test("and as a stream, with an element whenever a clerk's maximum changes", () => {
  const text = `Select Istream(F.clerk, Max(O.cost)) From O, F [Rows 100] Where O.orderID = F.orderID Group By F.clerk`;
  const result = run(text, catalog, HUNDRED_AND_ONE);
  expect(result.kind).toBe("stream");
  expect(result.elements).toEqual([
    [1, "Sue", 90],
    [2, "Bob", 20],
    [101, "Sue", 30],
  ]);
});

test("each stock's average price over the last day", () => {
  const result = run("Select stock, Avg(price) From Istream(CurPrice) [Range 1 Day] Group By stock", catalog, {
    CurPrice: [
      [0, 10, "X", 10],
      [10, 20, "X", 20],
      [20, Infinity, "X", 20],
      [5, Infinity, "Y", 7],
    ],
  });
  expect(result.at(30)).toEqual([
    ["X", 15],
    ["Y", 7],
  ]);
  expect(result.at(DAY + 5)).toEqual([["X", 20]]);
});

test("the join of a window of rows with a window of time", () => {
  const result = run("Select * From S1 [Rows 1000], S2 [Range 2 Minutes] Where S1.A = S2.A And S1.A > 10", catalog, {
    S1: [[0, 11, 1], [0, 10, 2], [0, 12, 3], ...times(998, () => [500, 0, 0])],
    S2: [
      [100, 11, 7],
      [100, 10, 8],
      [200, 12, 9],
    ],
  });
  expect(result.names).toEqual(["A", "B", "A_2", "B_2"]);
  expect(result.spans).toEqual([
    [100, 500, 11, 1, 11, 7],
    [200, 120_200, 12, 3, 12, 9],
  ]);
});

test("the maximum of each group in a window of rows", () => {
  const result = run("Select A, Max(B) From S1 [Rows 200] Group By A", catalog, {
    S1: times(202, (at) => [at, at % 2, 1000 - at]),
  });
  expect(result.at(199)).toEqual([
    [0, 1000],
    [1, 999],
  ]);
  expect(result.at(201)).toEqual([
    [0, 998],
    [1, 997],
  ]);
});
