import fc from "fast-check";
import { expect, test } from "vitest";
import { compile } from "../../../backend/cql/compile.ts";
import { HistoryTable, syncTime } from "../../../backend/stream/index.ts";
import { CATALOG, randomQuery } from "./random-queries.ts";
import { circuitOf, motion, point, resultOf, rowsOf } from "./world.ts";
import { runs, SEED } from "../../support/chance.ts";

const LAST = 45;
const INSTANTS = Array.from({ length: LAST }, (_, time) => time);
const RUNS = runs(120);

const withChance = (numRuns, check) =>
  fc.assert(
    fc.property(fc.infiniteStream(fc.noBias(fc.nat(1e6)), { noHistory: true }), (numbers) =>
      check((limit) => numbers.next().value % limit),
    ),
    { numRuns, seed: SEED, endOnFailure: true },
  );

/** Changes in no order of time, some of them taken back, and between them the highest CTIs that they allow. */
function randomEvents(below, { name, kind, constant }) {
  if (constant)
    return [...rowsOf(CATALOG, name, {}).map((row) => ({ kind: "insert", ...row })), { kind: "cti", time: LAST }];
  const value = () => (below(7) === 0 ? null : below(4));
  const changes = [];
  for (let index = 0; index < 9; index++) {
    const start = index * 2 + below(10);
    const shape = { movers: [motion(below(20), start)], places: [point(below(35))] }[name] ?? [];
    const end = kind === "stream" ? start + 1 : below(6) === 0 ? Infinity : start + 1 + below(18);
    const row = { id: `${name}${below(100)}.${index}`, start, end, payload: [value(), value(), ...shape] };
    const place = Math.max(0, changes.length - below(4));
    changes.splice(place, 0, { kind: "insert", ...row });
    const newEnd = kind === "stream" || below(3) === 0 ? start : start + below(20);
    if (below(3) === 0 && newEnd !== end) changes.push({ kind: "retract", ...row, newEnd });
  }
  const promise = (index) => ({ kind: "cti", time: Math.min(LAST, ...changes.slice(index + 1).map(syncTime)) });
  return changes.flatMap((change, index) =>
    below(2) && index < changes.length - 1 ? [change] : [change, promise(index)],
  );
}

function randomWorld(below) {
  const events = Object.fromEntries(CATALOG.sources.map((source) => [source.name, randomEvents(below, source)]));
  const tables = Object.fromEntries(
    Object.entries(events).map(([name, own]) => [name, new HistoryTable().fold(own).rows]),
  );
  return { events, tables };
}

function randomMeasures(below) {
  const figures = () => ({ cost: below(50) / 10, selectivity: below(100) / 100, rows: 1000 });
  return { rates: new Map(CATALOG.sources.map(({ name }) => [name, below(1000) / 10])), boxes: { get: figures } };
}

/** Feeds the sources by turns. The table refuses any output that breaks a CTI. */
function resultUnderDisorder(text, options, events, below) {
  const compiled = compile(text, CATALOG, options);
  const { sources, circuit } = circuitOf(compiled.plan);
  const waiting = sources.map((name) => [...events[name]]);
  const table = new HistoryTable();
  while (waiting.some(({ length }) => length > 0)) {
    const input = below(sources.length);
    table.fold(circuit.push(waiting[input].splice(0, 1 + below(5)), input));
  }
  expect(table.cti, text).toBe(LAST);
  return resultOf(compiled, table.rows);
}

const snapshotsOf = ({ at }) =>
  INSTANTS.map(
    (time) =>
      `${time}: ${at(time)
        .map((tuple) => JSON.stringify(tuple))
        .sort()}`,
  );

test("a random query holds at each instant what a naive evaluation gives, optimized or not", () => {
  let [answered, tried] = [0, 0];
  withChance(RUNS, (below) => {
    const { events, tables } = randomWorld(below);
    const query = randomQuery(below, tables);
    for (const options of [{ optimize: false }, { measured: below(2) ? randomMeasures(below) : undefined }]) {
      expect(snapshotsOf(resultUnderDisorder(query.sql, options, events, below)), query.sql).toEqual(
        snapshotsOf(query),
      );
    }
    tried++;
    if (INSTANTS.some((time) => query.at(time).length > 0)) answered++;
  });
  expect(answered / tried).toBeGreaterThan(0.6);
});

test("what depends on ids or on the edges of rows is the same whatever the optimizer has measured", () => {
  withChance(Math.ceil(RUNS / 3), (below) => {
    const { events, tables } = randomWorld(below);
    const { sql } = randomQuery(below, tables);
    const seeing = [`(${sql}) Sample(50)`, `Istream(${sql}) [Rows 2]`, `Rstream(${sql}) [Range 3 ms]`][below(3)];
    const text = `SELECT a FROM ${seeing} WHERE b IS DISTINCT FROM 1`;
    const [plain, optimized] = [{ optimize: false }, { measured: randomMeasures(below) }].map((options) =>
      resultUnderDisorder(text, options, events, below),
    );
    expect(snapshotsOf(optimized), text).toEqual(snapshotsOf(plain));
  });
});
