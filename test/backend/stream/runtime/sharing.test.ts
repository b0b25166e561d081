import { describe, expect, test } from "vitest";
import { filter, project, retraction } from "../../../../backend/stream/index.ts";
import {
  box,
  count,
  join,
  lastRows,
  pass,
  range,
  remainder,
  Result,
  rowsOf,
  scan,
  union,
  upTo,
  World,
} from "./plans.ts";

const a = scan("a");

describe("sharing", () => {
  test("plans merge, and dropping a query frees what only it used", () => {
    const world = new World();
    world.feed({ a: rowsOf([1, 2, 4]) }, { a: 0 });
    world.add("evens", count(remainder(a, 2, 0)));
    const doubled = world.add(
      "doubled",
      pass(count(remainder(a, 2, 0)), "twice", (value) => 2 * value),
    );
    world.settle();
    expect(doubled.values).toEqual([4]);
    expect(world.labels).toEqual(["a", "count", "doubled", "evens", "filter % 2 = 0", "project twice"]);

    world.runtime.remove("doubled");
    expect(world.labels).toEqual(["a", "count", "evens", "filter % 2 = 0"]);
    expect(world.runtime.sources()).toEqual(["a"]);
    world.runtime.remove("evens");
    expect([world.labels, world.runtime.sources()]).toEqual([[], []]);
  });

  test("a revision wakes only the queries that it concerns, and the others are done with it all the same", () => {
    const world = new World();
    for (const rest of upTo(50)) world.add(`q${rest}`, count(remainder(a, 50, rest)));
    world.feed({}, { a: 0 });
    world.settle();
    const deliveries = () => [...world.results.values()].flatMap(({ deliveries }) => deliveries).length;
    const before = deliveries();

    world.feed({ a: rowsOf([7]) }, { a: 0 });
    world.settle();
    expect(deliveries()).toBe(before + 1);
    const woken = world.runtime.describe().boxes.filter(({ rowsIn }) => rowsIn > 0);
    expect(woken.map(({ label }) => label).sort()).toEqual(["a", "count", "filter % 50 = 7", "q7"]);
    expect(world.runtime.doneUpTo("q8")).toBe(2);
  });

  test("a plan that looks back can be seeded only from a running box that has done so", () => {
    const world = new World();
    const windowed = count(range(a, 60));
    world.feed({ a: rowsOf([1], 0, 1) }, { a: 10 });
    expect([world.runtime.canSeed(count(a)), world.runtime.canSeed(windowed)]).toEqual([true, false]);

    world.add("first", windowed, { feed: "history" });
    world.runtime.feed({ ...world.log[0], epoch: ++world.epoch }, "history");
    expect([world.runtime.backlog("history"), world.runtime.backlog()]).toEqual([2, 0]);
    world.runtime.goLive("first");
    expect(world.runtime.canSeed(windowed)).toBe(true);
    const second = world.add("second", windowed);
    world.settle();
    expect(second.table.rows).toMatchObject([{ start: 0, end: 60, payload: 1 }]);
    expect(world.labels).toEqual(["a", "count", "first", "range 60", "second"]);
  });

  test.each([
    [5, 20],
    [20, 5],
  ])("windows of %i and then %i rows end up with one store, as deep as the longest", (...counts) => {
    const world = new World();
    const elements = upTo(30).flatMap((time) => rowsOf([time], time, time + 1));
    world.feed({ a: elements }, { a: 40 });
    for (const rows of counts) {
      const [id, plan] = [`last ${rows}`, lastRows(a, rows)];
      const feed = world.runtime.canSeed(plan, 0) ? undefined : id;
      world.add(id, plan, { feed, since: 0 });
      if (feed) world.runtime.feed({ ...world.log[0], epoch: ++world.epoch }, feed);
      world.runtime.goLive(id);
      world.settle();
    }
    const stores = () => world.runtime.describe().boxes.filter(({ kind }) => kind === "store");
    expect(stores()).toMatchObject([{ size: 20, detail: "windows of 5, 20 rows" }]);
    expect(world.runtime.canSeed(lastRows(a, 5), 7)).toBe(false);

    world.runtime.remove("last 20");
    world.feed({ a: rowsOf([99], 40, 41) }, { a: 50 });
    world.settle();
    expect(stores()).toMatchObject([{ size: 5 }]);
    const held = world.results.get("last 5").table.rows.filter(({ end }) => end === Infinity);
    expect(held.map(({ payload }) => payload)).toEqual([26, 27, 28, 29, 99]);
  });

  test("a large epoch reaches the sink as its net effect", () => {
    const world = new World();
    const result = world.add("q", union(a, pass(a, "same")));
    const rows = rowsOf(upTo(6000));
    world.feed({ a: [...rows, ...rows.slice(2).map((row) => retraction(row, 0)), retraction(rows[1], 50)] });
    world.settle();
    expect(result.table.rows.map(({ end }) => end).sort()).toEqual([100, 100, 50, 50]);
    expect(result.deliveries.at(-1).changes).toHaveLength(4);
  });
});

