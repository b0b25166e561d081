import type { Box, Plan } from "../../stream/runtime/box.ts";
import type { Tuple } from "../catalog.ts";
import { shortened } from "../names.ts";
import type { Field } from "../plan/expression.ts";

/** A plan, and the field at each position of its tuples. */
export interface Built {
  plan: Plan<Tuple>;
  layout: readonly Field[];
}

/** Here `signature` is what decides the box's work besides its kind. The layout is by default the first input's. */
export function boxOver(inputs: readonly Built[], box: Omit<Box<Tuple>, "inputs">, layout = inputs[0].layout): Built {
  const signature = `${box.kind} ${box.signature}`;
  return {
    plan: { ...box, signature, label: shortened(box.label, 300), inputs: inputs.map(({ plan }) => plan) },
    layout,
  };
}
