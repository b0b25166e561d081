/** From the text of a query to a plan: parse, check, optimize, build. */
import { isScan, type Plan } from "../stream/runtime/box.ts";
import type { Measured } from "../stream/runtime/description.ts";
import { checkDiagram } from "./boxes/diagram.ts";
import { build } from "./build/build.ts";
import { comparatorOf } from "./build/groups.ts";
import { arranged } from "./build/rows.ts";
import type { Catalog, Column, Tuple } from "./catalog.ts";
import { Checker } from "./check/check.ts";
import type { Checked } from "./check/context.ts";
import { BEGINNING, CqlError, reasonOf } from "./error.ts";
import { MOST } from "./limits.ts";
import { asWritten, optimize } from "./optimize/optimize.ts";
import { parse } from "./syntax/parse.ts";

export { CqlError } from "./error.ts";
export { loadExtensions } from "./extensions.ts";
export { routinesOf } from "./routines.ts";

export interface CompileOptions {
  /** What the runtime has seen, to order conditions and joins by. */
  measured?: Measured;
  /** False runs the query as it is written. */
  optimize?: boolean;
}

export interface Compiled {
  plan: Plan<Tuple>;
  columns: Column[];
  kind: "stream" | "relation";
  /** The order in which to read the rows. A tuple may carry values for it after its columns. */
  compare?: (a: Tuple, b: Tuple) => number;
  /** Whether the text began with EXPLAIN. */
  explain: boolean;
  /** Why the plan is as it is. */
  notes: string[];
  /** The views that it uses, at any depth. */
  views: string[];
}

/** A box that two others read counts twice. */
function weightOf(plan: Plan<Tuple>, known = new Map<Plan<Tuple>, number>()): number {
  if (isScan(plan)) return 1;
  if (!known.has(plan))
    known.set(
      plan,
      plan.inputs.reduce((sum, input) => sum + weightOf(input, known), 1),
    );
  return known.get(plan)!;
}

function compileChecked(checked: Checked, checker: Checker, options: CompileOptions): Omit<Compiled, "explain"> {
  const { columns, kind, order = [] } = checked;
  const advice = { measured: options.measured, notes: checker.notes };
  const shown = columns.map(({ field }) => field);
  const layout = [...shown, ...order.map(({ field }) => field).filter((field) => !shown.includes(field))];
  let plan: Plan<Tuple>;
  try {
    plan = arranged(
      build((options.optimize === false ? asWritten : optimize)(checked.relation, advice), advice),
      layout,
    ).plan;
  } catch (thrown) {
    // Building calls routines, on constants and on the rows that never change.
    throw thrown instanceof CqlError ? thrown : new CqlError(reasonOf(thrown), BEGINNING, undefined, { cause: thrown });
  }
  if (weightOf(plan) > MOST.boxes) {
    throw new CqlError(
      "The query is too large: it has too many outer joins and subqueries in a row",
      BEGINNING,
      "Split it into several queries.",
    );
  }
  return {
    plan,
    columns: columns.map(({ name, field: { type } }) => ({ name, type: type === "null" ? "text" : type })),
    kind,
    compare: order.length > 0 ? comparatorOf(order, layout) : undefined,
    notes: [...checker.notes],
    views: [...checker.views.keys()],
  };
}

/** Throws a `CqlError` for any fault in the query. */
export function compile(text: string, catalog: Catalog, options: CompileOptions = {}): Compiled {
  const { query, explain } = parse(text, "statement");
  const checker = new Checker(catalog);
  return { ...compileChecked(checker.check(query), checker, options), explain };
}

/** For a plan that is posted as boxes and arrows. An error names the box, and its place is within that box's text. */
export function compileBoxes(json: unknown, catalog: Catalog, options: CompileOptions = {}): Compiled {
  const checker = new Checker(catalog);
  return { ...compileChecked(checkDiagram(json, checker), checker, options), explain: false };
}
