import { describe, expect, test } from "vitest";
import { compile } from "../../../backend/cql/compile.ts";
import { lookBackOf } from "../../../backend/stream/runtime/box.ts";
import { motion, point, run, shapeOf, source, TRAFFIC } from "./world.ts";

describe("values", () => {
  const catalog = {
    sources: [source("relation", "one", "n number, nothing number, word, t time")],
    timeZone: "Europe/Lisbon",
  };
  // Clocks in Lisbon went forward at 01:00 that Sunday.
  const data = { one: [[0, 1, 7, null, "Camões 🚗", Date.parse("2026-03-29T23:30:15Z")]] };
  const time = Date.parse;

  test.each([
    ["1 + 2 * 3 - -n % 4", 10],
    ["n / 2", 3.5],
    ["n / 0", null],
    ["0 * -n", 0],
    ["round(1.005, 2) || ' ' || round(-2.5) || ' ' || round(1250, -2)", "1.01 -3 1300"],
    ["sqrt(-n)", null],
    ["nothing > 1 OR n = 7", true],
    ["nothing > 1 AND n = 7", null],
    ["NOT nothing > 1 AND n != 7", false],
    ["n IN (1, NULL)", null],
    ["n NOT IN (1, n - 1)", true],
    ["n BETWEEN nothing AND 3", false],
    ["n NOT BETWEEN 1 AND 7", false],
    ["nothing > 1 IS NOT TRUE", true],
    ["nothing IS DISTINCT FROM NULL", false],
    ["CASE nothing WHEN nothing THEN 1 ELSE 2 END", 2],
    ["CASE WHEN n > 9 THEN 'big' END", null],
    ["coalesce(nothing, nullif(n, 7), greatest(nothing, 2, least(n, 3)))", 3],
    ["length(word) || substring(word, 8) || substring(word, 0, 3) || strpos(word, 'õ')", "8🚗Ca4"],
    ["replace(word, 'a', '$&')", "C$&mões 🚗"],
    ["word LIKE 'C_m%s _'", true],
    ["word LIKE 'cam%'", false],
    ["word ILIKE 'CAMO\u0303ES%'", true],
    ["'5% (a.b)' LIKE '_\\% (a.b)' AND '55' NOT LIKE '5\\%' AND '' LIKE '%%'", true],
    [`'${"a".repeat(3000)}' LIKE '${"%a".repeat(40)}b'`, false],
    ["CAST(' 1e2 ' AS number) + CAST(n > 1 AS number)", 101],
    ["CAST('0x10' AS number)", null],
    ["CAST(t AS text)", "2026-03-29T23:30:15.000Z"],
    ["1.1 hours + 5min + INTERVAL '2' SECOND + INTERVAL '3 ms' + INTERVAL 1 day", 90_662_003],
    ["t - TIMESTAMP '2026-03-30 00:30+01:00'", 15_000],
    ["t + 1e300", null],
    [
      "year(t) || '-' || month(t) || '-' || day(t) || ' ' || weekday(t) || ' ' || hour(t) || ':' || minute(t) || ':' || second(t)",
      "2026-3-30 1 0:30:15",
    ],
    ["date_trunc('day', t)", time("2026-03-29T23:00Z")],
    ["date_trunc('day', t - 2 hours)", time("2026-03-29T00:00Z")],
    ["date_trunc('week', t - 2 hours)", time("2026-03-23T00:00Z")],
    ["date_trunc('Month', t)", time("2026-03-01T00:00Z")],
    ["time_bucket(20 minutes, t)", time("2026-03-29T23:20Z")],
    ["'process.exit(1)' || '${n}'", "process.exit(1)${n}"],
  ])("value %#", (expression, value) => {
    expect(run(`SELECT ${expression} FROM one`, catalog, data).at(0), expression).toEqual([[value]]);
  });
});

