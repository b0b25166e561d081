import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { drawMap } from "../../support/draw-map.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { spawnForelane } from "../../support/server.ts";

// In Portugal, so that every longitude begins with a minus sign.
const town = await drawMap(
  `
   A---B-w-x-C---D
       |     |
       E-----F`,
  {
    ABCD: { name: "Rua Direita", highway: "primary" },
    BEFC: { name: "Rua de Trás", maxheight: 3 },
  },
  { origin: [-8.62, 41.16] },
);
const map = mapFileOf(town);
const at = (letters) => [...letters].map((letter) => town.position(letter).join(","));
const route = (...args) => spawnForelane(["route", "--map", map, "--data", dirname(map), ...args]).exited;

test("prints directions, with times in the map's zone", async () => {
  const { code, stdout } = await route(...at("AE"), "--depart-at", "2020-07-01T08:00:00Z");
  expect(code).toBe(0);
  expect(stdout.split("\n")).toEqual([
    expect.stringMatching(/^600 m, \d+ s on empty roads$/),
    expect.stringMatching(/^Leave 2020-07-01 09:00:00, arrive 2020-07-01 09:00:\d\d \(Europe\/Lisbon\)$/),
    "",
    "   400 m  Head east on Rua Direita",
    "   200 m  Turn right onto Rua de Trás",
    "          You have arrived at your destination",
    "",
  ]);
});

test("prints a GeoJSON feature, through vias, in a language, arriving by a time", async () => {
  const flags = ["--format", "geojson", "--language", "de-CH", "--arrive-by", "2026-03-02T08:30:00Z"];
  const { type, geometry, properties } = JSON.parse((await route(...flags, ...at("AEFD"))).stdout);
  expect([type, geometry.coordinates]).toEqual(["Feature", [..."ABEFCD"].map(town.position)]);
  expect(properties.arriveAt).toBe("2026-03-02T08:30:00.000Z");
  expect(properties.steps[1].text).toBe("Rechts abbiegen auf Rua de Trás");
});

test("keeps out of an area, on roads that the vehicle fits", async () => {
  const [[west, lat], [east]] = [..."wx"].map(town.position);
  const corners = [
    [west, lat + 0.0005],
    [east, lat + 0.0005],
    [east, lat - 0.0005],
    [west, lat - 0.0005],
  ];
  const area = join(dirname(map), "area.json");
  const geometry = { type: "Polygon", coordinates: [[...corners, corners[0]]] };
  const collection = { type: "FeatureCollection", features: [{ type: "Feature", geometry }] };
  writeFileSync(area, `\uFEFF${JSON.stringify(collection)}`); // With the byte-order mark that Windows editors add.

  expect((await route(...at("AD"), "--avoid-area", area)).stdout).toContain("Rua de Trás");
  const tall = await route(...at("AD"), "--avoid-area", area, "--vehicle", "lorry", "--height-m", "4");
  expect(tall).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("destination cannot be reached") });
});

test.each([
  [at("A"), "Give a start and a destination"],
  [[...at("A"), "Lisbon"], '"Lisbon" is not a position'],
  [[...at("AD"), "--fastest"], "There is no flag --fastest"],
  [[...at("AD"), "--avoid", "hills"], "tolls,ferries,motorways"],
  [[...at("A"), "41.16,-8.62"], "swapping lon and lat"],
])("%j is refused with its cause", async (args, cause) => {
  expect(await route(...args)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
});
