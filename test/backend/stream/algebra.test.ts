import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as algebra from "../../../backend/stream/index.ts";
import { gathered, HistoryTable, insertion, Stream } from "../../../backend/stream/index.ts";
import { END, holding, naive, randomStreams, snapshots } from "./naive.ts";
import { SEED as seed } from "../../support/chance.ts";

const total = (values) => values.reduce((sum, value) => sum + value, 0);
const parity = (value) => value % 2;
const sometimes = (value) => [
  [value, value + 3],
  [value + 7, 3 * value + 12],
];
const mix = (a, b) => (a === b ? undefined : (a + 2 * b) % 7);
const cells = (value) => [value, value + 1].slice(0, value);
const shareCell = (a, b) => cells(a).some((cell) => cells(b).includes(cell));
const meeting = (a, b) => sometimes(a + b);
const meets = (a, b, time) => meeting(a, b).some(([from, to]) => from <= time && time < to);
const flatten = ({ key, value }) => key + value;
const BY_PARITY = [parity, parity];

/** For each operator: how it is written, and what it means. Payloads are small numbers, so that any can follow any. */
const OPERATORS = {
  filter: [(a) => a.filter(parity), (a) => naive.filter(a, parity)],
  project: [(a) => a.project((value) => value % 3), (a) => naive.project(a, (value) => value % 3)],
  expand: [
    (a) => a.expand(cells),
    (a) => a.flatMap((row) => cells(row.payload).map((payload) => ({ ...row, payload }))),
  ],
  range: [(a) => a.range(4), (a) => naive.range(a, 4)],
  unbounded: [(a) => a.range(Infinity), (a) => naive.range(a, Infinity)],
  hopping: [(a) => a.hopping(5, 2), (a) => naive.hopping(a, 5, 2)],
  "hopping with gaps": [(a) => a.hopping(2, 5), (a) => naive.hopping(a, 2, 5)],
  tumbling: [(a) => a.tumbling(3), (a) => naive.hopping(a, 3, 3)],
  later: [(a) => a.shift(2), (a) => naive.shift(a, 2)],
  earlier: [(a) => a.shift(-3), (a) => naive.shift(a, -3)],
  clip: [(a) => a.clip(3, 17), (a) => naive.clip(a, 3, 17)],
  during: [(a) => a.during(sometimes), (a) => naive.during(a, sometimes)],
  ends: [(a) => a.ends(), naive.ends],
  count: [(a) => a.count(), (a) => naive.aggregate(a, ({ length }) => [length])],
  sum: [
    (a) => a.sum((value) => value - 2).project(Math.abs),
    (a) =>
      naive.project(
        naive.aggregate(a, (values) => [total(values) - 2 * values.length]),
        Math.abs,
      ),
  ],
  average: [
    (a) => a.average(Number).project(Math.round),
    (a) =>
      naive.project(
        naive.aggregate(a, (values) => [total(values) / values.length]),
        Math.round,
      ),
  ],
  minimum: [(a) => a.minimum(Number), (a) => naive.aggregate(a, (values) => [Math.min(...values)])],
  maximum: [(a) => a.maximum(Number), (a) => naive.aggregate(a, (values) => [Math.max(...values)])],
  top: [
    (a) => a.top(2, (x, y) => y - x),
    (a) => naive.aggregate(a, (values) => values.sort((x, y) => y - x).slice(0, 2)),
  ],
  gathered: [(a) => a.aggregate(gathered(total)), (a) => naive.aggregate(a, (values) => [total(values)])],
  distinct: [(a) => a.distinct(), naive.distinct],
  coalesce: [(a) => a.coalesce(), naive.coalesce],
  istream: [(a) => a.istream(), naive.istream],
  dstream: [(a) => a.dstream(), naive.dstream],
  rstream: [(a) => a.rstream(), naive.rstream],
  groupApply: [
    (a) => a.groupApply(parity, (group) => group.shift(-1).range(3).count()).project(flatten),
    (a) =>
      naive.project(
        naive.groupApply(a, parity, (own) =>
          naive.aggregate(naive.range(naive.shift(own, -1), 3), ({ length }) => [length]),
        ),
        flatten,
      ),
  ],
  union: [(a, b) => a.union(b), (a, b) => [...a, ...b]],
  join: [
    (a, b) => a.join(b, mix, BY_PARITY),
    (a, b) => naive.join(a, b, (x, y) => (parity(x) === parity(y) ? mix(x, y) : undefined)),
  ],
  "join on several keys": [
    (a, b) => a.through(() => algebra.join({ leftKeys: cells, rightKeys: cells, combine: mix }), b),
    (a, b) => naive.join(a, b, (x, y) => (shareCell(x, y) ? mix(x, y) : undefined)),
  ],
  semiJoin: [(a, b) => a.semiJoin(b, BY_PARITY), (a, b) => naive.semiJoin(a, b, (x, y) => parity(x) === parity(y))],
  antiJoin: [
    (a, b) => a.antiJoin(b, BY_PARITY),
    (a, b) => naive.semiJoin(a, b, (x, y) => parity(x) === parity(y), true),
  ],
  "semiJoin at times": [(a, b) => a.semiJoin(b, undefined, meeting), (a, b) => naive.semiJoin(a, b, meets)],
  "antiJoin at times, on several keys": [
    (a, b) => a.through(() => algebra.semiJoin({ leftKeys: cells, rightKeys: cells, when: meeting, anti: true }), b),
    (a, b) => naive.semiJoin(a, b, (x, y, time) => shareCell(x, y) && meets(x, y, time), true),
  ],
};

