// Random plans, and random lives for a runtime: epochs, queries that come and go, and work done in between.
import fc from "fast-check";
import * as algebra from "../../../../backend/stream/index.ts";
import { box, count, join, lastRows, pass, range, remainder, scan, union } from "./plans.ts";
import { SEED } from "../../../support/chance.ts";

export const seed = SEED;

const parity = (value) => [value % 2];
const withoutContents = () => algebra.groupApply(() => 0, algebra.distinct);
export const WINDOWS = [1, 2, 4].map((rows) => (input) => lastRows(input, rows, 2));
const UNARY = [
  (input) => remainder(input, 2, 0),
  (input) => remainder(input, 2, 1),
  (input) => pass(input, "% 3", (value) => value % 3),
  count,
  (input) => range(input, 4),
  (input) => box("distinct", algebra.distinct, [input]),
  (input) => box("istream", algebra.istream, [input], { lookBackMs: 1 }),
  (input) => box("shift", () => algebra.shift(3), [input], { lookBackMs: 3 }),
  (input) => box("rows alone", () => algebra.lastRows(2), [input], { lookBackMs: Infinity }),
  (input) => pass(box("opaque", withoutContents, [input]), "value", ({ value }) => value),
  ...WINDOWS,
];
const BINARY = [
  union,
  (left, right) => join(left, right, 3),
  (left, right) =>
    box("anti", () => algebra.semiJoin({ leftKeys: parity, rightKeys: parity, anti: true }), [left, right]),
];

/** Grows each plan from earlier ones, so that they overlap and have diamonds. */
export function plansOf(recipes) {
  const plans = [scan("a"), scan("b")];
  const weights = [1, 1];
  for (const [kind, left, right] of recipes) {
    const inputs = [left % plans.length, right % plans.length];
    const binary = BINARY[(kind % (UNARY.length + BINARY.length)) - UNARY.length];
    const weight = 1 + weights[inputs[0]] + (binary ? weights[inputs[1]] : 0);
    if (weight > 8) continue;
    plans.push((binary ?? UNARY[kind % (UNARY.length + BINARY.length)])(...inputs.map((index) => plans[index])));
    weights.push(weight);
  }
  return plans;
}

const small = (most) => fc.noBias(fc.nat(most));
export const recipes = fc.array(fc.tuple(small(999), small(999), small(999)), { minLength: 4, maxLength: 10 });

const epoch = fc.record({
  do: fc.constant("feed"),
  edits: fc.array(fc.tuple(fc.constantFrom("a", "b"), small(2), small(6), small(8), small(6)), { maxLength: 5 }),
  advances: fc.tuple(small(2), small(2)),
});

export const moves = (...more) =>
  fc.array(
    fc.oneof(
      { weight: 4, arbitrary: epoch },
      { weight: 3, arbitrary: fc.record({ do: fc.constant("run"), turns: small(12) }) },
      { weight: 3, arbitrary: fc.record({ do: fc.constant("add"), plan: small(999), how: small(11) }) },
      { weight: 1, arbitrary: fc.record({ do: fc.constant("remove"), query: small(999) }) },
      ...more,
    ),
    { minLength: 15, maxLength: 40, size: "max" },
  );

/** Feeds an epoch of insertions and retractions that keep to the CTIs. */
export function feed(world, { edits, advances }) {
  const changes = { a: [], b: [] };
  const ctiOf = (source) => Math.max(0, world.tables.get(source)?.cti ?? 0);
  const touched = new Set();
  for (const [index, [source, kind, delay, length, value]] of edits.entries()) {
    const cti = ctiOf(source);
    const open = world.tables.get(source)?.rows.filter(({ id, end }) => end >= cti && !touched.has(id)) ?? [];
    const row = kind === 0 ? open[value % open.length] : undefined;
    if (!row) {
      const id = `${source}${world.epoch}.${index}`;
      changes[source].push(algebra.insertion(id, cti + delay, cti + delay + length + 1, value));
      continue;
    }
    touched.add(row.id);
    algebra.moveEnd(changes[source], row, Math.max(cti, row.start) + (delay < 3 ? 0 : length));
  }
  world.feed(changes, { a: ctiOf("a") + advances[0], b: ctiOf("b") + advances[1] });
}

/** What a table holds at each instant from `from` on. */
export function instants(rows, from) {
  const times = new Set([from, ...rows.flatMap(({ start, end }) => [start, end]).filter((time) => time > from)]);
  return [...times]
    .sort((a, b) => a - b)
    .map((time) => [time, rows.flatMap(({ start, end, payload }) => (start <= time && time < end ? [payload] : []))])
    .map(([time, values]) => [time, values.sort().join()])
    .filter(([, values], index, all) => values !== all[index - 1]?.[1]);
}
