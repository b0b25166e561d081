import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { importRows } from "../../../backend/formats/rows/import-rows.ts";
import { openRowFile } from "../../../backend/formats/rows/row-file.ts";
import { readZones } from "../../../backend/formats/rows/zones.ts";

async function* chunked(content, size) {
  const bytes = Buffer.from(content);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

async function read(content, { source, size = 7, ...options } = {}) {
  const rows = [];
  const publish = async (sent) => (rows.push(...sent), { taken: sent.length, adjusted: 0, dropped: 0, refused: [] });
  const to = { name: "counts", source, timeZone: "Europe/Stockholm", create: async () => {}, publish };
  const result = await importRows(await openRowFile(chunked(content, size)), to, {
    create: true,
    dryRun: false,
    ...options,
  });
  return { ...result, rows, values: rows.map(({ values }) => values), types: result.columns.map(({ type }) => type) };
}

const AT = Date.parse("2026-03-02T07:30:00Z");
const PLAIN = "time,road,kmh\n2026-03-02 08:30,Götaleden,41.5\n";

test.each([
  ["as typed", PLAIN],
  ["UTF-16", Buffer.from(`\uFEFF${PLAIN.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["Windows-1252", Buffer.from(PLAIN, "latin1")],
  ["gzipped", gzipSync(PLAIN)],
  ["from a Swedish spreadsheet", "\uFEFFMätning;;\r\n;;\r\ntime;road;kmh\r\n02.03.2026 08:30;Götaleden;41,5\r\n;;\r\n"],
  ["with tabs and old line ends", PLAIN.replaceAll(",", "\t").replaceAll("\n", "\r")],
  ["JSON Lines", '{"time":"2026-03-02T07:30:00Z","road":"Götaleden","kmh":41.5}'],
  ["a JSON list", `[\n{"time":${AT},"road":"Götaleden","kmh":41.5}\n]`],
])("a file %s gives the same stream", async (_, content) => {
  expect(await read(content)).toMatchObject({
    kind: "stream",
    rejected: 0,
    rows: [{ at: AT, values: { time: AT, road: "Götaleden", kmh: 41.5 } }],
  });
});

test("types are inferred so that no text is lost, and can be given", async () => {
  const content =
    "id,Post code,open,Cost (kr),lat,lon\na,01234,TRUE,12,57.7,11.9\nb,41101,false,13,57.8,11.8\nc,41102,,lots,,\n";
  const table = await read(content);
  expect(table.kind).toBe("table");
  expect(table.values[0]).toEqual({
    id: "a",
    Post_code: "01234",
    open: true,
    Cost_kr: "12",
    lat: 57.7,
    lon: 11.9,
    position: { type: "Point", coordinates: [11.9, 57.7] },
  });
  expect(table.warnings[0]).toContain('"Cost (kr)" is read as text, since row 4 has "lots"');
  expect(await read(content, { type: "cost kr=number" })).toMatchObject({
    taken: 2,
    rejections: [{ row: 4, cause: 'Cost (kr): "lots" is not a number' }],
  });
});

test("a number or a date that could be read two ways is settled by the file, or asked about", async () => {
  expect((await read('id,n\na,"1,234"\nb,"2,500.5"\n')).values.map(({ n }) => n)).toEqual([1234, 2500.5]);
  expect((await read("id;n\na;1.234\nb;2,5\n")).values.map(({ n }) => n)).toEqual([1234, 2.5]);
  expect((await read("id;n\na;1,234\n")).rejections[0].cause).toContain("--decimal");
  expect((await read("id;n\na;1,234\n", { decimal: "comma" })).values[0].n).toBe(1.234);
  await expect(read("time,n\n02/03/2026 08:30,1\n")).rejects.toThrow("--date-order");
  expect((await read("date,time,n\n02/03/2026,08:30,1\n", { dateOrder: "dmy" })).rows[0].at).toBe(AT);
});

test("dates far into a file are read in the order that its first ones show", async () => {
  const after = (first) =>
    read(`time,n\n${`${first} 08:30,${"x".repeat(999)}\n`.repeat(300)}03/02/2026 08:30,y\n`, { size: 9999 });
  expect((await after("01/31/2026")).rows.at(-1).at).toBe(AT);
  expect((await after("01/01/2026")).rejections).toMatchObject([
    { row: 302, cause: expect.stringContaining("--date-order") },
  ]);
});

test("bad rows are named and the rest are kept, far into a file whose cells span lines", async () => {
  const good = (i) => `${AT + i},"två\nrader, ""${i}""",${i}${" ".repeat(300)}\n`;
  const many = Array.from({ length: 1200 }, (_, i) => good(i)).join("");
  const content = `at,note,n\n${many}soon,x,1\n${AT},x,1,2\n${AT},x,many\n${AT},"open,1\n${AT},last,2`;
  const { taken, rejections, values, rows } = await read(content, { size: 4099 });
  expect(rejections).toEqual([
    { row: 1202, cause: expect.stringContaining('at: "soon" is not a time') },
    { row: 1203, cause: expect.stringContaining("has 4 cells for 3 headings") },
    { row: 1204, cause: 'n: "many" is not a number' },
    { row: 1205, cause: "has a quote that is never closed" },
  ]);
  expect(taken).toBe(1201);
  expect(values.slice(0, -1).every(({ note, n }, i) => n === i && note === `två\nrader, "${i}"`)).toBe(true);
  expect(rows.map(({ id }) => id)).toEqual(rows.map(({ id }) => id).sort());
});

test("a file is matched to a source's columns, whatever their order and case", async () => {
  const columns = [
    { name: "code", type: "text" },
    { name: "place", type: "geometry" },
    { name: "kmh", type: "number" },
  ];
  const source = { kind: "stream", name: "counts", columns };
  const result = await read(
    "Latitude,Longitude,CODE,Timestamp,colour\n57.7,11.9,7,2026-03-02 08:30,red\n95,11,8,2026-03-02 08:31,\n",
    { source },
  );
  expect(result.rows).toMatchObject([
    { at: AT, values: { code: "7", place: { coordinates: [11.9, 57.7] }, kmh: null } },
  ]);
  expect(result.rejections).toMatchObject([{ row: 3, cause: expect.stringContaining("is not a latitude") }]);
  expect(result.warnings).toEqual(['Not in the file, and so null: "kmh".', 'Not read: "colour".']);
  await expect(read("a,b\n1,2\n", { source })).rejects.toThrow("has none of the columns");
});

test.each([
  ["", "is empty"],
  ["1,2\n3,4\n", "has no row of headings"],
  ["a,a\n1,2\n", 'has two columns called "a"'],
  ['[{"a":1},', "is not valid JSON"],
  [gzipSync(PLAIN).subarray(0, 30), "is a damaged gzip file"],
  ["road,n\na,1\na,2\n", "name its key with --key"],
])("a file that cannot be read is refused with its cause: %#", async (content, cause) => {
  await expect(read(content)).rejects.toThrow(cause);
});

test("a GeoJSON file's named areas are zones, and its other features are named as rejected", async () => {
  const square = {
    type: "Polygon",
    coordinates: [
      [
        [0, 0],
        [1, 0],
        [1, 1],
        [0, 0],
      ],
    ],
  };
  const feature = (Name, geometry) => ({ type: "Feature", properties: { Name }, geometry });
  const features = [
    feature("Centre", square),
    feature("Mast", { type: "Point", coordinates: [0, 0] }),
    feature("Centre", square),
    feature(null, square),
  ];
  const open = (value) => openRowFile(chunked(JSON.stringify(value), 50));
  const { zones, rejections } = await readZones(await open({ type: "FeatureCollection", features }), {});
  expect(zones).toEqual([{ row: 1, zone: { name: "Centre", geometry: square } }]);
  expect(rejections.map(({ cause }) => cause)).toEqual([
    "geometry: must be an area, not a Point",
    'Name: "Centre" is also the name of number 1',
    "Name: is empty, and a zone needs a name",
  ]);
  expect((await readZones(await open(square), { name: "Bare" })).zones[0].zone.name).toBe("Bare");
});

test("a row of totals is left out where it cannot be data, and is named where it can", async () => {
  expect(await read(`${PLAIN}Total,,41.5`)).toMatchObject({ taken: 1, rejected: 0 });
  const { taken, warnings } = await read("road,cars\nGötaleden,12\nTotal,12");
  expect([taken, warnings.at(-1)]).toEqual([2, expect.stringMatching(/^Row 3 looks like a spreadsheet's totals/)]);
});
