import { expect, test } from "vitest";
import { Bulk, MOST_IN_FILE } from "../../../backend/formats/bulk.ts";
import { readDays } from "../../../backend/formats/demand/day-parts.ts";
import { readDegrees } from "../../../backend/formats/imports/positions.ts";
import { readImport } from "../../../backend/formats/imports/read-import.ts";
import { readJsonFile } from "../../../backend/formats/json-file.ts";
import { lenientParser, lenientRecords } from "../../../backend/formats/lenient-csv.ts";
import { readGeometry, typeOfCell } from "../../../backend/formats/rows/cells.ts";
import { openRowUpload } from "../../../backend/formats/rows/row-file.ts";
import { ZoneRequest } from "../../../backend/protocol/catalog.ts";
import { parse } from "../../../backend/protocol/problem.ts";
import { loadMap } from "../../../routing/load-map.ts";
import { GEOJSON, message, OVERPASS, pbfOf } from "../../bench/fuzz/maps.ts";
import { withFile } from "../../support/draw-map.ts";

const load = (content) => withFile(content, (file) => loadMap(file));
const readTrips = (text) => readImport(Buffer.from(text), {}, { timeZone: "UTC", now: 0, fits: () => true });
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
  const lines = `{"id":"a","start":[11.9,57.7],"destination":[12,57.7]}\n${deep}`;
  expect(await readTrips(lines)).toMatchObject({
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

test("a cell of great length rejects its row, and a long list of vias or a long unread cell does not", async () => {
  const [gap, vias] = [" ".repeat(150_000), Array(24).fill("11.951234567 57.701234567")];
  const { trips, rejections } = await readTrips(
    `id,start_lat,start_lon,destination_lat,destination_lon,via,${"(".repeat(20_000)}
     a,57${gap}.7,11.9,57.7,12
     b,57.7,11.9,57.7,12,${vias.map((via) => `POINT(${via})`).join("|")},a${gap}b
     c,57.7,11.9,57.7,12,11${gap}.9 57.7`,
  );
  expect(trips.map(({ intent }) => [intent.id, intent.via.length])).toEqual([["b", 24]]);
  expect(rejections.map(({ row, cause }) => `${row} ${cause.replace(/ +…/, "…")}`)).toEqual([
    '2 start_lat: "57…" is longer than 1000 characters',
    '4 via: "11…" is longer than 1000 characters',
  ]);
});

test("a long text is no number, time or day, and a file has at most a spreadsheet's columns", async () => {
  const digits = "1".repeat(150_000);
  expect(typeOfCell(`1.${digits}`, true)).toBe("text");
  for (const read of [readDegrees, readDays])
    expect(() => read(`${digits}x`)).toThrow("is longer than 1000 characters");
  await expect(openRowUpload(Buffer.from(`${";".repeat(150_000)}a;b\n`))).rejects.toThrow("has over 16,384 columns");
});

test("an id that is an object rejects only its row", async () => {
  const line = (id) => JSON.stringify({ id, start: [11.9, 57.7], destination: [12, 57.7] });
  expect(await readTrips(`${line("a")}\n${line({ toString: 1, valueOf: 1 })}`)).toMatchObject({
    trips: [{ intent: { id: "a" } }],
    rejections: [{ row: 2, cause: expect.stringMatching(/^id: /) }],
  });
});

test("rows of any width are read as they are, and the parser builds no error for them", async () => {
  const parser = lenientParser(",");
  expect(await parser.end("Title\n\na,b,c\n1,2\n").toArray()).toEqual([["Title"], [""], ["a", "b", "c"], ["1", "2"]]);
  expect(parser.info.invalid_field_length).toBe(0);
  expect(lenientRecords("Title\na;b", ";")).toEqual([["Title"], ["a", "b"]]);
  expect(() => lenientRecords('a\n"b', ";")).toThrow("Quote Not Closed");
});
