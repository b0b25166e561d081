import fc from "fast-check";
import { expect, test } from "vitest";
import { compile, CqlError } from "../../../backend/cql/compile.ts";
import { errorOf, TRAFFIC } from "./world.ts";
import { runs } from "../../support/chance.ts";

const doubling = Array.from({ length: 40 }, (_, n) => ({
  name: `v${n}`,
  cql: n === 0 ? "SELECT road FROM occupancy" : `SELECT * FROM v${n - 1} UNION ALL SELECT * FROM v${n - 1}`,
}));
const catalog = {
  ...TRAFFIC,
  views: [
    { name: "broken", cql: "SELECT\n  raod FROM occupancy" },
    { name: "hen", cql: "SELECT * FROM egg" },
    { name: "egg", cql: "SELECT * FROM hen" },
    ...doubling,
  ],
};

/** `§` marks the place. */
test.each([
  ["§", "is empty", "Try SELECT"],
  ["§SELCT * FROM trips", "Expected SELECT", "Did you mean SELECT?"],
  ["SELECT * §FORM trips", "Expected FROM", "Did you mean FROM?"],
  ["SELECT id FORM §trips", "Expected FROM", "Did you mean FROM?"],
  ["SELECT * FROM trips WEHRE §id = 'a'", "but found id", "Did you mean WHERE?"],
  ["SELECT id,\r\n  §FROM trips", "Expected a column", "Remove the comma"],
  ["SELECT 1§", "the query ends here", "FROM occupancy"],
  ["SELECT * FROM trips WHERE (id = 'a'§", 'Expected ")"', "still open"],
  ["SELECT * FROM trips WHERE id = §‘a’", "no meaning", "straight single quotes"],
  ["SELECT * FROM trips WHERE id = §'a", "never closed", "End it"],
  ["SELECT * FROM trips WHERE id = 'O'Neil§'", "never closed", "twice"],
  ["SELECT * FROM trips §/* so", "never closed", "*/"],
  ["SELECT * FROM trips WHERE id =§= 'a'", "Expected a value", "single ="],
  ["SELECT * FROM trips; §SELECT 1", "the end of the query", "one query at a time"],
  ["§DELETE FROM trips", "Expected SELECT", "only reads"],
  ["SELECT §order FROM trips", "but found order", '"order"'],
  ["SELECT * FROM trips §RIGHT JOIN zones ON true", "but found RIGHT", "LEFT JOIN"],
  ["SELECT * FROM trips JOIN zones§", "Expected ON", "CROSS JOIN"],
  ["SELECT id FROM trips GROUP BY id §WHERE true", "but found WHERE", "in this order"],
  ["SELECT * FROM reports [Range 5§]", "a unit of time", "minutes"],
  ["SELECT * FROM reports [Range 5 §minuts]", "a unit of time", "Did you mean minute"],
  ["SELECT * FROM reports [Range §0 s]", "whole number of milliseconds", "[Now]"],
  ["SELECT * FROM reports [Rows §1.5]", "whole number", undefined],
  ["SELECT * FROM reports Range §5 minutes", "but found 5", "square brackets"],
  ["SELECT * FROM reports Sample(§200)", "at most 100", undefined],
  ["SELECT * FROM occupancy §[Range 5 minutes]", "is a relation", "Istream(occupancy)"],
  ["SELECT * FROM §ocupancy", "no source or view", "Did you mean occupancy?"],
  ["SELECT * FROM §__proto__", "no source or view", "There are occupancy"],
  ["SELECT §depart_at FROM trips", "no column depart_at", "Did you mean departAt?"],
  ["SELECT §toString FROM trips", "no column", "The columns are id"],
  ["SELECT §x.id FROM trips t", "no x in FROM", "FROM has t"],
  ["SELECT * FROM occupancy WHERE road = §Avenida", "no column", "write 'Avenida'"],
  ["SELECT * FROM occupancy WHERE road = Rua §Nova", "but found Nova", "single quotes"],
  ["SELECT kmh * 2 AS twice FROM speeds WHERE §twice > 1", "no column", "before the select list"],
  ["SELECT §road FROM occupancy, speeds", "More than one source", "occupancy.road or speeds.road"],
  ["SELECT * FROM trips, §trips", "twice", "AS"],
  ["SELECT §road, count(*) FROM occupancy", "neither grouped", "Add GROUP BY road"],
  ["SELECT road FROM occupancy WHERE §count(*) > 1", "cannot have the aggregate", "HAVING"],
  ["SELECT max(§count(*)) FROM occupancy", "cannot have the aggregate", "subquery"],
  ["SELECT count(*) FROM occupancy GROUP BY §1", "cannot have an aggregate", "other columns"],
  ["SELECT road FROM occupancy ORDER BY §2", "not a column of the select list", "1 to 1"],
  ["SELECT road FROM occupancy ORDER BY §'road'", "puts nothing in order", "name of a column"],
  ['SELECT §"raod" FROM occupancy', "no column raod", "Did you mean road?"],
  [`SELECT * FROM occupancy WHERE §"raod" = 'Avenida'`, "no column raod", "Did you mean road?"],
  ["SELECT §date_trunc('hours', departAt) FROM trips", "date_trunc takes", undefined],
  ["SELECT DISTINCT road FROM occupancy ORDER BY §trip", "only what is selected", "select list"],
  ["SELECT §cuont(*) FROM occupancy", "no function", "Did you mean count?"],
  ["SELECT §constructor(1) FROM occupancy", "no function", undefined],
  ["SELECT * FROM trips WHERE departAt > §now()", "no function", "needs no clock"],
  ["SELECT §sum(road) FROM occupancy", "needs number, not road (text)", "CAST"],
  ["SELECT §round(road) FROM occupancy", "cannot take road (text)", "(number) or (number, number)"],
  ['SELECT * FROM speeds WHERE kmh §> "kph"', "one type", "Double quotes give text"],
  ["SELECT road §+ 'x' FROM speeds", "cannot take", "||"],
  ["SELECT * FROM speeds WHERE §kmh", "needs a condition", "Compare it"],
  ["SELECT * FROM trips WHERE vehicle §= NULL", "never true", "IS NULL"],
  ["SELECT * FROM trips WHERE departAt §> '2026-03-02T08:00'", "no offset from UTC", "hour("],
  ["SELECT * FROM trips WHERE start §= destination", "cannot compare", "ST_Intersects"],
  ["SELECT count(*) FROM vehicles GROUP BY §position", "which moves", "trip"],
  ["SELECT §ST_DWithin(position, ST_Point(0, 0), 1) FROM vehicles", "a condition of its own", "WHERE"],
  [
    "SELECT * FROM vehicles WHERE trip = 'a' OR §ST_DWithin(position, ST_Point(0, 0), 1)",
    "a condition of its own",
    "UNION",
  ],
  ["SELECT id FROM trips §UNION SELECT * FROM zones", "1 and 2 columns", "NULL"],
  ["SELECT * FROM trips WHERE id §IN (SELECT * FROM occupancy)", "one column, not 3", "EXISTS"],
  ["SELECT * FROM trips t WHERE EXISTS (SELECT t.§id FROM zones)", "outer query", "WHERE"],
  [
    "SELECT * FROM trips WHERE EXISTS (SELECT * FROM occupancy WHERE trip = id §LIMIT 1)",
    "cannot have LIMIT",
    "aggregate",
  ],
  ["SELECT * FROM trips WHERE 1 < (SELECT count(*) FROM occupancy WHERE trip §< id)", "only by =", "Join"],
  ["SELECT * FROM\n§broken", "In the view broken, at line 2, column 3: There is no column raod", "Did you mean road?"],
  ["SELECT * FROM §hen", "hen → egg → hen", undefined],
  ["SELECT * FROM §v39", "too large", "counts in full"],
])("%s", (marked, message, suggestion) => {
  const lines = marked.split("§")[0].split("\n");
  const error = errorOf(() => compile(marked.replace("§", ""), catalog));
  expect(error).toBeInstanceOf(CqlError);
  expect({ ...error, message: error.message }).toMatchObject({
    message: expect.stringContaining(message),
    line: lines.length,
    column: lines.at(-1).length + 1,
    suggestion: suggestion && expect.stringContaining(suggestion),
  });
});