describe("names", () => {
  const words =
    "start end at position class count rows day time value status range limit left sample first desc cast interval timestamp min s __proto__ constructor größe".split(
      " ",
    );
  test.each(words)("a column may be called %s", (word) => {
    const catalog = { sources: [source("stream", "t", `${word} number`)] };
    const text = `SELECT ${word}, CASE WHEN t.${word} > 0 THEN ${word} END AS "select", max(${word}) FROM t [Partition By ${word} Rows 1]
      WHERE ${word} IN (1, 2) GROUP BY ${word} ORDER BY ${word} DESC LIMIT 1`;
    const result = run(text, catalog, {
      t: [
        [0, 1],
        [0, 2],
        [0, 3],
      ],
    });
    expect([result.names, result.at(0)]).toEqual([[word, "select", "max"], [[2, 2, 2]]]);
  });

  test("case, quotes, comments, a byte order mark and a semicolon", () => {
    const text = '\ufeff/* a\r\nb */ sElEcT O."ROAD",\u00a0`trip` "the ""trip""" -- c\r\nFROM Occupancy AS o;\r\n';
    expect(compile(text, TRAFFIC).columns.map(({ name }) => name)).toEqual(["road", 'the "trip"']);
  });

  test("default names are distinct", () => {
    const { columns } = compile(
      "SELECT road, road, 1 AS road_2, COUNT(*), count(trip), 1 + 1, Upper(road) FROM occupancy GROUP BY 1",
      TRAFFIC,
    );
    expect(columns.map(({ name }) => name)).toEqual([
      "road",
      "road_3",
      "road_2",
      "count",
      "count_2",
      "column6",
      "upper",
    ]);
  });

  test("text takes the source's spelling, also through a view", () => {
    const spell = (name, column, text) => (name === "occupancy" && column === "road" ? text.toUpperCase() : text);
    const catalog = {
      ...TRAFFIC,
      spell,
      views: [
        { name: "inner_", cql: "SELECT road AS street, trip FROM occupancy;" },
        { name: "Streets", cql: "SELECT * FROM inner_" },
      ],
    };
    const result = run("SELECT trip FROM streets WHERE street IN ('a', 'b') AND 'a' = street AND trip = 't'", catalog, {
      occupancy: [[0, 1, "t", "s", "A"]],
    });
    expect([result.at(0), result.views]).toEqual([[["t"]], ["Streets", "inner_"]]);
  });
});

describe("relations", () => {
  const catalog = { sources: [source("relation", "r", "k, v number"), source("relation", "q", "k, v number")] };
  const data = {
    r: [
      [0, 9, "a", 1],
      [0, 9, "a", 2],
      [0, 9, "b", null],
      [0, 9, null, 3],
      [0, 9, "null", 4],
    ],
    q: [
      [0, 9, "a", 1],
      [0, 9, "a", 5],
      [0, 9, "b", 2],
    ],
  };
  test.each([
    [
      "SELECT k, count(v), sum(v) FROM r GROUP BY k ORDER BY k",
      [
        ["a", 2, 3],
        ["b", 0, null],
        ["null", 1, 4],
        [null, 1, 3],
      ],
    ],
    ["SELECT k FROM r ORDER BY v DESC", [["null"], [null], ["a"], ["a"], ["b"]]],
    ["SELECT v FROM r ORDER BY v NULLS FIRST LIMIT 2 OFFSET 1", [[1], [2]]],
    ["SELECT v FROM r LIMIT 0", []],
    ["SELECT -v AS v FROM q ORDER BY v LIMIT 1", [[-5]]],
    [
      "SELECT v % 2 + 1, count(*) FROM q GROUP BY v % 2",
      [
        [1, 1],
        [2, 2],
      ],
    ],
    ["SELECT k, sum(v) AS v FROM q GROUP BY k HAVING v > 5 AND max(v) = 5", [["a", 6]]],
    ["SELECT count(*) AS v FROM q GROUP BY v HAVING v = 5", [[1]]],
    ['SELECT "x" AS tag, "V" FROM q WHERE "k" = "b"', [["x", 2]]],
    ["SELECT k FROM q GROUP BY k ORDER BY sum(v) LIMIT 1", [["b"]]],
    ["SELECT v FROM r UNION SELECT v FROM q ORDER BY 1 DESC LIMIT 2", [[5], [4]]],
    [
      "SELECT k, NULL FROM q WHERE v = 2 UNION ALL (SELECT NULL, v FROM q ORDER BY v LIMIT 1)",
      [
        ["b", null],
        [null, 1],
      ],
    ],
    ["SELECT q.*, r.v FROM r CROSS JOIN q WHERE r.v > q.v + 2", [["a", 1, 4]]],
    ["SELECT * FROM r JOIN q USING (k, v)", [["a", 1]]],
    ["SELECT v FROM q WHERE v NOT IN (SELECT v FROM r)", []],
    [
      "SELECT v, v IN (SELECT v FROM r) FROM q WHERE k = 'a'",
      [
        [1, true],
        [5, null],
      ],
    ],
    ["SELECT v FROM r WHERE EXISTS (SELECT 1 FROM q WHERE q.k = r.k HAVING count(*) > 1)", [[1], [2]]],
    ["SELECT k FROM q GROUP BY k HAVING max(v) IN (SELECT v FROM r)", [["b"]]],
    [
      "SELECT v IN (SELECT v FROM r WHERE v > 0) AS known, count(*) FROM q GROUP BY known",
      [
        [false, 1],
        [true, 2],
      ],
    ],
    [
      "SELECT DISTINCT (SELECT v FROM q WHERE k = 'b'), (SELECT v FROM q), (SELECT count(*) FROM q WHERE v > 9) FROM r",
      [[2, null, 0]],
    ],
    ["WITH r AS (SELECT v + 1 AS v FROM r), s AS (SELECT max(v) FROM r) SELECT max FROM s", [[5]]],
  ])("%s", (text, rows) => expect(run(text, catalog, data).at(0)).toEqual(rows));

  test("sums are exact in groups that keep their rows too", () => {
    const sums = {
      r: [
        [0, 9, "a", 0.1],
        [0, 5, "a", 1e16],
        [0, 9, "a", 0.5],
      ],
    };
    expect(run("SELECT sum(v), min(v) FROM r", catalog, sums).at(6)).toEqual([[0.6, 0.1]]);
  });
});

