/** CQL's rules for going between streams and relations where the query does not say. */
import { isTimed } from "../plan/expression.ts";
import { inputsOf, isConstant, projected, withInputs, type Relation } from "../plan/relation.ts";
import type { Streamer } from "../syntax/ast.ts";
import type { Checked } from "./context.ts";

/** A stream with no window stands for all that it has ever brought. */
export function asRelation({ relation, kind }: Pick<Checked, "relation" | "kind">): Relation {
  return kind === "relation"
    ? relation
    : { kind: "window", input: relation, window: { kind: "unbounded", implied: true } };
}

/** Without the fields that only its order needed. */
export function visible({ relation, columns, kind }: Checked): Checked {
  return {
    relation: projected(
      relation,
      columns.map(({ field }) => field),
    ),
    columns,
    kind,
  };
}

/** Whether it is made from unwindowed streams in such a way that no row ever leaves it. */
function onlyGrows(relation: Relation): boolean {
  if ("conjuncts" in relation && relation.conjuncts.some(isTimed)) return false;
  switch (relation.kind) {
    case "window":
      return relation.window.kind === "unbounded" && !!relation.window.implied;
    case "filter":
    case "project":
    case "distinct":
    case "union":
      return inputsOf(relation).every(onlyGrows);
    case "join": {
      const { how, left, right } = relation;
      if (isConstant(right)) return onlyGrows(left);
      return (how === "inner" || how === "semi") && (isConstant(left) || onlyGrows(left)) && onlyGrows(right);
    }
    default:
      return false;
  }
}

/** For what only grows: whether each new row follows from one element alone, so that nothing need be kept. */
function isElementwise(relation: Relation): boolean {
  if (relation.kind === "window") return true;
  if (relation.kind !== "join") return relation.kind !== "distinct" && inputsOf(relation).every(isElementwise);
  if (isConstant(relation.right)) return isElementwise(relation.left);
  return relation.how === "inner" && isConstant(relation.left) && isElementwise(relation.right);
}

function withoutWindows(relation: Relation): Relation {
  return relation.kind === "window" ? relation.input : withInputs(relation, withoutWindows);
}

/** What only grows is given as the stream of its new rows. */
export function streamIfGrowing(checked: Checked): Checked {
  const { relation } = checked;
  if (!onlyGrows(relation)) return checked;
  const stream: Relation = isElementwise(relation)
    ? withoutWindows(relation)
    : { kind: "stream", streamer: "istream", input: relation };
  return { ...checked, relation: stream, kind: "stream" };
}

export function streamed(streamer: Streamer, checked: Checked): Checked {
  if (streamer === "istream" && checked.kind === "stream") return checked;
  const { columns, order } = checked;
  const ordered = order?.every(({ field }) => columns.some((column) => column.field === field));
  const relation: Relation = { kind: "stream", streamer, input: asRelation(visible(checked)) };
  return { relation, columns, kind: "stream", order: ordered ? order : undefined };
}
