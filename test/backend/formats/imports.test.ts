import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readImport } from "../../../backend/formats/imports/read-import.ts";

const SETTING = {
  timeZone: "Europe/Stockholm",
  now: Date.UTC(2026, 2, 1),
  fits: ([lon, lat]) => Math.abs(lon - 12) < 1 && Math.abs(lat - 57.7) < 1,
};
const read = (file, options = {}, setting = {}) => readImport(Buffer.from(file), options, { ...SETTING, ...setting });
const lines = (...rows) => rows.join("\n");

const HEAD = "id,start_lat,start_lon,destination_lat,destination_lon,departure";
const PLACES = "57.7,11.95,57.71,11.98";
const PLAIN = lines(HEAD, `Åke’s,${PLACES},2026-03-13 08:30`);
const TRIP = { id: "Åke’s", start: [11.95, 57.7], destination: [11.98, 57.71], departAt: Date.UTC(2026, 2, 13, 7, 30) };
const BODY = { ...TRIP, departAt: "2026-03-13T08:30:00+01:00" };
const timesOf = async (times, options?) => {
  const { trips, rejections } = await read(lines(HEAD, ...times.map((time, i) => `${i},${PLACES},"${time}"`)), options);
  return [
    ...trips.map(({ intent }) => new Date(intent.departAt).toISOString()),
    ...rejections.map(({ cause }) => cause),
  ];
};

describe("the same trip is read from", () => {
  const feature = (geometry) => ({
    type: "Feature",
    id: TRIP.id,
    properties: { Departure: "2026-03-13 08:30" },
    geometry,
  });
  const line = [[11.95, 57.7, 12], TRIP.destination];
  test.each([
    ["plain CSV", PLAIN],
    ["CRLF and a byte order mark", `\ufeff${PLAIN.replace("\n", "\r\n")}\r\n`],
    ["UTF-16 with tabs", Buffer.from(`\ufeff${PLAIN.replaceAll(",", "\t")}`, "utf16le")],
    ["Windows-1252", Buffer.from(PLAIN.replace("’", "\x92"), "latin1")],
    ["gzip", gzipSync(PLAIN)],
    ["semicolons and decimal commas", PLAIN.replaceAll(",", ";").replaceAll(".", ",")],
    ["a sep= line", `sep=|\n${PLAIN.replaceAll(",", "|")}`],
    ["titles, empty rows and repeated headings", `Trips, "week 11"\n,,,\n\n${PLAIN}\n,,,,,\n${HEAD}\n`],
    [
      "other headings in another order",
      lines(
        "Time,To Lng,To Lat,Notes,Trip ID,Date,Origin Longitude (°),Origin Latitude (°)",
        "8:30 AM,11.98,57.71,x,Åke’s,3/13/2026,11.95,57.7",
      ),
    ],
    [
      "positions in one cell, as a web map gives them",
      lines("id;from;to;time (UTC)", "Åke’s;57.7, 11.95;57,71 11,98;13.03.2026 07:30"),
    ],
    [
      "well-known text and hemispheres",
      lines("id;from;to;time", `Åke’s;POINT (11.95 57.7);57.71°N 11.98°E;1773387000`),
    ],
    ["JSON Lines", `\n${JSON.stringify(BODY)}\r\n`],
    ["a batch's body", JSON.stringify({ trips: [BODY] }, null, 2)],
    [
      "GeoJSON",
      JSON.stringify({ type: "FeatureCollection", features: [feature({ type: "LineString", coordinates: line })] }),
    ],
    ["a feature as a GIS saves it", JSON.stringify(feature({ type: "MultiLineString", coordinates: [line] }))],
  ])("%s", async (_, file) => {
    expect(await read(file)).toMatchObject({ kind: "trips", trips: [{ intent: TRIP }], rejections: [] });
  });

  test("columns that are named", async () => {
    const file = PLAIN.replace("start_lat", "A").replace("departure", "Avgång");
    const { trips } = await read(file, { column: ["start_lat=a", "time=Avgång"] });
    expect(trips).toMatchObject([{ intent: TRIP }]);
  });
});

