import type { Stays } from "../../stream/index.ts";
import type { Motion, Tuple } from "../catalog.ts";
import { evaluatorOf } from "../plan/evaluate.ts";
import { routineOf, type Call, type Constant, type Field } from "../plan/expression.ts";

/** The stays of both sides, if the nearness that a join is indexed by is of two motions. The right is taken widely. */
export function staysFor(
  call: Call,
  leftOperand: 0 | 1,
  left: readonly Field[],
  right: readonly Field[],
): Stays<Tuple, Tuple> | undefined {
  const { operands } = call;
  const moving = routineOf(call)?.nearness?.moving;
  if (!moving) return undefined;
  const rest = (operands.slice(2) as Constant[]).map(({ value }) => value);
  const staysOf = (operand: number, layout: readonly Field[], widely: boolean) => {
    const evaluate = evaluatorOf(operands[operand], layout);
    return (tuple: Tuple, from: number, to: number) => {
      const motion = evaluate(tuple) as Motion | null;
      return motion === null || rest.includes(null) ? [] : moving.staysOf(motion, widely, rest, from, to);
    };
  };
  return { leftStays: staysOf(leftOperand, left, false), rightStays: staysOf(1 - leftOperand, right, true) };
}
