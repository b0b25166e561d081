/**
 * Makes random queries together with what they mean: a function from the sources' rows and an instant to the bag of
 * tuples, by brute force and with no help from the compiler. Every table has two columns of numbers, a and b.
 */
import { byStart, lotOf } from "../../../backend/stream/index.ts";
import { LINE_SPACE, point, source } from "./world.ts";

const FIXED = [
  [0, 1],
  [1, 1],
  [1, 2],
  [2, null],
  [null, 3],
  [3, 0],
].map(([a, b], index) => [a, b, point(index * 7)]);

export const CATALOG = {
  sources: [
    source("relation", "r", "a number, b number"),
    source("relation", "q", "a number, b number"),
    source("stream", "s", "a number, b number"),
    source("stream", "u", "a number, b number"),
    source("relation", "movers", "a number, b number, p motion"),
    source("relation", "places", "a number, b number, p geometry"),
    source("relation", "fixed", "a number, b number, p geometry", { constant: () => FIXED }),
  ],
  libraries: [LINE_SPACE],
};

const strictly = (compute) => (x, y) => (x === null || y === null ? null : compute(x, y));
const not = (x) => (x === null ? null : !x);
const and = (x, y) => (x === false || y === false ? false : x === null || y === null ? null : true);
const or = (x, y) => not(and(not(x), not(y)));
const equal = strictly((x, y) => x === y);
const among = (x, values) => values.reduce((found, value) => or(found, equal(x, value)), false);
const json = (value) => JSON.stringify(value);
const unique = (rows) => [...new Map(rows.map((row) => [json(row), row])).values()];
const nullsLast = (x, y) => ((x ?? Infinity) === (y ?? Infinity) ? 0 : (x ?? Infinity) - (y ?? Infinity));
const upTo = (last, first = 0) => Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const ifAny = (compute) => (values) => (values.length > 0 ? compute(values) : null);

function without(rows, others) {
  const left = others.map(json);
  return rows.filter((row) => !left.includes(json(row)) || !left.splice(left.indexOf(json(row)), 1));
}

const AGGREGATES = [
  ["count(#)", (values) => values.length],
  ["count(DISTINCT #)", (values) => new Set(values).size],
  ["sum(#)", ifAny(total)],
  ["sum(DISTINCT #)", ifAny((values) => total([...new Set(values)]))],
  ["floor(avg(#))", ifAny((values) => Math.floor(total(values) / values.length))],
  ["min(#)", ifAny((values) => Math.min(...values))],
  ["max(#)", ifAny((values) => Math.max(...values))],
];

