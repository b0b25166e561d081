import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readJsonFile } from "../../../backend/formats/json-file.ts";
import { readWzdx } from "../../../backend/formats/wzdx.ts";
import { at, iso } from "../../support/times.ts";
import { feedOf, roadEvent } from "../../support/wzdx.ts";

const EASTWARD = [
  [13.4, 52.5],
  [13.41, 52.5],
];
const read = (properties) => readWzdx(feedOf([roadEvent("w1", EASTWARD, properties)])).events[0];
const lanes = (text) => text.split(", ").map((lane) => ({ type: lane.split(" ")[0], status: lane.split(" ")[1] }));
const effects = ({ requests }) =>
  requests.map((one) => `${one.effect} ${one.lanesLost ?? one.capacityShare ?? one.kmh ?? ""}`.trim()).join(", ");

test.each([
  ["all-lanes-closed", { reduced_speed_limit_kph: 30 }, "closed"],
  ["All Lanes Closed", {}, "closed"],
  ["some-lanes-closed", {}, "lanes 1"],
  [
    "some-lanes-closed",
    { lanes: lanes("general closed, general merge-left, general open, shoulder closed") },
    "lanes 2",
  ],
  ["some-lanes-closed", { lanes: lanes("general open, exit-lane closed, bike-lane closed") }, ""],
  ["some-lanes-closed-merge-left", { reduced_speed_limit_kph: 88.514 }, "lanes 1, speed 88.5"],
  ["unknown", { lanes: lanes("exit-ramp closed, shoulder open") }, "closed"],
  ["unknown", { reduced_speed_limit_kph: 0, lanes: null }, ""],
  ["all-lanes-open-shift-left", { reduced_speed_limit_kph: "40" }, "speed 40"],
  ["flagging", {}, "capacity 0.4"],
  ["alternating-one-way", {}, "capacity 0.4"],
])("%s with %j is '%s'", (vehicle_impact, more, expected) => {
  expect(effects(read({ vehicle_impact, ...more }))).toBe(expected);
});

test("version 3 has flat properties, its id among them, and miles", () => {
  const properties = {
    road_event_id: 7,
    road_name: "High Street",
    direction: "eastbound",
    start_date: iso("09:00"),
    end_date: iso("10:00"),
    vehicle_impact: "all-lanes-open",
    reduced_speed_limit: 25,
  };
  const features = [{ type: "Feature", properties, geometry: { type: "MultiPoint", coordinates: EASTWARD } }];
  expect(readWzdx({ road_event_feed_info: { publisher: "Old" }, features }).events[0].requests).toMatchObject([
    { id: "Old:7~speed", kmh: 40.2, start: at("09:00"), end: at("10:00"), likelyRoads: ["High Street"] },
  ]);
});

test("an unknown direction is both, and one contrary to the geometry is pointed out", () => {
  expect(read({ core: { direction: "unknown" } }).requests[0].bothDirections).toBe(true);
  expect(read({ core: { direction: "northbound" } }).warning).toBeUndefined();
  expect(read({ core: { direction: "westbound" } }).warning).toMatch("geometry runs the other way");
});

test.each([
  [{ core: { event_type: "detour" } }, "event_type: is a detour"],
  [{ event_status: "cancelled" }, "event_status: is cancelled"],
  [{ event_status: "completed" }, "event_status: is completed"],
  [{ start_date: "2026-03-02T08:00:00" }, 'start_date: "2026-03-02T08:00:00" has no offset'],
  [{ end_date: iso("07:00") }, "end_date: is not after start_date"],
  [{ type: "Circle" }, "geometry.type: must be a GeoJSON"],
])("an event with %j is skipped", (properties, cause) => {
  expect(read(properties)).toMatchObject({ index: 0, id: "w1", requests: [], cause: expect.stringContaining(cause) });
});

test("ids that repeat or are too long still give an incident each", () => {
  const features = [...["a", "a", "x".repeat(200)].map((id) => roadEvent(id, EASTWARD)), null];
  const { events } = readWzdx({ ...feedOf(features), feed_info: {} });
  expect(events.map(({ requests, cause }) => requests[0]?.id ?? cause)).toEqual([
    "1:a",
    "1:a~2",
    expect.stringMatching(/^\w{20}$/),
    "id: is required",
  ]);
});

test("a publisher is one source however its name is encoded", () => {
  expect(readWzdx(feedOf([], "Ca\u0302mara\u00a0Municipal")).source).toBe("Câmara Municipal");
});

test("another file is not taken for a feed with no events", () => {
  expect(() => readWzdx({ status: "error" })).toThrow("features: must be a list");
  expect(() => readWzdx(feedOf([{ id: "tree", properties: {} }]))).toThrow("not a WZDx feed");
  expect(() => readWzdx({ features: [] })).toThrow("give the feed a source name");
});

test("a file is read however it was saved, or the error says why not", async () => {
  const text = '{\r\n"name": "Camões 🚧"}\r\n';
  const [marked, wide] = [Buffer.from(`\ufeff${text}`), Buffer.from(`\ufeff${text}`, "utf16le")];
  for (const bytes of [marked, wide, wide.subarray(2), Buffer.from(wide).swap16(), gzipSync(wide)]) {
    expect(await readJsonFile(bytes, "body")).toEqual({ name: "Camões 🚧" });
  }
  for (const [bytes, cause] of [
    [Buffer.from(text, "latin1"), "save it as UTF-8"],
    [gzipSync(text).subarray(0, 20), "damaged gzip"],
    [Buffer.from("<html>"), "is HTML"],
    [Buffer.from("feed.geojson"), "--data-binary @FILE"],
    [Buffer.alloc(0), "is empty"],
  ]) {
    await expect(readJsonFile(bytes, "body")).rejects.toThrow(cause);
  }
});
