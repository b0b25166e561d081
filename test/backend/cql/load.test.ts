// What the runtime does for a query that is written in CQL.
import { expect, test } from "vitest";
import { compile } from "../../../backend/cql/compile.ts";
import { insertion } from "../../../backend/stream/index.ts";
import { evaluate, rowsOf, upTo, World } from "../stream/runtime/plans.ts";
import { source } from "./world.ts";

function catalogOf(promised, libraries = []) {
  const referential = { kind: "referential", column: "orderID", stream: "Orders", references: "id", k: 0 };
  const constraints = promised ? [referential, { kind: "clustered", column: "orderID", k: 2 }] : [];
  const sources = [
    source("stream", "Orders", "id number, cost number"),
    source("stream", "Fulfillments", "orderID number, clerk", { constraints }),
  ];
  return { sources, libraries };
}

/** One order at each instant, which two clerks then fulfil. */
function trade(world, times, orderAt = (time) => time) {
  for (const time of times) {
    const element = (id, values) => insertion(`${id}${time}`, time, time + 1, values);
    const Fulfillments = ["Sue", "Bob"].map((clerk) => element(clerk, [orderAt(time), clerk]));
    world.feed({ Orders: [element("o", [time, time % 7])], Fulfillments }, { Orders: time, Fulfillments: time });
  }
  world.settle();
}

const boxesOf = (world, kind) => world.runtime.describe().boxes.filter((box) => box.kind === kind);

test.each([
  ["join", "SELECT O.cost, F.clerk FROM Orders O, Fulfillments F WHERE O.id = F.orderID"],
  ["join", "SELECT n FROM (SELECT orderID AS n FROM Fulfillments) F [Range 1 Day], Orders O WHERE n = id AND cost > 1"],
  ["tally", "SELECT orderID, count(*) FROM Fulfillments GROUP BY orderID"],
  ["aggregate", "SELECT orderID, max(clerk) FROM Fulfillments GROUP BY orderID"],
])("constraints keep the %s of `%s` flat, until a violation marks it", (kind, cql) => {
  const world = new World();
  const [plain, promised] = [false, true].map((promised) => compile(cql, catalogOf(promised)));
  expect(promised.notes.join()).toContain("Fulfillments.orderID is clustered within 2");
  const [expected, result] = [world.add("plain", plain.plan), world.add("promised", promised.plan)];
  trade(world, upTo(150));
  expect(result.table.rows).toEqual(expected.table.rows);
  const [grown, flat] = boxesOf(world, kind).map(({ size }) => size);
  expect([grown >= 150, flat < 30]).toEqual([true, true]);
  expect(result.deliveries.at(-1).approximate).toBeUndefined();

  trade(world, [150], () => 3);
  expect([result.deliveries.at(-1).approximate, world.query("promised").violations > 0]).toEqual([true, true]);
});

test("a window of rows moves ends, so no constraint is relied on behind one", () => {
  const cql = "SELECT cost FROM Orders O, Fulfillments F [Rows 5] WHERE O.id = F.orderID";
  expect(compile(cql, catalogOf(true)).notes.join()).not.toContain("drops rows early");
});

test("windows of rows that differ in length share a store", () => {
  const world = new World();
  const queries = ["Rows 10", "Rows 3", "Partition By clerk Rows 2"].map((window) => {
    const { plan } = compile(`SELECT * FROM Fulfillments [${window}]`, catalogOf(false));
    return { plan, result: world.add(window, plan, { since: 0 }) };
  });
  trade(world, upTo(30));
  for (const { plan, result } of queries) expect(result.table.rows).toEqual(evaluate(plan, world.tables));
  expect(boxesOf(world, "store").map(({ detail }) => detail)).toEqual(["windows of 3, 10 rows", "windows of 2 rows"]);
});

test("a running filter follows the data, and an extension's declared cost", () => {
  const above = (name, cost) => ({
    name,
    cost,
    parameters: ["number"],
    returns: "boolean",
    call: (value) => value > 0,
  });
  const catalog = catalogOf(false, [{ functions: [above("cheap", 1), above("dear", 2)] }]);
  const { plan } = compile("SELECT * FROM Orders [Now] WHERE dear(id) AND cheap(cost)", catalog);
  const world = new World();
  const result = world.add("q", plan);
  function orderAfter(time, valuesOf) {
    const Orders = upTo(3000).map((index) =>
      insertion(`${time}.${index}`, time, time + 1, valuesOf(+(index % 13 === 0))),
    );
    world.feed({ Orders });
    world.settle();
    return boxesOf(world, "filter")[0].detail;
  }
  expect(orderAfter(0, (rare) => [rare, 1])).toMatch(/^dear\(id\) \(2 µs.*then cheap/);
  expect(orderAfter(1, (rare) => [1, rare])).toMatch(/^cheap\(cost\) \(1 µs.*then dear/);
  expect(result.table.rows).toEqual(evaluate(plan, world.tables));
});

test("a running join of three inputs reorders itself, and gives what the pairs would", () => {
  const sources = ["a", "b", "c"].map((name) => source("relation", name, "x number"));
  const { plan } = compile("SELECT a.x FROM a, b, c WHERE a.x = b.x AND a.x = c.x", { sources });
  const world = new World();
  const result = world.add("q", plan);
  const tuples = (values) => rowsOf(values.map((value) => [value]));
  world.feed({ a: tuples([3]), b: tuples([1, 1, 1, 3, 3]), c: tuples([2, 2, 2, 3, 3, 3]) });
  function orderAfter(value) {
    world.feed({ a: tuples(upTo(300).fill(value)) });
    world.settle();
    return boxesOf(world, "join")[0].detail;
  }
  expect(orderAfter(1)).toContain("a change of a looks in c, then b");
  expect(orderAfter(2)).toContain("a change of a looks in b, then c");
  expect(result.values).toEqual(upTo(6).fill([3]));
});
