import type { Event } from "../../backend/protocol/events.ts";
import type { Timeline } from "../../backend/protocol/occupancy.ts";

/** So many vehicles during `[start, end)`, in Unix milliseconds. */
export interface Interval {
  start: number;
  end: number;
  count: number;
}

/** The canonical history table of a stream of counts, by event id. */
export type CountTable = ReadonlyMap<string, Interval>;

function readEnd(end: string | null): number {
  return end === null ? Infinity : Date.parse(end);
}

/** Rows that end by `forgetUntil` are dropped, which keeps a page that stays open from growing. */
export function fold(table: CountTable, events: Event[], forgetUntil = -Infinity): CountTable {
  const rows = new Map([...table].filter(([, { end }]) => end > forgetUntil));
  for (const event of events) {
    if (event.kind === "insert" && "count" in event.payload && typeof event.payload.count === "number") {
      rows.set(event.id, { start: Date.parse(event.start), end: readEnd(event.end), count: event.payload.count });
    } else if (event.kind === "retract") {
      const row = rows.get(event.id);
      const end = readEnd(event.newEnd);
      if (row && end > row.start) rows.set(event.id, { ...row, end });
      else rows.delete(event.id);
    }
  }
  return rows;
}

export function readIntervals({ intervals }: Timeline): Interval[] {
  return intervals.map(({ start, end, count }) => ({ start: Date.parse(start), end: Date.parse(end), count }));
}

export function cut(intervals: Iterable<Interval>, from: number, to: number): Interval[] {
  return [...intervals]
    .map(({ start, end, count }) => ({ start: Math.max(start, from), end: Math.min(end, to), count }))
    .filter(({ start, end }) => start < end);
}

/** Each count holds from its time to the next one. */
export interface Steps {
  times: number[];
  counts: number[];
}

/** The count over `[from, to)`, with a step only where it changes, and a last one at `to` that closes the line. */
export function stepsOf(intervals: Interval[], from: number, to: number): Steps {
  const changes = new Map([[from, 0]]);
  for (const { start, end, count } of cut(intervals, from, to)) {
    changes.set(start, (changes.get(start) ?? 0) + count);
    if (end < to) changes.set(end, (changes.get(end) ?? 0) - count);
  }
  const steps: Steps = { times: [], counts: [] };
  let count = 0;
  for (const [time, change] of [...changes].sort(([a], [b]) => a - b)) {
    if (change === 0 && time !== from) continue;
    steps.times.push(time);
    steps.counts.push((count += change));
  }
  steps.times.push(to);
  steps.counts.push(count);
  return steps;
}

export function countAt({ times, counts }: Steps, time: number): number {
  return counts[times.findLastIndex((start) => start <= time)] ?? 0;
}

/** The first time, from `from` on, at which the count is at its highest. */
export function peakOf(steps: Steps, from: number): { time: number; count: number } {
  let peak = { time: from, count: countAt(steps, from) };
  for (const [index, time] of steps.times.entries()) {
    if (time > from && steps.counts[index] > peak.count) peak = { time, count: steps.counts[index] };
  }
  return peak;
}
