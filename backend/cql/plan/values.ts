/** How values are told apart and put in order. */
import { createHash } from "node:crypto";
import type { Geometry } from "geojson";
import type { Key } from "../../stream/operator.ts";
import type { Motion, Tuple, Value } from "../catalog.ts";

const digests = new WeakMap<Geometry | Motion, string>();

/** Short, however long the shape is. */
function digestOf(shape: Geometry | Motion): string {
  let digest = digests.get(shape);
  if (!digest) {
    const content =
      shape.type === "Motion"
        ? shape.track(-Infinity)
        : [shape.type, shape.type === "GeometryCollection" ? shape.geometries : shape.coordinates];
    digest = createHash("sha256").update(JSON.stringify(content)).digest("base64url").slice(0, 22);
    digests.set(shape, digest);
  }
  return digest;
}

/** Two values of one type have the same key only if they are the same. Null is the same as null. */
export function keyOfValue(value: Value): Key {
  if (typeof value === "number") return value;
  if (typeof value === "string") return JSON.stringify(value);
  return value !== null && typeof value === "object" ? `#${digestOf(value)}` : String(value);
}

export function keyOfTuple(values: Tuple): Key {
  return values.length === 1 ? keyOfValue(values[0]) : values.map(keyOfValue).join();
}

/** For two values of one type. Null comes last. The order of shapes means nothing, but is always the same. */
export function compareValues(a: Value, b: Value): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  if (typeof a === "object" || typeof b === "object") return compareValues(keyOfValue(a), keyOfValue(b));
  return a < b ? -1 : 1;
}

export function compareTuples(a: Tuple, b: Tuple): number {
  for (let position = 0; position < a.length; position++) {
    const order = compareValues(a[position], b[position]);
    if (order !== 0) return order;
  }
  return 0;
}

const [FIRST_TIME, LAST_TIME] = [Date.parse("0001-01-01T00:00:00Z"), Date.parse("9999-12-31T23:59:59.999Z")];

/** Null for what is not finite. Adding zero turns -0 into 0. */
export const asNumber = (value: number) => (Number.isFinite(value) ? value + 0 : null);

/** Null for what RFC 3339 cannot write. */
export const asTime = (value: number) => (value >= FIRST_TIME && value <= LAST_TIME ? Math.round(value) + 0 : null);
