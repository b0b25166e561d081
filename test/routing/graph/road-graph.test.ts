import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadMap, openMap } from "../../../routing/load-map.ts";
import { drawMap, withFile } from "../../support/draw-map.ts";

const segmentsOf = (graph) => Array.from({ length: graph.segmentCount }, (_, segment) => segment);
const shapesOf = (graph) =>
  segmentsOf(graph)
    .map((segment) => String.fromCharCode(...graph.nodeIdsOf(segment)))
    .sort();
const reload = (xml) => withFile(xml, (file) => loadMap(file));
const square = `A-B
                D-C`;

function expectOwnIds(graph) {
  expect(segmentsOf(graph).map((segment) => graph.indexOf(graph.idOf(segment)))).toEqual(segmentsOf(graph));
}

describe("segments", () => {
  test.each([
    [
      "a way is cut only where another meets it",
      { ABCD: { oneway: "yes" }, AC: { oneway: "-1" } },
      ["ABC", "CA", "CD"],
    ],
    ["a closed way", { ABCDA: {} }, ["ABC", "AD", "CBA", "CD", "DA", "DC"]],
    ["a closed one-way way", { ABCDA: { junction: "roundabout" } }, ["ABC", "CDA"]],
    ["two ways between the same junctions", { ABC: {}, ADC: {} }, ["ABC", "ADC", "CBA", "CDA"]],
    ["a way that retraces itself, and repeats a node", { ABBA: {} }, ["AB", "BA"]],
  ])("%s", async (_, ways, shapes) => {
    const { graph } = await drawMap(square, ways);
    expect(shapesOf(graph)).toEqual(shapes);
    expectOwnIds(graph);
  });

  test("every segment of the bundled city has its own id", async () => {
    const { graph, report } = await loadMap("data/gothenburg.geojson.gz");
    expectOwnIds(graph);
    expect(report).toMatchObject({ timeZone: "Europe/Stockholm", drivingSide: "right" });
    expect(["", "1:2:3", "x", `${graph.idOf(0)}:0`].map((id) => graph.indexOf(id))).toEqual(Array(4).fill(undefined));
  });

  test("an id survives changes elsewhere on the map", async () => {
    const [before, after] = [await drawMap(square, { AB: {} }), await drawMap(square, { AB: {}, BCD: {} })];
    expect([before.segment("BA"), after.segment("BA")]).toEqual(["1:66:65", "1:66:65"]);
  });

  test("a way is split at a missing node, with no line across the gap", async () => {
    const { xml } = await drawMap("A-B-C-D-E", { ABCDE: {} });
    const { graph, report } = await reload(xml.replace(/<node id="67".*/, ""));
    expect(shapesOf(graph)).toEqual(["AB", "BA", "DE", "ED"]);
    expect(report.gaps).toEqual({ ways: 1, missingNodes: 1 });
  });

  test("two nodes at one place make a segment that can be driven", async () => {
    const map = await drawMap("A-BC-D", { AB: {}, BC: {}, CD: {} });
    const { graph, router } = await reload(
      map.xml.replace(`lon="${map.position("C")[0]}"`, `lon="${map.position("B")[0]}"`),
    );
    const point = graph.indexOf(map.segment("BC"));

    expect(router.route(map.request("AD")).legs[0].map(({ segment }) => graph.idOf(segment))).toEqual(
      ["AB", "BC", "CD"].map(map.segment),
    );
    expect(graph.lengthOf(point)).toBe(0.01);
    expect(graph.freeFlowMsOf(point)).toBe(1);
    expect(router.route(map.request("BD")).legs[0].at(-1).segment).toBe(graph.indexOf(map.segment("CD")));
  });

  test("roads on both sides of longitude 180 are neighbours", async () => {
    const map = await drawMap("A-1-2-3-B", { AB: {} }, { origin: [179.997, -16.8] });
    const [west, , east] = map.graph.bounds;

    expect([map.position("1")[0] > 0, map.position("2")[0] < 0]).toEqual([true, true]);
    expect([west, east]).toEqual([map.position("A")[0], map.position("B")[0]]);
    expect(map.graph.lengthOf(0)).toBeCloseTo(800, 1);
    expect(map.router.route(map.request("13")).legs).toEqual([
      [{ segment: 0, fromM: expect.closeTo(200, 1), toM: expect.closeTo(600, 1) }],
    ]);
    expect(map.graph.drivingSide).toBe("left");
  });

  test("a segment tells what directions need", async () => {
    const { graph, index } = await drawMap(
      square,
      {
        AB: { ref: "B 1" },
        BC: { highway: "motorway_link", oneway: "yes", destination: "Potsdam", "destination:ref": "A 115" },
      },
      { nodes: { B: { highway: "motorway_junction", ref: "7" } } },
    );
    const [road, ramp] = [index("AB"), index("BC")];

    expect([graph.nameOf(road), graph.streetNameOf(road)]).toEqual(["B 1", ""]);
    expect([graph.destinationOf(ramp), graph.destinationRefOf(ramp), graph.exitRefOf(ramp)]).toEqual([
      "Potsdam",
      "A 115",
      "7",
    ]);
    expect([graph.endHeadingOf(road), graph.startHeadingOf(ramp), graph.turnAngle(road, ramp)]).toEqual([90, 180, 90]);
    expect(graph.leavingEndOf(road).sort()).toEqual([index("BA"), ramp].sort());
    expect(graph.enteringEndOf(road)).toEqual([road]);
  });

  test("a ferry takes the time of its timetable", async () => {
    const { graph } = await drawMap("A----B", { AB: { route: "ferry", motorcar: "yes", duration: "00:10" } });
    expect(graph.freeFlowMsOf(0)).toBe(600_000);
  });
});

