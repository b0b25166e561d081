import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compile } from "../../../backend/cql/compile.ts";
import { changesBetween, gaps, HistoryTable, merged } from "../../../backend/stream/index.ts";
import { circuitOf, run, TRAFFIC } from "../cql/world.ts";
import { drawBorough, START } from "./places.ts";

//   . p   q r   s
//   .   1     2
//   A---B---C---D
//   |   3   | 4 |
//   | t   u |v  |w
//   |       |   |
//   E---F---G---H
//   .      k    x
const borough = await drawBorough([11.96, 57.7]);
const { book, library, motionOf, nearness, point, polygon, position, report } = borough;
const catalog = { ...TRAFFIC, libraries: [library] };
const page = readFileSync(new URL("../../../docs/reference/cql.md", import.meta.url), "utf8");
const [manual] = /^## Space\n[^]*?(?=^## )/m.exec(page);
const examples = [...manual.matchAll(/```sql\n([^`]+)```/g)].map(([, text]) => text);
const secondsOf = (time) => Math.round((time - START) / 1000);

describe("the manual", () => {
  const routes = { ambulance: "AD", oncoming: "DA", parallel: "EG", roundabout: "AEGC" };
  const trips = Object.entries(routes).map(([id, letters]) => ({ ...book(letters, 0, { id }), letters }));
  const data = {
    vehicles: trips.map((trip) => {
      const { id, plan } = trip;
      return [plan.departAt, plan.arriveAt, id, id === "ambulance" ? id : null, motionOf(trip)];
    }),
    trips: trips.map(({ id, letters, plan: { departAt, arriveAt, distanceM } }) => {
      const ends = [point(letters[0]), point(letters.at(-1))];
      return [START, Infinity, id, null, "driving", "shortest", 1, "declared", departAt, arriveAt, distanceM, ...ends];
    }),
    zones: [[0, Infinity, "School", polygon("pqut")]],
  };
  const spans = ({ spans }) =>
    spans
      .flatMap(([start, end, ...values]) =>
        end - start > 100 ? `${secondsOf(start)}-${secondsOf(end)} ${values.join(" ")}` : [],
      )
      .sort();
  const elements = ({ elements }) =>
    elements.map(([time, ...values]) => `${secondsOf(time)} ${values.join(" ")}`).sort();
  const rows = ({ at }) => at(START).map((values) => values.join(" "));
  const ANSWERS = [
    ["near the ambulance", spans, ["0-14 roundabout", "50-70 oncoming"]],
    ["near it by road", spans, ["0-25 roundabout", "0-5 parallel", "35-85 oncoming", "75-80 parallel"]],
    ["in each zone", spans, ["20-100 School 1"]],
    ["entering", elements, ["20 ambulance School", "60 oncoming School"]],
    ["leaving", elements, ["100 oncoming School", "60 ambulance School"]],
    ["crossing", elements, ["60 ambulance", "60 oncoming"]],
    ["nearest", rows, ["ambulance", "roundabout", "parallel"]],
    ["detours", rows, ["roundabout High Street"]],
  ];

  test("has an answer here for each example, and names every function", () => {
    expect(examples).toHaveLength(ANSWERS.length);
    expect(library.functions.filter(({ name }) => !manual.includes(`\`${name}(`))).toEqual([]);
  });

  test.each(ANSWERS.map((answer, index) => [...answer, examples[index]]))(
    "is right about: %s",
    (_, read, expected, text) => {
      expect(read(run(text, catalog, data))).toEqual(expected);
    },
  );
});

/** Runs a query while trips are booked and revised. A revision's row takes over at its CTI, as in the service. */
function follow(text, zones = []) {
  const { circuit, sources } = circuitOf(compile(text, catalog).plan);
  const output = new HistoryTable();
  const push = (source, events) =>
    sources.includes(source) && output.fold(circuit.push(events, sources.indexOf(source)));
  push(
    "zones",
    zones.map((zone, id) => ({ kind: "insert", id: `${id}`, start: 0, end: Infinity, payload: [`${id}`, zone] })),
  );
  let rows = [];
  return {
    rows: () => rows,
    take(trip, ctiS = 0) {
      const cti = START + ctiS * 1000;
      const { id, revision, plan, controls } = trip;
      const payload = [id, controls.vehicle?.id ?? null, motionOf(trip)];
      const next = [
        ...rows.map((row) => (row.payload[0] === id ? { ...row, end: Math.min(row.end, cti) } : row)),
        { id: `${id}.${revision}`, start: Math.max(cti, plan.departAt), end: plan.arriveAt, payload },
      ].filter(({ start, end }) => start < end);
      for (const source of sources) push(source, [{ kind: "cti", time: cti }]);
      push("vehicles", changesBetween(rows, next));
      rows = next;
    },
    timesOf: (id) =>
      merged(output.rows.filter(({ payload }) => payload[0] === id).map(({ start, end }) => [start, end])),
  };
}

