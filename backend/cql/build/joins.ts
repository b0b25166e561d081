import { join, semiJoin } from "../../stream/index.ts";
import type { Tuple, Value } from "../catalog.ts";
import type { Advice } from "../optimize/advice.ts";
import { conjunctionLabelOf, conjunctionSignatureOf } from "../plan/describe.ts";
import { constant, type Field } from "../plan/expression.ts";
import { isConstant, passed, type Join, type Relation } from "../plan/relation.ts";
import { boxOver, type Built } from "./built.ts";
import { testOf, timesOf } from "./conditions.ts";
import { withJoinConstraints } from "./constraints.ts";
import { lookups, type Joins } from "./lookups.ts";
import { buildMultiJoin } from "./multi-joins.ts";
import { pairingOf } from "./pairing.ts";
import { buildFilter, buildProject, buildUnion } from "./rows.ts";

/** Joins that keep both sides. */
function storedJoins(left: Built, right: Built, relation: Join, advice: Advice): Joins {
  const { conjuncts } = relation;
  const pairing = pairingOf(conjuncts, left.layout, right.layout);
  const layout = [...left.layout, ...right.layout];
  const keys = {
    leftKeys: (tuple: Tuple) => pairing.left.keysOf(tuple),
    rightKeys: (tuple: Tuple) => pairing.right.keysOf(tuple),
  };
  const [test, times] = [testOf(pairing.plain, layout), timesOf(pairing.timed, layout)];
  const label = conjunctionLabelOf(conjuncts) || "all pairs";
  const signature = conjunctionSignatureOf(conjuncts, layout);
  if (pairing.by === "place")
    advice.notes.add(`The join on ${label} is indexed by place, so only neighbours are compared.`);
  if (pairing.by === "nothing")
    advice.notes.add(`The join on ${label} has no equality or nearness to index, so each row meets every other.`);

  const combine = (one: Tuple, other: Tuple) => {
    const pair = [...one, ...other];
    return test(pair) ? pair : undefined;
  };
  const when = (one: Tuple, other: Tuple, from: number, to: number) => {
    const pair = combine(one, other);
    return pair !== undefined && (pairing.timed.length === 0 || times(pair, from, to));
  };
  const existence = (anti: boolean) =>
    boxOver([left, right], {
      kind: anti ? "anti-join" : "semi-join",
      label,
      signature,
      multiplies: pairing.by !== "value",
      make: () =>
        semiJoin({
          ...(pairing.stays ?? keys),
          anti,
          when: pairing.plain.length + pairing.timed.length > 0 ? when : undefined,
        }),
    });
  return {
    inner() {
      // Most neighbours never meet, and it is cheaper to find that out here than to pass them on.
      const meeting = (one: Tuple, other: Tuple) => {
        const pair = combine(one, other);
        return pair && times(pair, -Infinity, Infinity).length > 0 ? pair : undefined;
      };
      const pairs = { ...keys, combine: pairing.by === "place" && pairing.timed.length > 0 ? meeting : combine };
      const box = { kind: "join", label, signature, multiplies: true, make: () => join(pairs) };
      const sparing = withJoinConstraints(box, relation, [left.layout, right.layout], advice);
      return buildFilter(boxOver([left, right], sparing, layout), pairing.timed, advice);
    },
    semi: () => existence(false),
    anti: () => existence(true),
  };
}

function padded(input: Built, fields: readonly Field[], value: Value): Built {
  return buildProject(input, [
    ...input.layout.map(passed),
    ...fields.map((field) => ({ field, expression: constant(value, field.type) })),
  ]);
}

export function buildJoin(relation: Join, advice: Advice, build: (input: Relation, advice: Advice) => Built): Built {
  const { how, conjuncts, mark } = relation;
  if (how === "inner" && isConstant(relation.left) && !isConstant(relation.right)) {
    return buildJoin({ ...relation, left: relation.right, right: relation.left }, advice, build);
  }
  const whole = buildMultiJoin(relation, advice, build);
  if (whole) return whole;
  const left = build(relation.left, advice);
  const looksUp = isConstant(relation.right);
  const right = build(relation.right, looksUp ? { notes: new Set() } : advice);
  const joins = looksUp
    ? lookups(left, right, relation.right, conjuncts, advice)
    : storedJoins(left, right, relation, advice);
  if (how === "left")
    return buildUnion([joins.inner(), padded(joins.anti(), right.layout, null)], [...left.layout, ...right.layout]);
  if (how !== "mark") return joins[how]();
  return buildUnion(
    [padded(joins.semi(), [mark!], true), padded(joins.anti(), [mark!], false)],
    [...left.layout, mark!],
  );
}
