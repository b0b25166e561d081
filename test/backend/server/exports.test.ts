import { VectorTile } from "@mapbox/vector-tile";
import { parse } from "csv-parse/sync";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PbfReader } from "pbf";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { csvOf } from "../../../backend/formats/exports/csv.ts";
import { tilesOver } from "../../../backend/formats/exports/tile-grid.ts";
import { distanceM } from "../../../routing/graph/geo.ts";
import { drawMap } from "../../support/draw-map.ts";
import { scratchFolder } from "../../support/folders.ts";
import { spawnForelane } from "../../support/server.ts";
import { useStoredServer } from "../../support/stored-server.ts";
import { at, iso, timeOfDay } from "../../support/times.ts";
import { drawTown, lettersOf, STEADY } from "../../support/town.ts";

//   A-a-B-b-C-c-D-d-E
//   e   f   g   h   i
//   F-j-G-k-H-l-I-m-J
const NAME = '=HYPERLINK("x"), Łódź';
const town = await drawTown(NAME);
const server = useStoredServer(town);

const book = (id, [from, to], time, speed = STEADY) =>
  server.post("/v1/trips", {
    id,
    start: town.position(from),
    destination: town.position(to),
    departAt: iso(time),
    speed,
  });
const range = (from, to) => `from=${iso(from)}&to=${iso(to)}`;
const fetched = (path) => fetch(server.url + path);
const csv = async (query, options) =>
  parse(await (await fetched(`/v1/exports/segments.csv?${query}`)).text(), { columns: true, ...options });
const places = (rows) =>
  rows.map(({ start, segment }) => `${timeOfDay(start).slice(0, 5)} ${lettersOf(segment)}`).sort();
const around = (letter) => [-1e-4, 1e-4].flatMap((by) => town.position(letter).map((degrees) => degrees + by)).join();

async function recordDataset() {
  const fixes = [..."aBbCc"].map((letter, i) => ["one", town.position(letter), at("06:00") + 40_000 * i].join());
  await server.post("/v1/imports?name=old", ["vehicle,lon,lat,time", ...fixes].join("\n"));
}

function roadsIn(bytes, { z, x, y }) {
  const layer = new VectorTile(new PbfReader(bytes)).layers.roads;
  return Array.from({ length: layer?.length ?? 0 }, (_, index) => layer.feature(index).toGeoJSON(x, y, z));
}

/** By letters, from all the tiles of a zoom that the TileJSON leads to. */
async function tiled(query, zoom = 15) {
  const { tiles, bounds } = await server.read(`/v1/tiles.json?${query}`);
  const roads = {};
  for (const address of tilesOver(bounds, zoom)) {
    const response = await fetch(tiles[0].replace(/{(.)}/g, (_, axis) => address[axis]));
    for (const road of roadsIn(await response.arrayBuffer(), address)) roads[lettersOf(road.properties.segment)] = road;
  }
  return roads;
}

