// The spatio-temporal semi-join, beside a loop over all pairs with the same exact test.
import assert from "node:assert/strict";
import { compile } from "../../../backend/cql/compile.ts";
import { changesOf } from "../../../backend/queries/sources/reading.ts";
import { vehicles } from "../../../backend/queries/sources/trip-readings.ts";
import { HistoryTable, merged } from "../../../backend/stream/index.ts";
import { circuitOf } from "../../backend/cql/world.ts";
import { rounded, Stopwatch } from "./stopwatch.ts";

const METRES = 200;
/** All pairs would take hours, so about this many are timed, in whole trips, and the time is scaled. */
const SAMPLED_PAIRS = 1_000_000;
/** The two take turns, so that a busy moment of the machine falls on both. */
const ROUNDS = 20;

/** The trips that are watched are booked first, and the others are compared with them. */
export function raceSemiJoin({ catalog, names }, { versions }, watchedCount) {
  const last = versions[watchedCount - 1].record.trip.id;
  const query = `SELECT v.trip FROM vehicles v WHERE v.trip > '${last}' AND EXISTS (
    SELECT * FROM vehicles w WHERE w.trip <= '${last}' AND ST_DWithin(v.position, w.position, ${METRES}))`;
  const { circuit } = circuitOf(compile(query, catalog).plan);
  const { during } = catalog.libraries[0].functions.find(({ name }) => name === "ST_DWithin").nearness;
  const reading = vehicles(names);
  const rows = versions.flatMap((version) => changesOf(reading, version, Infinity));
  const [watched, others] = [
    rows.filter(({ payload }) => payload[0] <= last),
    rows.filter(({ payload }) => payload[0] > last),
  ];
  const motions = watched.map(({ payload }) => payload[2]);
  function allPairs({ payload: [, , motion] }) {
    const found = [];
    for (const other of motions) for (const interval of during(motion, other, METRES)) found.push(interval);
    return merged(found);
  }

  const [indexed, looped] = [new Stopwatch(), new Stopwatch()];
  indexed.time(() => circuit.apply(watched));
  const size = Math.ceil(others.length / ROUNDS);
  let [sampled, intervals] = [0, 0];
  for (let first = 0; first < others.length; first += size) {
    const batch = others.slice(first, first + size);
    const given = indexed.time(() => circuit.apply(batch));
    intervals += given.length;
    const sample = batch.slice(0, Math.ceil(SAMPLED_PAIRS / ROUNDS / watched.length));
    const expected = looped.time(() => sample.map(allPairs));
    const found = new Map(sample.map(({ payload: [trip] }) => [trip, []]));
    const table = new HistoryTable().fold(given.filter(({ payload: [trip] }) => found.has(trip)));
    for (const { start, end, payload } of table.rows) found.get(payload[0]).push([start, end]);
    assert.deepEqual([...found.values()].map(merged), expected);
    sampled += sample.length;
  }
  const allMs = (looped.ms * others.length) / sampled;
  return {
    watched: watched.length,
    others: others.length,
    intervals,
    "semi-join, s": rounded(indexed.ms / 1000),
    "all pairs, s": rounded(allMs / 1000),
    "scaled from": sampled,
    ratio: rounded(allMs / indexed.ms),
  };
}
