import fc from "fast-check";
import { expect, test } from "vitest";
import { Ledger } from "../../../backend/traffic/ledger.ts";
import { peaks } from "../../../backend/traffic/peaks.ts";
import { Plan } from "../../../backend/trips/plan.ts";
import { at } from "../../support/times.ts";

const SEGMENTS = 400;
const DAYS_3 = 3 * 86_400_000;

const plans = fc
  .tuple(
    fc.constantFrom(0, 0, DAYS_3),
    fc.nat(300),
    fc.array(
      fc.record({
        segment: fc.nat(SEGMENTS - 1),
        ms: fc.oneof(fc.nat(300), fc.nat(90_000), fc.constantFrom(0, 30_000, 60_000)),
        gap: fc.nat(9),
      }),
      {
        minLength: 1,
        maxLength: 30,
      },
    ),
  )
  .map(([later, departS, parts]) => {
    let time = at("08:00") + later + departS * 1000;
    const drive = parts.map(({ segment, ms, gap }, index) => {
      const broken = index > 0 && gap === 0;
      const enterAt = (time += broken ? 70_000 : 0);
      return { segment, fromM: 0, toM: 100, enterAt, exitAt: (time += ms), broken };
    });
    return { drive, plan: Plan.of(drive, { lengthOf: () => 100 }) };
  });

test("through thousands of bookings and releases, which reuse slots, it agrees with a look at every plan", () => {
  const ledger = new Ledger(1090); // Once it is full, most plans are only named in the index by minute.
  const booked = new Map();
  const dice = fc.sample(fc.noBias(fc.nat()), { seed: 2, numRuns: 12_000 });
  let highestSlot = 0;

  fc.sample(fc.noBias(plans), { seed: 1, numRuns: 12_000 }).forEach((trip, step) => {
    const slot = ledger.book(trip.plan);
    highestSlot = Math.max(highestSlot, slot);
    booked.set(slot, trip);
    if (booked.size > 1100 || step % 3 === 0) {
      const released = [...booked.keys()][dice[step] % booked.size];
      ledger.release(released);
      booked.delete(released);
    }
    if (step % 25 > 0) return;

    // A whole minute, any instant, and the two milliseconds either side of a change of segment.
    const { exitAt } = trip.drive[0];
    const time = [at("08:05"), at("08:00") + (dice[step] % 900_000), exitAt - 1, exitAt][(step / 25) % 4];
    const [counts, naive] = [new Int32Array(SEGMENTS), new Int32Array(SEGMENTS)];
    ledger.countAt(time, counts);
    for (const { drive } of booked.values()) {
      for (const { segment, enterAt, exitAt } of drive) if (enterAt <= time && time < exitAt) naive[segment]++;
    }
    expect(counts).toEqual(naive);

    const found = ledger.plansDuring(0, Infinity, new Set([3]));
    const using = [...booked.values()].filter(({ drive }) => drive.some(({ segment }) => segment === 3));
    expect(found.filter((plan) => plan.entries.some((value, cell) => cell % 2 === 0 && value === 3))).toHaveLength(
      using.length,
    );
    expect(using.every(({ plan }) => found.includes(plan))).toBe(true);
  });
  expect(highestSlot).toBeLessThan(12_000 / 2);
});

test("a segment whose index is too high for the index by minute is still counted", () => {
  const [ledger, counts] = [new Ledger(), new Int32Array(5_000_001)];
  const drive = [{ segment: 5_000_000, fromM: 0, toM: 100, enterAt: at("08:00"), exitAt: at("08:02") }];
  ledger.book(Plan.of(drive, { lengthOf: () => 100 }));
  ledger.countAt(at("08:01:30"), counts);
  expect(counts.indexOf(1)).toBe(5_000_000);
});

test("peaks are the highest count in each step", () => {
  const timelines = fc.array(fc.tuple(fc.nat(12), fc.integer({ min: 1, max: 25 }), fc.integer({ min: 1, max: 3 })));
  const countAt = (intervals, time) => intervals.find(({ start, end }) => start <= time && time < end)?.count ?? 0;
  const agrees = fc.property(timelines, (parts) => {
    let to = 3;
    const timeline = parts.map(([gap, length, count]) => ({ start: (to += gap), end: (to += length), count }));
    const steps = peaks(timeline, 3, to, 10);
    for (let time = 3; time < to + 10; time++) {
      const step = Array.from({ length: 10 }, (_, ms) => countAt(timeline, time - ((time - 3) % 10) + ms));
      expect(countAt(steps, time)).toBe(time < to ? Math.max(...step) : 0);
    }
  });
  fc.assert(agrees, { seed: 1 });
});
