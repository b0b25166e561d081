import { expect, test } from "vitest";
import { drawMap } from "../../support/draw-map.ts";
import { mapFileOf } from "../../support/map-file.ts";
import { spawnForelane } from "../../support/server.ts";

const town = await drawMap(
  `
   A---B---C   X---Y
       |   |
       D---E`,
  { ABC: {}, BDEC: {}, AD: { highway: "footway" }, XY: {} },
  { origin: [103.85, 1.3] },
);
const map = mapFileOf(town);
const inspect = (...args) => spawnForelane(["inspect", ...args]).exited;

test("says what was read, skipped and disconnected, and what was inferred", async () => {
  const { code, stdout } = await inspect(map);
  expect(code).toBe(0);
  expect(stdout).toMatch(/Time zone +Asia\/Singapore \(from where the map is.*\nDriving side +left \(from where/);
  expect(stdout).toMatch(/Read\n +7 {2}nodes\n +4 {2}ways\n/);
  expect(stdout).toMatch(/Skipped\n +1 {2}ways: \w/);
  expect(stdout).toMatch(/Disconnected, for a car\n +2 {2}segments[^]*such as 4:88:89/);
});

test("--json gives the report as data, and flags override what is inferred", async () => {
  const { stdout } = await inspect("--map", map, "--json", "--driving-side", "right");
  expect(JSON.parse(stdout)).toMatchObject({
    drivingSide: "right",
    inferred: { timeZone: true, drivingSide: false },
    kept: { ways: 3 },
    disconnected: { islands: 1 },
  });
});

test("a missing file is named", async () => {
  expect(await inspect("nowhere.pbf")).toMatchObject({ code: 1, stderr: expect.stringContaining("nowhere.pbf") });
});
