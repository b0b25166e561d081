import { InvalidArgumentError, Option } from "commander";
import { resolve } from "node:path";
import type { z } from "zod";

/** A refusal to start, or to go on, that the person at the terminal can act on. It is shown with no stack. */
export class UsageError extends Error {}

/** A flag that can also be given as `FORELANE_<NAME>`, and whose value a schema reads. */
export function flag(flags: string, description: string, schema?: z.ZodType): Option {
  const option = new Option(flags, description);
  option.env(`FORELANE_${option.name().toUpperCase().replaceAll("-", "_")}`);
  if (!schema) return option;
  return option.argParser((text) => {
    const { data, error } = schema.safeParse(text);
    if (error) throw new InvalidArgumentError(`${error.issues[0].message.replace(/^must/, "It must")}.`);
    return data;
  });
}

/** Gathers a flag's values in one list. */
export function repeatable(option: Option): Option {
  const read = option.parseArg?.bind(option) ?? ((text: string) => text);
  return option.argParser((text, earlier: unknown[] = []) => earlier.concat(read(text, undefined)));
}

/** A path as the user meant it: npm runs its scripts in the package's folder, wherever it was called from. */
export function userPath(path: string): string {
  const calledByOurScript =
    process.env.npm_package_name === "forelane" && process.cwd() === process.env.npm_config_local_prefix;
  return resolve((calledByOurScript && process.env.INIT_CWD) || ".", path);
}
