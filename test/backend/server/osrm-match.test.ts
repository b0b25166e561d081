import { expect, test } from "vitest";
import { drawOsrmTown, serveOsrm } from "./osrm-town.ts";

const map = await drawOsrmTown();
const { ask, get } = await serveOsrm(map);

test("a trace is answered with a route, a leg between each two fixes, and a tracepoint for each", async () => {
  const { code, matchings, tracepoints } = await ask(
    "match",
    "mBEFCD",
    "steps=true&annotations=nodes&timestamps=0;20;40;80;100;130",
  );
  expect(code).toBe("Ok");
  expect(matchings).toHaveLength(1);
  expect(matchings[0].confidence).toBeGreaterThan(0.9);
  expect(matchings[0].legs.map(({ distance }) => Math.round(distance))).toEqual([200, 200, 800, 200, 400]);
  expect(matchings[0].legs[2].steps.map(({ name }) => name)).toEqual(["Back Road", "Back Road"]);
  expect(tracepoints.map((point) => [point.matchings_index, point.waypoint_index])).toEqual(
    [0, 1, 2, 3, 4, 5].map((i) => [0, i]),
  );
  expect(tracepoints[0]).toMatchObject({ name: "High Street", alternatives_count: expect.any(Number) });
});

test("an outlier is null, and a wider radius takes it in", async () => {
  expect((await ask("match", "ApBC")).tracepoints.map((point) => point?.waypoint_index)).toEqual([0, undefined, 1, 2]);
  expect((await ask("match", "ApBC", "radiuses=;50;;")).tracepoints[1].distance).toBeCloseTo(100, 0);
});

test("a gap in time splits the trace unless gaps are ignored", async () => {
  const times = "timestamps=0;15;30;900;915";
  expect((await ask("match", "AmBCD", times)).tracepoints.map((point) => point.matchings_index)).toEqual([
    0, 0, 0, 1, 1,
  ]);
  expect((await ask("match", "AmBCD", `${times}&gaps=ignore&tidy=true`)).matchings).toHaveLength(1);
});

test("waypoints choose where legs end, and exclude keeps the drive off a class of road", async () => {
  const { matchings, tracepoints } = await ask("match", "AmD", "waypoints=0;2&exclude=toll");
  expect(matchings[0].legs.map(({ distance }) => Math.round(distance))).toEqual([2000]);
  expect(tracepoints.map((point) => point.waypoint_index)).toEqual([0, null, 1]);
});

test("a vehicle that stands is a route of no length", async () => {
  expect((await ask("match", "mmm", "steps=true&annotations=true")).matchings).toMatchObject([{ distance: 0 }]);
});

test.each([
  ["A", "", "InvalidOptions", "at least two"],
  ["AB", "timestamps=1", "InvalidOptions", "1 given for 2"],
  ["AB", "timestamps=9;3", "InvalidValue", "timestamps[1]"],
  ["AB", "timestamps=1772452800000;1772452815000", "InvalidValue", "milliseconds"],
  ["AB", "gaps=maybe", "InvalidQuery", "gaps"],
  ["AX", "", "NoMatch", "no legal drive"],
  ["mC", "bearings=0,10;0,10", "NoMatch", "no legal drive"],
  ["ABp", "waypoints=0;2", "NoMatch", "coordinate 2"],
])("%s with %s is refused", async (letters, query, code, cause) => {
  expect(await ask("match", letters, query)).toEqual({ code, message: expect.stringContaining(cause) });
});

test("swapped coordinates are named as the cause", async () => {
  const { body } = await get(
    `/match/v1/driving/${[..."AB"].map((letter) => map.position(letter).toReversed()).join(";")}`,
  );
  expect(body).toEqual({ code: "NoMatch", message: expect.stringContaining("swapping") });
});
