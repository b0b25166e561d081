import type { Tuple } from "../../cql/catalog.ts";
import { changesBetween, type Change, type Row } from "../../stream/events.ts";
import type { Match } from "../../stream/runtime/box.ts";
import type { Scene, Succession, Version } from "./scene.ts";

/** The rows that are wanted: those that end at `from` or later, and start before `to`. */
export interface Span {
  from: number;
  to: number;
}

/** How a source's rows follow from the records of one topic. */
export interface Reading<Record = never> {
  topic: string;
  /** An id fixes a row's start and payload. It may give rows outside the span, and rows that do not last. */
  rows(version: Version<Record>, next: Version<Record> | undefined, span: Span): Row<Tuple>[];
  /** The same, leaving out cheaply some rows that fail the match. */
  narrowed?(match: Match<Tuple>): Reading<Record>;
  /** Default: the log's own. */
  ctiOf?(scene: Scene): number;
}

function rowsOf(reading: Reading, [version, next]: Succession, span: Span): Row<Tuple>[] {
  const rows = reading.rows(version as Version<never>, next as Version<never> | undefined, span);
  return rows.filter(({ start, end }) => start < end && end >= span.from && start < span.to);
}

/** The scene is read at once, and the rows are made as they are asked for. */
export function contentsOf(reading: Reading, scene: Scene, span: Span): Iterable<Row<Tuple>> {
  const successions = scene.successions(reading.topic);
  return (function* () {
    for (const succession of successions) yield* rowsOf(reading, succession, span);
  })();
}

/** What a new version changes, of the rows that start before `to`. */
export function changesOf(reading: Reading, version: Version, to: number): Change<Tuple>[] {
  const { previous, record } = version;
  const span = { from: record.cti, to };
  const own = rowsOf(reading, [version], span);
  if (!previous) return changesBetween([], own);
  return changesBetween(rowsOf(reading, [previous], span), rowsOf(reading, [previous, version], span).concat(own));
}
