// A filter and a count over a window, beside d2ts. Both get the same batches, and must agree after every one.
import assert from "node:assert/strict";
import { count, D2, filter, map, MessageType, MultiSet, output } from "@electric-sql/d2ts";
import { compile } from "../../../backend/cql/compile.ts";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { endAfter, endBefore, insertion } from "../../../backend/stream/index.ts";
import { circuitOf, source } from "../../backend/cql/world.ts";
import { at } from "../../support/times.ts";
import { rounded, Stopwatch } from "./stopwatch.ts";

const START = at("07:00");
const ROADS = 1000;
const SLOW_KMH = 30;
/** A batch comes each second, and the window holds this many. */
const WINDOW = 60;
const CATALOG = { sources: [source("stream", "sightings", "road, kmh number")] };
/** With `slide`, a window is counted once it has closed. Without, it ends at the latest batch. */
const WINDOWS = [
  { name: "tumbling", cql: "Range 60 Seconds Slide 60 Seconds", slide: 60 },
  { name: "hopping", cql: "Range 60 Seconds Slide 10 Seconds", slide: 10 },
  { name: "sliding", cql: "Range 60 Seconds" },
];
const SIZES = [
  { size: 10, batches: 1800 },
  { size: 1000, batches: 120 },
];

/** Each of the two takes a batch and gives a function, called outside the timer, that brings `counts` up to date. */
function ours({ cql }) {
  const text = `SELECT road, count(*) FROM sightings [${cql}] WHERE kmh < ${SLOW_KMH} GROUP BY road`;
  const { circuit } = circuitOf(compile(text, CATALOG).plan);
  const ahead = new Map();
  function step(time, [road, count], by) {
    if (!ahead.has(time)) ahead.set(time, new Map());
    const rows = ahead.get(time);
    rows.set(`${road},${count}`, (rows.get(`${road},${count}`) ?? 0) + by);
  }
  return {
    prepare: (rows, tick) =>
      rows.map((row, i) => insertion(`${tick}.${i}`, START + 1000 * tick, START + 1000 * tick + 1, row)),
    take: (changes, tick) => [circuit.apply(changes), circuit.advance(START + 1000 * (tick + 1)).changes],
    read(given, tick) {
      for (const change of given.flat()) {
        step(endBefore(change), change.payload, 1);
        step(endAfter(change), change.payload, -1);
      }
      const due = ahead.get(START + 1000 * tick) ?? [];
      ahead.delete(START + 1000 * tick);
      return [...due].map(([row, by]) => [row.split(","), by]);
    },
  };
}

/** d2ts has no windows, so it is sent each batch as that enters the window, and the negation as it leaves. */
function theirs({ slide }) {
  const graph = new D2({ initialFrontier: 0 });
  const input = graph.newInput();
  let given = [];
  input.pipe(
    filter(([, kmh]) => kmh < SLOW_KMH),
    // With one value to a key, its index compacts to a number.
    map(([road]) => [road, 0]),
    count(),
    output((message) => message.type === MessageType.DATA && given.push(message.data.collection)),
  );
  graph.finalize();
  const sent = new Map();
  return {
    prepare(rows, tick) {
      const entering = slide ? (Math.floor(tick / slide) + 1) * slide : tick;
      const batch = (by) => new MultiSet(rows.map((row) => [row, by]));
      sent.set(entering, [...(sent.get(entering) ?? []), batch(1)]);
      sent.set(entering + WINDOW, [...(sent.get(entering + WINDOW) ?? []), batch(-1)]);
      const due = sent.get(tick) ?? [];
      sent.delete(tick);
      return due;
    },
    take(due, tick) {
      given = [];
      for (const batch of due) input.sendData(tick, batch);
      input.sendFrontier(tick + 1);
      graph.run();
      return given;
    },
    read: (collections) => collections.flatMap((collection) => collection.getInner()),
  };
}

/** What a list of changes to `[road, count]` comes to, in one order. A count of zero is no row. */
function netOf(changes) {
  const net = new Map();
  for (const [row, by] of changes) if (row[1] > 0) net.set(String(row), (net.get(String(row)) ?? 0) + by);
  return [...net].filter(([, by]) => by !== 0).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The same batches at every call, a window's worth at a time. */
function* turnsOf({ size, batches }) {
  const random = seededRandom(1);
  const roads = Array.from({ length: ROADS }, (_, road) => `Road ${road}`);
  const element = () => [roads[Math.floor(random() * ROADS)], 60 * random()];
  for (let first = 0; first < WINDOW + batches; first += WINDOW) {
    yield Array.from({ length: WINDOW }, (_, i) => ({ tick: first + i, rows: Array.from({ length: size }, element) }));
  }
}

/** This is a run of its own, since its garbage would be collected in the others' time. It also warms both up. */
function compare(window, sizes) {
  const runners = [ours(window), theirs(window)];
  let changed = 0;
  for (const turn of turnsOf(sizes)) {
    for (const { rows, tick } of turn) {
      const [one, other] = runners.map(({ prepare, take, read }) => netOf(read(take(prepare(rows, tick), tick), tick)));
      assert.equal(one.join(), other.join());
      changed += one.length;
    }
  }
  assert.ok(changed > 0);
}

function race(window, sizes) {
  compare(window, sizes);
  const runners = [ours(window), theirs(window)].map((runner) => ({ ...runner, watch: new Stopwatch() }));
  for (const turn of turnsOf(sizes)) {
    for (const { prepare, take, watch } of runners) {
      const inputs = turn.map(({ rows, tick }) => prepare(rows, tick));
      // The first turn only fills the window.
      (turn[0].tick > 0 ? watch : new Stopwatch()).time(() => turn.forEach(({ tick }, i) => take(inputs[i], tick)));
    }
  }
  const [forelane, d2ts] = runners.map(({ watch }) => (1000 * sizes.size * sizes.batches) / watch.ms);
  const ratio = rounded(forelane / d2ts);
  return { window: window.name, batch: sizes.size, forelane: rounded(forelane), d2ts: rounded(d2ts), ratio };
}

export function raceWindowedCount() {
  console.log("Elements a second through a filter and a windowed count:");
  console.table(WINDOWS.flatMap((window) => SIZES.map((sizes) => race(window, sizes))));
}