describe("segments", () => {
  test("a row has the vehicles of its interval, their speed and their delay", async () => {
    await book("quick", "AC", "08:00:30");
    await book("slow", "AB", "08:00:00", { model: "constant", kmh: 18 });
    await server.goTo("08:06");
    const rows = await csv(`${range("08:00", "08:05")}&intervalS=60&segment=${town.segment("AB")}`);
    const figures = (row) => [row.state, ...["count", "entered", "meanCount", "kmh"].map((name) => Number(row[name]))];
    // In the first minute each drives 300 m, in 90 s together; in the second 100 m, in 30 s.
    expect(rows.map(figures)).toEqual([
      ["final", 1, 2, expect.closeTo(1.5, 2), expect.closeTo(24, 1)],
      ["provisional", 2, 0, expect.closeTo(0.5, 2), expect.closeTo(24, 1)],
    ]);
    expect(Number(rows[0].delayVehicleS)).toBeCloseTo(90 - (600 * 3.6) / rows[0].freeFlowKmh, 0);
  });

  test("over many windows its counts are those of the occupancy, no drive is lost, and GeoJSON says the same", async () => {
    const trips = [];
    for (const [index, time] of ["08:10", "08:58", "09:59:30", "12:00"].entries())
      trips.push((await book(`t${index}`, ["AJ", "EF"][index % 2], time, { model: "constant", kmh: 5 })).body);
    const query = `${range("08:00", "13:00")}&intervalS=420`;
    const rows = await csv(query);
    const total = (of) => rows.reduce((sum, row) => sum + of(row), 0);
    expect(total(({ entered }) => Number(entered))).toBe(trips.flatMap(({ segments }) => segments).length);
    const drivenS = trips.reduce(
      (sum, trip) => sum + (Date.parse(trip.arriveAt) - Date.parse(trip.departAt)) / 1000,
      0,
    );
    expect(total(({ meanCount }) => meanCount * 420)).toBeCloseTo(drivenS, 0);
    for (const start of new Set(rows.map((row) => row.start))) {
      const counted = rows.filter((row) => row.start === start && row.count > 0);
      expect(counted.map(({ segment, count }) => ({ id: segment, count: Number(count) }))).toEqual(
        (await server.read(`/v1/occupancy?at=${start}`)).segments,
      );
    }

    const { features } = await server.read(`/v1/exports/segments.geojson?${query}`);
    const written = (value) => (value === NAME ? `'${NAME}` : String(value));
    expect(features.map(({ properties }) => Object.values(properties).map(written))).toEqual(rows.map(Object.values));
    expect(features[0].geometry).toEqual((await server.read(`/v1/segments/${rows[0].segment}`)).geometry);
  });

  test("it is narrowed by place, and asks an earlier belief or a data set", async () => {
    await book("van", "AC", "08:10");
    await server.goTo("08:01");
    await server.post("/v1/trips/van/reports", { kind: "replan", destination: town.position("F") });
    await recordDataset();
    const hour = `from=${iso("08:00")}`;
    expect(places(await csv(hour))).toEqual(["08:10 AF"]);
    expect(places(await csv(`${hour}&knownAt=${iso("08:00")}`))).toEqual(["08:10 AB", "08:10 BC"]);
    expect(places(await csv(`${hour}&knownAt=${iso("08:00")}&bbox=${around("b")}`))).toEqual(["08:10 BC"]);
    expect(await csv(`${hour}&road=rua de camões`)).toEqual([]);
    expect(await csv(`${hour}&bbox=100,10,101,11`)).toEqual([]);
    expect(places(await csv("dataset=old"))).toEqual(["06:00 AB", "06:00 BC", "06:00 CD"]);
  });

  test("text stays text, in a spreadsheet and in the file's name", async () => {
    await book("van", "AB", "08:00");
    const query = `from=${iso("08:00")}&road=${encodeURIComponent(NAME)}`;
    const response = await fetched(`/v1/exports/segments.csv?${query}`);
    expect(decodeURIComponent(response.headers.get("content-disposition"))).toContain(
      "HYPERLINK(_x_), Łódź-2026-03-02",
    );
    expect([...new Uint8Array(await response.arrayBuffer()).slice(0, 3)]).toEqual([0xef, 0xbb, 0xbf]);
    const [row] = await csv(`${query}&decimal=comma`, { delimiter: ";" });
    expect(row).toMatchObject({ road: `'${NAME}`, meanCount: expect.stringMatching(/^0,13/) });

    const texts = ["two\r\nlines", " spaced ", "O'Neil; 1.5", "+1", "-1", "@a", "\t=1", " =1"];
    let file = "";
    for await (const line of csvOf(
      ["text"],
      texts.map((text) => ({ text })),
      "comma",
    ))
      file += line;
    expect(parse(file, { delimiter: ";", from: 2, bom: true }).flat()).toEqual(
      texts.map((text, index) => (index < 3 ? text : `'${text}`)),
    );
  });

  test("what is booked while it is read is not in it", async () => {
    await book("early", "AB", "08:00");
    const select = server.store.select.bind(server.store);
    vi.spyOn(server.store, "select").mockImplementationOnce(async function* (selection) {
      await book("late", "FG", "10:00");
      yield* select(selection);
    });
    expect(places(await csv(range("08:00", "11:00")))).toEqual(["08:00 AB"]);
    expect(places(await csv(range("08:00", "11:00")))).toEqual(["08:00 AB", "10:00 FG"]);
  });

  test("it stops reading the store when its client leaves", async () => {
    const select = vi.spyOn(server.store, "select");
    const response = await fetched(`/v1/exports/segments.csv?from=${iso("08:00")}&to=2027-03-01T00:00:00Z`);
    await response.body.cancel();
    const readsDuringABooking = async () => {
      select.mockClear();
      await book(undefined, "AB", "08:00");
      return select.mock.calls.length;
    };
    await expect.poll(readsDuringABooking).toBe(0);
  });

  test.each([
    [`exports/segments.csv?${range("09:00", "08:00")}`, 400, "to: must be after from"],
    ["exports/segments.csv?from=2020-01-01T00:00:00Z&to=2026-01-01T00:00:00Z", 400, "to: is over 366 days"],
    ["exports/segments.geojson?intervalS=0", 400, "intervalS: must be at least 10"],
    ["exports/trips.geojson?road=Nowhere", 404, "road: "],
    [`exports/trips.geojson?dataset=old&knownAt=${iso("08:00")}`, 400, "knownAt: "],
    ["tiles.json?dataset=none", 404, "dataset: "],
    ["tiles/2/4/0.mvt", 400, "path: x and y must be below"],
  ])("%s is refused", async (path, status, detail) => {
    expect(await server.read(`/v1/${path}`)).toMatchObject({ status, detail: expect.stringContaining(detail) });
  });
});

