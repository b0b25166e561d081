import fc from "fast-check";
import { expect, test } from "vitest";
import { HistoryTable } from "../../../../backend/stream/index.ts";
import { POLICY_NAMES, PRIORITIES } from "../../../../backend/stream/runtime/settings.ts";
import { count, evaluate, Result, scan, tempFolder, union, World } from "./plans.ts";
import { feed, instants, moves, plansOf, recipes, seed, WINDOWS } from "./random-runs.ts";
import { runs } from "../../../support/chance.ts";

const RUNS = runs(50);

function tablesOf(epochs) {
  const changesOf = (source) => epochs.flatMap(({ changes }) => changes.get(source));
  return new Map(["a", "b"].map((source) => [source, new HistoryTable().fold(changesOf(source))]));
}

/** Lives a random life, and holds every delivery to what the plan alone gives for the epochs that it claims. */
function live(options, plans, moves) {
  const world = new World({ tickMs: 0.3, ...options });
  const { runtime, log } = world;
  const queries = [];
  const seen = { shared: 0, wentLive: 0, spilled: 0 };

  function add({ plan: index, how }) {
    const plan = plans[plans.length - 1 - (index % plans.length)];
    const id = `q${queries.length}`;
    const seeded = how > 2 && runtime.canSeed(plan, 0);
    const from = Math.max(0, ...[...world.tables.values()].map(({ cti }) => cti));
    // For each epoch of its private feed, how much of the log it had then been given.
    const query = { id, private: !seeded, replayed: new Map(), liveAfter: seeded ? 0 : Infinity, place: 0 };
    query.check = (epoch, rows) => {
      const places = [...query.replayed].filter(([own]) => own <= epoch).map(([, place]) => place);
      const live = log.findLastIndex((entry) => entry.epoch <= epoch && entry.epoch > query.liveAfter) + 1;
      const expected = evaluate(plan, tablesOf(log.slice(0, Math.max(live, ...places))));
      if (seeded) expect(instants(rows, from)).toEqual(instants(expected, from));
      else expect(rows).toEqual(expected);
    };
    const result = new Result(({ epoch }, { table }) => query.check(epoch, table.rows));
    queries.push(query);
    world.add(id, plan, { since: 0, feed: seeded ? undefined : id, priority: PRIORITIES[how % 4] }, result);
  }

  function replay(query, epochs) {
    for (const entry of log.slice(query.place, query.place + epochs)) {
      query.replayed.set(++world.epoch, ++query.place);
      runtime.feed({ ...entry, epoch: world.epoch }, query.id);
    }
    if (query.place < log.length) return;
    runtime.goLive(query.id);
    Object.assign(query, { private: false, liveAfter: world.epoch });
    seen.wentLive++;
  }

  const running = () => queries.filter(({ removed }) => !removed);
  for (const move of moves) {
    if (move.do === "feed") feed(world, move);
    if (move.do === "add") add(move);
    if (move.do === "run") runtime.run(move.turns);
    if (move.do === "replay") for (const query of running()) if (query.private) replay(query, move.epochs);
    const query = running()[move.query % running().length];
    if (move.do === "remove" && query) runtime.remove(Object.assign(query, { removed: true }).id);
    if (move.do !== "run") continue;
    const { boxes, diskBytes } = runtime.describe();
    seen.shared += boxes.filter(({ queries, size }) => queries.length > 1 && size > 0).length;
    seen.spilled += diskBytes;
    for (const { id, check } of running()) {
      if (runtime.doneUpTo(id) >= 0) check(runtime.doneUpTo(id), world.results.get(id).table.rows);
    }
  }
  for (const query of running()) if (query.private) replay(query, Infinity);
  world.settle();

  for (const [id, { error, stopped }] of world.results) {
    if (error) throw error;
    expect(stopped, id).toBeUndefined();
  }
  for (const { id, check } of running()) {
    expect(runtime.doneUpTo(id)).toBe(world.epoch || -1);
    check(world.epoch, world.results.get(id).table.rows);
  }
  runtime.close();
  expect(runtime.describe()).toMatchObject({ boxes: [], memoryBytes: 0, queueBytes: 0, diskBytes: 0 });
  return seen;
}

const replay = { weight: 2, arbitrary: fc.record({ do: fc.constant("replay"), epochs: fc.nat(8) }) };

function check(options, numRuns, plans = recipes.map(plansOf)) {
  const seen = { shared: 0, wentLive: 0, spilled: 0 };
  const exact = fc.property(plans, moves(replay), (plans, moves) => {
    const life = live(options, plans, [{ do: "feed", edits: [], advances: [0, 0] }, ...moves]);
    for (const name in seen) seen[name] += life[name];
  });
  fc.assert(exact, { seed: seed + POLICY_NAMES.indexOf(options.policy), numRuns, endOnFailure: true });
  return seen;
}

test.each(POLICY_NAMES)("under %s, sharing and going live leave every delivery exact and whole", (policy) => {
  const { shared, wentLive } = check({ policy, seedLotRows: POLICY_NAMES.indexOf(policy) % 3 || undefined }, RUNS);
  expect(shared).toBeGreaterThan(0);
  expect(wentLive).toBeGreaterThan(0);
});

test("so does spilling every queue to disk", () => {
  expect(check({ queueMb: 0, seedLotRows: 1, spill: { folder: tempFolder() } }, RUNS).spilled).toBeGreaterThan(0);
});

test("so do windows of rows that come and go over one store", () => {
  const windows = WINDOWS.map((window) => window(scan("a")));
  const plans = [...windows, ...windows.map(count), union(windows[0], windows[2])];
  expect(check({}, RUNS * 2, fc.constant(plans)).shared).toBeGreaterThan(0);
});
