import { expect, test } from "vitest";
import { readSpeedCsv, timesOf } from "../../../backend/formats/speed-csv.ts";
import { drawMap } from "../../support/draw-map.ts";

test.each([
  "65,66,12.5\n66,65,30",
  "65,66,12.5,3.4,a comment\r\n\r\n66,65,30,8\r\n",
  "from_osm_id,to_osm_id,edge_speed_in_km_h\n65, 66, 12.5\n66, 65, 30",
  "Speeds of 2 March\nsep=;\n65;66;12,5\n66;65;30",
  "speed\tto\tfrom\n12.5\t66\t65\n30\t65\t66",
  '"65.0","66.0","12,5"\n# checked\n"66","65","30"',
])("%j is read", async (text) => {
  const { rows, skipped } = await readSpeedCsv(text);
  expect(rows.map(({ from, to, kmh }) => [from, to, kmh])).toEqual([
    [65, 66, 12.5],
    [66, 65, 30],
  ]);
  expect(skipped).toEqual([]);
});

test("ids are read with their thousands set apart, and in full-width digits", async () => {
  const { rows } = await readSpeedCsv('"25,504,120",25\u00a0504\u00a0121,３０');
  expect(rows).toEqual([{ row: 1, from: 25_504_120, to: 25_504_121, kmh: 30 }]);
});

test("a bad row is skipped with its number and cause, and a file with no good one is refused", async () => {
  const { skipped } = await readSpeedCsv("65,66,20\n65,66\n5.37946E+09,66,20\n65,66,-3\n65,66,fast");
  expect(skipped.map(({ row, cause }) => `${row} ${cause}`)).toEqual([
    "2 needs three values: from node, to node, km/h",
    '3 "5.37946E+09" is not an OSM node id; a spreadsheet has rounded it, so format the column as text',
    '4 "-3" is not a speed from 0 to 1000 km/h',
    '5 "fast" is not a speed from 0 to 1000 km/h',
  ]);
  await expect(readSpeedCsv("<html>Not found</html>")).rejects.toThrow("has no row of from node");
  await expect(readSpeedCsv("65,66,20,".repeat(8000))).rejects.toThrow("put each row on its own line");
  await expect(readSpeedCsv("from,to,speed_mph\n65,66,20")).rejects.toThrow("must be in km/h");
});

test("a row slows only its own piece of a segment, in its own direction", async () => {
  const map = await drawMap("A-B-C", { ABC: { maxspeed: 40 } });
  const { times, skipped } = timesOf((await readSpeedCsv("65,66,9\n65,67,9")).rows, map.graph);

  expect([...times.keys()]).toEqual([map.index("ABC")]);
  expect(times.get(map.index("ABC")) / 1000).toBeCloseTo(80 + 20, 0);
  expect(skipped).toEqual([{ row: 2, cause: "no road on this map leads straight from node 65 to node 67" }]);
});
