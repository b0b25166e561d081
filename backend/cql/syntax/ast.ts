/** A query as it was written: nothing is resolved or checked yet. */
import type { Place } from "../error.ts";

export interface Name {
  text: string;
  at: Place;
  doubleQuoted?: boolean;
}

export type Term = { at: Place } & (
  | { kind: "literal"; value: number | string | boolean | null }
  | { kind: "time"; text: string }
  | { kind: "column"; table?: Name; name: Name }
  /** `name` is a symbol, or keywords in capitals. */
  | { kind: "operator"; name: string; operands: Term[] }
  | { kind: "call"; name: Name; operands: Term[]; star?: boolean; distinct?: boolean }
  | { kind: "cast"; operand: Term; type: Name }
  | { kind: "case"; operand?: Term; branches: { when: Term; then: Term }[]; otherwise?: Term }
  | { kind: "exists" | "scalar"; query: Query }
  | { kind: "in"; operand: Term; query: Query }
);

export type Item = { kind: "star"; table?: Name; at: Place } | { kind: "term"; term: Term; alias?: Name };

export type Window = { at: Place } & (
  | { kind: "range"; ms: number; slideMs?: number }
  | { kind: "rows"; count: number; partition: Term[] }
  | { kind: "now" | "unbounded" }
);

export type Table = { at: Place; alias?: Name; window?: Window; samplePercent?: number } & (
  | { kind: "named"; name: Name }
  | { kind: "query"; query: Query }
  | { kind: "operator"; name: Name; input: Table; operands: Term[] }
);

/** An item of FROM, and how it is joined to those before it. */
export interface Joined {
  table: Table;
  how: "inner" | "left";
  on?: Term;
  using?: Name[];
}

export interface Ordering {
  term: Term;
  descending: boolean;
  nullsFirst: boolean;
}

export type Streamer = "istream" | "dstream" | "rstream";

export interface Select {
  kind: "select";
  at: Place;
  distinct?: boolean;
  streamer?: Streamer;
  items: Item[];
  from: Joined[];
  where?: Term;
  groupBy?: Term[];
  having?: Term;
  orderBy?: Ordering[];
  limit?: { count: number; offset: number; at: Place };
}

export interface Combination {
  kind: "union" | "except" | "intersect";
  at: Place;
  all: boolean;
  left: Query;
  right: Query;
}

export type Query =
  | Select
  | Combination
  | { kind: "stream"; at: Place; streamer: Streamer; query: Query }
  | { kind: "with"; at: Place; definitions: { name: Name; query: Query }[]; query: Query };

export interface Statement {
  explain: boolean;
  query: Query;
}

export function selectAllFrom(table: Table): Select {
  return { kind: "select", at: table.at, items: [{ kind: "star", at: table.at }], from: [{ table, how: "inner" }] };
}