test("the report counts what was read, skipped and left disconnected", async () => {
  const { report, position } = await drawMap("A-----B-C DE F", {
    AB: {},
    BC: { oneway: "yes" },
    CD: { highway: "footway" },
    DE: {},
    EF: { access: "no" },
  });
  expect(report).toMatchObject({
    read: { nodes: 6, ways: 5 },
    kept: { ways: 3, segments: 5, km: 0.9 },
    skipped: { ways: { "not for motor vehicles": 1, "closed to motor vehicles": 1 } },
    disconnected: { segments: 3, noWayOut: 1, islands: 1, largestIslands: [{ segments: 2, position: position("D") }] },
  });
});

test("options override the time zone and side that the place implies", async () => {
  const singapore = { origin: [103.85, 1.3] };
  expect((await drawMap("A-B", { AB: {} }, singapore)).report).toMatchObject({
    timeZone: "Asia/Singapore",
    drivingSide: "left",
  });
  const { graph } = await drawMap("A-B", { AB: {} }, { ...singapore, timeZone: "asia/tokyo", drivingSide: "right" });
  expect([graph.timeZone, graph.drivingSide]).toEqual(["Asia/Tokyo", "right"]);
});

describe("the cache", () => {
  async function cached() {
    const cacheDir = await mkdtemp(join(tmpdir(), "forelane-cache-"));
    onTestFinished(() => rm(cacheDir, { recursive: true }));
    return {
      cacheDir,
      draw: (tags = {}, options = {}) => drawMap(square, { ABC: tags, CD: {} }, { cacheDir, ...options }),
    };
  }

  test("it is used for the same content and options, and only then", async () => {
    const { draw, cacheDir } = await cached();
    const [first, second] = [await draw(), await draw()];

    expect([first.cached, second.cached]).toEqual([false, true]);
    expect(second.report).toEqual(first.report);
    expect(second.route("AD")).toBe("ABCD");
    expect((await draw({ name: "New" })).cached).toBe(false);
    expect((await draw({}, { drivingSide: "left" })).cached).toBe(false);
    expect((await draw({}, { bbox: [13, 52, 14, 53] })).cached).toBe(false);
    expect(await readdir(cacheDir)).toHaveLength(3);
  });

  test.each([
    ["a changed byte", (bytes) => bytes.map((byte, i) => (i === bytes.length - 9 ? ~byte : byte))],
    ["a cut", (bytes) => bytes.subarray(0, 100)],
    ["nothing left", () => ""],
  ])("after %s it is made again", async (_, damage) => {
    const { draw, cacheDir } = await cached();
    await draw();
    const file = join(cacheDir, (await readdir(cacheDir))[0]);
    await writeFile(file, damage(await readFile(file)));

    expect([(await draw()).cached, (await draw()).cached]).toEqual([false, true]);
  });

  test("a map opened from a posted buffer shares its memory", async () => {
    const map = await drawMap(square, { ABCD: {} });
    const other = openMap(structuredClone(map.buffer));

    expect(other.router.route(map.request("AD"))).toEqual(map.router.route(map.request("AD")));
    other.graph.tables.segments.lanes[0] = 9;
    expect(map.graph.lanesOf(0)).toBe(9);
  });
});
