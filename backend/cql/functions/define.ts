import type { ScalarFunction, Type } from "../catalog.ts";

/** A function of the language's own. All of them are about as cheap as a comparison. */
export function define(
  name: string,
  parameters: readonly Type[],
  returns: Type,
  description: string,
  call: ScalarFunction["call"],
): ScalarFunction {
  return { name, parameters, returns, description, call, cost: 0.05 };
}
