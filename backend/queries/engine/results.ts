import type { Tuple, Value } from "../../cql/catalog.ts";
import type { Result, ResultQuery } from "../../protocol/queries.ts";
import { writeTime } from "../../protocol/values.ts";
import type { Row } from "../../stream/events.ts";
import type { Run } from "./run.ts";
import { pointAt, trackFrom, writeRow } from "./writing.ts";

/** A question about an instant or a range, with the default filled in. */
export type Moment = Omit<ResultQuery, "from" | "to"> & { from: number; to: number };

function compareValues(a: Value, b: Value): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return typeof a === "object" || typeof b === "object" || a === b ? 0 : a < b ? -1 : 1;
}

/** Without ORDER BY, rows go by their columns, so that the same result always reads the same. */
function byColumns(a: Tuple, b: Tuple): number {
  return a.reduce<number>((order, value, index) => order || compareValues(value, b[index]), 0);
}

export function resultOf({ query, table, quality }: Run, rows: Row<Tuple>[], { at, from, to, limit }: Moment): Result {
  const { columns, compare } = query;
  const startOf = ({ start }: Row<Tuple>) => Math.max(start, from);
  rows.sort((a, b) => startOf(a) - startOf(b) || compare?.(a.payload, b.payload) || byColumns(a.payload, b.payload));
  const given = rows.slice(0, limit);
  const lifetimeOf = (row: Row<Tuple>) => ({ start: writeTime(startOf(row)), end: writeTime(Math.min(row.end, to)) });
  return {
    columns,
    rows: given.map((row) => writeRow(columns, row.payload, at === undefined ? trackFrom(startOf(row)) : pointAt(at))),
    ...(at === undefined ? { lifetimes: given.map(lifetimeOf) } : { at: writeTime(at) }),
    final: to <= table.cti,
    ...(rows.length > limit && { truncated: true }),
    ...quality,
  };
}