test("a trip for kepler.gl has a time at each position, and is cut to the range", async () => {
  await book("<van>", "AE", "08:00");
  await book("elsewhere", "FG", "08:00");
  await server.goTo("08:00:40");
  await server.post("/v1/trips/<van>/reports", { kind: "stopped", position: town.position("B"), until: iso("08:02") });
  const { features } = await server.read(`/v1/exports/trips.geojson?${range("08:00:20", "08:03")}&bbox=${around("b")}`);
  expect(features.map(({ properties }) => properties.id)).toEqual(["<van>"]);
  const path = features[0].geometry.coordinates;
  const letterAt = (point) => [..."aBbCc"].find((letter) => distanceM(point, town.position(letter)) < 2);
  expect([...new Set(path.map((point) => `${letterAt(point)} ${timeOfDay(point[3])}`))]).toEqual([
    ...["a 08:00:20", "B 08:00:40", "B 08:02:00"],
    ...["C 08:02:40", "c 08:03:00"],
  ]);
  expect(path.every((point, i) => point.length === 4 && point[3] > (path[i - 1]?.[3] ?? 0))).toBe(true);
});

describe("tiles", () => {
  test("they draw the roads where they are, with the figures of the forecast's route", async () => {
    await book("van", "AC", "08:00", { model: "constant", kmh: 18 });
    await server.goTo("08:04");
    const roads = await tiled(`at=${iso("08:01:30")}`);
    expect(Object.keys(roads)).toHaveLength(town.graph.segmentCount);
    const [{ count, kmh, delayS }] = (await server.read(`/v1/forecast?at=${iso("08:01:30")}`)).segments.filter(
      (one) => one.count,
    );
    expect([count, kmh]).toEqual([1, 18]);
    expect(roads.BC.properties).toMatchObject({ road: NAME, class: "primary", count, load: 0.02, kmh, delayS });
    const whole = (await tiled(`at=${iso("08:01:30")}`, 12)).BC.geometry.coordinates;
    expect(distanceM(whole.at(-1), town.position("C"))).toBeLessThan(3);
    expect(Object.keys(await tiled(`at=${iso("08:01:30")}`, 8))).toEqual(["BC"]);
    const empty = await fetched("/v1/tiles/3/0/0.mvt");
    expect([empty.status, await empty.text()]).toEqual([200, ""]);
  });

  test("they follow a change at once, and show an earlier belief or a data set", async () => {
    const later = `at=${iso("08:10:10")}`;
    await book("van", "AC", "08:10");
    await server.goTo("08:01");
    expect((await tiled(later)).AB.properties.count).toBe(1);
    await server.post("/v1/trips/van/reports", { kind: "cancelled" });
    expect((await tiled(later)).AB.properties.count).toBe(0);
    expect((await tiled(`${later}&knownAt=${iso("08:00")}`)).AB.properties.count).toBe(1);
    await recordDataset();
    expect((await tiled(`at=${iso("06:01")}&dataset=old`)).BC.properties).toMatchObject({
      count: 1,
      kmh: expect.closeTo(18, -1),
    });
  });
});