/** `below(n)` gives a random whole number under n. `tables` has each source's folded rows. */
export function randomQuery(below, tables) {
  const pick = (choices) => choices[below(choices.length)];
  const oneOf = (...makers) => pick(makers)();
  let aliases = 0;
  const alias = () => `t${++aliases}`;
  function table(sql, rowsAt) {
    const known = new Map();
    return { sql, at: (time) => known.get(time) ?? known.set(time, rowsAt(time)).get(time) };
  }
  const named = (name) =>
    table(name, (time) =>
      tables[name].filter(({ start, end }) => start <= time && time < end).map(({ payload }) => payload),
    );

  // An expression is evaluated on the tuples of its aliases, and the instant.
  const term = (sql, of) => ({ sql: `(${sql})`, of });
  const combined = (write, compute, ...parts) =>
    term(write(...parts.map(({ sql }) => sql)), (row) => compute(...parts.map(({ of }) => of(row))));
  const column = (name, index = below(2)) => term(`${name}.${"ab"[index]}`, (row) => row[name][index]);
  const literal = (value = below(4)) => term(value, () => value);

  function number(names, depth = 1) {
    const inner = () => number(names, depth - 1);
    if (depth === 0 || below(3) > 0) return column(pick(names));
    return oneOf(
      () => literal(),
      () =>
        combined(
          (x, y) => `${x} + ${y}`,
          strictly((x, y) => x + y),
          inner(),
          inner(),
        ),
      () =>
        combined(
          (x, y) => `coalesce(${x}, ${y})`,
          (x, y) => x ?? y,
          inner(),
          literal(),
        ),
      () =>
        combined(
          (c, x) => `CASE WHEN ${c} THEN ${x} END`,
          (c, x) => (c ? x : null),
          condition(names, 0),
          inner(),
        ),
    );
  }

  function condition(names, depth = 1) {
    const [value, inner] = [() => number(names, depth), () => condition(names, depth - 1)];
    const simple = [
      () => combined((x, y) => `${x} = ${y}`, equal, value(), literal()),
      () =>
        combined(
          (x, y) => `${x} <= ${y}`,
          strictly((x, y) => x <= y),
          value(),
          value(),
        ),
      () =>
        combined(
          (x, y) => `${x} > ${y}`,
          strictly((x, y) => x > y),
          value(),
          literal(below(2)),
        ),
      () =>
        combined(
          (x, y) => `${x} <> ${y}`,
          (x, y) => not(equal(x, y)),
          value(),
          literal(),
        ),
      () =>
        combined(
          (x) => `${x} IN (0, 1, 2)`,
          (x) => among(x, [0, 1, 2]),
          value(),
        ),
      () =>
        combined(
          (x) => `${x} IS NULL`,
          (x) => x === null,
          value(),
        ),
    ];
    if (depth === 0 || below(2) > 0) return oneOf(...simple);
    return oneOf(
      () => combined((x) => `NOT ${x}`, not, inner()),
      () => combined((x, y) => `${x} AND ${y}`, and, inner(), inner()),
      () => combined((x, y) => `${x} OR ${y}`, or, inner(), inner()),
    );
  }

  const both = (...parts) => parts.reduce((x, y) => combined((x, y) => `${x} AND ${y}`, and, x, y));
  const tie = (one, other) => combined((x, y) => `${x} = ${y}`, equal, column(one), column(other));
  const link = (names, other) =>
    oneOf(
      () => tie(pick(names), other),
      () => both(tie(pick(names), other), condition([...names, other])),
      () => condition([...names, other]),
    );
  const maybeNot = (test) => (below(2) ? test : { sql: `NOT ${test.sql}`, of: (row) => not(test.of(row)) });
  const passing = (input, name, test, row) =>
    input.at(row.time).filter((tuple) => test.of({ ...row, [name]: tuple }) === true);

  function subqueryTest(names, depth) {
    const [input, name, operand] = [relation(depth), alias(), number(names)];
    const where = below(2) ? link(names, name) : condition([name]);
    const tied = tie(pick(names), name);
    const from = (test) => `FROM ${input.sql} ${name} WHERE ${test.sql}`;
    const values = (test, row) => passing(input, name, test, row).map(([a]) => a);
    const test = oneOf(
      () => maybeNot({ sql: `EXISTS (SELECT * ${from(where)})`, of: (row) => values(where, row).length > 0 }),
      () =>
        maybeNot({
          sql: `${operand.sql} IN (SELECT a ${from(where)})`,
          of: (row) => among(operand.of(row), values(where, row)),
        }),
      () =>
        term(`${operand.sql} = (SELECT count(*) ${from(tied)})`, (row) =>
          equal(operand.of(row), values(tied, row).length),
        ),
      () =>
        term(`${operand.sql} = (SELECT max(a) FROM ${input.sql} ${name})`, (row) => {
          const known = input
            .at(row.time)
            .map(([a]) => a)
            .filter((a) => a !== null);
          return equal(operand.of(row), known.length > 0 ? Math.max(...known) : null);
        }),
    );
    return below(4) ? test : combined((x, y) => `${x} OR ${y}`, or, test, condition(names));
  }

  /** `inputs` are `{ input, name, on?, left? }`. */
  function select(inputs, where) {
    const names = inputs.map(({ name }) => name);
    const from = inputs.map(({ input, name, on, left }, index) => {
      const item = `${input.sql} ${name}`;
      return on ? `${left ? "LEFT " : ""}JOIN ${item} ON ${on.sql}` : `${index > 0 ? ", " : ""}${item}`;
    });
    const rowsAt = (time) =>
      inputs
        .reduce(
          (rows, { input, name, on = { of: () => true }, left }) =>
            rows.flatMap((row) => {
              const partners = passing(input, name, on, row);
              return (left && partners.length === 0 ? [[null, null, null]] : partners).map((tuple) => ({
                ...row,
                [name]: tuple,
              }));
            }),
          [{ time }],
        )
        .filter((row) => !where || where.of(row) === true);
    const [a, b] = [number(names), number(names)];
    const rest = `FROM ${from.join(" ")}${where ? ` WHERE ${where.sql}` : ""}`;
    const pairs = (time) => rowsAt(time).map((row) => [a.of(row), b.of(row)]);
    const list = `${a.sql} AS a, ${b.sql} AS b ${rest}`;
    const [[call, compute], count] = [pick(AGGREGATES), below(3) + 1];
    const summary = (rows) => compute(rows.map(([, b]) => b).filter((b) => b !== null));
    const plain = () => table(`(SELECT ${list})`, pairs);
    return oneOf(
      plain,
      plain,
      plain,
      () => table(`(SELECT DISTINCT ${list})`, (time) => unique(pairs(time))),
      () =>
        table(`(SELECT ${list} ORDER BY b LIMIT ${count})`, (time) =>
          pairs(time)
            .sort((x, y) => nullsLast(x[1], y[1]) || nullsLast(x[0], y[0]))
            .slice(0, count),
        ),
      () =>
        table(`(SELECT count(*) AS a, ${call.replace("#", b.sql)} AS b ${rest})`, (time) =>
          pairs(time).length > 0 ? [[pairs(time).length, summary(pairs(time))]] : [],
        ),
      () =>
        table(
          `(SELECT ${a.sql} AS a, ${call.replace("#", b.sql)} AS b ${rest} GROUP BY 1 HAVING count(*) <> ${count + 1})`,
          (time) => {
            const rows = pairs(time);
            const groups = unique(rows.map(([a]) => a)).map((key) => rows.filter(([a]) => a === key));
            return groups.filter(({ length }) => length !== count + 1).map((group) => [group[0][0], summary(group)]);
          },
        ),
    );
  }

  function joins(depth) {
    const inputs = [];
    for (let count = pick([1, 1, 2, 2, 3]); count > 0; count--) {
      const [name, names] = [alias(), inputs.map(({ name }) => name)];
      const on = names.length > 0 && below(6) > 0 ? link(names, name) : undefined;
      inputs.push({ input: relation(below(2) ? depth : 0), name, on, left: on && below(3) === 0 });
    }
    const names = inputs.map(({ name }) => name);
    return select(
      inputs,
      oneOf(
        () => undefined,
        () => condition(names),
        () => subqueryTest(names, depth),
        () => both(condition(names), subqueryTest(names, 0)),
      ),
    );
  }

  function nearness() {
    const [one, other, metres] = [alias(), alias(), below(6)];
    const [movers, others] = [named(pick(["movers", "movers", "places"])), named(pick(["places", "fixed", "movers"]))];
    const xOf = (thing, time) => (thing.type === "Motion" ? thing.at(time)[0] : thing.coordinates[0]);
    const near = (place, of) =>
      term(
        `ST_DWithin(${one}.p, ${place}, ${metres})`,
        (row) => Math.abs(xOf(row[one][2], row.time) - of(row)) <= metres,
      );
    const [toPoint, toOther] = [
      near("ST_Point(15, 0)", () => 15),
      near(`${other}.p`, (row) => xOf(row[other][2], row.time)),
    ];
    const on = oneOf(
      () => toOther,
      () => maybeNot(toOther),
      () => both(toOther, link([one], other)),
    );
    const first = { input: movers, name: one };
    const picked = combined(
      (x) => `${x} = 1`,
      (x) => equal(x, 1),
      column(other),
    );
    return oneOf(
      () => select([first], both(maybeNot(toPoint), condition([one]))),
      () => select([first, { input: others, name: other, on, left: below(2) }], pick([undefined, picked, toPoint])),
      () =>
        select(
          [first],
          maybeNot({
            sql: `EXISTS (SELECT 1 FROM ${others.sql} ${other} WHERE ${on.sql})`,
            of: (row) => passing(others, other, on, row).length > 0,
          }),
        ),
    );
  }

  function stream(depth) {
    if (depth === 0 || below(2)) return named(pick(["s", "u"]));
    const [input, name] = [pairsOf(relation(depth - 1)), alias()];
    const where = condition([name]);
    const [text, elements] = pick([
      ["Istream", (time) => without(input.at(time), input.at(time - 1))],
      ["Dstream", (time) => without(input.at(time - 1), input.at(time))],
    ]);
    const all = table(`${text}(${input.sql})`, elements);
    return below(2)
      ? all
      : table(`(SELECT * FROM ${all.sql} ${name} WHERE ${where.sql})`, (time) => passing(all, name, where, { time }));
  }

  function windowed(depth) {
    const [input, size, hop, name] = [stream(depth), below(8) + 1, below(4) + 1, pick(["s", "u"])];
    const between = (first, last) => upTo(last, Math.max(0, first)).flatMap(input.at);
    const sofar = (time) => tables[name].filter(({ start }) => start <= time).sort(byStart);
    const lastOf = (rows, count) => rows.slice(-count).map(({ payload }) => payload);
    return oneOf(
      () => table(`${input.sql} [Now]`, input.at),
      () => table(`${input.sql} [Range ${size} ms]`, (time) => between(time - size + 1, time)),
      () =>
        table(`${input.sql} [Range ${size} ms Slide ${hop} ms]`, (time) =>
          between(time - (time % hop) - size, time - (time % hop) - 1),
        ),
      () => table(`${input.sql} [Rows Unbounded]`, (time) => between(0, time)),
      () =>
        table(`${name} [Rows ${hop}] Sample(70)`, (time) =>
          lastOf(
            sofar(time).filter(({ id }) => lotOf(id) < 0.7),
            hop,
          ),
        ),
      () =>
        table(`${name} [Partition By a Rows 1]`, (time) =>
          [null, 0, 1, 2, 3].flatMap((a) =>
            lastOf(
              sofar(time).filter(({ payload }) => payload[0] === a),
              1,
            ),
          ),
        ),
    );
  }

  const pairsOf = (input) => table(`SELECT a, b FROM ${input.sql}`, (time) => input.at(time).map(([a, b]) => [a, b]));

  function combination(depth) {
    const [left, right] = [pairsOf(relation(depth)), pairsOf(relation(depth))];
    const [word, compute] = pick([
      ["UNION ALL", (some, others) => [...some, ...others]],
      ["UNION", (some, others) => unique([...some, ...others])],
      ["EXCEPT", (some, others) => without(unique(some), others)],
      ["INTERSECT", (some, others) => without(unique(some), without(unique(some), others))],
    ]);
    return table(`(${left.sql} ${word} ${right.sql})`, (time) => compute(left.at(time), right.at(time)));
  }

  function relation(depth) {
    if (depth === 0) return below(4) ? named(pick(["r", "q", "fixed"])) : windowed(0);
    return pick([joins, joins, joins, joins, windowed, combination, nearness])(depth - 1);
  }

  return pairsOf(relation(2));
}
