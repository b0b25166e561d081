/** The boxes that a posted plan can have. Each is a piece of a query, so the checker and the optimizer serve both. */
import { z } from "zod";
import { BEGINNING as at, CqlError } from "../error.ts";
import { selectAllFrom, type Query, type Select, type Table, type Term } from "../syntax/ast.ts";
import { parse } from "../syntax/parse.ts";

const Id = z.string().min(1).max(128);
const Text = z.string().min(1);
const box = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.strictObject({ id: Id, kind: z.literal(kind), ...shape });

export const DrawnBox = z.discriminatedUnion("kind", [
  box("source", { name: Text }),
  box("filter", { where: Text }),
  box("map", { select: Text }),
  box("window", { window: Text }),
  box("sample", { percent: z.number().gt(0).max(100) }),
  box("join", { on: Text.optional(), how: z.enum(["inner", "left", "semi", "anti"]).default("inner") }),
  box("aggregate", { select: Text, groupBy: Text.optional(), having: Text.optional() }),
  box("distinct", {}),
  box("top", { orderBy: Text, limit: z.number().int().min(0) }),
  box("union", {}),
  box("istream", {}),
  box("dstream", {}),
  box("rstream", {}),
  box("operator", { name: Text, arguments: Text.optional() }),
]);
export type DrawnBox = z.output<typeof DrawnBox>;

/** What a box's expressions call its inputs. */
export function inputNamesOf({ kind }: DrawnBox): string[] {
  if (kind === "source") return [];
  return kind === "join" || kind === "union" ? ["left", "right"] : ["input"];
}

const table = (text: string): Table => ({ kind: "named", at, name: { text, at } });

function parseField<Rule extends Parameters<typeof parse>[1]>(field: string, text: string, rule: Rule) {
  try {
    return parse(text, rule);
  } catch (error) {
    throw error instanceof CqlError ? new CqlError(`${field}: ${error.message}`, error, error.suggestion) : error;
  }
}

function joinOf(how: "inner" | "left" | "semi" | "anti", on?: Term): Select {
  const left = selectAllFrom(table("left"));
  if (how === "inner" || how === "left") return { ...left, from: [...left.from, { table: table("right"), how, on }] };
  const exists: Term = { kind: "exists", at, query: { ...selectAllFrom(table("right")), where: on } };
  return { ...left, where: how === "semi" ? exists : { kind: "operator", at, name: "NOT", operands: [exists] } };
}

export function queryOf(box: DrawnBox): Query {
  const input = table("input");
  const all = selectAllFrom(input);
  const term = (field: string, text?: string) => (text === undefined ? undefined : parseField(field, text, "term"));
  const terms = (field: string, text?: string) => (text === undefined ? undefined : parseField(field, text, "terms"));
  switch (box.kind) {
    case "source":
      return selectAllFrom(table(box.name));
    case "filter":
      return { ...all, where: term("where", box.where) };
    case "map":
      return { ...all, items: parseField("select", box.select, "items") };
    case "window":
      return selectAllFrom({
        ...input,
        window: parseField("window", box.window.replace(/^(\s*)\[([^]*)\]$/, "$1 $2"), "window"),
      });
    case "sample":
      return selectAllFrom({ ...input, samplePercent: box.percent });
    case "join":
      return joinOf(box.how, term("on", box.on));
    case "aggregate":
      return {
        ...all,
        items: parseField("select", box.select, "items"),
        groupBy: terms("groupBy", box.groupBy),
        having: term("having", box.having),
      };
    case "distinct":
      return { ...all, distinct: true };
    case "top":
      return {
        ...all,
        orderBy: parseField("orderBy", box.orderBy, "orderings"),
        limit: { at, count: box.limit, offset: 0 },
      };
    case "union":
      return { kind: "union", at, all: true, left: selectAllFrom(table("left")), right: selectAllFrom(table("right")) };
    case "operator":
      return selectAllFrom({
        kind: "operator",
        at,
        name: { text: box.name, at },
        input,
        operands: terms("arguments", box.arguments) ?? [],
      });
    default:
      return { ...all, streamer: box.kind };
  }
}