describe("streams", () => {
  test.each([
    ["SELECT trip FROM reports WHERE laterS > 0", "stream", "project(filter(reports))", 0],
    ["SELECT Istream(*) FROM reports", "stream", "reports", 0],
    ["SELECT * FROM reports UNION ALL SELECT * FROM reports", "stream", "union(reports, reports)", 0],
    [
      "SELECT * FROM segments, reports WHERE ST_DWithin(position, geometry, 5)",
      "stream",
      "project(lookup(reports))",
      0,
    ],
    ["SELECT DISTINCT * FROM reports", "stream", "istream(distinct(window(reports)))", Infinity],
    ["SELECT count(*) FROM reports", "relation", "tally(window(reports))", Infinity],
    ["SELECT * FROM reports [Range Unbounded]", "relation", "window(reports)", Infinity],
    ["SELECT * FROM reports [Now]", "relation", "reports", 0],
    ["SELECT * FROM reports [Rows 5] AS r Sample(1)", "relation", "window(sample(reports))", Infinity],
    ["SELECT * FROM reports [Range 10 s Slide 2 s]", "relation", "window(reports)", 12_000],
    ["SELECT * FROM Dstream(zones) [Range 1 second]", "relation", "window(dstream(zones))", 1001],
    ["Rstream(zones)", "stream", "rstream(zones)", 1],
    ["Istream(Dstream(zones) [Range 1 s])", "stream", "istream(window(dstream(zones)))", 1002],
  ])("%s", (text, kind, shape, lookBackMs) => {
    const compiled = compile(text, TRAFFIC);
    expect([compiled.kind, shapeOf(compiled.plan), lookBackOf(compiled.plan)]).toEqual([kind, shape, lookBackMs]);
  });

  test("a join of two streams gives an element when the later of a pair comes, equal ones included", () => {
    const catalog = { sources: [source("stream", "a", "k"), source("stream", "b", "k")] };
    const data = {
      a: [
        [1, "x"],
        [9, "x"],
        [2, "y"],
      ],
      b: [
        [5, "x"],
        [6, "x"],
      ],
    };
    expect(run("SELECT k FROM a JOIN b USING (k)", catalog, data).elements).toEqual([
      [5, "x"],
      [6, "x"],
      [9, "x"],
      [9, "x"],
    ]);
  });
});

describe("things that move", () => {
  const data = {
    vehicles: [
      [0, 100, "t1", "v1", motion(0)],
      [0, 100, "t2", "v2", motion(28)],
      [0, 100, "t3", "v3", null],
    ],
    zones: [
      [0, 200, "mid", point(30)],
      [0, 200, "far", point(34)],
    ],
  };
  const IN_A_ZONE = "EXISTS (SELECT * FROM zones WHERE ST_DWithin(position, geometry, 3))";
  test.each([
    [
      "WHERE ST_DWithin(position, ST_Point(30, 0), 3)",
      [
        [0, 6, "t2"],
        [27, 34, "t1"],
      ],
    ],
    [
      "WHERE NOT (ST_DWithin(position, ST_Point(30, 0), 3) OR trip = 't2')",
      [
        [0, 27, "t1"],
        [34, 100, "t1"],
      ],
    ],
    [
      "JOIN zones ON ST_DWithin(geometry, position, 3) WHERE name = 'far'",
      [
        [3, 10, "t2"],
        [31, 38, "t1"],
      ],
    ],
    [
      "WHERE ST_DWithin(position, (SELECT geometry FROM zones WHERE name = 'far'), 3)",
      [
        [3, 10, "t2"],
        [31, 38, "t1"],
      ],
    ],
    [
      `WHERE ${IN_A_ZONE}`,
      [
        [0, 10, "t2"],
        [27, 38, "t1"],
      ],
    ],
    [
      `WHERE NOT ${IN_A_ZONE}`,
      [
        [0, 100, "t3"],
        [0, 27, "t1"],
        [10, 100, "t2"],
        [38, 100, "t1"],
      ],
    ],
  ])("%s", (rest, spans) => expect(run(`SELECT trip FROM vehicles ${rest}`, TRAFFIC, data).spans).toEqual(spans));

  test("a motion can be carried into a stream", () => {
    const { elements } = run(
      `SELECT trip, ST_At(position, CAST(5 AS time)) FROM Istream(SELECT * FROM vehicles WHERE ${IN_A_ZONE})`,
      TRAFFIC,
      data,
    );
    expect(elements).toEqual([
      [0, "t2", point(33)],
      [27, "t1", point(5)],
    ]);
  });
});
