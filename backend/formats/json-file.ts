import { isTooDeep, TOO_DEEP } from "../protocol/nesting.ts";
import { Problem } from "../protocol/problem.ts";
import { readTextFile } from "./text-file.ts";

export { MOST_FILE_MB } from "./text-file.ts";

/** The value in a text, or else what is wrong with it. */
export function parsed(text: string): { value?: unknown; fault?: string } {
  try {
    const value: unknown = JSON.parse(text);
    return isTooDeep(value) ? { fault: TOO_DEEP } : { value };
  } catch (error) {
    return { fault: `is not valid JSON (${(error as Error).message})` };
  }
}

/** The JSON in a user's file, which may be gzipped. `name` is what errors call it. */
export async function readJsonFile(bytes: Uint8Array, name: string): Promise<unknown> {
  const refusal = (cause: string) => new Problem("invalid-request", `${name}: ${cause}`);
  const text = (await readTextFile(bytes, name)).trim();
  if (text.startsWith("<")) throw refusal("is HTML or XML, not JSON; did its download fail?");
  const { value, fault } = parsed(text);
  if (!fault) return value;
  const isName = /^[@/~.\w-][^\n{]*\.\w+$/.test(text);
  throw refusal(`${fault}${isName ? "; to send a file, use curl --data-binary @FILE" : ""}`);
}
