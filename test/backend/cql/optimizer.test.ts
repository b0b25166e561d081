import { describe, expect, test, vi } from "vitest";
import { compile } from "../../../backend/cql/compile.ts";
import { boxesOf, identityOf, LINE_SPACE, point, run, SEGMENTS, shapeOf, source, TRAFFIC } from "./world.ts";

const planOf = (text, options = {}, catalog = TRAFFIC) => compile(text, catalog, options).plan;
const boxOf = (kind, plan) => boxesOf(plan).find((box) => box.kind === kind);

test.each([
  ["SELECT * FROM speeds WHERE 1 + 1 = 2 OR kmh > 3", "speeds"],
  [
    "SELECT y FROM (SELECT x + 1 AS y FROM (SELECT kmh * 2 AS x FROM speeds WHERE kmh > 1) WHERE x < 9)",
    "project(filter(speeds))",
  ],
  [
    "SELECT trip, kmh FROM occupancy o, speeds s WHERE o.segment = s.segment AND kmh < 9",
    "project(join(project(occupancy), project(filter(speeds))))",
  ],
  [
    "SELECT road, count(*) FROM occupancy GROUP BY road HAVING road = 'a' AND count(*) > 1",
    "filter(tally(filter(occupancy)))",
  ],
  ["SELECT road, n FROM (SELECT road, avg(kmh) AS n, max(kmh) FROM speeds GROUP BY road)", "tally(speeds)"],
  ["SELECT * FROM reports [Range 1 s] WHERE laterS > 0", "window(filter(reports))"],
  ["SELECT * FROM reports [Rows 9] WHERE laterS > 0", "filter(window(reports))"],
  ["SELECT * FROM Istream(zones) WHERE name = 'a'", "istream(filter(zones))"],
  ["SELECT * FROM (SELECT * FROM zones LIMIT 3) WHERE name = 'a'", "filter(top(zones))"],
  [
    "SELECT * FROM occupancy o LEFT JOIN speeds s ON o.segment = s.segment WHERE kmh < 9",
    "join(occupancy, filter(speeds))",
  ],
  ["SELECT * FROM occupancy WHERE segment NOT IN (SELECT id FROM segments WHERE lanes > 1)", "lookup(occupancy)"],
  [
    "SELECT * FROM vehicles WHERE EXISTS (SELECT 1 FROM zones WHERE name = 'a' AND ST_DWithin(position, geometry, 1))",
    "semi-join(vehicles, filter(zones))",
  ],
])("%s", (text, shape) => expect(shapeOf(planOf(text))).toBe(shape));

describe("sharing", () => {
  test("aliases, case and the order of conditions or of two sources make no difference", () => {
    const one =
      "SELECT count(*) AS n FROM occupancy o JOIN speeds s ON o.segment = s.segment WHERE kmh < 9 AND s.road IN ('a', 'b')";
    const other =
      "select COUNT(*) from SPEEDS x, occupancy where x.road in ('b', 'a') and x.segment = occupancy.segment and 4 + 5 > KMH";
    expect(identityOf(planOf(one))).toBe(identityOf(planOf(other)));
  });

  test("queries that differ in anything else are told apart", () => {
    const texts = [
      ...["'1'", "'null'", "'a\",\"b'", "'a', 'b'", "NULL"].map(
        (list) => `SELECT * FROM speeds WHERE road IN (${list})`,
      ),
      ...["kmh < delayS", "kmh > delayS", "kmh <= delayS"].map((test) => `SELECT * FROM speeds WHERE ${test}`),
      ...["1", "'1'", "count(kmh)", "count(DISTINCT kmh)", "min(kmh)", "max(kmh)"].map(
        (item) => `SELECT ${item} FROM speeds`,
      ),
      ...["kmh", "kmh DESC", "kmh NULLS FIRST", "delayS"].map((key) => `SELECT * FROM speeds ORDER BY ${key} LIMIT 1`),
      ...[1, 2].map((x) => `SELECT * FROM zones WHERE ST_DWithin(geometry, ST_Point(${x}, 0), 1)`),
      ...[1, 2].map((lanes) => `SELECT trip FROM occupancy JOIN segments ON id = segment WHERE lanes = ${lanes}`),
      ...["IN", "NOT IN"].map((test) => `SELECT * FROM occupancy WHERE segment ${test} (SELECT id FROM segments)`),
      ...["Rows 2", "Partition By trip Rows 2", "Range 2 s", "Range 2 s Slide 2 s"].map(
        (window) => `SELECT * FROM reports [${window}]`,
      ),
    ];
    expect(new Set(texts.map((text) => identityOf(planOf(text)))).size).toBe(texts.length);
  });

  test("equality with constants, and nearness to a constant place, can be indexed", () => {
    const { match } = planOf("SELECT * FROM speeds WHERE kmh < 9 AND (road = 'a' OR road IN ('b', NULL))");
    expect([match.index, match.keys, match.keysOf(["s", "c", 1, 1])]).toEqual(["column:1", ["a", "b"], ["c"]]);
    const near = (x, not = "") =>
      planOf(`SELECT * FROM zones WHERE ${not} ST_DWithin(geometry, ST_Point(${x}, 0), 5)`).match;
    expect([near(15).index, near(15).keys, near(15).keysOf(["z", point(22)])]).toEqual([near(95).index, [1], [1, 2]]);
    expect(near(15, "NOT")).toBeUndefined();
  });

  test("zone queries share one join, and each has an indexed filter above it", () => {
    const zone = (name, more = "") =>
      planOf(
        `SELECT count(*) FROM zones z JOIN vehicles v ON ST_DWithin(position, geometry, 0) WHERE z.name = '${name}' ${more}`,
      );
    expect(shapeOf(zone("a"))).toBe("tally(filter(during(join(vehicles, zones))))");
    expect(identityOf(boxOf("during", zone("a")))).toBe(identityOf(boxOf("during", zone("b"))));
    expect(boxOf("filter", zone("b")).match).toMatchObject({ index: "column:3", keys: ["b"] });
    expect(shapeOf(zone("a", "AND trip = 't'"))).toBe("tally(during(join(filter(vehicles), filter(zones))))");
  });

  test("one vehicle is picked before it is joined with all the others", () => {
    const text =
      "SELECT b.trip FROM vehicles a, vehicles b WHERE a.vehicle = 'ambulance' AND ST_DWithin(a.position, b.position, 9)";
    expect(shapeOf(planOf(text))).toBe("project(during(join(filter(vehicles), vehicles)))");
  });
});

