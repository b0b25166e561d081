// Keeping the count of every road up to date after one revision, beside computing it again.
import assert from "node:assert/strict";
import { compile } from "../../../backend/cql/compile.ts";
import { changesOf } from "../../../backend/queries/sources/reading.ts";
import { occupancy } from "../../../backend/queries/sources/trip-readings.ts";
import { endAfter, endBefore } from "../../../backend/stream/index.ts";
import { OFF_ROAD } from "../../../backend/trips/plan.ts";
import { circuitOf } from "../../backend/cql/world.ts";
import { RUSH_MS, START } from "../drivers.ts";
import { rounded, Stopwatch } from "./stopwatch.ts";

const QUERY = "SELECT road, count(*) FROM occupancy WHERE road <> '' GROUP BY road";
/** All the rows at once do not fit in memory. Each road's still come in one batch, which is the quickest way. */
const PARTS = 12;
const REVISIONS = 200;
const CHECKED_AT = [0.25, 0.5, 0.75, 1].map((share) => START + share * RUSH_MS);

export function raceGroupedCount({ catalog, names }, fleet) {
  const { circuit } = circuitOf(compile(QUERY, catalog).plan);
  const counts = CHECKED_AT.map(() => new Map());
  function fold(changes) {
    CHECKED_AT.forEach((time, index) => {
      for (const change of changes) {
        const by = Number(endBefore(change) <= time) - Number(endAfter(change) <= time);
        const [road, count] = change.payload;
        if (by !== 0) counts[index].set(road, (counts[index].get(road) ?? 0) + by * count);
      }
    });
    return changes.length;
  }

  const roads = new Map();
  const parts = Uint8Array.from({ length: names.atlas.segmentCount }, (_, segment) => {
    const road = names.roadOf(segment);
    if (!roads.has(road)) roads.set(road, roads.size % PARTS);
    return roads.get(road);
  });
  const whole = new Stopwatch();
  let [rowsIn, rowsOut] = [0, 0];
  for (let part = 0; part < PARTS; part++) {
    const reading = occupancy(names, (segment) => parts[segment] === part);
    const rows = fleet.versions.flatMap((version) => changesOf(reading, version, Infinity));
    rowsIn += rows.length;
    rowsOut += fold(whole.time(() => circuit.apply(rows)));
  }

  const one = new Stopwatch();
  const revisions = Math.min(REVISIONS, fleet.versions.length);
  const reading = occupancy(names);
  let revised = 0;
  for (let number = 1; number <= revisions; number++) {
    const changes = changesOf(reading, fleet.revise(fleet.versions.length - number), Infinity);
    revised += fold(one.time(() => circuit.apply(changes)));
  }

  CHECKED_AT.forEach((time, index) => {
    const expected = new Map();
    for (const { record } of fleet.versions) {
      const segment = record.trip.plan.segmentAt(time);
      const road = segment === OFF_ROAD ? "" : names.roadOf(segment);
      if (road) expected.set(road, (expected.get(road) ?? 0) + 1);
    }
    assert.deepEqual(new Map([...counts[index]].filter(([, count]) => count !== 0)), expected);
  });
  console.log(`${QUERY}\n${rowsIn} rows give ${rowsOut}; a revision changes ${Math.round(revised / revisions)}.`);
  const revisionMs = one.ms / revisions;
  console.table([
    { "again, ms": rounded(whole.ms), "a revision, ms": rounded(revisionMs), ratio: rounded(whole.ms / revisionMs) },
  ]);
}