test("the vehicle, vias, policy and speed have columns, and the rest are said to be unread", async () => {
  const { trips, warnings } = await read(
    lines(
      "from;to;via;vehicle;class;Height (m);Weight (kg);policy;kmh",
      "57.7 11.95;57.71 11.98;57.72 11.9|57.73 11.91;007;Truck;3,4;7500;Free flow;36",
    ),
  );
  expect(trips[0].intent).toMatchObject({
    via: [
      [11.9, 57.72],
      [11.91, 57.73],
    ],
    policy: "free-flow",
    speed: { model: "constant", kmh: 36 },
  });
  expect(JSON.parse(JSON.stringify(trips[0].intent.vehicle))).toEqual({ id: "007", class: "lorry", heightM: 3.4 });
  expect(warnings.join(" ")).toMatch(/lat,lon.*"Weight \(kg\)".*leave now/);
});

test("each bad row is rejected with its row, column and cause, and the others are kept", async () => {
  const { trips, rejections } = await read(
    lines(
      "Title",
      HEAD,
      `"two\nlines",${PLACES},2026-03-13 08:30`,
      `a,${PLACES},2026-03-13 08:30`,
      `a,${PLACES},2026-03-13 08:30`,
      "",
      "b,57,7,11,95,57,71,11,98,2026-03-13 08:30",
      "c,57.708.900,11.95,57.71,11.98,2026-03-13 08:30",
      "d,57.7,,57.71,11.98,2026-03-13 08:30",
      "e,6400000,320000,57.71,11.98,2026-03-13 08:30",
    ),
  );
  expect(trips.map(({ row }) => row)).toEqual([4]);
  expect(rejections.map(({ row, cause }) => `${row} ${cause}`)).toEqual(
    [
      /^3 id: must be/,
      /^5 id: .* row 4/,
      /^7 has 10 cells for 6/,
      /^8 start_lat: .*thousands/,
      /^9 start_lon: is empty/,
      /^10 .*WGS 84/,
    ].map((cause) => expect.stringMatching(cause)),
  );
});

test("a broken line of JSON Lines rejects only itself", async () => {
  const { trips, rejections } = await read(
    lines('{"id": ', JSON.stringify(BODY), "", "7", JSON.stringify({ ...BODY, id: "x", policy: "scenic" })),
  );
  expect(trips).toHaveLength(1);
  expect(rejections.map(({ row, cause }) => [row, cause.slice(0, 12)])).toEqual([
    [1, "is not valid"],
    [4, "is not a JSO"],
    [5, "policy: Inva"],
  ]);
});

test("rows without ids get ones that do not depend on their order, and equal rows stay apart", async () => {
  const [a, b] = [`,${PLACES},2026-03-13 08:30`, `,${PLACES},2026-03-13 09:30`];
  const ids = async (...rows) => (await read(lines(HEAD, ...rows))).trips.map(({ intent }) => intent.id).sort();
  expect(new Set(await ids(a, a, b)).size).toBe(3);
  expect(await ids(b, a, a)).toEqual(await ids(a, a, b));
});

describe("times", () => {
  test.each([
    "2026-03-13T07:30:00.000Z",
    "2026-03-13 02:30:00-05:00",
    "2026-03-13 07:30:00+00",
    "2026/3/13 8:30",
    "13/03/2026 08.30",
    "03/13/26 8:30:00 am",
    "13.3.26, 8:30",
    "13-Mar-2026 08:30",
    "Friday, March 13, 2026 8:30 AM",
    "Fri, 13 Mar 2026 07:30:00 GMT",
    "20260313T073000Z",
    "20260313083000",
    "1773387000",
    "1773387000000",
    "46094,3541667",
  ])("%s is read", async (time) => expect(await timesOf([time])).toEqual(["2026-03-13T07:30:00.000Z"]));

  test.each([
    ["2026-02-30 08:30", "not a real date"],
    ["2026-03-13", "no time of day"],
    ["13.03.26", "no time of day"],
    ["08:30", "--date"],
    ["soon", "not a time"],
    ["2026-03-13 08:30 CET", "not a time"],
    ["1.77339E+12", "rounded by a spreadsheet"],
    ["2026-03-29 02:30", "does not exist in Europe/Stockholm"],
    ["2026-10-25 02:30", "--repeated-hour"],
  ])("%s is rejected", async (time, cause) => expect(await timesOf([time])).toEqual([expect.stringContaining(cause)]));

  test.each([
    ["2026-10-25 02:30", { repeatedHour: "first" }, "2026-10-25T00:30"],
    ["2026-10-25 02:30", { repeatedHour: "second" }, "2026-10-25T01:30"],
    ["2026-03-29 02:30", { timeZone: "Asia/Kolkata" }, "2026-03-28T21:00"],
    ["02/03/2026 12:05 AM", { dateOrder: "mdy" }, "2026-02-02T23:05"],
    ["08:30:15", { date: "2026-07-01" }, "2026-07-01T06:30"],
  ])("%s with %o is settled", async (time, options, expected) => {
    expect((await timesOf([time], options))[0].slice(0, 16)).toBe(expected);
  });

  test("one date that can only be day first settles the others", async () => {
    expect((await timesOf(["02/03/2026 09:00", "13/03/2026 09:00"]))[0]).toBe("2026-03-02T08:00:00.000Z");
  });
});

