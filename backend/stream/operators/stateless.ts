import type { Change } from "../events.ts";
import type { Operator } from "../operator.ts";

/** An operator that turns each change into others, by itself. */
export function stateless<In, Out>(
  convert: (change: Change<In>, changes: Change<Out>[], input: number) => void,
  ctiOf = (cti: number) => cti,
): Operator<In, Out> {
  return {
    apply(given, input) {
      const changes: Change<Out>[] = [];
      for (const change of given) convert(change, changes, input);
      return changes;
    },
    advance: (cti) => ({ changes: [], cti: ctiOf(cti) }),
  };
}

/** The same change, of another row with the same lifetime. */
export function recast<Payload>(change: Change<unknown>, id: string, payload: Payload): Change<Payload> {
  const { start, end } = change;
  return change.kind === "insert"
    ? { kind: "insert", id, start, end, payload }
    : { kind: "retract", id, start, end, payload, newEnd: change.newEnd };
}
