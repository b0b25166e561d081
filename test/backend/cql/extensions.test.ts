import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { compile, CqlError, loadExtensions, routinesOf } from "../../../backend/cql/compile.ts";
import { scratchFolder } from "../../support/folders.ts";
import { errorOf, LINE_SPACE, run, source } from "./world.ts";

const folder = scratchFolder();
afterAll(folder.remove);

let written = 0;
function load(code, ending = "mjs") {
  const file = join(folder.path, `module ${++written}.${ending}`);
  writeFileSync(file, code);
  return loadExtensions(file, [LINE_SPACE]);
}

const catalogWith = (library) => ({ sources: [source("relation", "r", "x number")], libraries: [library] });
const DATA = {
  r: [
    [0, 10, 1],
    [5, 15, 2],
    [5, 15, 2],
    [0, 20, null],
  ],
};
const ofNumber = `name: "f", parameters: ["number"]`;
const operator = (compute) =>
  `export const operators = [{ name: "f", takes: [{ name: "x", type: "number" }], gives: [{ name: "y", type: "text" }], compute: ${compute} }]`;

test("an aggregate may change its state in place, is spared nulls, and works with DISTINCT", async () => {
  const library = await load(`export const aggregates = [{ ${ofNumber}, returns: "text", start: () => [],
    add(all, x) { all.push(x) }, remove(all, x) { all.splice(all.indexOf(x), 1) }, result: (all) => all.toSorted().join() }]`);
  expect(run("SELECT f(x), F(DISTINCT x) FROM r", catalogWith(library), DATA).spans).toEqual([
    [0, 5, "1", "1"],
    [5, 10, "1,2,2", "1,2"],
    [10, 15, "2,2", "2"],
    [15, 20, null, null],
  ]);
});

test("a CommonJS module will do, and what is not a finite number is null", async () => {
  const library = await load(
    `module.exports = { functions: [{ ${ofNumber}, returns: "number", call: (x) => x > 1 ? undefined : NaN }] }`,
    "cjs",
  );
  expect(run("SELECT DISTINCT f(x) FROM r", catalogWith(library), DATA).at(5)).toEqual([[null]]);
  expect(routinesOf(catalogWith(library)).at(-1)).toMatchObject({
    name: "f",
    kind: "function",
    parameters: ["number"],
  });
});

test.each([
  [`export const functions = [{ ${ofNumber}, returns: "number", call() { throw "no" } }]`, "The function f failed: no"],
  [
    `export const functions = [{ ${ofNumber}, returns: "number", call: String }]`,
    "The function f failed: it gave '1', not a number",
  ],
  [
    `export const functions = [{ ${ofNumber}, returns: "geometry", call: () => ({ type: "Point" }) }]`,
    "not a geometry",
  ],
  [
    `export const functions = [{ ${ofNumber}, returns: "text", call: () => Promise.reject() }]`,
    "it gave a promise, not a text",
  ],
  [
    `export const aggregates = [{ ${ofNumber}, returns: "time", compute: () => true }]`,
    "The aggregate f failed: it gave true, not a time",
  ],
  [operator("() => 7"), "The operator f failed: it gave 7, not a list of rows"],
  [operator("(rows) => rows"), "not a row with y"],
  [operator("() => [{ y: 3 }]"), "it gave 3, not a text for y"],
])("a routine that misbehaves is named: %#", async (code, message) => {
  const catalog = catalogWith(await load(code));
  expect(() => run(code.includes("operators") ? "SELECT * FROM f(r)" : "SELECT f(x) FROM r", catalog, DATA)).toThrow(
    message,
  );
});

test("a throw on constants is an error in the query, at the call", async () => {
  const catalog = catalogWith(
    await load(`export const functions = [{ ${ofNumber}, returns: "number", call: (x) => x.y.z }]`),
  );
  const error = errorOf(() => compile("SELECT x + f(1) FROM r", catalog));
  expect(error).toBeInstanceOf(CqlError);
  expect(error).toMatchObject({ column: 12, message: expect.stringContaining("The function f failed") });
});

const named = (name, parameters = `["number"]`) =>
  `{ name: "${name}", parameters: ${parameters}, returns: "number", call: Number }`;

test.each([
  ["export const function_ = []", "it must export functions, aggregates or operators"],
  ["throw new Error('no licence')", "no licence"],
  [`export const functions = [{ ${ofNumber}, returns: "int", call: Number }]`, "functions[0].returns: "],
  [
    `export const functions = [{ ${ofNumber}, returns: "text", async call() {} }]`,
    "functions[0].call: must be a function, and not an async one",
  ],
  [`export const functions = [{ ...${named("f")}, selectivity: 2 }]`, "functions[0].selectivity: "],
  [`export const functions = [{ ...${named("f")}, costs: 2 }]`, "functions[0].costs: unknown field"],
  [`export const functions = [${named("two words")}]`, "functions[0].name: must be"],
  [`export const functions = [${named("Select")}]`, "functions[0].name: is a word of the language"],
  [`export const functions = [${named("Sum")}]`, "the function Sum has a name that is taken"],
  [`export const functions = [${named("f")}, ${named("F")}]`, "the function F has a name that is taken"],
  [`export const functions = [${named("st_point", `["number", "number"]`)}]`, "st_point has a name that is taken"],
  [
    `export const aggregates = [{ ${ofNumber}, returns: "number", start() {}, add() {}, result() {} }]`,
    "aggregates[0]: must have either",
  ],
])("a faulty module is refused: %#", async (code, message) => {
  await expect(load(code)).rejects.toThrow(message);
});

test("a missing module is named", async () => {
  await expect(loadExtensions("nowhere.js")).rejects.toThrow(
    "The extensions in nowhere.js cannot be loaded: there is no such file",
  );
});
