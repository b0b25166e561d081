/** All that a query can name. The language knows nothing else of the world. */
import type { Geometry } from "geojson";
import type { Interval, Key, Stay } from "../stream/operator.ts";

/** A `motion` is a point that moves. A function that takes a `geometry` takes one only if it is a `Nearness`. */
export type Type = "number" | "text" | "boolean" | "time" | "geometry" | "motion";

export interface Motion {
  readonly type: "Motion";
  /** Where it is at a time, or at the nearer end of its journey. */
  at(time: number): [lon: number, lat: number];
  /** Its way from `from` on, as a line and the time at each point. */
  track(from: number): { coordinates: [number, number][]; times: number[] };
}

/** A time is Unix milliseconds. A number is finite: what would not be is null. */
export type Value = number | string | boolean | Geometry | Motion | null;
export type Tuple = readonly Value[];

export interface Column {
  name: string;
  type: Type;
  description?: string;
}

/** A promise about the order in which a stream's elements arrive, kept to within `k` elements. */
export type Constraint =
  /** No element comes more than `k` elements after one with a higher value. */
  | { kind: "ordered"; column: string; k: number }
  /** Between two elements with one value come at most `k` with others. */
  | { kind: "clustered"; column: string; k: number }
  /** Each element has one partner in `stream`, which comes before it or within the next `k` elements there. */
  | { kind: "referential"; column: string; stream: string; references: string; k: number };

export interface Source {
  name: string;
  /** A stream's rows are elements that last one millisecond. */
  kind: "stream" | "relation";
  columns: readonly Column[];
  description?: string;
  constraints?: readonly Constraint[];
  /**
   * The rows of a relation that never changes. A plan that joins them to something looks them up. One that reads them
   * for their own sake, as `SELECT * FROM segments` does, scans the source, and must be fed them as rows without end.
   */
  constant?(): readonly Tuple[];
}

export interface View {
  name: string;
  cql: string;
}

interface Routine {
  name: string;
  description?: string;
  parameters: readonly Type[];
  /** Microseconds a call. Default: as measured. */
  cost?: number;
}

/** It is pure. If an argument is null, so is the result, and it is not called. Several may share a name. */
export interface ScalarFunction extends Routine {
  returns: Type;
  call(...values: never[]): Value;
  /** For a condition: the share of rows for which it holds. Default: as measured. */
  selectivity?: number;
  nearness?: Nearness;
}

/** Makes a condition on two geometries, its first two arguments, work for motions too, and lets it be indexed. */
export interface Nearness {
  /** When it holds: in order, apart, in whole milliseconds, and whatever the lifetime of the row. */
  during(...values: Value[]): readonly Interval[];
  /** False only if it never holds. It is quick, and does not throw. */
  mayHold?(one: Value, other: Value): boolean;
  /** Values for which it ever holds share a key. `rest` are the other arguments, which must be constant. */
  keysOf(argument: 0 | 1, value: Geometry | Motion, rest: readonly Value[]): readonly Key[];
  /** For two motions: a finer index, which also says when to look. */
  moving?: {
    /** While it holds, the two have a key in common, if just one is taken `widely`. That one has more stays. */
    staysOf(motion: Motion, widely: boolean, rest: readonly Value[], from: number, to: number): readonly Stay[];
    /** Agrees with `during` within `[from, to)`, and works out no more than that. */
    between(from: number, to: number, ...values: Value[]): readonly Interval[];
  };
}

/** Either `start`, `add`, `remove` and `result`, which are incremental, or `compute`, which is given all the rows. */
export type AggregateFunction = Routine & { returns: Type } & (
    | {
        start(): unknown;
        add(state: never, ...values: never[]): unknown;
        remove(state: never, ...values: never[]): unknown;
        result(state: never): Value;
      }
    | { compute(rows: never[]): Value }
  );

/** Turns the rows that a relation holds at an instant into other rows. It stands in FROM: `name((SELECT …), 3)`. */
export interface TableOperator extends Routine {
  /** The columns that it takes. `parameters` are the constants after the relation. */
  takes: readonly Column[];
  gives: readonly Column[];
  compute(rows: Record<string, Value>[], ...values: never[]): Record<string, Value>[];
  selectivity?: number;
}

/** Routines to call besides the language's own: those of space, and those of the administrator's module. */
export interface Library {
  functions?: readonly ScalarFunction[];
  aggregates?: readonly AggregateFunction[];
  operators?: readonly TableOperator[];
}

/** Names are matched whatever their case. */
export interface Catalog {
  sources: readonly Source[];
  views?: readonly View[];
  libraries?: readonly Library[];
  /** For the hour and the day of a time. Default: UTC. */
  timeZone?: string;
  /** Gives a text that is compared with a column the form that the column has, such as a road's own spelling. */
  spell?(source: string, column: string, text: string): string;
}