test("a meeting and an entry that were foretold are withdrawn when a vehicle turns off", () => {
  const [meeting, entering] = [follow(examples[0]), follow(examples[3], [polygon("pqut")])];
  const take = (...parts) =>
    [meeting, entering].map((query) => (query.take(...parts), query.timesOf("car").flat().map(secondsOf)));
  const car = book("DA", 0, { id: "car" });
  take(book("AD", 0, { id: "rescue", vehicle: { id: "ambulance" } }));
  expect(take(car)).toEqual([
    [50, 70],
    [60, 60],
  ]);
  expect(take(report(car, 10, { kind: "replan", destination: position("v") }, 5), 5)).toEqual([[], []]);
});

describe("under revisions, the answer is that of comparing all pairs", () => {
  const junction = fc.constantFrom(..."ABCDEFGHk");
  const bookings = fc.array(
    fc.tuple(fc.uniqueArray(junction, { minLength: 2, maxLength: 3 }), fc.nat(90), fc.boolean()),
    { minLength: 3, maxLength: 6 },
  );
  const reports = fc.array(fc.tuple(fc.nat(), fc.nat(40), fc.constantFrom("replan", "stopped", "progress"), junction), {
    maxLength: 5,
  });
  const zones = [polygon("pqut"), polygon("1w4"), polygon("pAExws", "1243")];
  const isAmbulance = ({ payload }) => payload[1] === "ambulance";
  const exists = (condition) =>
    `EXISTS (SELECT * FROM vehicles a WHERE a.vehicle = 'ambulance' AND a.trip <> v.trip AND ${condition})`;
  const near = (name, metres, turned) => (own, rows) =>
    rows
      .filter((row) => isAmbulance(row) && row.payload[0] !== own.payload[0])
      .flatMap((row) => {
        const pair = turned ? [row.payload[2], own.payload[2]] : [own.payload[2], row.payload[2]];
        return within(row, nearness(name, ...pair).during(...pair, metres));
      });
  const within = ({ start, end }, intervals) =>
    intervals.map(([from, to]) => [Math.max(from, start), Math.min(to, end)]).filter(([from, to]) => from < to);

  test.each([
    [`WHERE ${exists("ST_DWithin(v.position, a.position, 200)")}`, near("ST_DWithin", 200)],
    [`WHERE ${exists("ST_RoadDWithin(v.position, a.position, 450)")}`, near("ST_RoadDWithin", 450)],
    [`WHERE ${exists("ST_RoadDWithin(a.position, v.position, 450)")}`, near("ST_RoadDWithin", 450, true)],
    [
      `WHERE NOT ${exists("ST_DWithin(a.position, v.position, 90)")}`,
      (...parts) => gaps(merged(near("ST_DWithin", 90, true)(...parts))),
    ],
    [
      ", vehicles a WHERE a.vehicle = 'ambulance' AND a.trip <> v.trip AND ST_DWithin(v.position, a.position, 300)",
      near("ST_DWithin", 300),
    ],
    [
      "WHERE EXISTS (SELECT * FROM zones z WHERE ST_Contains(z.geometry, v.position))",
      ({ payload: [, , motion] }) => zones.flatMap((zone) => nearness("ST_Within", motion, zone).during(motion, zone)),
    ],
  ])("%s", (rest, naive) => {
    let found = 0;
    const property = fc.property(bookings, reports, (booked, reported) => {
      const query = follow(`SELECT v.trip FROM vehicles v ${rest}`, zones);
      const trips = booked.map(([route, leaveS, urgent], id) =>
        book(route.join(""), leaveS, { id: `t${id}`, vehicle: { id: urgent ? "ambulance" : "car" } }),
      );
      trips.forEach((trip) => query.take(trip));
      let ctiS = 0;
      for (const [pick, waitS, kind, where] of reported) {
        const index = pick % trips.length;
        const body = { kind, [kind === "replan" ? "destination" : "position"]: position(where) };
        ctiS += waitS;
        query.take((trips[index] = report(trips[index], ctiS + 15, body, ctiS)), ctiS);
      }
      for (const { id } of trips) {
        const own = query.rows().filter(({ payload }) => payload[0] === id);
        const expected = merged(own.flatMap((row) => within(row, naive(row, query.rows()))));
        expect(query.timesOf(id)).toEqual(expected);
        found += expected.length;
      }
    });
    fc.assert(property, { numRuns: 25 });
    expect(found).toBeGreaterThan(0);
  });
});
