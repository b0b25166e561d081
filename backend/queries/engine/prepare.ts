/** From what a user asks to the plan that is run for it. */
import type { Tuple } from "../../cql/catalog.ts";
import { compile, compileBoxes, type Compiled } from "../../cql/compile.ts";
import { CqlError } from "../../cql/error.ts";
import type { Area } from "../../protocol/geometry.ts";
import { Problem } from "../../protocol/problem.ts";
import type { Explanation, Question } from "../../protocol/queries.ts";
import { writeTime } from "../../protocol/values.ts";
import { syncTime, type Change } from "../../stream/events.ts";
import { door } from "../../stream/operators/door.ts";
import { finalOnly } from "../../stream/operators/final-only.ts";
import { clip } from "../../stream/operators/lifetimes.ts";
import { isScan, lookBackOf, type Box, type Plan } from "../../stream/runtime/box.ts";
import type { Measured } from "../../stream/runtime/index.ts";
import type { Sources } from "../sources/sources.ts";

/** A question, with its region's zone looked up. */
export type Asked = Question & { area?: Area };

export interface Prepared extends Compiled {
  /** The time from which its windows without a bound count. */
  origin: number;
  lateInputs: number;
}

export function compiled({ cql, plan }: Question, { catalog }: Sources, measured?: Measured): Compiled {
  try {
    return cql === undefined ? compileBoxes(plan, catalog) : compile(cql, catalog, { measured });
  } catch (error) {
    if (!(error instanceof CqlError)) throw error;
    const { message, line, column, suggestion } = error;
    const cause = suggestion ? `${message.replace(/\.$/, "")}. ${suggestion}` : message;
    if (cql === undefined) throw new Problem("invalid-query", `plan: ${cause}`);
    throw new Problem("invalid-query", `cql: line ${line}, column ${column}: ${cause}`, {
      where: { line, column, suggestion },
    });
  }
}

function rewritten(
  plan: Plan<Tuple>,
  rewrite: (plan: Plan<Tuple>) => Plan<Tuple>,
  done = new Map<Plan<Tuple>, Plan<Tuple>>(),
): Plan<Tuple> {
  if (!done.has(plan)) {
    done.set(
      plan,
      rewrite(isScan(plan) ? plan : { ...plan, inputs: plan.inputs.map((input) => rewritten(input, rewrite, done)) }),
    );
  }
  return done.get(plan)!;
}

const boxOver = (
  input: Plan<Tuple>,
  kind: string,
  label: string,
  make: Box<Tuple>["make"],
  signature = label,
): Box<Tuple> => {
  return { kind, label, signature, make, inputs: [input] };
};

/** A window without a bound must hold the same rows however early a replay happens to open. */
function countingFrom(origin: number, plan: Plan<Tuple>): Plan<Tuple> {
  if (isScan(plan) || plan.lookBackMs !== Infinity) return plan;
  const cut = (input: Plan<Tuple>) => boxOver(input, "clip", `from ${writeTime(origin)}`, () => clip(origin));
  return { ...plan, inputs: plan.inputs.map((input) => (lookBackOf(input) < Infinity ? cut(input) : input)) };
}

/** The earliest input on which the result depends from `from` on. */
export function startOf(plan: Plan<Tuple>, from: number, origin: number): number {
  if (isScan(plan)) return from;
  const own = plan.lookBackMs === Infinity ? Math.min(from, origin) : from - (plan.lookBackMs ?? 0);
  return Math.min(own, ...plan.inputs.map((input) => startOf(input, own, origin)));
}

/** `name` keeps the count of late input apart from that of other queries. */
export function prepare(name: string, asked: Asked, origin: number, sources: Sources, measured: Measured): Prepared {
  const query = { ...compiled(asked, sources, measured), origin, lateInputs: 0 };
  query.plan = rewritten(query.plan, (plan) => countingFrom(origin, plan));
  if (asked.region && asked.area) {
    const { topSpeedKmh, late } = asked.region;
    const confined = sources.confine(asked.area, topSpeedKmh);
    const onLate = (change: Change<Tuple>) => {
      query.lateInputs++;
      if (late !== "refuse") return;
      throw new Error(
        `Trip ${JSON.stringify(change.payload[0])} changed the region at ${writeTime(syncTime(change))}, which was final`,
      );
    };
    query.plan = rewritten(query.plan, (plan) => {
      const source = isScan(plan) && confined.get(plan.source);
      return source ? boxOver({ source }, "door", `${late} late input`, () => door(late, onLate), name) : plan;
    });
  }
  if (asked.output === "final") query.plan = boxOver(query.plan, "final", "final output only", finalOnly);
  return query;
}

/** A line for each box, with its inputs indented below it. */
function linesOf(plan: Plan<Tuple>, seen = new Set<Plan<Tuple>>()): string[] {
  if (isScan(plan)) return [`source ${plan.source}`];
  const line = `${plan.kind}: ${plan.label}${plan.match ? " (indexed)" : ""}`;
  if (seen.has(plan)) return [`${line} (as above)`];
  seen.add(plan);
  return [line, ...plan.inputs.flatMap((input) => linesOf(input, seen)).map((below) => `  ${below}`)];
}

export function explanationOf({ kind, columns, plan, notes }: Compiled): Explanation {
  return { kind, columns: [...columns], plan: linesOf(plan), notes: [...notes] };
}
