import { readdirSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { filter, insertion, retraction, sample } from "../../../../backend/stream/index.ts";
import { sourcesOf } from "../../../../backend/stream/runtime/box.ts";
import { Gate } from "../../../../backend/stream/runtime/gate.ts";
import { Ring } from "../../../../backend/stream/runtime/ring.ts";
import { POLICY_NAMES } from "../../../../backend/stream/runtime/settings.ts";
import { box, count, evaluate, join, pass, Result, rowsOf, scan, tempFolder, upTo, World } from "./plans.ts";
import { feed, instants, moves, plansOf, recipes, seed } from "./random-runs.ts";
import { runs } from "../../../support/chance.ts";

const [a, b] = [scan("a"), scan("b")];
/** With this, a budget of 1 MB is 1,024 rows. */
const bytesPerRow = 1024;

function costing(world, input, name, ms, test = () => true) {
  return box(`filter ${name}`, () => filter((value) => ((world.time += ms), test(value))), [input]);
}

describe("scheduling", () => {
  test("a ring keeps its order as it grows and shrinks", () => {
    const ring = new Ring();
    for (const item of upTo(3)) ring.push(item);
    ring.shift();
    for (const item of upTo(97)) ring.push(item + 3);
    expect(ring.capacity).toBe(128);
    expect(upTo(99).map(() => ring.shift())).toEqual(upTo(100).slice(1));
    expect(ring.capacity).toBe(4);
  });

  function firstToFinish(policy) {
    const world = new World({ policy });
    const finished = [];
    const add = (id, plan, settings) =>
      world.add(id, plan, settings, new Result(({ changes }) => changes.length > 0 && finished.push(id)));
    add("first", costing(world, a, "first", 3));
    const dear = costing(world, a, "urgent", 5);
    add("urgent", pass(pass(dear, "1"), "2"), { priority: "high" });
    add("cheap", pass(costing(world, a, "cheap", 2), "3"));
    // The first epoch teaches the profiler.
    for (let epoch = 0; epoch < 2; epoch++) {
      finished.length = 0;
      world.time += 1000;
      world.feed({ a: rowsOf([1]) });
      world.settle();
    }
    return finished[0];
  }

  test.each([
    ["qos", "urgent"],
    ["min-latency", "cheap"],
    ["round-robin", "first"],
  ])("%s finishes the %s query first", (policy, id) => expect(firstToFinish(policy)).toBe(id));

  test("Chain empties the queue of a cheap, selective filter before a dear one's, and fifo goes by age", () => {
    function queuedAfterBurst(policy) {
      const world = new World({ policy });
      const selective = costing(world, a, "selective", 0.01, (value) => value === 0);
      world.add("q", costing(world, selective, "dear", 5));
      world.feed({ a: rowsOf(upTo(50)) });
      world.settle();
      for (let epoch = 0; epoch < 40; epoch++) world.feed({ a: rowsOf(upTo(50)) });
      world.runtime.run(30);
      return world.runtime.backlog();
    }
    expect(queuedAfterBurst("min-memory")).toBeLessThan(50);
    expect(queuedAfterBurst("fifo")).toBeGreaterThan(1500);
  });
});

describe("budgets", () => {
  test.each(POLICY_NAMES)("under %s, a runaway cross join is suspended near its budget", (policy) => {
    const world = new World({ policy, bytesPerRow, tickMs: 0.01 });
    const runaway = world.add("runaway", join(a, b, 1), { budgetMb: 40 });
    const sound = world.add("sound", count(a));
    world.feed({ a: rowsOf(upTo(3000)), b: rowsOf(upTo(3000)) });
    let peak = 0;
    while (world.runtime.run(0.01)) peak = Math.max(peak, world.query("runaway")?.memoryBytes ?? 0);
    expect(runaway.stopped).toEqual({ kind: "suspended", message: "The query outgrew its budget of 40 MB" });
    expect(peak / 2 ** 20).toBeGreaterThan(30);
    expect(peak / 2 ** 20).toBeLessThan(44);
    expect(sound.values).toEqual([3000]);
  });

  test("an alert overtakes a runaway that is at work", () => {
    const world = new World({ tickMs: 0.05 });
    world.add("runaway", count(join(a, b, 1)));
    const alert = world.add("alert", pass(scan("alarms"), "same"), { priority: "top" });
    world.feed({ a: rowsOf(upTo(2000)), b: rowsOf(upTo(2000)) });
    world.runtime.run(20);
    world.feed({ alarms: rowsOf([1]) });
    for (let turns = 0; turns < 3; turns++) world.runtime.run(0);
    expect(alert.values).toEqual([1]);
    expect(world.runtime.doneUpTo("runaway")).toBeLessThan(1);
  });

  test("shared state is charged in equal parts, and a sink's joined rows twice to its own query", () => {
    const world = new World({ bytesPerRow });
    const plan = join(a, b, 1000);
    world.add("one", plan);
    world.add("other", plan).size = 100;
    world.feed({ a: rowsOf(upTo(1000)) }, { a: 0, b: 0 });
    world.settle();
    expect(["one", "other"].map((id) => world.query(id).memoryBytes / bytesPerRow)).toEqual([500, 700]);
    expect(world.runtime.describe().memoryBytes / bytesPerRow).toBe(1200);
  });

  test("past the total budget, the large query of the lowest priority goes", () => {
    const world = new World({ bytesPerRow, memoryMb: 4 });
    const add = (id, source, priority) => world.add(id, join(scan(source), scan("none"), 9), { priority });
    const results = [add("small", "c", "low"), add("high", "a", "high"), add("normal", "b", "normal")];
    for (let epoch = 0; epoch < 30; epoch++) {
      world.feed({ a: rowsOf(upTo(100)), b: rowsOf(upTo(80)), c: rowsOf([1]) });
      world.settle();
    }
    expect(results.map(({ stopped }) => stopped?.kind)).toEqual([undefined, undefined, "suspended"]);
    expect(results[2].stopped.message).toMatch(/^All queries together outgrew their 4 MB/);
  });

  test("a seed that could never fit is not read to its end", () => {
    function* contents() {
      for (;;) yield* rowsOf([1]);
    }
    const { stopped } = new World({ bytesPerRow, memoryMb: 2, contents }).add("q", count(a));
    expect(stopped).toEqual({ kind: "suspended", message: "The rows of a would not fit in 2 MB" });
  });

  test("a seed that may be read lazily never waits whole in the queues", () => {
    let read = 0;
    function* contents() {
      for (; read < 20_000; read++) yield insertion(`r${read}`, 0, 10, 1);
    }
    const world = new World({ bytesPerRow, contents, seedLotRows: 64, tickMs: 0.3 });
    const result = world.add("q", count(a));
    expect(read).toBeLessThan(100);
    let most = 0;
    while (world.runtime.run(1)) most = Math.max(most, world.runtime.backlog());
    expect(result.table.rows).toMatchObject([{ start: 0, end: 10, payload: 20_000 }]);
    expect(most).toBeLessThan(10_000);
  });

  test("a query that is hopelessly behind is suspended", () => {
    const world = new World({ lagMs: 5000 });
    const slow = world.add("slow", costing(world, a, "slow", 100));
    for (let epoch = 0; epoch < 100 && !slow.stopped; epoch++) {
      world.feed({ a: rowsOf(upTo(5)) });
      world.runtime.run(100);
    }
    expect(slow.stopped).toEqual({ kind: "suspended", message: "The query fell 5 s behind its input" });
  });

  test.each(POLICY_NAMES)("under %s, an approximate cross join is finished from a sample", (policy) => {
    const world = new World({ policy, bytesPerRow, tickMs: 0.01 });
    const result = world.add("q", join(a, b, 1), { approximate: true, budgetMb: 60 });
    world.feed({ a: rowsOf(upTo(400)), b: rowsOf(upTo(400)) });
    world.settle();
    const { rate } = result.deliveries.at(-1);
    expect([result.stopped, rate < 0.5]).toEqual([undefined, true]);
    expect(result.values.length / (400 * rate) ** 2).toBeCloseTo(1, 0);
  });

  test("an approximate join shrinks to its budget, says so, and grows back when there is room", () => {
    const world = new World({ bytesPerRow });
    const result = world.add("q", join(a, b, 1e6), { approximate: true, budgetMb: 2, leastRate: 0.05 });
    const pairs = (epoch, end) => {
      const values = upTo(50).map((value) => epoch * 50 + value);
      world.feed({ a: rowsOf(values, epoch, end), b: rowsOf(values, epoch, end) }, { a: epoch, b: epoch });
      world.time += 200;
      world.settle();
    };
    for (const epoch of upTo(60)) {
      pairs(epoch, 70);
      expect(world.query("q").memoryBytes).toBeLessThan(2 * 2 ** 20);
    }
    const { rate, approximate } = result.deliveries.at(-1);
    expect([rate < 0.3, approximate, result.error]).toEqual([true, true, undefined]);
    expect(result.table.rows.some(({ end }) => end < 60)).toBe(true);

    for (const epoch of upTo(60)) pairs(epoch + 60, epoch + 61);
    expect(result.deliveries.at(-1)).toEqual({ changes: expect.any(Array), cti: 119, epoch: 120 });
    expect(result.deliveries.at(-1).changes).toHaveLength(50);
  });
});

describe("spilling", () => {
  function backedUp(options) {
    const world = new World({ bytesPerRow, queueMb: 3, ...options });
    for (const [source, priority] of Object.entries({ a: "low", b: "high" })) {
      world.add(priority, scan(source), { priority });
    }
    world.settle();
    for (let epoch = 0; epoch < 20; epoch++) world.feed({ a: rowsOf(upTo(100)), b: rowsOf(upTo(100)) });
    world.runtime.run(0);
    return world;
  }
  const spilledOf = (world, source) => world.runtime.describe().boxes.find(({ label }) => label === source).spilled;

  test("takes the lowest priority first, through the caller's encoding, and leaves no file", () => {
    const folder = tempFolder();
    const codec = { encode: (changes) => Buffer.from(JSON.stringify(changes)), decode: (bytes) => JSON.parse(bytes) };
    const world = backedUp({ spill: { folder, ...codec } });
    expect([spilledOf(world, "a") > 1000, spilledOf(world, "b")]).toEqual([true, 0]);
    expect(world.runtime.describe().queueBytes).toBeLessThan(3 * 2 ** 20);
    expect(readdirSync(folder)).toEqual([]);
    world.settle();
    expect(world.results.get("low").table.rows).toEqual(world.tables.get("a").rows);
    expect(world.runtime.describe().diskBytes).toBe(0);
  });

  test("stops at the disk's budget", () => {
    const world = backedUp({ spill: { folder: tempFolder() }, diskMb: 0.03 });
    const { diskBytes } = world.runtime.describe();
    expect([diskBytes > 0, diskBytes <= 0.03 * 2 ** 20]).toEqual([true, true]);
    world.settle();
    expect(world.results.get("low").values).toHaveLength(2000);
  });

  test("loses nothing if the folder cannot be written, and says why", () => {
    const folder = joinPath(tempFolder(), "a file");
    writeFileSync(folder, "");
    const world = backedUp({ spill: { folder } });
    expect(world.runtime.describe().diskTrouble).toMatch(/EEXIST/);
    world.settle();
    expect(world.results.get("low").values).toHaveLength(2000);
  });
});

describe("shedding", () => {
  /** Each epoch comes 50 ms after the last, or when the work in hand lets it. */
  function drive(world, epochs, rows) {
    for (let epoch = 0, due = world.time; epoch < epochs; epoch++) {
      world.feed({ a: rowsOf(upTo(rows), world.epoch, world.epoch + 2) }, { a: world.epoch });
      due += 50;
      if (world.time < due) world.runtime.run(due - world.time);
      world.time = Math.max(world.time, due);
    }
  }

  test("samples only those who allow it, the least important first, and recovers when the load falls", () => {
    const world = new World();
    const shared = costing(world, a, "shared", 0.1);
    const exact = world.add("exact", shared, { priority: "high" });
    const add = (priority, ms) =>
      world.add(priority, costing(world, shared, priority, ms), { approximate: true, priority });
    const [normal, high] = [add("normal", 1), add("high", 0.1)];
    drive(world, 200, 100);
    const { rate } = normal.deliveries.at(-1);
    expect([rate > 0.1, rate < 0.5]).toEqual([true, true]);
    expect(world.query("normal").lagMs).toBeLessThan(1000);
    expect([exact, high].flatMap(({ deliveries }) => deliveries).some((delivery) => delivery.approximate)).toBe(false);
    const marked = normal.deliveries.slice(-50);
    const estimate = marked.reduce((rows, { changes, rate }) => rows + changes.length / rate, 0);
    expect(estimate / (100 * (marked.at(-1).epoch - normal.deliveries.at(-51).epoch))).toBeCloseTo(1, 0);

    // A new exact query must not read through the sampling box.
    const late = world.add("late", costing(world, shared, "normal", 1));
    drive(world, 60, 5);
    world.settle();
    expect(late.table.rows.filter(({ start }) => start >= 200)).toHaveLength(300);
    expect(exact.values).toHaveLength(20_300);
    expect(normal.deliveries.at(-1)).toEqual({ changes: expect.any(Array), cti: 259, epoch: 260 });
  });

  test("never goes below the least rate, and stops when the query is made exact", () => {
    const world = new World();
    world.add("q", costing(world, a, "dear", 1), { approximate: true, leastRate: 0.4, priority: "high" });
    drive(world, 40, 200);
    expect(world.query("q").rate).toBe(0.4);
    world.runtime.configure("q", { approximate: false });
    expect(world.query("q")).toMatchObject({ rate: 1, approximate: true });
  });

  test("a retraction goes where its insertion went, whatever the rate has become", () => {
    const gate = new Gate(1, { evicts: false, fromStart: false });
    const [earlier, rows] = [rowsOf(upTo(50)), rowsOf(upTo(2000))];
    const deletions = (rows) => rows.map((row) => retraction(row, 0));
    gate.rate = 0.5;
    const passed = gate.admit(rows, 1);
    gate.rate = 0.1;
    expect(gate.admit(deletions([...earlier, ...rows]), 2)).toEqual(deletions([...earlier, ...passed]));
    expect(sample(0.2).apply(passed).length / rows.length).toBeCloseTo(0.1, 1);
  });

  test("keeps every stream valid and every exact query exact, as rates and budgets change", () => {
    const configure = fc.record({ do: fc.constant("configure"), query: fc.nat(99), approximate: fc.boolean() });
    const seen = { sampled: 0, exact: 0 };
    const valid = fc.property(recipes, moves(configure), fc.boolean(), (recipes, moves, short) => {
      const world = new World({ tickMs: 12, bytesPerRow: 2 ** 20, queueMb: Infinity });
      const plans = plansOf(recipes).filter((plan) => world.runtime.canSeed(plan));
      const queries = [];
      const add = (index, how) => {
        const [id, plan] = [`q${queries.length}`, plans[plans.length - 1 - (index % plans.length)]];
        const from = Math.max(0, ...[...world.tables.values()].map(({ cti }) => cti));
        const settings = { approximate: how % 3 > 0, priority: "high", leastRate: 0.3 };
        if (!world.runtime.canSeed(plan)) return;
        const result = world.add(id, plan, { ...settings, budgetMb: short && settings.approximate ? 24 : 1000 });
        queries.push({ id, plan, from, result, allowed: settings.approximate });
      };
      for (const index of upTo(3)) add(index, index);
      for (const move of [...moves, ...moves]) {
        const query = queries[move.query % queries.length];
        if (move.do === "feed") feed(world, move);
        if (move.do === "add") add(move.plan, move.how);
        if (move.do === "run") world.runtime.run(move.turns * 100);
        if (move.do === "remove") world.runtime.remove(query.id);
        if (move.do !== "configure") continue;
        world.runtime.configure(query.id, { approximate: move.approximate });
        query.allowed ||= move.approximate;
      }
      feed(world, { edits: [], advances: [1, 1] });
      world.settle();
      for (const { id, plan, from, result, allowed } of queries) {
        if (result.error) throw result.error;
        expect(result.stopped?.kind).not.toBe("failed");
        if (!world.query(id)) continue;
        expect(result.table.cti).toBe(Math.min(...sourcesOf(plan).map((source) => world.tables.get(source).cti)));
        const marked = result.deliveries.some(({ approximate }) => approximate);
        seen[marked ? "sampled" : "exact"]++;
        if (marked) expect(allowed).toBe(true);
        else expect(instants(result.table.rows, from)).toEqual(instants(evaluate(plan, world.tables), from));
      }
    });
    fc.assert(valid, { seed, numRuns: runs(50), endOnFailure: true });
    expect(Math.min(seen.sampled, seen.exact)).toBeGreaterThan(10);
  });
});
