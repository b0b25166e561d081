/** Lets a join or a group drop state by what its streams promise about their order of arrival. */
import { constrainedGroups, constrainedJoin, type KConstraint, type ValueOf } from "../../stream/index.ts";
import type { Box } from "../../stream/runtime/box.ts";
import type { Source, Tuple } from "../catalog.ts";
import type { Advice } from "../optimize/advice.ts";
import { isForm, isTimed, type Expression, type Field } from "../plan/expression.ts";
import type { Join, Relation, RelationOf } from "../plan/relation.ts";

type Unplaced = Omit<Box<Tuple>, "inputs">;

/** The stream's column that a field is. */
interface Origin {
  field: Field;
  source: Source;
  column: string;
  unbounded: boolean;
}

/** Looks only through steps that keep the order of elements, make no more of them, and never move an end. */
function originOf(relation: Relation, expression: Expression | undefined): Origin | undefined {
  if (expression?.kind !== "field") return undefined;
  const { field } = expression;
  switch (relation.kind) {
    case "scan": {
      const { source, fields } = relation;
      if (source.kind !== "stream" || !fields.includes(field) || !["number", "text", "time"].includes(field.type))
        break;
      return { field, source, column: source.columns[fields.indexOf(field)].name, unbounded: false };
    }
    case "filter":
      return relation.conjuncts.some(isTimed) ? undefined : originOf(relation.input, expression);
    case "sample":
      return originOf(relation.input, expression);
    case "project": {
      const below = originOf(relation.input, relation.outputs.find((output) => output.field === field)?.expression);
      return below && { ...below, field };
    }
    case "window": {
      const { window } = relation;
      if (window.kind === "rows" || (window.kind === "range" && window.slideMs)) break;
      const below = originOf(relation.input, expression);
      return below && { ...below, unbounded: window.kind === "unbounded" };
    }
    default:
  }
  return undefined;
}

const isNamed = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

function promisesOf({ source, column }: Origin, input: number, partner?: Origin): KConstraint[] {
  return (source.constraints ?? [])
    .filter((constraint) => {
      if (!isNamed(constraint.column, column)) return false;
      if (constraint.kind !== "referential") return true;
      return (
        partner && isNamed(constraint.stream, partner.source.name) && isNamed(constraint.references, partner.column)
      );
    })
    .map(({ kind, k }) => ({ kind, k, input }));
}

function valueAt(position: number): ValueOf<Tuple> {
  return (tuple) => (tuple[position] as string | number | null) ?? undefined;
}

function relying(box: Unplaced, origins: Origin[], positions: number[], promises: KConstraint[], { notes }: Advice) {
  const words = promises.map(({ kind, k, input }) => {
    const { source, column } = origins[input];
    return `${source.name}.${column} is ${kind} within ${k}`;
  });
  notes.add(
    `The ${box.kind === "join" ? "join on" : "group"} ${box.label} drops rows early, since ${words.join(", and ")}.`,
  );
  return { ...box, signature: `${box.signature} given ${JSON.stringify([positions, promises])}` };
}

/** Goes by the first equality about which anything is promised. */
export function withJoinConstraints(
  box: Unplaced,
  { left, right, conjuncts }: Join,
  layouts: readonly (readonly Field[])[],
  advice: Advice,
): Unplaced {
  const equalities = conjuncts.filter((conjunct) => isForm(conjunct, "="));
  for (const [one, other] of equalities.flatMap(({ operands }) => [operands, operands.toReversed()])) {
    const origins = [originOf(left, one), originOf(right, other)];
    if (!origins.every((origin) => origin !== undefined)) continue;
    const promises = origins.flatMap((origin, input) => promisesOf(origin, input, origins[1 - input]));
    if (promises.length === 0) continue;
    const positions = origins.map(({ field }, input) => layouts[input].indexOf(field));
    const make = () => constrainedJoin(box.make(), [valueAt(positions[0]), valueAt(positions[1])], promises);
    return { ...relying(box, origins, positions, promises, advice), make };
  }
  return box;
}

/** Under a window that ends, the CTI frees a group soon enough. */
export function withGroupConstraints(
  box: Unplaced,
  { input, keys }: RelationOf<"group">,
  layout: readonly Field[],
  advice: Advice,
): Unplaced {
  for (const { expression } of keys) {
    const origin = originOf(input, expression);
    const promises = origin?.unbounded ? promisesOf(origin, 0) : [];
    if (!origin || promises.length === 0) continue;
    const position = layout.indexOf(origin.field);
    const own = promises as (KConstraint & { kind: "ordered" | "clustered" })[];
    const make = () => constrainedGroups(box.make(), valueAt(position), own);
    return { ...relying(box, [origin], [position], promises, advice), make };
  }
  return box;
}
