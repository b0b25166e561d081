/** Which conditions an index can stand in for. */
import type { Geometry } from "geojson";
import type { Key } from "../../stream/operator.ts";
import type { Match } from "../../stream/runtime/box.ts";
import type { Motion, Tuple, Value } from "../catalog.ts";
import { signatureOf } from "./describe.ts";
import { evaluatorOf } from "./evaluate.ts";
import {
  fieldsIn,
  isForm,
  readsOnly,
  routineOf,
  type Call,
  type Constant,
  type Expression,
  type Field,
} from "./expression.ts";

/** A way to give tuples keys. Two with one `index` give the same. */
export type Keying = Omit<Match<Tuple>, "keys">;

const isConstantValue = (expression: Expression): expression is Constant => expression.kind === "constant";

/** For a value that `=` can compare. */
const keysOfValue = (value: Value): Key[] =>
  value === null ? [] : [typeof value === "boolean" ? Number(value) : (value as Key)];

export function keyingByValue(expression: Expression, layout: readonly Field[]): Keying {
  const evaluate = evaluatorOf(expression, layout);
  // A source may take the keys of a `column:` index for the column's own values, and a key cannot be a boolean.
  const plain = expression.kind === "field" && expression.type !== "boolean";
  const index = plain ? `column:${layout.indexOf(expression.field)}` : `value:${signatureOf(expression, layout)}`;
  return { index, keysOf: (tuple) => keysOfValue(evaluate(tuple)) };
}

export function isIndexedNearness(conjunct: Expression): conjunct is Call {
  return !!routineOf(conjunct)?.nearness && (conjunct as Call).operands.slice(2).every(isConstantValue);
}

export function keyingByPlace(nearness: Call, argument: 0 | 1, layout: readonly Field[]): Keying {
  const routine = routineOf(nearness)!;
  const rest = (nearness.operands.slice(2) as Constant[]).map(({ value }) => value);
  const evaluate = evaluatorOf(nearness.operands[argument], layout);
  const others = nearness.operands.filter((_, index) => index === argument || index > 1);
  return {
    index: `near:${argument}:${signatureOf({ ...nearness, operands: others }, layout)}`,
    keysOf(tuple) {
      const thing = evaluate(tuple) as Geometry | Motion | null;
      return thing === null || rest.includes(null) ? [] : routine.nearness!.keysOf(argument, thing, rest);
    },
  };
}

/** The column and the constants of `column = constant`, `column IN (…)`, or several of these joined by OR. */
export function choiceIn(conjunct: Expression): { column: Expression; values: Value[] } | undefined {
  if (isForm(conjunct, "OR")) {
    const choices = conjunct.operands.map(choiceIn);
    if (fieldsIn([conjunct]).length !== 1 || choices.includes(undefined)) return undefined;
    return { column: choices[0]!.column, values: choices.flatMap((choice) => choice!.values) };
  }
  if (!isForm(conjunct, "=", "IN")) return undefined;
  const { callee, operands } = conjunct;
  const [column, ...others] = callee === "=" && isConstantValue(operands[0]) ? operands.toReversed() : operands;
  return column.kind === "field" && others.every(isConstantValue)
    ? { column, values: others.map(({ value }) => value) }
    : undefined;
}

function matchFor(conjunct: Expression, layout: readonly Field[]): Match<Tuple> | undefined {
  const choice = choiceIn(conjunct);
  if (choice)
    return { ...keyingByValue(choice.column, layout), keys: [...new Set(choice.values.flatMap(keysOfValue))] };
  if (!isIndexedNearness(conjunct)) return undefined;
  const fixed = ([0, 1] as const).find((argument) => isConstantValue(conjunct.operands[argument]));
  // An index is worked out for many queries at once, so nothing that could fail for one of them goes into it.
  if (fixed === undefined || conjunct.operands[1 - fixed].kind !== "field") return undefined;
  return {
    ...keyingByPlace(conjunct, fixed === 0 ? 1 : 0, layout),
    keys: keyingByPlace(conjunct, fixed, layout).keysOf([]),
    admits: sieveOf(conjunct, layout),
  };
}

function sieveOf(call: Call, layout: readonly Field[]): Match<Tuple>["admits"] {
  const nearness = routineOf(call)!.nearness!;
  const [one, other] = call.operands.map((operand) => evaluatorOf(operand, layout));
  return nearness.mayHold && ((tuple) => nearness.mayHold!(one(tuple), other(tuple)));
}

/** For the first conjunct that allows one. */
export function matchOf(conjuncts: readonly Expression[], layout: readonly Field[]) {
  for (const conjunct of conjuncts) {
    const match = matchFor(conjunct, layout);
    if (match) return { match, conjunct };
  }
  return undefined;
}

/** Which of a call's first two operands is the left's, if one is the left's alone and the other the right's. */
export function leftOperandOf({ operands }: Call, left: readonly Field[], right: readonly Field[]): 0 | 1 | undefined {
  const isOf = (operand: Expression, side: readonly Field[]) => operand.kind !== "constant" && readsOnly(operand, side);
  return ([0, 1] as const).find((index) => isOf(operands[index], left) && isOf(operands[1 - index], right));
}
