import { describe, expect, test } from "vitest";
import { compile, compileBoxes, CqlError } from "../../../backend/cql/compile.ts";
import { errorOf, identityOf, runCompiled, TRAFFIC } from "./world.ts";

const DATA = {
  occupancy: [
    [0, 10, "t1", "a1", "Avenida"],
    [5, 20, "t2", "a1", "Avenida"],
    [0, 20, "t3", "b1", "Bridge"],
  ],
  incidents: [[8, 12, "i1", "a1", "Avenida", "closed", "Works"]],
  reports: [
    [1, "t1", "v", "stopped", 1, 60, null],
    [2, "t2", "v", "progress", 2, 30, null],
  ],
};

/** Boxes in a row, each reading the one before. */
function chain(name, ...rest) {
  const boxes = [{ kind: "source", name }, ...rest].map((box, index) => ({ id: `b${index}`, ...box }));
  return { boxes, arrows: rest.map((_, index) => ({ from: `b${index}`, to: `b${index + 1}` })) };
}

const pair = (box) => ({
  boxes: [
    { id: "cars", kind: "source", name: "occupancy" },
    { id: "incidents", kind: "source", name: "incidents" },
    { id: "out", ...box },
  ],
  arrows: [
    { from: "incidents", to: "out", input: 1 },
    { from: "cars", to: "out" },
  ],
});

const resultOf = (plan) => runCompiled(compileBoxes(plan, TRAFFIC), TRAFFIC, DATA);

test("a posted plan shares its boxes with the query that says the same", () => {
  const plan = chain(
    "occupancy",
    { kind: "filter", where: "road = 'Avenida'" },
    { kind: "aggregate", select: "segment, count(*) AS cars", groupBy: "segment" },
  );
  expect(resultOf(plan).spans).toEqual([
    [0, 5, "a1", 1],
    [5, 10, "a1", 2],
    [10, 20, "a1", 1],
  ]);
  const query = compile("SELECT segment, count(*) FROM occupancy WHERE road = 'Avenida' GROUP BY 1", TRAFFIC);
  expect(identityOf(compileBoxes(plan, TRAFFIC).plan)).toBe(identityOf(query.plan));
});

test("windows, maps, top-k, distinct and streams", () => {
  const late = [
    { kind: "window", window: "[Range 10 ms]" },
    { kind: "top", orderBy: "laterS DESC", limit: 1 },
    { kind: "map", select: "trip, laterS / 60 AS minutes" },
  ];
  expect(resultOf(chain("reports", ...late)).spans).toEqual([
    [1, 11, "t1", 1],
    [11, 12, "t2", 0.5],
  ]);
  const emptied = resultOf(
    chain(
      "occupancy",
      { kind: "sample", percent: 100 },
      { kind: "map", select: "road" },
      { kind: "distinct" },
      { kind: "dstream" },
    ),
  );
  expect(emptied).toMatchObject({
    kind: "stream",
    elements: [
      [20, "Avenida"],
      [20, "Bridge"],
    ],
  });
});

test.each([
  ["inner", ["t1", "t2"]],
  ["left", ["t1", "t2", "t3"]],
  ["semi", ["t1", "t2"]],
  ["anti", ["t3"]],
])("a join box, %s", (how, trips) => {
  const rows = resultOf(pair({ kind: "join", how, on: "left.segment = right.segment" })).at(9);
  expect(rows.map(([trip]) => trip)).toEqual(trips);
});

test("one box may feed two", () => {
  const plan = chain("occupancy", { kind: "map", select: "trip" }, { kind: "union" });
  plan.arrows.push({ from: "b1", to: "b2" });
  expect(resultOf(plan).at(15)).toEqual([["t2"], ["t2"], ["t3"], ["t3"]]);
});

describe("a faulty plan is refused", () => {
  const filter = { kind: "filter", where: "true" };
  const { boxes } = chain("occupancy", filter, filter);
  test.each([
    [null, /^the plan: /],
    [{ boxes: [] }, /^boxes: /],
    [chain("occupancy", { kind: "sieve" }), /^boxes\[1\]\.kind: /],
    [chain("occupancy", { ...filter, were: "" }), /^boxes\[1\]\.were: unknown field/],
    [chain("occupancy", { kind: "filter", where: "road =" }), /^boxes\[1\] \(b1\): where: Expected a value/],
    [
      chain("occupancy", { kind: "filter", where: "raod = 'x'" }, filter),
      /^boxes\[1\] \(b1\): There is no column raod/,
    ],
    [chain("ocupancy", filter), /^boxes\[0\] \(b0\): There is no source/],
    [{ boxes: [boxes[0], boxes[0]] }, /^boxes\[1\]\.id: another box/],
    [{ boxes, arrows: [{ from: "b0", to: "b9" }] }, /^arrows\[0\]\.to: there is no box b9/],
    [{ boxes, arrows: [{ from: "b1", to: "b0" }] }, /^arrows\[0\]: b0 has no free input/],
    [{ boxes, arrows: [{ from: "b0", to: "b1" }] }, /^boxes\[2\]: b2 needs an arrow/],
    [
      {
        boxes,
        arrows: [
          { from: "b2", to: "b1" },
          { from: "b1", to: "b2" },
        ],
      },
      /circle, among b1, b2/,
    ],
    [
      {
        boxes,
        arrows: [
          { from: "b0", to: "b1" },
          { from: "b0", to: "b2" },
        ],
      },
      /one output, but nothing reads b1, b2/,
    ],
  ])("fault %#", (plan, message) => {
    const error = errorOf(() => compileBoxes(plan, TRAFFIC));
    expect(error).toBeInstanceOf(CqlError);
    expect(error.message).toMatch(message);
  });
});