/** These read ids, and the naive evaluator makes up its own, so they are compared only next to a source. */
const BY_ID = {
  sample: [(a) => a.sample(0.5), (a) => naive.sample(a, 0.5)],
  lastRows: [(a) => a.lastRows(2), (a) => naive.lastRows(a, 2, () => 0)],
  "lastRows by key": [(a) => a.lastRows(1, parity), (a) => naive.lastRows(a, 1, parity)],
  batches: [
    (a) => a.batches(3).project((batch) => total(batch.map((value, index) => value * index))),
    (a) => naive.project(naive.batches(a, 3), (batch) => total(batch.map((value, index) => value * index))),
  ],
};
const ALL = { ...OPERATORS, ...BY_ID };

function open(write) {
  const sources = [Stream.source(), Stream.source()];
  return write(...sources).open(...sources);
}

/** Folding refuses any event that breaks a CTI, repeats an id or retracts what is not there. */
function run(write, batches) {
  const circuit = open(write);
  const output = new HistoryTable();
  for (const [input, events] of batches) output.fold(circuit.push(events, input));
  return output;
}

const tablesOf = (batches) =>
  [0, 1].map(
    (input) => new HistoryTable().fold(batches.flatMap(([own, events]) => (own === input ? events : []))).rows,
  );
const inOrder = (tables) => tables.map((rows, input) => [input, rows.map((row) => ({ kind: "insert", ...row }))]);
const lifetimes = (rows) => rows.map(({ start, end, payload }) => JSON.stringify([start, end, payload])).sort();

function agree(write, mean, batches) {
  const tables = tablesOf(batches);
  const { rows } = run(write, batches);
  expect(lifetimes(rows)).toEqual(lifetimes(mean(...tables)));
  expect(rows).toEqual(run(write, inOrder(tables)).rows);
}

test.each(Object.entries(ALL))("%s means what it should, and gives the same ids in any order", (_, [write, mean]) => {
  fc.assert(
    fc.property(randomStreams(), (batches) => agree(write, mean, batches)),
    { seed, numRuns: 60 },
  );
});

test("so do random compositions, with multicast", () => {
  const pick = fc.record({ name: fc.constantFrom(...Object.keys(OPERATORS)), a: fc.nat(2), b: fc.nat(5) });
  const compose = (first, steps, side) => (left, right) => {
    const made = [right, left, ALL[first][side](left, right)];
    for (const { name, a, b } of steps) made.push(ALL[name][side](made.at(-1 - (a >> 1)), made[b % made.length]));
    return made.at(-1);
  };
  const property = fc.property(
    fc.constantFrom(...Object.keys(ALL)),
    fc.array(pick, { minLength: 1, maxLength: 4 }),
    randomStreams(),
    (first, steps, batches) => agree(compose(first, steps, 0), compose(first, steps, 1), batches),
  );
  fc.assert(property, { seed, numRuns: 400 });
});

