// The ledger beside a PostgreSQL table, on the same trips. Routing is outside every timer.
import assert from "node:assert/strict";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { userPath } from "../../backend/cli/flags.ts";
import { openMap } from "../../backend/cli/map-options.ts";
import { Atlas } from "../../backend/traffic/atlas.ts";
import { LiveWindow } from "../../backend/traffic/live-window.ts";
import { Plan } from "../../backend/trips/plan.ts";
import { openBookingsTable } from "./bookings-table.ts";
import { driversOn, RUSH_MS, START } from "./drivers.ts";

/** The two take turns, in this many rounds, so that a busy moment of the machine falls on both. */
const ROUNDS = 10;
const LOAD_GROUP = 500;

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

async function bytesInUse() {
  for (let pass = 0; pass < 3; pass++) await new Promise((resolve) => setTimeout(resolve, 100, collectGarbage()));
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const numberOf = (trip) => Number(trip.id.slice("trip-".length));
const rowsOf = (trip, from = 0) =>
  trip.plan.bookings().flatMap((booking) => (booking.exitAt > from ? { ...booking, trip: numberOf(trip) } : []));

class Stopwatch {
  ms = 0;
  done = 0;
  async time(count, work) {
    const started = performance.now();
    const result = await work();
    this.ms += performance.now() - started;
    this.done += count;
    return result;
  }
  get rate() {
    return (1000 * this.done) / this.ms;
  }
}

export async function run({ map, trips = "100000" }) {
  const total = Number(trips);
  const { graph, router } = await openMap({ map: map && userPath(map) });
  const atlas = new Atlas(graph);
  const drivers = driversOn(atlas, router);
  const table = await openBookingsTable();
  const watches = () => ({ book: new Stopwatch(), revise: new Stopwatch() });
  const [ours, theirs] = [watches(), watches()];
  drivers.book(0); // So that the router's scratch space is not taken for the ledger's.

  const emptyBytes = await bytesInUse();
  const live = new LiveWindow();
  /** The ledger is given timed routes, so packing them into plans is part of its time. */
  function enter(stopwatch, group) {
    const given = group.map((trip) => [trip, trip.plan.drive(atlas)]);
    return stopwatch.time(group.length, () => {
      for (const [trip, drive] of given) {
        const position = live.mark.position + 1;
        trip.plan = Plan.of(drive, atlas);
        live.apply({ position, knownAt: START, cti: START, trip, bookedPosition: position });
      }
    });
  }
  const range = (first, count) => Array.from({ length: count }, (_, index) => first + index);
  const reviseSome = (first, count) =>
    range(first, count).map((number) => drivers.revise(live.get(`trip-${number}`).trip));

  try {
    // The table is too slow to time for every trip, so all but the last hundredth are loaded in bulk and then indexed.
    const sample = Math.ceil(total / 100 / ROUNDS);
    let rows = 0;
    for (const loaded = total - sample * ROUNDS; live.size < loaded;) {
      const group = range(live.size, Math.min(LOAD_GROUP, loaded - live.size)).map(drivers.book);
      await enter(ours.book, group);
      rows += (await table.insert(group.flatMap((trip) => rowsOf(trip)))).rowCount;
    }
    console.log(`${total} trips over two hours, ${Math.round(rows / live.size)} segments a trip. Indexing the table…`);
    await table.index();
    for (let round = 0; round < ROUNDS; round++) {
      const group = range(live.size, sample).map(drivers.book);
      await enter(ours.book, group);
      for (const booked of group.map((trip) => rowsOf(trip))) await theirs.book.time(1, () => table.insert(booked));
    }
    const bookedBytes = (await bytesInUse()) - emptyBytes;

    for (let round = 0; round < ROUNDS; round++) {
      const group = reviseSome(round * sample, sample);
      await enter(ours.revise, group);
      for (const trip of group) {
        const from = trip.effectiveAt - 1;
        const rest = rowsOf(trip, from);
        await theirs.revise.time(1, () => table.revise(numberOf(trip), from, rest));
      }
    }

    const counting = [new Stopwatch(), ...table.counts.map(() => new Stopwatch())];
    let driving = 0;
    for (let round = -ROUNDS; round < 3 * ROUNDS; round++) {
      const time = START + RUSH_MS / 2 + round * 97_003;
      const watchOf = (index) => (round < 0 ? new Stopwatch() : counting[index]); // The first rounds warm both up.
      const counted = await watchOf(0).time(1, () => occupiedAt(live.ledger, time, graph.segmentCount));
      for (const [index, count] of table.counts.entries()) {
        const answer = await watchOf(index + 1).time(1, () => count.at(time));
        assert.deepEqual(
          answer.sort(([a], [b]) => a - b),
          counted.segments.map((segment, row) => [segment, counted.counts[row]]),
        );
      }
      driving = counted.counts.reduce((sum, count) => sum + count, 0);
    }

    // Half of all trips are revised, which is more than a whole round of the ledger's sweep.
    for (let first = ROUNDS * sample; first < total / 2; first += LOAD_GROUP) {
      await enter(ours.revise, reviseSome(first, Math.min(LOAD_GROUP, total - first)));
    }
    const revisedBytes = (await bytesInUse()) - emptyBytes;

    const [ourCount, ...theirCounts] = counting.map(({ rate }) => rate);
    const line = (ledger, postgres) => ({
      ledger: Math.round(ledger),
      table: +postgres.toFixed(1),
      ratio: +(ledger / postgres).toFixed(1),
    });
    console.table({
      "bookings a second": line(ours.book.rate, theirs.book.rate),
      "revisions a second": line(ours.revise.rate, theirs.revise.rate),
      "whole-map counts a second": line(ourCount, Math.max(...theirCounts)),
    });
    const ways = table.counts.map(({ way }, index) => `${(1000 / theirCounts[index]).toFixed(1)} ms by ${way}`);
    console.log(
      `A count of about ${driving} vehicles: ledger ${(1000 / ourCount).toFixed(2)} ms; table ${ways.join(", ")}. All agreed.`,
    );
    const perTrip = (bytes) => Math.round(bytes / live.size);
    console.log(
      `Bytes a trip: ledger ${perTrip(bookedBytes)}, and ${perTrip(revisedBytes)} after the revisions; table ${perTrip(await table.bytes())}.`,
    );
  } finally {
    await table.close();
  }
}

/** The same answer as the table gives: the segments that are not empty, with their counts. */
function occupiedAt(ledger, time, segmentCount) {
  const all = new Int32Array(segmentCount);
  ledger.countAt(time, all);
  const [segments, counts] = [[], []];
  for (let segment = 0; segment < segmentCount; segment++) {
    if (all[segment] === 0) continue;
    segments.push(segment);
    counts.push(all[segment]);
  }
  return { segments, counts };
}
