/** The logical plan: what a query means, with nothing said yet about how it is run. */
import type { AggregateFunction, Source, TableOperator, Value } from "../catalog.ts";
import type { Streamer } from "../syntax/ast.ts";
import { isTimed, reference, type Expression, type Field } from "./expression.ts";

export interface Output {
  field: Field;
  expression: Expression;
}

export interface Aggregation {
  field: Field;
  callee: "count" | "sum" | "avg" | "min" | "max" | AggregateFunction;
  /** None for count(*). A row in which any is null is left out. */
  operands: readonly Expression[];
  distinct: boolean;
}

export interface Order {
  field: Field;
  descending: boolean;
  nullsFirst: boolean;
}

export type Window =
  | { kind: "range"; ms: number; slideMs?: number }
  | { kind: "rows"; count: number; partition: readonly Expression[] }
  | { kind: "now" }
  /** `implied` for a stream that was given no window. */
  | { kind: "unbounded"; implied?: boolean };

export interface Join {
  kind: "join";
  /** Semi and anti give the left's fields. Mark gives them and `mark`, which says whether there is a partner. */
  how: "inner" | "left" | "semi" | "anti" | "mark";
  left: Relation;
  right: Relation;
  conjuncts: readonly Expression[];
  mark?: Field;
  /** Kept the same for many queries, so that they share it. */
  common?: boolean;
}

export type Relation =
  | { kind: "scan"; source: Source; fields: readonly Field[] }
  | Join
  /** Every input has all of `fields`. */
  | { kind: "union"; inputs: readonly Relation[]; fields: readonly Field[] }
  | ({ input: Relation } & (
      | { kind: "filter"; conjuncts: readonly Expression[] }
      | { kind: "project"; outputs: readonly Output[] }
      | { kind: "group"; keys: readonly Output[]; aggregations: readonly Aggregation[] }
      | { kind: "distinct" }
      | { kind: "top"; order: readonly Order[]; count: number; offset: number }
      | { kind: "window"; window: Window }
      | { kind: "sample"; percent: number }
      | { kind: "stream"; streamer: Streamer }
      /** The input's fields are those that the operator takes, in order. */
      | { kind: "operator"; operator: TableOperator; values: readonly Value[]; fields: readonly Field[] }
    ));

export type RelationOf<Kind extends Relation["kind"]> = Extract<Relation, { kind: Kind }>;

export function fieldsOf(relation: Relation): readonly Field[] {
  switch (relation.kind) {
    case "scan":
    case "union":
    case "operator":
      return relation.fields;
    case "project":
      return relation.outputs.map(({ field }) => field);
    case "group":
      return [...relation.keys, ...relation.aggregations].map(({ field }) => field);
    case "join": {
      const left = fieldsOf(relation.left);
      if (relation.how === "inner" || relation.how === "left") return [...left, ...fieldsOf(relation.right)];
      return relation.mark ? [...left, relation.mark] : left;
    }
    default:
      return fieldsOf(relation.input);
  }
}

export function inputsOf(relation: Relation): readonly Relation[] {
  if (relation.kind === "scan") return [];
  if (relation.kind === "join") return [relation.left, relation.right];
  return relation.kind === "union" ? relation.inputs : [relation.input];
}

export function withInputs(relation: Relation, change: (input: Relation) => Relation): Relation {
  if (relation.kind === "scan") return relation;
  if (relation.kind === "join") return { ...relation, left: change(relation.left), right: change(relation.right) };
  if (relation.kind === "union") return { ...relation, inputs: relation.inputs.map((input) => change(input)) };
  return { ...relation, input: change(relation.input) };
}

export function sourceNamesOf(relation: Relation): string {
  const names = (part: Relation): string[] =>
    part.kind === "scan" ? [part.source.name] : inputsOf(part).flatMap(names);
  return [...new Set(names(relation))].join(" and ");
}

export const passed = (field: Field): Output => ({ field, expression: reference(field) });

export function projected(input: Relation, fields: readonly Field[]): Relation {
  return { kind: "project", input, outputs: [...new Set(fields)].map(passed) };
}

export function filtered(input: Relation, conjuncts: readonly Expression[]): Relation {
  return conjuncts.length > 0 ? { kind: "filter", input, conjuncts } : input;
}

/** Whether its rows are known when the query is compiled, and hold for ever. */
export function isConstant(relation: Relation): boolean {
  if (relation.kind === "scan") return !!relation.source.constant;
  if (relation.kind === "filter") return !relation.conjuncts.some(isTimed) && isConstant(relation.input);
  return relation.kind === "project" && isConstant(relation.input);
}
