/** Each operator's definition, on whole tables and by brute force, and random streams to try them on. */
import fc from "fast-check";
import { byStart, lotOf } from "../../../backend/stream/index.ts";

/** Later than any finite time in these tests. What holds here holds for ever. */
export const END = 400;
const INSTANTS = Array.from({ length: END + 51 }, (_, index) => index - 50);

export const holding = (rows, time) => rows.filter(({ start, end }) => start <= time && time < end);
const lasting = (rows) => rows.filter(({ start, end }) => start < end);
const json = (value) => JSON.stringify(value);
const isSame = (a, b) => a === b || json(a) === json(b);
const element = (id, start, payload) => ({ id, start, end: start + 1, payload });

/** A table as what it holds at each instant, which is all that two equal tables have in common. */
export function snapshots(rows, from = -Infinity) {
  const edges = new Set(rows.flatMap(({ start, end }) => [start, end]));
  // Nothing can change at the other instants.
  const times = INSTANTS.filter((time) => time >= from).filter((time, index) => index === 0 || edges.has(time));
  const lines = times.map((time) => [
    time,
    holding(rows, time)
      .map(({ payload }) => json(payload))
      .sort()
      .join(),
  ]);
  return lines.filter(([, held], index) => held !== (lines[index - 1]?.[1] ?? ""));
}

/** The longest rows of a function from an instant to a list of payloads, place by place in that list. */
function longest(payloadsAt, name = "") {
  const rows = [];
  let open = [];
  for (const time of INSTANTS) {
    const payloads = payloadsAt(time);
    if (open.length + payloads.length === 0) continue;
    open.forEach((row, lane) => isSame(row.payload, payloads[lane]) || (row.end = time));
    open = payloads.map((payload, lane) => {
      if (open[lane]?.end === Infinity) return open[lane];
      return rows[rows.push({ id: `${time}:${lane}:${name}`, start: time, end: Infinity, payload }) - 1];
    });
  }
  return rows;
}

function groupsOf(rows, keyOf) {
  const keys = [...new Set(rows.map(({ payload }) => keyOf(payload)))];
  return keys.map((key) => [key, rows.filter(({ payload }) => keyOf(payload) === key)]);
}

const retimed = (rows, lifetime) => lasting(rows.map((row) => ({ ...row, ...lifetime(row) })));

