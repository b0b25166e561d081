import FlatQueue from "flatqueue";
import type { Tuple } from "../../cql/catalog.ts";
import { changesBetween, type Change, type Row } from "../../stream/events.ts";
import type { Match } from "../../stream/runtime/box.ts";
import type { Scene, Succession, Version } from "./scene.ts";

/** The most rows that are made ahead of their turn. Past it, they come only roughly in order. */
const MOST_HELD = 500_000;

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
  /** For a source with many rows to a version: a time before which none starts. They are in order of start. */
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
  // What is left of each version's rows, last first, by the start of the next.
  const waiting = new FlatQueue<Row<Tuple>[]>();
  let held = 0;
  const timed = successions.map((succession) => ({
    succession,
    start: reading.firstStart!(succession[0] as Version<never>),
  }));
  timed.sort((a, b) => b.start - a.start);
  while (timed.length > 0 || waiting.length > 0) {
    const isDue =
      timed.length > 0 && held < MOST_HELD && timed[timed.length - 1].start < (waiting.peekValue() ?? Infinity);
    const rows = isDue ? rowsOf(reading, timed.pop()!.succession, span).reverse() : waiting.pop()!;
    held += isDue ? rows.length : -1;
    if (!isDue) yield rows.pop()!;
    if (rows.length > 0) waiting.push(rows, rows[rows.length - 1].start);
  }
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
