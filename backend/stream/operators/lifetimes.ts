/** A window of time only changes how long rows last, so it holds no state; the aggregate after it does the rest. */
import { endAfter, endBefore, moveEnd } from "../events.ts";
import type { Interval, Operator } from "../operator.ts";
import { stateless } from "./stateless.ts";

/** A change at or after a CTI must make no difference before `ctiOf` of it. Default: before the CTI itself. */
export function retime<Payload>(
  startOf: (start: number) => number,
  endOf: (start: number, end: number) => number,
  ctiOf?: (cti: number) => number,
): Operator<Payload, Payload> {
  return stateless((change, changes) => {
    const start = startOf(change.start);
    const [before, after] = [endBefore(change), endAfter(change)];
    const end = before > change.start ? endOf(change.start, before) : start;
    moveEnd(
      changes,
      { id: change.id, start, end, payload: change.payload },
      after > change.start ? endOf(change.start, after) : start,
    );
  }, ctiOf);
}

/** NaN would give an empty result in silence, and a text would be joined to each time. */
function checkMs(name: string, ms: number): void {
  if (typeof ms !== "number" || Number.isNaN(ms))
    throw new RangeError(
      `${name}: must be a number of milliseconds, not ${typeof ms === "string" ? JSON.stringify(ms) : ms}`,
    );
}

/** The sliding window: each row lasts this long from its start. */
export function range<Payload>(ms: number): Operator<Payload, Payload> {
  checkMs("ms", ms);
  return retime(
    (start) => start,
    (start) => start + ms,
  );
}

export function unbounded<Payload>(): Operator<Payload, Payload> {
  return range(Infinity);
}

/** At each multiple B of `hopMs`, the rows that touched `[B - sizeMs, B)` hold until the next. Tumbling, by default. */
export function hopping<Payload>(sizeMs: number, hopMs = sizeMs): Operator<Payload, Payload> {
  checkMs("sizeMs", sizeMs);
  if (!(Number.isFinite(hopMs) && hopMs > 0))
    throw new RangeError(`hopMs: must be a finite number above 0, not ${hopMs}`);
  return retime(
    (start) => (Math.floor(start / hopMs) + 1) * hopMs,
    (_, end) => Math.ceil((end + sizeMs) / hopMs) * hopMs,
  );
}

/** Moves rows later, or earlier for a negative time. */
export function shift<Payload>(ms: number): Operator<Payload, Payload> {
  checkMs("ms", ms);
  const moved = (time: number) => time + ms;
  return retime(moved, (_, end) => moved(end), moved);
}

export function clip<Payload>(from: number, to = Infinity): Operator<Payload, Payload> {
  return retime(
    (start) => Math.max(start, from),
    (_, end) => Math.min(end, to),
  );
}

/** An element for each row's start. */
export function starts<Payload>(): Operator<Payload, Payload> {
  return range(1);
}

/** An element for each row's end. */
export function ends<Payload>(): Operator<Payload, Payload> {
  return stateless((change, changes) => {
    const { id, start, payload } = change;
    const [before, after] = [endBefore(change), endAfter(change)];
    if (before > start && before < Infinity) moveEnd(changes, { id, start: before, end: before + 1, payload }, before);
    if (after > start && after < Infinity) moveEnd(changes, { id, start: after, end: after, payload }, after + 1);
  });
}

/** A filter whose answer depends on the time: cuts each row to its intervals, which are in order and apart. */
export function during<Payload>(when: (payload: Payload) => readonly Interval[]): Operator<Payload, Payload> {
  return stateless((change, changes) => {
    const { payload } = change;
    const [before, after] = [endBefore(change), endAfter(change)];
    for (const [from, to] of when(payload)) {
      const start = Math.max(from, change.start);
      moveEnd(changes, { id: `${start}:${change.id}`, start, end: Math.min(to, before), payload }, Math.min(to, after));
    }
  });
}
