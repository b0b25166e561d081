// Small plans over numbers, and a world to run them in.
import { onTestFinished } from "vitest";
import * as algebra from "../../../../backend/stream/index.ts";
import { HistoryTable } from "../../../../backend/stream/index.ts";
import { Runtime } from "../../../../backend/stream/runtime/runtime.ts";
import { scratchFolder } from "../../../support/folders.ts";

export function tempFolder() {
  const { path, remove } = scratchFolder();
  onTestFinished(remove);
  return path;
}

export const scan = (source) => ({ source });

export function box(signature, make, inputs, more = {}) {
  return { kind: signature.split(" ")[0], label: signature, signature, inputs, make, ...more };
}

export const pass = (input, name, map = (value) => value) =>
  box(`project ${name}`, () => algebra.project(map), [input]);
export const count = (input) => box("count", () => algebra.tally({ result: (rows) => rows }), [input]);
export const range = (input, ms) => box(`range ${ms}`, () => algebra.range(ms), [input], { lookBackMs: ms });
export const union = (left, right) => box("union", algebra.union, [left, right]);

export function lastRows(input, count, by = 1) {
  const keyOf = (value) => value % by;
  const more = { lookBackMs: Infinity, rows: { count, partition: `% ${by}`, keyOf } };
  return box(`rows ${count} by ${by}`, () => algebra.lastRows(count, keyOf), [input], more);
}

/** The values that leave `rest` when divided by `by`, found by an index. */
export function remainder(input, by, rest) {
  const match = { index: `% ${by}`, keysOf: (value) => [value % by], keys: [rest] };
  return box(`filter % ${by} = ${rest}`, () => algebra.filter((value) => value % by === rest), [input], { match });
}

/** Pairs the values that leave the same rest. By 1, it is the cross join. */
export function join(left, right, by) {
  const keys = (value) => [value % by];
  const make = () => algebra.join({ leftKeys: keys, rightKeys: keys, combine: (a, b) => (a + b) % 7 });
  return box(`join % ${by}`, make, [left, right], { multiplies: true });
}

export class Result {
  table = new HistoryTable();
  deliveries = [];
  stopped;
  size = 0;
  /** What went wrong in here, which the runtime would only take for a failed query. */
  error;

  constructor(check = () => {}) {
    this.check = check;
  }

  deliver(delivery) {
    try {
      this.deliveries.push(delivery);
      this.table.fold(delivery.changes).fold([{ kind: "cti", time: delivery.cti }]);
      this.check(delivery, this);
    } catch (error) {
      this.error ??= error;
    }
  }

  stop(reason) {
    this.stopped = reason;
  }

  get values() {
    if (this.error) throw this.error;
    return this.table.rows.map(({ payload }) => payload);
  }
}

/** A runtime with its sources and their log. Its clock moves by `tickMs` whenever it is read, or when told to. */
export class World {
  time = 0;
  epoch = 0;
  log = [];
  tables = new Map();
  results = new Map();

  constructor({ tickMs = 0, ...options } = {}) {
    this.runtime = new Runtime({
      now: () => (this.time += tickMs),
      contents: (source, match) => {
        const { rows, cti } = this.tables.get(source) ?? new HistoryTable();
        const matches = (payload) => !match || match.keysOf(payload).some((key) => match.keys.includes(key));
        return rows.filter(({ end, payload }) => end >= cti && matches(payload));
      },
      ...options,
    });
  }

  add(id, plan, options, result = new Result()) {
    this.results.set(id, result);
    this.runtime.add(id, plan, result, options);
    return result;
  }

  feed(changes, ctis = {}) {
    const epoch = {
      epoch: ++this.epoch,
      changes: new Map(Object.entries(changes)),
      ctis: new Map(Object.entries(ctis)),
    };
    for (const source of new Set([...epoch.changes.keys(), ...epoch.ctis.keys()])) {
      if (!this.tables.has(source)) this.tables.set(source, new HistoryTable());
      this.tables.get(source).fold(changes[source] ?? []);
      if (source in ctis) this.tables.get(source).fold([{ kind: "cti", time: ctis[source] }]);
    }
    this.log.push(epoch);
    this.runtime.feed(epoch);
  }

  settle() {
    while (this.runtime.run(1000));
  }

  query(id) {
    return this.runtime.describe().queries.find((query) => query.id === id);
  }

  get labels() {
    return this.runtime
      .describe()
      .boxes.map(({ label }) => label)
      .sort();
  }
}

let made = 0;

export function rowsOf(values, start = 0, end = 100) {
  return values.map((value) => algebra.insertion(`r${made++}`, start, end, value));
}

export const upTo = (length) => Array.from({ length }, (_, index) => index);

/** What a plan gives when each operator is handed all its input at once. */
export function evaluate(plan, tables) {
  if ("source" in plan) return tables.get(plan.source)?.rows ?? [];
  const operator = plan.make();
  const inputs = plan.inputs.map((input) => evaluate(input, tables).map((row) => ({ kind: "insert", ...row })));
  return new HistoryTable().fold(inputs.flatMap((changes, input) => operator.apply(changes, input))).rows;
}
