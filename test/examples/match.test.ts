import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { loadMap } from "../../routing/load-map.ts";
import { copyBlankDatabase } from "../support/blank-database.ts";
import { drawMap } from "../support/draw-map.ts";
import { scratchFolder } from "../support/folders.ts";
import { mapFileOf } from "../support/map-file.ts";
import { SHORT_LIFE } from "../support/server.ts";

// The stadium is at A. With the bridge closed, the way over the river is round by the ford.
const town = await drawMap(
  `A---B-------C---D---E
       |       |
       F-------G`,
  {
    AB: { highway: "secondary", name: "Stadium Way" },
    BC: { highway: "motorway", oneway: "no", name: "Old Bridge" },
    CDE: { highway: "secondary", name: "Far Bank" },
    BFGC: { highway: "tertiary", name: "King's Ford" },
  },
);
const map = mapFileOf(town);

test(
  "the match is played from the first what-if to the next day's report",
  { timeout: 300_000 },
  async ({ signal }) => {
    const { path: data, remove } = scratchFolder();
    onTestFinished(remove);
    copyBlankDatabase(data);
    await loadMap(map, { cacheDir: join(data, "maps") });
    const csv = join(data, "outcome.csv");
    const flags = { map, data, csv, stadium: town.position("A").join(), bridge: "Old Bridge", cars: 24 };
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      [...SHORT_LIFE, "examples/match/main.js", ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)],
      { signal },
    );
    const cellsOf = (label) => new RegExp(`^ +${label} +(.*)$`, "m").exec(stdout)[1].split(/ {3,}/);

    expect(stderr).not.toContain("failed");
    expect(stdout).toContain("24 cars leave the stadium within 30 minutes of 21:45.");
    const [closed, , halfOpen] = cellsOf("mean trip").map(parseFloat);
    expect(halfOpen).toBeLessThan(closed);
    expect(stdout).toContain("the shorter: Keep half of Old Bridge open.");
    expect(stdout).toMatch(/At 20:45 it rings already/);
    expect(stdout).toMatch(/The alert on .* held 21:\d\d-22:/);

    const rows = readFileSync(csv, "utf8").split("\r\n");
    const figuresOf = (start) =>
      rows
        .find((row) => row.startsWith(start))
        .split(",")
        .slice(3)
        .map(Number);
    expect(figuresOf("trips,match,compared")[1]).toBeGreaterThan(10);
    expect(figuresOf("trips,match,reported")[1]).toBe(figuresOf("trips,match,compared")[1]);
    // The drivers keep their own time, and not their plans'.
    expect(figuresOf("trips,match,median_error_s")[1]).toBeGreaterThan(0);
    expect(rows).toContain("report,match,final,,true,");
  },
);