test("history on an older map keeps its names and shapes in every export", async () => {
  await book("van", "AC", "08:00");
  await server.goTo("12:00");
  await server.restart(await drawMap(`A-------C\n|       |\nF-------H`, { AF: {}, FHC: {} }));
  const { features } = await server.read(`/v1/exports/segments.geojson?from=${iso("08:00")}&bbox=${around("b")}`);
  expect(features).toMatchObject([{ properties: { segment: town.segment("BC"), road: NAME, kmh: 36, retired: true } }]);
  const [trip] = (await server.read(`/v1/exports/trips.geojson?from=${iso("08:00")}`)).features;
  expect(distanceM(trip.geometry.coordinates.at(-1), town.position("C"))).toBeLessThan(1);
  expect((await tiled(`at=${iso("08:01")}`)).BC.properties).toMatchObject({ count: 1, road: NAME, retired: true });
});

describe("forelane export", () => {
  const run = (...args) => spawnForelane(["export", ...args, "--url", server.url]).exited;
  function scratch() {
    const folder = scratchFolder();
    onTestFinished(folder.remove);
    return folder.path;
  }

  test("it writes to standard output, to a file and to a folder of tiles, and names a wrong flag", async () => {
    const folder = scratch();
    await book("van", "AC", "08:00");
    const [printed, saved, tiles, refused] = await Promise.all([
      run("segments", "--from", iso("08:00")),
      run("trips", "--from", iso("08:00"), "-o", join(folder, "trips.json")),
      run("tiles", "--max-zoom", "3", "-o", join(folder, "tiles")),
      run("segments", "--known-at", "yesterday"),
    ]);
    expect([printed.code, saved.code, tiles.code, refused.code]).toEqual([0, 0, 0, 1]);
    expect(places(parse(printed.stdout, { columns: true, bom: true }))).toEqual(["08:00 AB", "08:00 BC"]);
    expect(JSON.parse(readFileSync(join(folder, "trips.json"))).features[0].properties.id).toBe("van");
    const [address] = tilesOver(town.graph.bounds, 3);
    const roads = roadsIn(readFileSync(join(folder, `tiles/3/${address.x}/${address.y}.mvt`)), address);
    expect(roads.map(({ properties }) => properties.count)).toEqual([1]);
    expect(readdirSync(folder)).toEqual(["tiles", "trips.json"]);
    expect(refused.stderr).toMatch(/^Nothing was exported: --known-at: must be a time/);
  });

  test("an export that breaks off fails, and leaves the file of that name as it was", async () => {
    const file = join(scratch(), "counts.csv");
    writeFileSync(file, "last week");
    vi.spyOn(server.store, "select").mockImplementation(() => {
      throw new Error("The disk is gone");
    });
    const { code, stderr } = await run("segments", "-o", file);
    expect([code, stderr]).toEqual([1, expect.stringContaining("broke off")]);
    expect([readdirSync(join(file, "..")), readFileSync(file, "utf8")]).toEqual([["counts.csv"], "last week"]);
  });
});