export const naive = {
  filter: (rows, test) => rows.filter(({ payload }) => test(payload)),
  project: (rows, map) => rows.map((row) => ({ ...row, payload: map(row.payload, row.start) })),
  sample: (rows, share) => rows.filter(({ id }) => lotOf(id) < share),
  range: (rows, ms) => retimed(rows, ({ start }) => ({ end: start + ms })),
  shift: (rows, ms) => retimed(rows, ({ start, end }) => ({ start: start + ms, end: end + ms })),
  clip: (rows, from, to) =>
    retimed(rows, ({ start, end }) => ({ start: Math.max(start, from), end: Math.min(end, to) })),
  ends: (rows) => rows.filter(({ end }) => end < Infinity).map(({ id, end, payload }) => element(id, end, payload)),
  during: (rows, when) => rows.flatMap((row) => when(row.payload).flatMap(([from, to]) => naive.clip([row], from, to))),
  hopping: (rows, size, hop) =>
    rows.flatMap(({ start, end, payload }) =>
      longest((time) => {
        const boundary = Math.floor(time / hop) * hop;
        return start < boundary && end > boundary - size ? [payload] : [];
      }),
    ),
  aggregate: (rows, compute) =>
    longest((time) => {
      const payloads = holding(rows, time).map(({ payload }) => payload);
      return payloads.length > 0 ? compute(payloads) : [];
    }),
  groupApply: (rows, keyOf, branch) =>
    groupsOf(rows, keyOf).flatMap(([key, own]) => naive.project(branch(own), (value) => ({ key, value }))),
  distinct: (rows) => groupsOf(rows, json).flatMap(([, own]) => naive.aggregate(own, ([payload]) => [payload])),
  coalesce: (rows) => groupsOf(rows, json).flatMap(([, own]) => naive.aggregate(own, (payloads) => payloads)),
  istream: (rows) => naive.range(naive.coalesce(rows), 1),
  dstream: (rows) => naive.ends(naive.coalesce(rows)),
  rstream: (rows) =>
    INSTANTS.filter((time) => rows.some(({ start, end }) => start === time || end === time)).flatMap((time) =>
      holding(rows, time).map(({ id, payload }) => element(id, time, payload)),
    ),
  join: (lefts, rights, combine) =>
    lefts
      .flatMap((left) =>
        rights.flatMap((right) =>
          naive.clip([{ ...left, payload: combine(left.payload, right.payload) }], right.start, right.end),
        ),
      )
      .filter(({ payload }) => payload !== undefined),
  semiJoin: (lefts, rights, matches, anti = false) =>
    lefts.flatMap((left) =>
      longest((time) => {
        if (holding([left], time).length === 0) return [];
        return holding(rights, time).some((right) => matches(left.payload, right.payload, time)) === anti
          ? []
          : [left.payload];
      }),
    ),
  lastRows: (rows, count, keyOf) =>
    groupsOf(rows.toSorted(byStart), keyOf).flatMap(([, own]) => {
      const windows = new Map(INSTANTS.map((time) => [time, own.filter(({ start }) => start <= time).slice(-count)]));
      return own.flatMap((row) => longest((time) => (windows.get(time).includes(row) ? [row.payload] : [])));
    }),
  batches: (rows, count) =>
    rows.toSorted(byStart).flatMap(({ id, start }, index, all) =>
      (index + 1) % count === 0
        ? [
            element(
              id,
              start,
              all.slice(index + 1 - count, index + 1).map(({ payload }) => payload),
            ),
          ]
        : [],
    ),
};

const small = fc.integer({ min: 0, max: 9 });
const move = fc.record({
  input: fc.constantFrom(0, 1),
  id: fc.constantFrom(..."abcdefghij"),
  from: small,
  length: fc.oneof({ arbitrary: small, weight: 6 }, fc.constant(0), fc.constant(1), fc.constant(Infinity)),
  payload: fc.integer({ min: 0, max: 5 }),
  cti: fc.option(fc.integer({ min: 1, max: 3 }), { freq: 2 }),
  alone: fc.boolean(),
});

/**
 * Batches of events for two inputs, `[input, events]`: insertions out of order, ends that move both ways, deletions,
 * ids that come back with another payload, and CTIs. With `lateness`, changes reach that far behind the CTI.
 */
export function randomStreams(lateness = 0) {
  return fc.array(move, { minLength: 4, maxLength: 36, size: "max" }).map((moves) => {
    const inputs = [0, 1].map(() => ({ rows: new Map(), cti: 0, made: 0 }));
    const batches = [];
    for (const { input, id, from, length, payload, cti, alone } of moves) {
      const state = inputs[input];
      if (alone || batches.at(-1)?.[0] !== input) batches.push([input, []]);
      const events = batches.at(-1)[1];
      const open = state.cti - lateness;
      const row = state.rows.get(id);
      const deleted = row && row.end === row.start;
      if (row && !deleted && row.end >= open) {
        const newEnd = Math.max(row.start, open) + (from < 3 ? 0 : length);
        if (newEnd !== row.end) events.push({ ...row, kind: "retract", newEnd });
        state.rows.set(id, { ...row, end: newEnd });
      } else {
        const name = deleted ? row.id : `${id}${++state.made}`;
        state.rows.set(id, { id: name, start: open + from, end: open + from + Math.max(1, length), payload });
        events.push({ ...state.rows.get(id), kind: "insert" });
      }
      if (cti && from % 2) events.push({ kind: "cti", time: (state.cti += cti) });
    }
    return batches;
  });
}