describe("failure", () => {
  const boom = () => {
    throw new Error("boom");
  };
  const failed = { kind: "failed", message: "boom" };

  test.each([
    ["an operator", box("filter boom", () => filter(boom), [count(a)])],
    ["a factory", box("filter unmade", boom, [count(a)])],
    ["an index", box("filter", () => project(Number), [a], { match: { index: "x", keysOf: boom, keys: [1] } })],
  ])("%s that throws stops the queries above it and no others", (_, plan) => {
    const world = new World();
    const sound = world.add("sound", count(a));
    const above = [world.add("broken", plan), world.add("above", count(plan))];
    world.feed({ a: rowsOf([1, 2]) });
    world.settle();
    expect(above.map(({ stopped }) => stopped)).toEqual([failed, failed]);
    expect([sound.stopped, sound.values]).toEqual([undefined, [2]]);
    expect(world.labels).toEqual(["a", "count", "sound"]);
    expect(world.runtime.doneUpTo("broken")).toBe(Infinity);
  });

  test("a sink may throw, or remove its own query, as it is given rows", () => {
    const world = new World();
    const throwing = world.add("throwing", a, {}, Object.assign(new Result(), { deliver: boom }));
    const leaving = world.add("leaving", a, {}, new Result(() => world.runtime.remove("leaving")));
    world.feed({ a: rowsOf([1]) });
    world.settle();
    expect([throwing.stopped, leaving.stopped, leaving.error]).toEqual([failed, undefined, undefined]);
    expect(world.labels).toEqual([]);
  });

  test("bad settings are refused by name, and change nothing", () => {
    const world = new World();
    const rising = [0, 1].map((utility) => ({ latencyMs: utility, utility }));
    expect(() => world.add("q", a, { qos: rising })).toThrow(/^qos: .*utility must not/);
    expect(() => world.add("q", a, { leastRate: 0 })).toThrow(/^leastRate: /);
    world.add("q", a, { priority: "high" });
    expect(() => world.add("q", a)).toThrow('The query "q" is already running');
    expect(() => world.runtime.configure("q", { priority: "urgent" })).toThrow(/^priority: /);
    expect(() => world.runtime.setPolicy("lottery")).toThrow(/^policy: /);
    expect(() => world.runtime.setBudgets({ memoryMb: -1 })).toThrow(/^memoryMb: /);
    expect(world.query("q").settings.priority).toBe("high");
  });
});

test("the profiler's figures are plain JSON, and reach the optimizer by signature", () => {
  const world = new World();
  const slow = box("filter slow", () => filter((value) => ((world.time += 0.002), value % 4 === 0)), [a]);
  world.add("q", join(slow, remainder(a, 10, 0), 1000));
  world.feed({ a: rowsOf(upTo(1000)) });
  world.settle();

  const { boxes, rates } = world.runtime.measured();
  expect(boxes.get("filter slow").cost).toBeCloseTo(2);
  expect(boxes.get("filter slow").selectivity).toBeCloseTo(0.25);
  expect(boxes.get("filter % 10 = 0").selectivity).toBeCloseTo(0.1);
  expect(rates.get("a")).toBeGreaterThan(0);
  const description = world.runtime.describe();
  expect(JSON.parse(JSON.stringify(description))).toEqual(description);
  const labelOf = (id) => description.boxes.find((box) => box.id === id).label;
  expect(description.arrows.map(({ from, to }) => `${labelOf(from)} > ${labelOf(to)}`).sort()).toEqual([
    "a > filter % 10 = 0",
    "a > filter slow",
    "filter % 10 = 0 > join % 1000",
    "filter slow > join % 1000",
    "join % 1000 > q",
  ]);
});
