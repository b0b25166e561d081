/** Divides a join's conditions into the keys that find candidates, and the tests that are left. */
import type { Key, Stays } from "../../stream/index.ts";
import type { Tuple } from "../catalog.ts";
import { signatureOf } from "../plan/describe.ts";
import { evaluatorOf, tupleMakerOf } from "../plan/evaluate.ts";
import { isForm, isTimed, type Call, type Expression, type Field } from "../plan/expression.ts";
import { isIndexedNearness, keyingByPlace, keyingByValue, leftOperandOf, type Keying } from "../plan/indexes.ts";
import { keyOfTuple, keyOfValue } from "../plan/values.ts";
import { staysFor } from "./moving.ts";

export interface Pairing {
  left: Keying;
  right: Keying;
  /** A finer index, which a semi-join can use instead of the keys. */
  stays?: Stays<Tuple, Tuple>;
  by: "value" | "place" | "nothing";
  plain: Expression[];
  timed: Expression[];
}

/** A conjunct with one operand from each side. */
interface Tie {
  call: Call;
  leftOperand: 0 | 1;
}

type Side = "left" | "right";

const argumentOf = ({ leftOperand }: Tie, side: Side) => ((side === "left") === (leftOperand === 0) ? 0 : 1);
const operandOf = (tie: Tie, side: Side) => tie.call.operands[argumentOf(tie, side)];

function keyingByEqualities(ties: readonly Tie[], side: Side, layout: readonly Field[]): Keying {
  const operands = ties.map((tie) => operandOf(tie, side));
  const takesNull = ties.map(({ call }) => call.callee === "IS");
  if (ties.length === 1 && !takesNull[0]) return keyingByValue(operands[0], layout);
  const valuesOf = tupleMakerOf(operands, layout);
  return {
    index: `values:${takesNull.join()}:${operands.map((operand) => signatureOf(operand, layout)).join()}`,
    keysOf(tuple) {
      const values = valuesOf(tuple);
      return values.every((value, index) => value !== null || takesNull[index]) ? [keyOfTuple(values)] : [];
    },
  };
}

/** A null on the left meets every right row under one key, and a null on the right every left row under another. */
function withMayBe(equal: Keying, tie: Tie, side: Side, layout: readonly Field[]): Keying {
  const operand = operandOf(tie, side);
  const evaluate = evaluatorOf(operand, layout);
  const [own, other] = side === "left" ? ["left", "right"] : ["right", "left"];
  return {
    index: `${equal.index}:may be ${signatureOf(operand, layout)}`,
    keysOf(tuple: Tuple): Key[] {
      const value = evaluate(tuple);
      const endings = [value === null ? own : keyOfValue(value), other];
      return equal.keysOf(tuple).flatMap((key) => endings.map((ending) => `${JSON.stringify(key)}|${ending}`));
    },
  };
}

export function pairingOf(conjuncts: readonly Expression[], left: readonly Field[], right: readonly Field[]): Pairing {
  const both = [...left, ...right];
  const tiesOf = (calls: Call[]) =>
    calls
      .map((call) => ({ call, leftOperand: leftOperandOf(call, left, right), signature: signatureOf(call, both) }))
      .filter((tie): tie is Tie & { signature: string } => tie.leftOperand !== undefined)
      .sort((a, b) => (a.signature < b.signature ? -1 : 1));
  const equalities = tiesOf(conjuncts.filter((conjunct) => isForm(conjunct, "=", "IS")));
  const mayBe = tiesOf(conjuncts.filter((conjunct) => isForm(conjunct, "MAY BE"))).at(0);
  const near = equalities.length === 0 ? tiesOf(conjuncts.filter(isIndexedNearness)).at(0) : undefined;
  const keying = (side: Side, layout: readonly Field[]) => {
    const first = near
      ? keyingByPlace(near.call, argumentOf(near, side), layout)
      : keyingByEqualities(equalities, side, layout);
    return mayBe ? withMayBe(first, mayBe, side, layout) : first;
  };
  const rest = conjuncts.filter((conjunct) => !equalities.some(({ call }) => call === conjunct));
  return {
    left: keying("left", left),
    right: keying("right", right),
    stays: near && staysFor(near.call, near.leftOperand, left, right),
    by: near ? "place" : equalities.length > 0 || mayBe ? "value" : "nothing",
    plain: rest.filter((conjunct) => !isTimed(conjunct)),
    timed: rest.filter(isTimed),
  };
}
