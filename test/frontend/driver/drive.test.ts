import { expect, test } from "vitest";
import { Report } from "../../../backend/protocol/trips.ts";
import { Drive } from "../../../frontend/driver/drive/drive.ts";
import { announcementOf } from "../../../frontend/driver/drive/guidance.ts";
import { outlookOf } from "../../../frontend/driver/drive/outlook.ts";
import { shelf } from "../../../frontend/driver/drive/shelf.ts";
import { distanceM } from "../../../routing/graph/geo.ts";
import { drawTown } from "../../support/town.ts";
import { memoryStore } from "./memory-store.ts";

const START = Date.parse("2026-03-02T08:00:00Z");
const town = await drawTown();
const all = Array.from({ length: town.graph.segmentCount }, (_, segment) => town.graph.describe(segment));
const roads = { ids: all.map(({ id }) => id), lines: all.map(({ line }) => line.flat()) };
const iso = (seconds) => new Date(START + seconds * 1000).toISOString();

/** A trip through these junctions at 10 m/s, with a step at each. */
function tripOf(letters, more = {}) {
  const line = [...letters].map(town.position);
  const last = letters.length - 1;
  return {
    ...{ id: "t", revision: 1, reason: "declared", status: "driving", via: [], unbrokenFrom: 0 },
    ...{ knownAt: iso(0), departAt: iso(0), arriveAt: iso(40 * last), start: line[0], destination: line[last] },
    geometry: { coordinates: line },
    segments: line.slice(1).map((_, at) => ({
      id: roads.ids[town.index(letters.slice(at, at + 2))],
      enterAt: iso(40 * at),
      exitAt: iso(40 * at + 40),
      distanceM: 400,
    })),
    steps: line.map((position, at) => ({ text: letters[at], position, distanceM: at < last ? 400 : 0 })),
    ...more,
  };
}

function desk() {
  const [store, sent] = [memoryStore(), []];
  let now = START;
  const parts = {
    shelves: { trip: shelf("trip", () => store), state: shelf("drive", () => store) },
    now: () => now,
    send: ({ body }) => sent.push(Report.parse(body)),
  };
  const run = (drive, seconds, each = () => {}) => {
    for (let second = 0; second < seconds; second++) {
      now += 1000;
      drive.simulateNow();
      each(outlookOf(drive, now));
    }
  };
  const drive = Drive.begin(parts, tripOf("ABCDE"), { position: town.position("E") }, true);
  return { drive, parts, run, sent, kinds: () => sent.map(({ kind }) => kind) };
}

test("a simulated drive is silent until it arrives, and each manoeuvre is announced in three stages", () => {
  const { drive, run, kinds } = desk();
  const said = new Map();
  run(drive, 75, ({ guidance, speedMs }) => {
    const { key, inM } = announcementOf(guidance, speedMs);
    if (!said.has(key)) said.set(key, `${guidance.step.text} ${inM === undefined ? "now" : Math.round(inM / 50) * 50}`);
  });
  expect([...said.values()]).toEqual(["B 400", "B 300", "B now", "C 400", "C 300", "C now"]);
  expect(kinds()).toEqual([]);
  run(drive, 100);
  expect(kinds()).toEqual(["arrived"]);
});

test("a wrong turn takes the next side road, is reported once, and the new plan is then followed", () => {
  const { drive, run, kinds } = desk();
  run(drive, 50);
  expect(drive.takeWrongTurn(roads)).toBe(true);
  run(drive, 40);
  expect(kinds()).toEqual(["off-route"]);
  // The junction that it turned off at is straight behind it.
  const wayBack = {
    awayM: expect.closeTo(distanceM(drive.progress.position, town.position("C")), 0),
    turn: expect.closeTo(180, -1),
  };
  expect(outlookOf(drive, START)).toMatchObject({ phase: "astray", wayBack });
  drive.takeTrip(tripOf("ABCHIJE", { revision: 2, reason: "off-route", knownAt: iso(90) }));
  run(drive, 120);
  expect(drive.takeWrongTurn(roads)).toBe(false);
  run(drive, 40);
  expect(kinds()).toEqual(["off-route", "arrived"]);
});

test("a reload goes on from the same place, with the next number", () => {
  const { drive, parts, run, sent } = desk();
  run(drive, 30);
  drive.replan({ policy: "shortest" });
  const resumed = Drive.resume(parts);
  expect(resumed.progress).toEqual(drive.progress);
  resumed.cancel();
  expect(sent).toMatchObject([
    { kind: "replan", seq: 1, policy: "shortest", heading: 90 },
    { kind: "cancelled", seq: 2 },
  ]);
  resumed.forget();
  expect(Drive.resume(parts)).toBeUndefined();
});

test("a lost trip is revived by one report, and its cut plan neither guides nor ends the drive", () => {
  const { drive, run, kinds } = desk();
  run(drive, 40);
  const lost = tripOf("AB", { revision: 2, reason: "lost", status: "lost" });
  for (const copy of [lost, lost]) expect(drive.takeTrip(copy)).toBe(false);
  run(drive, 20);
  expect(kinds()).toEqual(["progress"]);
  expect(drive.progress.remainingM).toBeCloseTo(1000, -1);
});

test("an older revision, or another trip's, is ignored", () => {
  const { drive } = desk();
  const taken = [{ revision: 3 }, { revision: 2 }, { revision: 4, id: "other" }];
  expect(taken.map((more) => drive.takeTrip(tripOf("ABC", more)))).toEqual([true, false, false]);
  expect(drive.trip.revision).toBe(3);
});

test("a wrong turn whose report was refused is reported again", () => {
  const { drive, run, kinds } = desk();
  run(drive, 50);
  drive.takeWrongTurn(roads);
  run(drive, 40);
  drive.takeRefusal();
  run(drive, 60);
  expect(kinds()).toEqual(["off-route", "off-route"]);
});
