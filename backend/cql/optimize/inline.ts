import { partsOf, type Expression } from "../plan/expression.ts";
import { substituted } from "../plan/fold.ts";
import type { Output, Relation } from "../plan/relation.ts";

/** Takes off the projections that only leave columns out, for a reader that takes just what it needs anyway. */
export function unwrapped(relation: Relation): Relation {
  const passes = ({ field, expression }: Output) => expression.kind === "field" && expression.field === field;
  return relation.kind === "project" && relation.outputs.every(passes) ? unwrapped(relation.input) : relation;
}

/** Putting expressions into one another can double their size at each step. */
const MOST_TERMS = 100;

/** Says an expression of some outputs in terms of their input, unless it reads something else or would grow large. */
export function inlined(expression: Expression, outputs: readonly Output[]): Expression | undefined {
  const meanings = new Map(outputs.map((output) => [output.field, output.expression]));
  const parts = partsOf(expression);
  let added = 0;
  for (const part of parts) {
    if (part.kind !== "field") continue;
    const meaning = meanings.get(part.field);
    if (!meaning) return undefined;
    added += partsOf(meaning).length - 1;
    if (added > 0 && expression.kind === "call" && parts.length + added > MOST_TERMS) return undefined;
  }
  return substituted(expression, (field) => meanings.get(field));
}
