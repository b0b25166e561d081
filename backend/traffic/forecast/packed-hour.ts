/** What is typical of an hour that is only read. Few segments differ from any other hour, so it holds just those. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";

/** A segment's figures, as in `Typical`. */
export type Figures = [segment: SegmentIndex, extraMs: number, service: number];
export const EXTRA_MS = 0;
export const SERVICE = 1;

/** It never changes, and threads share it. */
export interface PackedHour {
  /** Two numbers for each 32 segments: a bit for each that has figures, and how many before them have. */
  index: Int32Array;
  /** Two for each such segment, in order. */
  figures: Float32Array;
}

function bitsIn(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Where a segment's figures begin, or -1. */
function cellOf(index: Int32Array, segment: SegmentIndex): number {
  const word = 2 * (segment >> 5);
  const bit = 1 << segment;
  if (word >= index.length || (index[word] & bit) === 0) return -1;
  return 2 * (index[word + 1] + bitsIn(index[word] & (bit - 1)));
}

export function packHour(rows: readonly Figures[]): PackedHour | undefined {
  if (rows.length === 0) return undefined;
  const words = (rows.reduce((last, row) => Math.max(last, row[0]), 0) >> 5) + 1;
  const buffer = new SharedArrayBuffer(8 * (words + rows.length));
  const [index, figures] = [new Int32Array(buffer, 0, 2 * words), new Float32Array(buffer, 8 * words)];
  for (const row of rows) index[2 * (row[0] >> 5)] |= 1 << row[0];
  for (let word = 2; word < index.length; word += 2) index[word + 1] = index[word - 1] + bitsIn(index[word - 2]);
  for (const row of rows) {
    const cell = cellOf(index, row[0]);
    figures[cell + EXTRA_MS] = row[1];
    figures[cell + SERVICE] = row[2];
  }
  return { index, figures };
}

export function figureOf(hour: PackedHour | undefined, segment: SegmentIndex, field: number): number {
  const cell = hour ? cellOf(hour.index, segment) : -1;
  return hour && cell >= 0 ? hour.figures[cell + field] : 0;
}

export function unpackHour(hour: PackedHour | undefined): Figures[] {
  const rows: Figures[] = [];
  for (let segment = 0; hour && segment < 16 * hour.index.length; segment++) {
    const cell = cellOf(hour.index, segment);
    if (cell >= 0) rows.push([segment, hour.figures[cell + EXTRA_MS], hour.figures[cell + SERVICE]]);
  }
  return rows;
}