test.each([
  [lines(HEAD, `a,${PLACES},02/03/2026 08:30`), /"02\/03\/2026 08:30" in row 2.*--date-order dmy or mdy.*dateOrder=/],
  [lines("from;to", "57.7 11.95;57.71 11.98"), /either way round.*--coordinate-order/, { fits: () => true }],
  [PLAIN.replace("departure", "Avgång"), /unknown heading "Avgång".*--column/],
  [PLAIN.replace("id", "from lat"), /two columns for start_lat/],
  [PLAIN.replace("start_lat", "A"), /no headings for trips.*"A"/],
  [lines("lat,lon", "57.7,11.95"), /no column of times/],
  [`${PLAIN}\n"cut,57`, /row 3 on: a quote is never closed/],
  [HEAD, /no rows/],
  [" \n", /is empty/],
  ["PK\x03\x04", /workbook/],
  ['// Trips\n{"type": "FeatureCollection", "features": []}', /in row 1, is not valid JSON/],
  ["trips.csv", /--data-binary/],
  ["<html><body>502</body></html>", /web page/],
  ['<gpx><trk><trkseg><trkpt lat="1" lon="2">', /cut short/],
  ['<gpx><wpt lat="1" lon="2"/></gpx>', /no track points/],
  ['{\n"type": "FeatureCollection",\n"features": [\n', /not valid JSON/],
])("a file is refused with its cause: %#", async (file, cause, setting?) => {
  await expect(read(file, {}, setting)).rejects.toThrow(cause);
});

describe("traces", () => {
  const AT = Date.UTC(2026, 0, 5, 8);
  const fixes = [
    { position: [11.95, 57.7], at: AT },
    { position: [11.96, 57.7], at: AT + 15_000 },
  ];
  const point = (lon, time) => `<trkpt lat="57.7" lon="${lon}"><ele>3</ele><time>${time}</time></trkpt>`;
  const track = (name) => `<trk><name>${name}</name><trkseg>${point(11.95, "2026-01-05T08:00:00Z")}</trkseg>
    <trkseg>${point(11.96, "2026-01-05T08:00:15")}</trkseg></trk>`;

  test.each([
    ["GPX", `\n<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1">${track("<![CDATA[t]]>")}</gpx>`],
    [
      "a fix a row",
      lines(
        "id;Device;Latitude;Longitude;Timestamp",
        "1;t;57,7;11,95;05.01.2026 09:00:00",
        "2;t;57,7;11,96;05.01.2026 09:00:15",
      ),
    ],
    ["the taxi layout", lines('"TRIP_ID","TIMESTAMP","POLYLINE"', `"t","${AT / 1000}","[[11.95,57.7],[11.96,57.7]]"`)],
  ])("are read from %s", async (_, file) => {
    expect(await read(file)).toMatchObject({ kind: "traces", traces: [{ id: "t", fixes }], rejections: [] });
  });

  test("tracks of one name, and vehicles that share a trip number, stay apart", async () => {
    const ids = async (file) => (await read(file)).traces.map(({ id, fixes }) => [id, fixes.length]).join(" ");
    expect(await ids(`<gpx>${track("t")}${track("t")}${track("")}</gpx>`)).toBe("t,2 t (2),2 track-3,2");
    const rows = ["a", "b", "a", "b"].map((vehicle, i) => `1,${vehicle},57.7,11.95,${AT + i}`);
    expect(await ids(lines("trip,vehicle,lat,lon,time", ...rows))).toBe("1,2 1 (b),2");
  });

  test("a fix at 0,0, in the future or with no time is rejected", async () => {
    const { rejections } = await read(lines("lat,lon,time", `0,0,${AT}`, "57.7,11.95,2030-01-01 00:00", "57.7,11.95,"));
    expect(rejections.map(({ cause }) => cause).join("|")).toMatch(
      /no fix\|.*after the server's time.*\|time: is missing/,
    );
  });
});
