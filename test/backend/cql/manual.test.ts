/** Runs every example of docs/reference/cql.md on one small morning. test/backend/space has those on space. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compileBoxes, loadExtensions } from "../../../backend/cql/compile.ts";
import { lotOf } from "../../../backend/stream/index.ts";
import { boxesOf, rowsOf, run, runCompiled, TRAFFIC } from "./world.ts";

const manual = readFileSync("docs/reference/cql.md", "utf8").replace(/^## Space\n[^]*?(?=^## )/m, "");
const blocksOf = (language) =>
  [...manual.matchAll(/^```(\w+)\n([^]*?)^```/gm)].filter((block) => block[1] === language).map((block) => block[2]);
const catalog = { ...TRAFFIC, libraries: [await loadExtensions("examples/extensions.js")] };

/** Minutes past eight. */
const m = (minutes) => Date.UTC(2026, 2, 2, 8, minutes);
const trip = (id, vehicle, status, from, to) => [
  m(0),
  m(99),
  id,
  vehicle,
  status,
  "fastest",
  1,
  "declared",
  m(from),
  m(to),
  1000,
  null,
  null,
];
const report = (minute, id, kind, laterS) => [m(minute), id, null, kind, m(minute), laterS, null];
const MORNING = {
  occupancy: [
    [m(0), m(4), "t1", "a1", "Avenida"],
    [m(4), m(8), "t1", "a2", "Avenida"],
    [m(2), m(6), "t2", "a1", "Avenida"],
    [m(6), m(12), "t2", "b1", "Bridge"],
    [m(1), m(10), "t3", "b1", "Bridge"],
    [m(3), m(9), "t4", "c1", "Calle"],
  ],
  trips: [
    trip("t1", "van-1", "driving", 0, 8),
    trip("t2", "car-2", "driving", 2, 12),
    trip("t3", "van-3", "stopped", 1, 10),
    trip("t4", null, "driving", 3, 9),
    trip("t5", "van-5", "planned", 30, 70),
  ],
  reports: [
    report(1, "t1", "progress", 30),
    report(2, "t3", "stopped", 300),
    report(3, "t1", "progress", -10),
    report(4, "t2", "off-route", 120),
  ],
  speeds: [
    [m(0), m(60), "a1", "Avenida", 25, 29],
    [m(0), m(60), "a2", "Avenida", 40, 11],
    [m(0), m(60), "b1", "Bridge", 8, 405],
  ],
  incidents: [[m(4), m(20), "i1", "b1", "Bridge", "lanes", "Resurfacing"]],
};

const atFive =
  (...rows) =>
  (result) =>
    expect(result.at(m(5))).toEqual(rows);
const spans =
  (...rows) =>
  (result) =>
    expect(result.spans).toEqual(rows.map(([from, to, ...values]) => [m(from), m(to), ...values]));
const elements =
  (...rows) =>
  (result) =>
    expect(result).toMatchObject({ kind: "stream", elements: rows.map(([at, ...values]) => [m(at), ...values]) });

/** By the comment that each example begins with. */
const CHECKS = {
  "Vehicles on a road": spans([0, 2, 1], [2, 6, 2], [6, 8, 1]),
  "Long trips that leave after a quarter past eight": atFive(["t5", 40, 9]),
  "The state of each van": atFive(["VAN-1", "out"], ["VAN-5", "waiting"]),
  "Roads with more than one vehicle": spans([2, 6, "Avenida", 2], [6, 10, "Bridge", 2]),
  "The two busiest roads": atFive(["Avenida", 2], ["Bridge", 1]),
  "Vehicles for each kilometre of lane": atFive(["a1", 1.3], ["a2", 0.6], ["b1", 0.5]),
  "Slow segments, with the incident if there is one": spans(
    [0, 4, "b1", 8, null],
    [0, 60, "a1", 25, null],
    [4, 20, "b1", 8, "Resurfacing"],
    [20, 60, "b1", 8, null],
  ),
  "Delays that no incident explains": atFive(["a1", 29], ["a2", 11]),
  "The vehicles that are at an incident": spans([4, 10, "van-3", "stopped"], [6, 12, "car-2", "driving"]),
  "Segments that are delayed more than the average": atFive(["b1"]),
  "Roads in use that have no trouble": spans([3, 9, "Calle"]),
  "Reports of the last three minutes": atFive(["off-route", 1], ["progress", 1]),
  "Time lost, for each whole two minutes": spans([2, 4, 30], [4, 6, 290], [6, 8, 120]),
  "The latest report of each trip": atFive(["t1", "progress", -10], ["t2", "off-route", 120], ["t3", "stopped", 300]),
  "An estimate from half of the reports": atFive([
    2 * rowsOf(catalog, "reports", MORNING).filter(({ id }) => lotOf(id) < 0.5).length,
  ]),
  "A stream of serious delays": elements([2, "t3", 300], [4, "t2", 120]),
  "The road that each report came from": elements(
    [1, "t1", "progress", "Avenida"],
    [2, "t3", "stopped", "Bridge"],
    [3, "t1", "progress", "Avenida"],
    [4, "t2", "off-route", "Avenida"],
  ),
  "Entries to each road in the last ten minutes": atFive(["Avenida", 2], ["Bridge", 1], ["Calle", 1]),
  "When each trip leaves the bridge": elements([10, "t3"], [12, "t2"]),
  "All who are on the bridge, at each change": elements([1, "t3"], [6, "t2"], [6, "t3"], [10, "t2"]),
  "Only the bridge's segments wake this query"(result) {
    expect(result.explain).toBe(true);
    expect(boxesOf(result.plan).at(-1).match).toMatchObject({ index: "column:1", keys: ["b1"] });
    spans([1, 6, 1], [6, 10, 2], [10, 12, 1])(result);
  },
  "A function and a condition": atFive(["a1", "D", false], ["a2", "B", false], ["b1", "F", true]),
  "Two aggregates": atFive(["Avenida", 32, 29], ["Bridge", 8, 405]),
  "An operator": atFive(["Bridge", 91]),
};

const examples = blocksOf("sql").map((text) => [/^-- (.*)/.exec(text)?.[1], text]);

test("every example has a check, and every check an example", () => {
  expect(examples.map(([title]) => title)).toEqual(Object.keys(CHECKS));
});

test.each(examples)("%s", (title, text) => CHECKS[title](run(text, catalog, MORNING)));

test("the plan of boxes and arrows", () => {
  const [plan] = blocksOf("json").map((text) => compileBoxes(JSON.parse(text), catalog));
  spans([4, 6, "Bridge", 1], [6, 10, "Bridge", 2], [10, 12, "Bridge", 1])(runCompiled(plan, catalog, MORNING));
});