test("final-only output has no retractions, and is the table as far as its CTI", () => {
  const property = fc.property(fc.constantFrom(...Object.values(ALL)), randomStreams(), ([write, mean], batches) => {
    const circuit = open((a, b) => write(a, b).finalOnly());
    const events = batches.flatMap(([input, own]) => circuit.push(own, input));
    const { rows, cti } = new HistoryTable().fold(events);
    expect(events.filter(({ kind }) => kind === "retract")).toEqual([]);
    expect(snapshots(rows)).toEqual(snapshots(naive.clip(mean(...tablesOf(batches)), -Infinity, cti)));
  });
  fc.assert(property, { seed, numRuns: 150 });
});

test.each([
  ["tally", () => algebra.tally({ keyOf: parity, terms: (value) => [value], result: (count, [sum]) => [count, sum] })],
  [
    "aggregate",
    () => algebra.aggregate({ keyOf: parity, aggregate: algebra.top(2, (a, b) => a - b), result: (rows) => rows }),
  ],
  ["coalesce", algebra.coalesce],
  ["istream", algebra.istream],
  ["dstream", algebra.dstream],
  ["lastRows", () => algebra.lastRows(2, parity)],
  ["batches", () => algebra.batches(2)],
  ["join", () => algebra.join({ leftKeys: cells, rightKeys: cells, combine: mix })],
  ["semiJoin", () => algebra.semiJoin({ leftKeys: cells, rightKeys: cells, when: meeting })],
])("the contents of %s are its output from the CTI on", (name, make) => {
  const property = fc.property(randomStreams(), (batches) => {
    const operator = make();
    const { rows, cti } = run((a, b) => a.through(() => operator, /join/i.test(name) ? b : undefined), batches);
    expect(new HistoryTable().fold(operator.contents().map((row) => ({ ...row, kind: "insert" }))).rows).toEqual(
      rows.filter(({ end }) => end >= cti),
    );
  });
  fc.assert(property, { seed, numRuns: 60 });
});

test.each(Object.entries(ALL).filter(([name]) => name !== "unbounded"))(
  "%s passes CTIs on, and its state stays bounded",
  (_, [write]) => {
    const circuit = open((a, b) =>
      write(a, b)
        .groupApply(Number, (group) => group.count())
        .finalOnly(),
    );
    const sizes = [];
    let promised;
    for (let time = 0; time < 600; time++) {
      const row = insertion(`e${time}`, time + 2, time + 3 + (time % 7), time % 6);
      const events = [row, { ...row, kind: "retract", newEnd: row.end - 1 }, { kind: "cti", time }];
      promised = [0, 1].flatMap((input) => circuit.push(events, input)).findLast(({ kind }) => kind === "cti")?.time;
      sizes.push(circuit.size);
    }
    expect(promised).toBeGreaterThanOrEqual(599 - 3);
    expect(Math.max(...sizes.slice(400))).toBeLessThanOrEqual(Math.max(...sizes.slice(0, 200)) + 5);
  },
);

test("thousands of rows in one group, coming in disorder, give the naive answer", () => {
  const rows = Array.from({ length: 3000 }, (_, index) => {
    const start = Math.floor(algebra.lotOf(`s${index}`) * (END - 60));
    return insertion(`r${index}`, start, start + 1 + (index % 50), index % 997);
  });
  const deleted = rows.filter((_, index) => index % 3 === 0).map((row) => algebra.retraction(row, row.start));
  const batches = [...rows, ...deleted].map((event) => [0, [event]]);
  for (const name of ["maximum", "sum"]) agree(...OPERATORS[name], batches);
});

test("an id may move to another partition within one batch", () => {
  const [odd, even] = [insertion("a", 1, 2, 1), insertion("b", 1, 2, 2)];
  const moved = [insertion("c", 3, 4, 3), algebra.retraction(even, 1), insertion("b", 5, 6, 5)];
  agree(...BY_ID["lastRows by key"], [
    [0, [odd, even]],
    [0, moved],
  ]);
});

test.each([
  [(a) => a.range("60000"), 'ms: must be a number of milliseconds, not "60000"'],
  [(a) => a.shift(NaN), "ms: must be a number of milliseconds, not NaN"],
  [(a) => a.tumbling(), "sizeMs: must be a number of milliseconds, not undefined"],
  [(a) => a.hopping(10, 0), "hopMs: must be a finite number above 0, not 0"],
  [(a) => a.lastRows(2.5), "count: must be a whole number from 0 up, not 2.5"],
  [(a) => a.batches(0), "count: must be a whole number from 1 up, not 0"],
])("a window that cannot be is refused: %$", (write, message) => expect(() => open(write)).toThrow(message));

