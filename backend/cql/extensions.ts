/** Loads the administrator's module of functions, aggregates and operators. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { parse } from "../protocol/problem.ts";
import type { Library } from "./catalog.ts";
import { reasonOf } from "./error.ts";
import { guardAggregate, guardFunction, guardOperator } from "./guards.ts";
import { folded, named } from "./names.ts";
import { routinesOf } from "./routines.ts";
import { isReserved } from "./syntax/tokens.ts";

const Name = z
  .string()
  .regex(/^[\p{L}_][\p{L}\p{N}_]{0,63}$/u, "must be up to 64 letters, digits and _, and not begin with a digit");
const Type = z.enum(["number", "text", "boolean", "time", "geometry", "motion"]);
const Code = z.custom<(...values: unknown[]) => never>(
  (code) => typeof code === "function" && code.constructor.name !== "AsyncFunction",
  "must be a function, and not an async one",
);
const Columns = z
  .array(z.strictObject({ name: Name, type: Type, description: z.string().optional() }))
  .min(1)
  .refine(
    (columns) => new Set(columns.map(({ name }) => folded(name))).size === columns.length,
    "two columns have one name",
  );

const routine = {
  name: Name.refine((name) => !isReserved(name), "is a word of the language"),
  description: z.string().optional(),
  parameters: z.array(Type),
  cost: z.number().min(0).optional(),
};

const Extensions = z.strictObject({
  functions: z
    .array(z.strictObject({ ...routine, returns: Type, call: Code, selectivity: z.number().min(0).max(1).optional() }))
    .default([]),
  aggregates: z
    .array(
      z
        .strictObject({
          ...routine,
          returns: Type,
          start: Code.optional(),
          add: Code.optional(),
          remove: Code.optional(),
          result: Code.optional(),
          compute: Code.optional(),
        })
        .refine(
          ({ start, add, remove, result, compute }) => [start, add, remove, result].every((step) => !step !== !compute),
          "must have either all of start, add, remove and result, or compute alone",
        ),
    )
    .default([]),
  operators: z
    .array(
      z.strictObject({
        ...routine,
        parameters: routine.parameters.default([]),
        takes: Columns,
        gives: Columns,
        compute: Code,
        selectivity: z.number().min(0).optional(),
      }),
    )
    .default([]),
});

/** Functions may share a name if their parameters differ, and so may aggregates, or operators. */
function refuseClashes(library: Library, others: readonly Library[]): void {
  const known = routinesOf({ sources: [], libraries: others });
  const builtIn = routinesOf({ sources: [] });
  for (const own of routinesOf({ sources: [], libraries: [library] }).slice(builtIn.length)) {
    const clashes = ({ kind, parameters }: typeof own) =>
      kind !== own.kind || parameters.join() === own.parameters.join();
    if (named(builtIn, own.name).length > 0 || named(known, own.name).some(clashes)) {
      throw new Error(`the ${own.kind} ${own.name} has a name that is taken`);
    }
    known.push(own);
  }
}

/** The module exports `functions`, `aggregates` or `operators`. `others` are the libraries that it will be used with. */
export async function loadExtensions(file: string, others: readonly Library[] = []): Promise<Library> {
  try {
    if (!existsSync(file)) throw new Error("there is no such file");
    const module = (await import(pathToFileURL(resolve(file)).href)) as Record<string, unknown>;
    // A CommonJS module has its exports under `default`.
    const { functions, aggregates, operators } = { ...(module.default as typeof module | undefined), ...module };
    if (!functions && !aggregates && !operators) throw new Error("it must export functions, aggregates or operators");
    const declared = parse(Extensions, { functions, aggregates, operators });
    const library = {
      functions: declared.functions.map(guardFunction),
      aggregates: (declared.aggregates as Required<Library>["aggregates"]).map(guardAggregate),
      operators: declared.operators.map(guardOperator),
    };
    refuseClashes(library, others);
    return library;
  } catch (cause) {
    throw new Error(`The extensions in ${file} cannot be loaded: ${reasonOf(cause)}`, { cause });
  }
}
