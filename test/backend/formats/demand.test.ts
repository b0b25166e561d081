import { describe, expect, test } from "vitest";
import { readMatrix } from "../../../backend/formats/demand/matrix.ts";
import { readProfile } from "../../../backend/formats/demand/profile.ts";
import { readDemandZones } from "../../../backend/formats/demand/zones.ts";
import { readDetectors } from "../../../backend/formats/detectors/detectors.ts";
import { readReadings } from "../../../backend/formats/detectors/readings.ts";
import { distanceM } from "../../../routing/graph/geo.ts";

const bytes = (text) => (typeof text === "string" ? Buffer.from(text) : text);
const awayM = (position) => distanceM(position, [11.97, 57.7]);
const causes = ({ outcome }) => outcome.rejections.map(({ row, cause }) => `${row} ${cause}`);

describe("zones", () => {
  const zones = (text, options = {}) => readDemandZones(bytes(text), options, awayM);

  test("a spreadsheet's centroids are read, and each bad row is named", async () => {
    const text =
      "Zone;Name;Lat;Lon\r\n007;Gårda;57,7;11,97\r\n007;Again;57,7;11,97\r\n8;Swapped;11,97;57,7\r\n9;Grid;6398000;319000\r\nNA;Far;57,9;12";
    const read = await zones(Buffer.from(text, "latin1"));
    expect(read.zones).toEqual([
      { id: "007", name: "Gårda", position: [11.97, 57.7] },
      { id: "NA", name: "Far", position: [12, 57.9] },
    ]);
    expect(causes(read)).toEqual([
      "3 Zone: is also that of row 2",
      "4 is over 200 km from the map; swapping lon and lat would fit it",
      "5 Lat: 319000, 6398000 is not in degrees; positions must be WGS 84",
    ]);
    expect(read.outcome.warnings).toEqual([expect.stringMatching(/off the map.*"NA"/)]);
  });

  test("GeoJSON gives areas, and a file with nothing usable is refused", async () => {
    const ring = [
      [11, 57],
      [13, 57],
      [13, 58],
      [11, 58],
      [11, 57],
    ];
    const file = (geometry) =>
      JSON.stringify({
        type: "FeatureCollection",
        features: [{ type: "Feature", id: 0, properties: { TAZ: 4 }, geometry }],
      });
    expect((await zones(file({ type: "Polygon", coordinates: [ring] }))).zones).toEqual([
      { id: "4", position: [12, 57.5], polygons: [[ring]] },
    ]);
    await expect(zones(file({ type: "LineString", coordinates: ring }))).rejects.toThrow(
      /feature 1, geometry: must be an area/,
    );
  });
});

describe("a matrix", () => {
  const matrix = (text, options = {}) => readMatrix(bytes(text), options, ["01", "2", "3"]);
  const CELLS = [
    { from: "01", to: "2", vehicles: 1200.5 },
    { from: "3", to: "01", vehicles: 7 },
  ];

  test.each([
    ["long", "origin,destination,trips\n01,2,1200.5\n2,3,0\n3,01,7"],
    ["long, by purpose", "from,to,purpose,vehicles\n1,2,work,1000\n1,2,shop,200.5\n3,1,work,7"],
    ["square", ",1,2,3\n1,0,1200.5,0\n2,0,0,0\n3,7,0,0"],
    [
      "square, with a title and totals",
      "Trips 2025\n\nFrom/To;1;2;3;Total\n1;-;1.200,5;;1.200,5\n3;7;;;7\nTotal;7;1.200,5;0;1.207,5",
    ],
    ["square, as JSON", '[{"zone":"01","2":1200.5},{"zone":3,"01":7}]'],
  ])("is read %s", async (_, text) => {
    const read = await matrix(text);
    expect([read.cells, causes(read)]).toEqual([CELLS, []]);
  });

  test("a square's bad cell does not cost its row", async () => {
    const read = await matrix("zone,1,2,9\n1,x,5,1\n8,1,1,1\n2,-4,0,0");
    expect(read.cells).toEqual([{ from: "01", to: "2", vehicles: 5 }]);
    expect(causes(read)).toEqual([
      '2 "9" is not one of the zones',
      '2 "x" is not a number',
      '3 "8" is not one of the zones',
      '4 "-4" is not from 0 to 10000000 vehicles',
    ]);
    expect(read.outcome.warnings[0]).toMatch(/not zones.*"9"/);
  });

  test("what could be misread is refused", async () => {
    await expect(matrix("1,2,3\n2,3,1")).rejects.toThrow(/a matrix needs either from, to and vehicles/);
    await expect(matrix('from,to,trips\n1,2,"1,200"')).rejects.toThrow(/decimals or thousands/);
    expect((await matrix("a,b,c\n1,2,3", { column: ["from=a", "to=b", "vehicles=c"] })).cells).toHaveLength(1);
  });
});

