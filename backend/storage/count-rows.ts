/** How remnants are pooled in rows of the `counts` table, and read back. */
import { randomUUID } from "node:crypto";
import type { Remnant } from "../traffic/privacy/remnants.ts";
import { MINUTE_MS } from "../trips/trip.ts";
import type { SegmentKeys } from "./segment-keys.ts";

const SPAN_MS = 5 * MINUTE_MS;
/** Segments that follow each other tend to have keys that do, and so go to different rows. */
const SHARDS = 8;

type StoredBelief = [position: number, lastsMs: number, nextKey: number, ...parts: number[]];
/** Its start counts from the row's `enter_at`. */
type StoredStay = [key: number, startMs: number, ...beliefs: StoredBelief[]];

export interface CountRow {
  id: string;
  enter_at: number;
  exit_at: number;
  segments: number[];
  positions: number[];
  stays: string;
}

const distinct = (numbers: number[]) => [...new Set(numbers)].sort((a, b) => a - b);

function writeRow(remnants: Remnant[], keys: SegmentKeys): CountRow {
  const enterAt = remnants.reduce((first, one) => Math.min(first, one.enterAt), Infinity);
  const stays = remnants
    .map((one): StoredStay => [
      keys.keyOf(one.segment),
      one.enterAt - enterAt,
      ...one.beliefs.map(({ position, lastsMs, next, parts }): StoredBelief => [
        position,
        lastsMs,
        keys.keyOf(next),
        ...parts,
      ]),
    ])
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const ends = remnants.flatMap((one) => one.beliefs.map(({ lastsMs }) => one.enterAt + lastsMs));
  return {
    id: randomUUID(),
    enter_at: enterAt,
    exit_at: ends.reduce((last, end) => Math.max(last, end)),
    segments: distinct(stays.map(([key]) => key)),
    positions: distinct(remnants.flatMap(({ beliefs }) => beliefs.map(({ position }) => position))),
    stays: JSON.stringify(stays),
  };
}

/** In no order that follows from the trips'. Every segment has a key already, since a stored plan used it. */
export function writeCountRows(remnants: readonly Remnant[], keys: SegmentKeys): CountRow[] {
  const pools = new Map<number, Remnant[]>();
  for (const remnant of remnants) {
    const pool = Math.floor(remnant.enterAt / SPAN_MS) * SHARDS + (keys.keyOf(remnant.segment) % SHARDS);
    if (!pools.get(pool)?.push(remnant)) pools.set(pool, [remnant]);
  }
  return [...pools.values()].map((pool) => writeRow(pool, keys)).sort((a, b) => (a.id < b.id ? -1 : 1));
}

export function readCountRow(row: Pick<CountRow, "enter_at" | "stays">, keys: SegmentKeys): Remnant[] {
  return (JSON.parse(row.stays) as StoredStay[]).map(([key, startMs, ...beliefs]) => ({
    segment: keys.segmentOf(key),
    enterAt: row.enter_at + startMs,
    beliefs: beliefs.map(([position, lastsMs, next, ...parts]) => ({
      position,
      lastsMs,
      next: keys.segmentOf(next),
      parts,
    })),
  }));
}
