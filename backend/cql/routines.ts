/** All that a query can call: the language's own, then the libraries'. */
import type { Catalog, Column, Library, ScalarFunction, Type } from "./catalog.ts";
import { MATH_FUNCTIONS } from "./functions/math.ts";
import { TEXT_FUNCTIONS } from "./functions/text.ts";
import { timeFunctions } from "./functions/time.ts";

export interface RoutineSummary {
  name: string;
  kind: "function" | "aggregate" | "operator";
  /** `any` stands for one type of the caller's choice. An operator's come after the relation that it takes. */
  parameters: readonly (Type | "any")[];
  returns: Type | "any" | "relation";
  description?: string;
  takes?: readonly Column[];
  gives?: readonly Column[];
}

/** Those that the checker types itself. */
const GENERIC: readonly RoutineSummary[] = (
  [
    ["count", "aggregate", ["any"], "number", "How many rows, with *, or how many values that are not null"],
    ["sum", "aggregate", ["number"], "number", "The total"],
    ["avg", "aggregate", ["number"], "number", "The mean"],
    ["min", "aggregate", ["any"], "any", "The lowest"],
    ["max", "aggregate", ["any"], "any", "The highest"],
    ["coalesce", "function", ["any", "any"], "any", "The first argument that is not null"],
    ["nullif", "function", ["any", "any"], "any", "The first argument, or null if it equals the second"],
    ["least", "function", ["any", "any"], "any", "The lowest argument"],
    ["greatest", "function", ["any", "any"], "any", "The highest argument"],
  ] as const
).map(([name, kind, parameters, returns, description]) => ({ name, kind, parameters, returns, description }));

/** Kept, because each remembers its zone's offsets. */
const timeFunctionsByZone = new Map<string, ScalarFunction[]>();

export function libraryOf({ libraries = [], timeZone = "UTC" }: Catalog): Required<Library> {
  if (!timeFunctionsByZone.has(timeZone)) timeFunctionsByZone.set(timeZone, timeFunctions(timeZone));
  const own = [...MATH_FUNCTIONS, ...TEXT_FUNCTIONS, ...timeFunctionsByZone.get(timeZone)!];
  return {
    functions: [...own, ...libraries.flatMap(({ functions = [] }) => functions)],
    aggregates: libraries.flatMap(({ aggregates = [] }) => aggregates),
    operators: libraries.flatMap(({ operators = [] }) => operators),
  };
}

/** As plain data, for a console to list. A name comes once for each way to call it. */
export function routinesOf(catalog: Catalog): RoutineSummary[] {
  const { functions, aggregates, operators } = libraryOf(catalog);
  const summary =
    (kind: "function" | "aggregate") =>
    ({ name, parameters, returns, description }: Omit<ScalarFunction, "call">) => ({
      name,
      kind,
      parameters,
      returns,
      description,
    });
  return [
    ...GENERIC,
    ...functions.map(summary("function")),
    ...aggregates.map(summary("aggregate")),
    ...operators.map(({ name, parameters, description, takes, gives }) => {
      return { name, kind: "operator", parameters, returns: "relation", description, takes, gives } as const;
    }),
  ];
}
