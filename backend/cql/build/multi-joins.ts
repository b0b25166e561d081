/** Makes one box of three or more inputs that are joined by equalities, so that it can reorder them as it runs. */
import { multiJoin } from "../../stream/index.ts";
import type { Tuple } from "../catalog.ts";
import type { Advice } from "../optimize/advice.ts";
import { unwrapped } from "../optimize/inline.ts";
import { conjunctionLabelOf, conjunctionSignatureOf } from "../plan/describe.ts";
import { tupleMakerOf } from "../plan/evaluate.ts";
import { fieldsIn, isForm, isTimed, readsOnly, reference, type Expression } from "../plan/expression.ts";
import { keyingByValue } from "../plan/indexes.ts";
import { fieldsOf, inputsOf, isConstant, sourceNamesOf, type Join, type Relation } from "../plan/relation.ts";
import { boxOver, type Built } from "./built.ts";
import { testOf } from "./conditions.ts";

/** The inputs that the two sides of an equality read, if each reads one of its own. */
function placesOf(conjunct: Expression, leaves: readonly Relation[]): number[] | undefined {
  if (!isForm(conjunct, "=")) return undefined;
  const places = conjunct.operands.map((operand) =>
    fieldsIn([operand]).length > 0 ? leaves.findIndex((leaf) => readsOnly(operand, fieldsOf(leaf))) : -1,
  );
  return places.includes(-1) || places[0] === places[1] ? undefined : places;
}

const isPromised = (relation: Relation): boolean =>
  relation.kind === "scan" ? !!relation.source.constraints?.length : inputsOf(relation).some(isPromised);

/** Nothing where pairs serve better: with lookups, constraints, a shared join, or other conditions on the way. */
export function buildMultiJoin(
  top: Join,
  advice: Advice,
  build: (input: Relation, advice: Advice) => Built,
): Built | undefined {
  const [joins, leaves]: [Join[], Relation[]] = [[], []];
  (function gather(given: Relation) {
    const relation = unwrapped(given);
    if (relation.kind !== "join" || relation.how !== "inner" || relation.common) return void leaves.push(given);
    joins.push(relation);
    for (const side of inputsOf(relation)) gather(side);
  })(top);
  if (leaves.length < 3 || leaves.some((leaf) => isConstant(leaf) || isPromised(leaf))) return undefined;
  const isTie = (conjunct: Expression) => placesOf(conjunct, leaves) !== undefined;
  const links = ({ left, right, conjuncts }: Join) =>
    conjuncts.some((one) => isTie(one) && !readsOnly(one, fieldsOf(left)) && !readsOnly(one, fieldsOf(right)));
  const conjuncts = joins.flatMap((join) => join.conjuncts);
  const rest = conjuncts.filter((conjunct) => !isTie(conjunct));
  if (!joins.every(links) || rest.some((conjunct) => isTimed(conjunct) || !top.conjuncts.includes(conjunct))) {
    return undefined;
  }

  const inputs = leaves.map((leaf) => build(leaf, advice));
  const all = inputs.flatMap(({ layout }) => layout);
  const layout = fieldsOf(top);
  const ties = conjuncts
    .filter((conjunct) => isForm(conjunct, "="))
    .filter(isTie)
    .map((conjunct) => {
      const [one, other] = placesOf(conjunct, leaves)!.map((input, side) => ({
        input,
        ...keyingByValue(conjunct.operands[side], inputs[input].layout),
      }));
      return [one, other] as const;
    });
  const [test, arrange] = [
    testOf(rest, all),
    tupleMakerOf(
      layout.map((field) => reference(field)),
      all,
    ),
  ];
  const combine = (tuples: Tuple[]) => {
    const tuple = ([] as Tuple).concat(...tuples);
    return test(tuple) ? arrange(tuple) : undefined;
  };
  const label = conjunctionLabelOf(conjuncts);
  advice.notes.add(`The join on ${label} holds no pairs, and reorders its inputs as the data changes.`);
  const box = {
    kind: "join",
    label,
    signature: `${conjunctionSignatureOf(conjuncts, all)} giving ${layout.map((field) => all.indexOf(field)).join()}`,
    multiplies: true,
    make: () => multiJoin({ names: leaves.map(sourceNamesOf), ties, combine }),
  };
  return boxOver(inputs, box, layout);
}