describe("indexes", () => {
  const watched = () => {
    const [near] = LINE_SPACE.functions.slice(-1);
    const spies = { call: vi.fn(near.call), keysOf: vi.fn(near.nearness.keysOf), constant: vi.fn(() => [...SEGMENTS]) };
    const functions = LINE_SPACE.functions.with(-1, {
      ...near,
      call: spies.call,
      nearness: { ...near.nearness, keysOf: spies.keysOf },
    });
    const sources = TRAFFIC.sources.map((source) =>
      source.constant ? { ...source, constant: spies.constant } : source,
    );
    return { ...spies, catalog: { sources, libraries: [{ functions }] } };
  };

  test("a condition on segments becomes their ids, through an index that is made once", () => {
    const { catalog, call, keysOf, constant } = watched();
    const around = (x) =>
      planOf(
        `SELECT trip FROM segments JOIN occupancy ON segment = id WHERE ST_DWithin(geometry, ST_Point(${x}, 0), 2)`,
        {},
        catalog,
      );
    const lookups = [21, 41].map((x) => boxOf("lookup", around(x)));
    expect(lookups.map(({ match }) => [match.index, match.keys])).toEqual([
      ["column:1", ["a2"]],
      ["column:1", ["b1"]],
    ]);
    expect(lookups[0].make().size).toBeUndefined();
    expect(constant).toHaveBeenCalledTimes(1);
    expect(call).toHaveBeenCalledTimes(2);
    expect(keysOf.mock.calls.filter(([argument]) => argument === 0)).toHaveLength(SEGMENTS.length);
  });

  test("a join of fixed places compares only neighbours", () => {
    const { catalog, call } = watched();
    const zones = Array.from({ length: 50 }, (_, n) => [0, 1, `z${n}`, point(n * 100 + 5)]);
    expect(
      run("SELECT count(*) FROM zones a, zones b WHERE ST_DWithin(a.geometry, b.geometry, 1)", catalog, { zones }).at(
        0,
      ),
    ).toEqual([[50]]);
    expect(call).toHaveBeenCalledTimes(50);
  });
});

describe("order", () => {
  const condition = (name, more) => ({ name, parameters: ["number"], returns: "boolean", call: () => true, ...more });
  const functions = [
    condition("dear", { cost: 100, selectivity: 0.1 }),
    condition("cheap", { cost: 1, selectivity: 0.5 }),
    condition("unknown"),
  ];
  const catalog = {
    sources: ["a", "b", "c"].map((name) => source("relation", name, "x number, y number")),
    libraries: [{ functions }],
  };

  test("conditions go by declared cost and selectivity, and the notes say so", () => {
    const { plan, notes } = compile("SELECT * FROM a WHERE dear(x) AND cheap(x)", catalog);
    expect(plan.label).toBe("cheap(x) AND dear(x)");
    expect(notes).toEqual([
      "cheap(x) is tested first, since it drops the most for its cost: it passes 50% of rows (declared) at 1 µs each.",
    ]);
  });

  test("what is not declared goes by what was measured, and the box stays the same one", () => {
    const text = "SELECT * FROM a WHERE unknown(x) AND cheap(x)";
    const { signature } = planOf("SELECT * FROM a WHERE unknown(x)", {}, catalog);
    const measured = { rates: new Map(), boxes: new Map([[signature, { cost: 0.1, selectivity: 0.01, rows: 500 }]]) };
    const [before, after] = [planOf(text, {}, catalog), planOf(text, { measured }, catalog)];
    expect([before.label, after.label]).toEqual(["cheap(x) AND unknown(x)", "unknown(x) AND cheap(x)"]);
    expect(after.signature).toBe(before.signature);
  });

  const JOINS = "SELECT * FROM a, c, b WHERE a.x = b.x AND b.y = c.y";
  const withRates = (text, rates) =>
    shapeOf(planOf(text, { measured: { rates: new Map(Object.entries(rates)), boxes: new Map() } }, catalog));

  test("joins begin with the quietest source, and avoid pairing all with all", () => {
    expect(withRates(JOINS, { a: 1, b: 100, c: 10 })).toBe("project(join(a, b, c))");
    expect(withRates(JOINS, { a: 10, b: 100, c: 1 })).toBe("project(join(c, b, a))");
  });

  test("below a sample, measurements change nothing", () => {
    const text = `SELECT * FROM (${JOINS}) Sample(10)`;
    expect(withRates(text, { a: 1, b: 100, c: 10 })).toBe(withRates(text, { a: 10, b: 100, c: 1 }));
  });
});
