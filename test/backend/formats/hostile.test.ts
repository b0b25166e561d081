import { expect, test } from "vitest";
import { Bulk, MOST_IN_FILE } from "../../../backend/formats/bulk.ts";
import { readImport } from "../../../backend/formats/imports/read-import.ts";
import { readJsonFile } from "../../../backend/formats/json-file.ts";
import { readGeometry } from "../../../backend/formats/rows/cells.ts";
import { ZoneRequest } from "../../../backend/protocol/catalog.ts";
import { parse } from "../../../backend/protocol/problem.ts";
import { loadMap } from "../../../routing/load-map.ts";
import { GEOJSON, message, OVERPASS, pbfOf } from "../../bench/fuzz/maps.ts";
import { withFile } from "../../support/draw-map.ts";

const load = (content) => withFile(content, (file) => loadMap(file));
const withWay = (fields) =>
  JSON.stringify({ elements: OVERPASS.elements.with(4, { ...OVERPASS.elements[4], ...fields }) });
const withLine = (coordinates) =>
  JSON.stringify({ features: [{ ...GEOJSON.features[0], geometry: { type: "LineString", coordinates } }] });
/** A way whose list of nodes claims four thousand million bytes. */
const LYING_WAY = message([2, "Bytes", message([3, "Bytes", Buffer.from([0x42, 0xff, 0xff, 0xff, 0xff, 0x0f, 2])])]);

test.each([
  ["is a damaged PBF file (a field is longer than its message)", pbfOf(LYING_WAY)],
  ["is nested more than 100 deep", `<osm>${"<a>".repeat(200)}`],
  ["is nested more than 100 deep", `{"features":${"[".repeat(200)}`],
  ["number 1 of its features: coordinates must be a list", withLine(true)],
  ["number 1 of its features: a position must be a list", withLine([[13.4, 52.5], null])],
  ["number 5 of its elements: id must be a number", withWay({ id: { toString: 1 } })],
  ["number 5 of its elements: nodes must be a list", withWay({ nodes: {} })],
  ["which is not [lon, lat]", withLine([[13.4, { toString: 1 }]])],
])("a map is refused with: %s", async (cause, content) => {
  await expect(load(content)).rejects.toThrow(cause);
});

test("a tag of Overpass's JSON that is a number is read as its text, and one that is a list is left out", async () => {
  const lengthsOf = async (tags) => [...(await load(withWay({ tags }))).graph.tables.segments.freeFlowMs];
  expect(await lengthsOf({ highway: "primary", maxspeed: 20, lanes: [] })).toEqual(
    await lengthsOf({ highway: "primary", maxspeed: "20" }),
  );
});

test("deep nesting refuses a JSON file, and only its own line of JSON Lines", async () => {
  const deep = `{"via":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;
  await expect(readJsonFile(Buffer.from(deep), "body")).rejects.toThrow("body: is nested more than 100 deep");
  const lines = Buffer.from(`{"id":"a","start":[11.9,57.7],"destination":[12,57.7]}\n${deep}`);
  expect(await readImport(lines, {}, { timeZone: "UTC", now: 0, fits: () => true })).toMatchObject({
    trips: [{ intent: { id: "a" } }],
    rejections: [{ row: 2, cause: "is nested more than 100 deep" }],
  });
});

test("a file's lines are counted over its blocks, with CRLF as one", () => {
  const bulk = new Bulk("body");
  bulk.add("\r\n".repeat(MOST_IN_FILE.lines));
  expect(() => bulk.add("\n")).toThrow("body: has over 6000000 lines; split the file");
});

test("a shape with more faults than can be gathered is refused for that", () => {
  const geometry = { type: "Polygon", coordinates: [Array(200_000).fill(0)] };
  expect(() => readGeometry(geometry)).toThrow("has a long list of values that are all wrong");
  expect(() => parse(ZoneRequest, { name: "a", geometry })).toThrow("body: has a long list of values");
});
