import FlatQueue from "flatqueue";
import type { Tuple } from "../../cql/catalog.ts";
import { changesBetween, type Change, type Row } from "../../stream/events.ts";
import type { Match } from "../../stream/runtime/box.ts";
import type { Scene, Succession, Version } from "./scene.ts";

/** Rows are put in order this many at a time, which keeps the pause short. */
const MOST_SORTED = 100_000;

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
  /** For a source with many rows to a version: a time before which none of them starts. */
  firstStart?(version: Version<Record>): number;
  /** The same, leaving out cheaply some rows that fail the match. */
  narrowed?(match: Match<Tuple>): Reading<Record>;
  /** Default: the log's own. */
  ctiOf?(scene: Scene): number;
}

function rowsOf(reading: Reading, [version, next]: Succession, span: Span): Row<Tuple>[] {
  const rows = reading.rows(version as Version<never>, next as Version<never> | undefined, span);
  return rows.filter(({ start, end }) => start < end && end >= span.from && start < span.to);
}

/** An aggregate that is given its first rows in order of time writes each part of its output once, not again and again. */
function* inOrderOfTime(reading: Reading, successions: Succession[], span: Span): Iterable<Row<Tuple>> {
  const waiting = new FlatQueue<Row<Tuple>>();
  const timed = successions.map((succession) => ({
    succession,
    start: reading.firstStart!(succession[0] as Version<never>),
  }));
  for (const { succession, start } of timed.sort((a, b) => a.start - b.start)) {
    const until = waiting.length > MOST_SORTED ? Infinity : start;
    while ((waiting.peekValue() ?? Infinity) < until) yield waiting.pop()!;
    for (const row of rowsOf(reading, succession, span)) waiting.push(row, row.start);
  }
  while (waiting.length > 0) yield waiting.pop()!;
}

/** The scene is read at once, and the rows are made as they are asked for. */
export function contentsOf(reading: Reading, scene: Scene, span: Span): Iterable<Row<Tuple>> {
  const successions = scene.successions(reading.topic);
  if (reading.firstStart) return inOrderOfTime(reading, successions, span);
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
