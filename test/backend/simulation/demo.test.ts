import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { DEMO_HEAD_START_MS, startDemo } from "../../../backend/simulation/demo.ts";
import { drawMap } from "../../support/draw-map.ts";
import { scratchFolder } from "../../support/folders.ts";
import { startServer } from "../../support/server.ts";

const until = Date.parse("2026-03-02T03:00:00Z");
const MINUTE_MS = 60_000;
const errors = [];
let folder, server, demo;

beforeAll(async () => {
  const town = await drawMap(
    `A-B-C-D-E
     | | | | |
     F-G-H-I-J   Y-Z
     | | | | |
     K-L-M-N-O
     | | | | |
     P-Q-R-S-T`,
    {
      ABCDE: {},
      FGHIJ: { highway: "primary" },
      KLMNO: {},
      PQRST: {},
      AFKP: {},
      BGLQ: {},
      CHMR: {},
      DINS: {},
      EJOT: {},
      YZ: {},
    },
    { metresPerCell: 1500 },
  );
  folder = scratchFolder();
  writeFileSync(join(folder.path, "town.osm"), town.xml);
  server = await startServer(["--map", join(folder.path, "town.osm"), "--clock", String(until - DEMO_HEAD_START_MS)]);
});
afterAll(async () => {
  await demo?.stop();
  await server?.stop();
  folder?.remove();
});

async function start(options) {
  const quiet = { releaseClock: async () => {}, onProgress: () => {}, onError: (error) => errors.push(error) };
  demo = await startDemo({ url: server.url, seed: 1, until, ...quiet, ...options });
}

const log = { revisions: [], after: "" };

/** All so far. Only the new ones are fetched, since the tests wait by asking again and again. */
async function revisions() {
  for (;;) {
    const { body } = await server.get(`/v1/revisions?limit=1000${log.after}`);
    if (body.trips.length === 0) return log.revisions;
    log.revisions.push(...body.trips);
    log.after = `&after=${body.cursor}`;
  }
}

const trips = async () => [...new Map((await revisions()).map((trip) => [trip.id, trip])).values()];
const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 500 });
const lastDeparture = async () => Math.max(...(await trips()).map(({ departAt }) => Date.parse(departAt)));

test("the demo opens under way, books the next hour, and its drivers deviate in every way", async () => {
  const shares = [];
  let releasedAt;
  await start({
    onProgress: (share) => shares.push(share),
    releaseClock: async () => void (releasedAt = (await server.get("/v1/clock")).body.now),
  });
  expect(Date.parse(releasedAt)).toBe(until);
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect(shares.at(-1)).toBe(1);
  expect((await server.get("/v1/occupancy")).body.segments.length).toBeGreaterThan(20);

  await eventually(lastDeparture).toBeGreaterThan(until + 60 * MINUTE_MS);
  await server.put("/v1/clock", { now: until + 9 * MINUTE_MS });
  await eventually(async () => (await revisions()).map(({ reason }) => reason)).toEqual(
    expect.arrayContaining(["progress", "off-route", "stopped", "resumed", "replan", "cancelled", "arrived"]),
  );
  expect(errors).toEqual([]);
});

test("started again on the same store, it does not book anyone twice", async () => {
  await demo.stop();
  const horizon = await lastDeparture();
  const booked = async () => (await trips()).filter(({ departAt }) => Date.parse(departAt) <= horizon);
  const before = await booked();
  await server.put("/v1/clock", { now: until + 15 * MINUTE_MS });

  await start();
  await eventually(lastDeparture).toBeGreaterThan(horizon);
  expect((await booked()).length).toBe(before.length);
  expect(errors).toEqual([]);
});

test("after a jump of the clock it carries on from the new time", async () => {
  await server.put("/v1/clock", { now: until + 600 * MINUTE_MS });
  await eventually(lastDeparture).toBeGreaterThan(until + 600 * MINUTE_MS);
  expect(errors).toEqual([]);
});