describe("a time profile", () => {
  const shares = async (text, options = {}) =>
    (await readProfile(bytes(text), options)).periods.map(({ fromMin, toMin, share }) => [fromMin, toMin, share]);

  test.each([
    "from,to,share\n07:00,08:00,0.25\n08:00,09:00,0.75",
    "hour,percent\n7,25\n8,75",
    "Period;Share\n07:00–08:00;25,0 %\n08:00–09:00;75,0 %",
    "time,weight\n7:00 AM,300\n8:00 AM,900",
  ])("reads %j", async (text) => {
    expect(await shares(text)).toEqual([
      [420, 480, 0.25],
      [480, 540, 0.75],
    ]);
  });

  test("factors stay as they are, and a night runs on into the next day", async () => {
    expect(await shares("hour,factor\n7,1\n8,0.8", { shares: "factors" })).toEqual([
      [420, 480, 1],
      [480, 540, 0.8],
    ]);
    const read = await readProfile(
      bytes("days,from,to,share\nFri-Sat,22:00,06:00,0.4\n1,07:00,08:00,0.1\nall,25:00,,1"),
      {},
    );
    expect(read.periods).toMatchObject([
      { days: ["fri", "sat"], fromMin: 1320, toMin: 1440, share: 0.1 },
      { days: ["sat", "sun"], fromMin: 0, toMin: 360, share: 0.3 },
    ]);
    expect(causes(read)).toEqual([
      expect.stringMatching(/^3 days: "1" is not/),
      expect.stringMatching(/^4 from: "25:00"/),
    ]);
  });
});

test("a spreadsheet's banner and totals are not data, and a lost column of a square is named", async () => {
  const { periods, outcome } = await readProfile(
    bytes("When,,,Values\ndays,from,to,percent\nMon,7,9,100\nTotal,,,100"),
    {},
  );
  expect([periods.length, outcome.rejections]).toEqual([1, []]);
  const square = await readMatrix(bytes("zone,1,9\n1,5,1.37E+03"), {}, ["1", "2"]);
  expect(causes(square)).toEqual(['2 "9" is not one of the zones']);
});

test("a detector's bearing may be a point of the compass", async () => {
  const text =
    'Sensor,Direction,Position\na,Westbound,"57.7, 11.97"\nb,NE,"57.7, 11.97"\nc,12°,"57.7, 11.97"\nd,inbound,"57.7, 11.97"';
  const read = await readDetectors(bytes(text), {}, { fits: (at) => awayM(at) < 1000, check() {} });
  expect(read.detectors).toMatchObject([270, 45, 12].map((bearing) => ({ bearing, position: [11.97, 57.7] })));
  expect(causes(read)).toEqual([expect.stringMatching(/^5 Direction: "inbound" is not degrees/)]);
});

describe("readings", () => {
  const readings = (text, options = {}) =>
    readReadings(bytes(text), options, { timeZone: "Europe/Stockholm", ids: ["a"], check() {} });
  const start = Date.parse("2026-03-13T22:45:00Z");

  test.each([
    ["detector,start,end,count,kmh\na,2026-03-13T22:45Z,2026-03-13T23:00Z,100,48.28032"],
    ["Station;Date;From;To;Volume;Speed (km/h)\nA;13.03.2026;23:45;00:00;100;48,28032"],
    ["id,end,minutes,Flow (veh/h),Speed (mph)\na,14/03/2026 00:00,15,400,30"],
    ["id,Time (UTC),count,speed\na,2026-03-13 22:45,100,48.28032\na,2026-03-13 23:00,1,"],
  ])("reads %j", async (text) => {
    const [first] = (await readings(text)).readings;
    expect(first).toMatchObject({ detector: "a", start, end: start + 900_000, count: 100, kmh: expect.closeTo(48.28) });
  });

  test("strangers and repeats are named, and an interval is never guessed from one row", async () => {
    const text = "id,time,count\na,2026-03-13 08:00,1\nb,2026-03-13 08:00,2\na,2026-03-13 08:00,3";
    await expect(readings(text)).rejects.toThrow(/how long its intervals are/);
    expect(causes(await readings(text, { intervalS: 60 }))).toEqual([
      '3 id: "b" is not registered',
      "4 id: has a reading for this time in row 2 too",
    ]);
  });
});