const leftJoins = Array.from({ length: 30 }, (_, n) => `LEFT JOIN zones z${n} ON z${n}.name = id`).join(" ");

test.each([
  ["text", `SELECT '${"x".repeat(100_000)}' FROM trips`, "may have 100000"],
  ["brackets", `SELECT ${"(".repeat(20_000)}`, "nested more than 40"],
  ["subqueries", "SELECT * FROM (".repeat(5000), "nested more than 40"],
  ["operators in FROM", `SELECT * FROM ${"f(".repeat(20_000)}`, "nested more than 40"],
  ["sums", `SELECT 1${"+1".repeat(20_000)} FROM trips`, "200 operators deep"],
  ["negations", `SELECT * FROM trips WHERE ${"NOT ".repeat(20_000)} true`, "200 operators deep"],
  ["unions", Array(3000).fill("SELECT id FROM trips").join(" UNION "), "too large"],
  ["columns", `SELECT ${Array(100).fill("*")} FROM trips`, "500 columns"],
  ["outer joins", `SELECT * FROM trips ${leftJoins}`, "too large"],
  [
    "texts that grow",
    `SELECT ${"replace(".repeat(9)}'a'${", 'a', 'aaaaaaaaaa')".repeat(9)} FROM trips`,
    "over 100000 characters",
  ],
])("there is a limit to %s", (_, text, message) => {
  const error = errorOf(() => compile(text, catalog));
  expect(error).toBeInstanceOf(CqlError);
  expect(error.message).toContain(message);
});

