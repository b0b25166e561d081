/** Holds an extension's routines to what they declare, and says which one it was when something goes wrong. */
import { inspect } from "node:util";
import { Geometry } from "../protocol/geometry.ts";
import type { AggregateFunction, Motion, ScalarFunction, TableOperator, Type, Value } from "./catalog.ts";
import { reasonOf } from "./error.ts";
import { shortened } from "./names.ts";
import { asNumber, asTime } from "./plan/values.ts";

const shown = (value: unknown) => shortened(inspect(value, { depth: 1, breakLength: Infinity }), 100);

function misfit(value: unknown, wanted: string): TypeError {
  if (!(value instanceof Promise)) return new TypeError(`it gave ${shown(value)}, not ${wanted}`);
  // Nobody will wait for it, and a rejection that nobody handles would end the process.
  value.catch(() => undefined);
  return new TypeError(`it gave a promise, not ${wanted}`);
}

function checked(value: unknown, type: Type, wanted = `a ${type}`): Value {
  if (value === null || value === undefined) return null;
  if (type === "number" && typeof value === "number") return asNumber(value);
  if (type === "time" && (typeof value === "number" || value instanceof Date)) return asTime(Number(value));
  if ((type === "text" && typeof value === "string") || (type === "boolean" && typeof value === "boolean"))
    return value;
  if (type === "geometry" && Geometry.safeParse(value).success) return value as Value;
  if (type === "motion" && (value as Motion).type === "Motion" && typeof (value as Motion).track === "function")
    return value as Motion;
  throw misfit(value, wanted);
}

function naming<Values extends unknown[], Result>(routine: string, run: (...values: Values) => Result) {
  return (...values: Values): Result => {
    try {
      return run(...values);
    } catch (cause) {
      throw new Error(`The ${routine} failed: ${reasonOf(cause)}`, { cause });
    }
  };
}

export function guardFunction(own: ScalarFunction): ScalarFunction {
  return {
    ...own,
    call: naming(`function ${own.name}`, (...values: never[]) => checked(own.call(...values), own.returns)),
  };
}

export function guardAggregate(own: AggregateFunction): AggregateFunction {
  const name = `aggregate ${own.name}`;
  if ("compute" in own)
    return { ...own, compute: naming(name, (rows: never[]) => checked(own.compute(rows), own.returns)) };
  // A step that changes its state in place need not return it.
  const step = (which: "add" | "remove") =>
    naming(name, (state: never, ...values: never[]) => {
      const next = own[which](state, ...values);
      return next === undefined ? state : next;
    });
  return {
    ...own,
    start: naming(name, () => own.start()),
    add: step("add"),
    remove: step("remove"),
    result: naming(name, (state: never) => checked(own.result(state), own.returns)),
  };
}

export function guardOperator(own: TableOperator): TableOperator {
  function checkedRow(row: unknown): Record<string, Value> {
    if (typeof row !== "object" || row === null || Array.isArray(row)) throw misfit(row, "a row with named columns");
    const given = new Map(Object.entries(row));
    const missing = own.gives.find(({ name }) => !given.has(name));
    if (missing) throw misfit(row, `a row with ${missing.name}`);
    return Object.fromEntries(
      own.gives.map(({ name, type }) => [name, checked(given.get(name), type, `a ${type} for ${name}`)]),
    );
  }
  const compute = naming(`operator ${own.name}`, (rows: Record<string, Value>[], ...values: never[]) => {
    const result: unknown = own.compute(rows, ...values);
    if (!Array.isArray(result)) throw misfit(result, "a list of rows");
    return result.map(checkedRow);
  });
  return { ...own, compute };
}
