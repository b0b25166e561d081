// Figure 2 of Ali, Chandramouli, Raman and Katibah, "Spatio-Temporal Stream Processing in Microsoft StreamInsight".
import { expect, onTestFinished, test } from "vitest";
import { drawMap } from "../../support/draw-map.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { EMBEDDED, startServer } from "../../support/server.ts";
import { subscribe } from "../../support/subscriber.ts";
import { iso, timeOfDay } from "../../support/times.ts";
import { STEADY } from "../../support/town.ts";

// A cell takes ten seconds. Microsoft Way runs from P to R, in two segments.
const map = await drawMap(
  `A-P--Q--R-B
     |  |
   D-S  T
     |
     C`,
  { AP: {}, PQR: { name: "Microsoft Way" }, RB: {}, CSP: {}, SD: {}, QT: {} },
);
const file = mapFileOf(map);

test("a second car makes the count 2 for just the overlap, and its change of mind brings it back to 1", async () => {
  const server = await startServer(["--map", file, "--clock", iso("08:00")], EMBEDDED);
  onTestFinished(() => server.stop());
  const road = await subscribe(server.url, { road: "Microsoft Way" });
  onTestFinished(() => road.socket.close());
  const book = (id, from, to) =>
    server.post("/v1/trips", { id, start: map.position(from), destination: map.position(to), speed: STEADY });
  const timeline = async (more = "") => {
    const { body } = await server.get(
      `/v1/occupancy/timeline?road=Microsoft+Way&from=${iso("08:00")}&to=${iso("09:00")}${more}`,
    );
    return body.intervals.map(({ start, end, count }) => `${timeOfDay(start)}–${timeOfDay(end)} ${count}`);
  };

  // (a) Car 1 declares a trip from A to B.
  expect((await book("car-1", "A", "B")).status).toBe(201);
  expect(await road.take()).toEqual(["insert 08:00:20–08:01:20 1"]);

  // (b) Car 2 declares one from C to B.
  await server.put("/v1/clock", { now: iso("08:00:10") });
  await book("car-2", "C", "B");
  expect(await road.take()).toEqual([
    "retract 08:00:20–08:01:20 to 08:00:50",
    "insert 08:00:50–08:01:20 2",
    "insert 08:01:20–08:01:50 1",
  ]);
  const overlapping = ["08:00:20–08:00:50 1", "08:00:50–08:01:20 2", "08:01:20–08:01:50 1"];
  expect(await timeline()).toEqual(overlapping);

  // (c) Car 2 changes its destination to D.
  await server.put("/v1/clock", { now: iso("08:00:20") });
  await server.post("/v1/trips/car-2/reports", { kind: "replan", destination: map.position("D") });
  expect(await road.take()).toEqual([
    "delete 08:00:50–08:01:20",
    "delete 08:01:20–08:01:50",
    "retract 08:00:20–08:00:50 to 08:01:20",
  ]);
  expect(road.rows.map(({ payload }) => payload.count)).toEqual([1]);
  expect(await timeline()).toEqual(["08:00:20–08:01:20 1"]);
  expect(await timeline(`&knownAt=${iso("08:00:10")}`)).toEqual(overlapping);
});