test("long lists, and expressions that would double with each view, are within the limits", () => {
  const ids = Array.from({ length: 5000 }, (_, n) => `'s${n}'`);
  expect(compile(`SELECT * FROM occupancy WHERE segment IN (${ids})`, catalog).plan.match.keys).toHaveLength(5000);
  const steps = Array.from({ length: 60 }, (_, n) => `w${n + 1} AS (SELECT x + x AS x FROM w${n})`);
  const { plan } = compile(`WITH w0 AS (SELECT kmh AS x FROM speeds), ${steps} SELECT x FROM w60 WHERE x > 0`, catalog);
  expect(plan.signature.length).toBeLessThan(5000);
});

test("a mangled query gives a plan, or an error with a place in the text", () => {
  const queries = [
    "SELECT Istream ( o . road , count ( DISTINCT trip ) AS n ) FROM occupancy o LEFT JOIN segments s ON s . id = segment WHERE lanes BETWEEN 1 AND 2 GROUP BY 1 HAVING n > 1 ORDER BY n DESC LIMIT 3",
    "WITH w AS ( SELECT * FROM reports [ Partition By trip Rows 2 ] 10 % Sample ) SELECT CASE kind WHEN 'a' THEN at + 5 minutes END FROM w UNION SELECT NULL FROM Dstream ( zones ) [ Range 1 day Slide 1 hour ]",
    "SELECT trip , ( SELECT max ( kmh ) FROM speeds ) FROM vehicles v WHERE NOT EXISTS ( SELECT * FROM zones WHERE ST_DWithin ( position , geometry , 5 ) ) AND trip NOT IN ( SELECT id FROM trips )",
    "SELECT CAST ( kmh AS text ) || road , coalesce ( - delayS , 0 ) FROM speeds WHERE road LIKE 'a%' OR kmh IN ( 1 , 2 ) AND NULL IS NULL ;",
  ].map((text) => text.split(" "));
  const word = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom(...new Set(queries.flat())) },
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.array(word, { maxLength: 2 })), {
    minLength: 1,
    maxLength: 2,
  });
  let accepted = 0;
  const property = fc.property(fc.constantFrom(...queries), edits, (words, edits) => {
    const text = edits.reduce((so, [at, cut, added]) => so.toSpliced(at % so.length, cut, ...added), words).join(" ");
    try {
      compile(text, catalog);
      accepted++;
    } catch (error) {
      if (!(error instanceof CqlError)) throw error;
      // No routine here throws, so an error with a cause would be a fault of the compiler's own.
      expect(error.cause, text).toBeUndefined();
      expect(error.line >= 1 && error.column >= 1 && error.column <= text.length + 1, text).toBe(true);
    }
  });
  fc.assert(property, { numRuns: runs(1000) });
  expect(accepted).toBeGreaterThan(10);
});