test("a sum is exact, whatever came and went before", () => {
  const [huge, ...others] = [1e18, 0.1, 0.2].map((value) => insertion(`${value}`, 0, 5, value));
  const events = [huge, ...others, algebra.retraction(huge, 0)].map((event) => [0, [event]]);
  expect(run((a) => a.sum(Number), events).rows.map(({ payload }) => payload)).toEqual([0.1 + 0.2]);
});

test("a sample holds its share of ids that count up", () => {
  const kept = algebra.sample(0.1).apply(
    Array.from({ length: 20_000 }, (_, id) => insertion(`${id}`, 0, 1, id)),
    0,
  );
  expect(Math.abs(kept.length - 2000)).toBeLessThan(130);
});

describe("late input", () => {
  const cti = { kind: "cti", time: 10 };
  const through = (policy, events) => {
    const late = [];
    const { rows } = run((a) => a.late(policy, ({ id }) => late.push(id)), [[0, events]]);
    return { rows: rows.map(({ start, end, payload }) => `${payload} ${start}-${end}`), late };
  };
  const early = insertion("early", 5, 20, "early");
  const events = [
    early,
    cti,
    insertion("row", 8, 14, "row"),
    insertion("element", 3, 4, "element"),
    insertion("past", 2, 6, "past"),
    algebra.retraction(early, 7),
  ];
  const late = ["row", "element", "past", "early"];

  test("is adjusted to the CTI, and counted", () => {
    expect(through("adjust", events)).toEqual({ rows: ["early 5-10", "element 10-11", "row 10-14"], late });
  });

  test("or dropped, with the later retractions of what was dropped", () => {
    expect(through("drop", [...events, algebra.retraction(events[2], 12)])).toEqual({ rows: ["early 5-20"], late });
  });

  test("or refused", () => {
    expect(() => through("refuse", events)).toThrow(algebra.LateInput);
  });

  test("never breaks a CTI, and when adjusted leaves the future right", () => {
    const property = fc.property(randomStreams(6), (batches) => {
      run((a) => a.late("drop"), batches);
      const { rows, cti } = run((a) => a.late("adjust"), batches);
      const given = tablesOf(batches.map(([input, own]) => [input, own.filter(({ kind }) => kind !== "cti")]))[0];
      expect(snapshots(rows, cti + 1)).toEqual(snapshots(given, cti + 1));
    });
    fc.assert(property, { seed, numRuns: 300 });
  });
});

describe("Aurora's operators", () => {
  const speeds = [
    [10, 30],
    [20, 50],
    [30, 10],
    [40, 20],
    [50, 60],
  ].map(([time, kmh]) => insertion(`at${time}`, time, time + 1, kmh));
  const results = (write, more = []) =>
    run(write, [[0, speeds.toReversed()], ...more]).rows.map(({ start, payload }) => [start, payload]);

  test("slide sums up the last few at each element", () => {
    expect(results((a) => algebra.slide(a, 2, (rows) => rows.average(Number)))).toEqual([
      [10, 30],
      [20, 40],
      [30, 30],
      [40, 15],
      [50, 40],
    ]);
  });

  test("tumble begins again after each batch, and a deletion moves the later ones", () => {
    const write = (a) => algebra.tumble(a, 2, total);
    expect(results(write)).toEqual([
      [20, 80],
      [40, 30],
    ]);
    expect(results(write, [[0, [algebra.retraction(speeds[1], 20)]]])).toEqual([
      [30, 40],
      [50, 80],
    ]);
  });

  test("latch carries on from batch to batch", () => {
    expect(results((a) => algebra.latch(a, 2, (rows) => rows.sum(Number)))).toEqual([
      [20, 80],
      [40, 110],
    ]);
  });

  test("resample interpolates at the times of another stream", () => {
    const linear = ([a, b], time) => a.payload + ((b.payload - a.payload) * (time - a.time)) / (b.time - a.time);
    const ticks = [15, 16, 42, 90].map((time) => insertion(`t${time}`, time, time + 1, null));
    const { rows } = run(
      (a, b) => algebra.resample(a, b, 9, linear),
      [
        [1, ticks],
        [0, speeds],
      ],
    );
    expect([15, 16, 42, 90].map((time) => holding(rows, time).map(({ payload }) => payload.payload))).toEqual([
      [40],
      [42],
      [28],
      [],
    ]);
  });
});
