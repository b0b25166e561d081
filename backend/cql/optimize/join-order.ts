/** Chooses the order in which the inputs of inner joins are joined. */
import { conjunctionLabelOf } from "../plan/describe.ts";
import { fieldsIn, isForm, readsOnly, type Expression, type Field } from "../plan/expression.ts";
import { choiceIn, isIndexedNearness, leftOperandOf } from "../plan/indexes.ts";
import { fieldsOf, filtered, isConstant, sourceNamesOf, type Relation } from "../plan/relation.ts";
import type { Advice } from "./advice.ts";
import { shareOf, sizeOf } from "./estimates.ts";
import { unwrapped } from "./inline.ts";

interface Input {
  relation: Relation;
  fields: readonly Field[];
  name: string;
  size: number;
  /** Before its own conditions. */
  wholeSize: number;
}

function gather(given: Relation, leaves: Relation[], conjuncts: Expression[]): void {
  const relation = unwrapped(given);
  if (relation.kind === "filter") gather(relation.input, leaves, conjuncts);
  else if (relation.kind !== "join" || relation.how !== "inner") return void leaves.push(relation);
  else for (const side of [relation.left, relation.right]) gather(side, leaves, conjuncts);
  for (const conjunct of relation.conjuncts) conjuncts.push(conjunct);
}

/**
 * The conditions that only pick places from a stored relation, such as one zone by its name, for a nearness join with
 * things that are not filtered. Applied first, each would make a join of its own that holds all those things.
 */
function placePickers(leaves: readonly Relation[], conjuncts: readonly Expression[]): Expression[] {
  const filters = conjuncts.filter((conjunct) => leaves.some((leaf) => readsOnly(conjunct, fieldsOf(leaf))));
  const places = leaves.find((leaf) => filters.every((filter) => readsOnly(filter, fieldsOf(leaf))));
  if (places?.kind !== "scan" || places.source.constant || !filters.some(choiceIn)) return [];
  const others = leaves.filter((leaf) => leaf !== places);
  const [own, otherFields] = [places.fields, others.flatMap(fieldsOf)];
  const ties = conjuncts.filter((conjunct) => !readsOnly(conjunct, own) && !readsOnly(conjunct, otherFields));
  const isNearPlace = (tie: Expression) => {
    const argument = isIndexedNearness(tie) ? leftOperandOf(tie, own, otherFields) : undefined;
    return argument !== undefined && tie.kind === "call" && tie.operands[argument].type === "geometry";
  };
  const plain = (leaf: Relation): boolean =>
    leaf.kind === "window" ? plain(leaf.input) : leaf.kind === "scan" && leaf.source !== places.source;
  // Where places are many, as the starts of all trips are, the join of them all would cost more than it saves.
  const isFew =
    own.filter(({ type }) => type === "geometry").length === 1 && !own.some(({ type }) => type === "motion");
  return isFew && others.every(plain) && ties.length > 0 && ties.every(isNearPlace) ? filters : [];
}

const byName = (a: Input, b: Input) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0);

/** Greedy: from the smallest input that changes, always on to the one that is tied to it and gives the fewest rows. */
function joinInOrder(
  inputs: readonly Input[],
  conjuncts: readonly Expression[],
  common: boolean,
  { measured, notes }: Advice,
): Relation {
  const changing = inputs.filter(({ relation }) => !isConstant(relation));
  // A join treats its two sides alike, so for two the order is free, and the same one lets queries share the join.
  const matters = inputs.length > 2;
  const [first] = (changing.length > 0 ? changing : inputs).toSorted(
    (a, b) => (matters ? a.size - b.size : 0) || byName(a, b),
  );
  let { relation, fields, size, wholeSize } = first;
  let open = conjuncts;
  const waiting = new Set(inputs.filter((input) => input !== first));
  const names = [first.name];
  while (waiting.size > 0) {
    const steps = [...waiting].map((input) => {
      const both = [...fields, ...input.fields];
      const due = open.filter((conjunct) => readsOnly(conjunct, both));
      const equated = due.some((conjunct) => isForm(conjunct, "="));
      const share = equated ? 1 / Math.max(1, Math.min(wholeSize, input.wholeSize)) : shareOf(due, both, measured);
      return { input, both, due, rows: size * input.size * share };
    });
    const [next] = steps.sort(
      (a, b) => Number(b.due.length > 0) - Number(a.due.length > 0) || a.rows - b.rows || byName(a.input, b.input),
    );
    relation = { kind: "join", how: "inner", left: relation, right: next.input.relation, conjuncts: next.due, common };
    [fields, size, wholeSize] = [next.both, next.rows, Math.max(wholeSize, next.input.wholeSize)];
    open = open.filter((conjunct) => !next.due.includes(conjunct));
    waiting.delete(next.input);
    names.push(next.input.name);
  }
  if (matters) {
    const basis = measured ? "the rates measured" : "rules of thumb";
    notes.add(`The joins go in the order ${names.join(", ")}, which gives the fewest rows on the way by ${basis}.`);
  }
  return relation;
}

/** `push` moves conditions into an input. */
export function planJoins(
  joins: Relation,
  above: readonly Expression[],
  advice: Advice,
  push: (relation: Relation, conjuncts: readonly Expression[]) => Relation,
): Relation {
  const leaves: Relation[] = [];
  const conjuncts = [...above];
  gather(joins, leaves, conjuncts);
  const held = placePickers(leaves, conjuncts);
  const common = held.length > 0;
  if (common) {
    advice.notes.add(
      `${conjunctionLabelOf(held)} is tested after the join, so that all queries that differ only in it share one join.`,
    );
  }
  const measured = common ? undefined : advice.measured;
  let open = conjuncts.filter((conjunct) => !held.includes(conjunct));
  const inputs = leaves.map((leaf): Input => {
    const [fields, name] = [fieldsOf(leaf), sourceNamesOf(leaf)];
    const own = open.filter((conjunct) => readsOnly(conjunct, fields));
    open = open.filter((conjunct) => !own.includes(conjunct));
    if (fieldsIn(own).length > 0)
      advice.notes.add(`${conjunctionLabelOf(own)} is tested before the join, on ${name} alone.`);
    const relation = push(leaf, own);
    return { relation, fields, name, size: sizeOf(relation, measured), wholeSize: sizeOf(leaf, measured) };
  });
  return filtered(joinInOrder(inputs, open, common, { ...advice, measured }), held);
}
